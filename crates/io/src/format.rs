//! The formats that are read, with their signatures and the endings of their files.

use std::path::Path;

use crate::raw_format::RawFormat;
use crate::text::ending;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Text,
    Npy,
    Npz,
    Mat4,
    Mat5,
    Hdf5,
    Wav,
    Aiff,
    Flac,
    Mp3,
    Ogg,
    Edf,
    MiniSeed,
    Sac,
    Wfdb,
    Sigmf,
    Raw(RawFormat),
    /// Not text, and with no signature.
    Unknown,
}

/// The endings of files that must have a signature.
pub(crate) const SIGNED: &[&str] = &[
    "wav", "wave", "bwf", "rf64", "flac", "aif", "aiff", "aifc", "ogg", "oga", "npy", "npz", "mat",
    "h5", "hdf5", "edf", "bdf", "sac",
];
/// The endings of files that have no signature, or may be read without it.
const UNSIGNED: &[&str] = &["mp3", "mseed", "miniseed", "hea", "sigmf", "sigmf-meta", "sigmf-data"];
/// Recordings that are not read. To pass over them in a folder would lose them in silence.
pub(crate) const UNREAD: &[&str] =
    &["m4a", "aac", "opus", "wma", "caf", "w64", "wv", "w4v", "wac", "sud"];

/// Whether a file's ending is that of a recording.
pub(crate) fn is_named_as_recording(path: &Path) -> bool {
    let ending = ending(path);
    [SIGNED, UNSIGNED, UNREAD].iter().any(|endings| endings.contains(&&*ending))
        || is_raw_by_name(path)
}

pub(crate) fn is_raw_by_name(path: &Path) -> bool {
    RawFormat::of_name(path).is_some()
}

impl Format {
    /// The formats whose signatures raw samples would not have by chance.
    pub(crate) fn from_magic(head: &[u8]) -> Option<Self> {
        let has = |offset, magic: &[u8]| has_at(head, offset, magic);
        // A text table may also begin with a zero and spaces. EDF has `dd.mm.yy` at byte 168, and
        // no line end up to there.
        let could_be_edf = head.get(..176).is_some_and(|fixed| {
            fixed[170] == b'.' && fixed[173] == b'.' && !fixed.contains(&b'\n')
        });
        Some(match head.first_chunk()? {
            b"RIFF" | b"RIFX" | b"RF64" | b"BW64" if has(8, b"WAVE") => Self::Wav,
            b"FORM" if has(8, b"AIFF") || has(8, b"AIFC") => Self::Aiff,
            b"fLaC" => Self::Flac,
            b"OggS" if has(28, b"\x01vorbis") => Self::Ogg,
            b"PK\x03\x04" => Self::Npz,
            _ if has(0, b"\x93NUMPY") => Self::Npy,
            _ if [0, 512, 1024].iter().any(|&at| has(at, b"\x89HDF\r\n\x1a\n")) => Self::Hdf5,
            _ if has(124, b"\x00\x01IM") || has(124, b"\x01\x00MI") => Self::Mat5,
            _ if has(0, b"\xffBIOSEMI") || (has(0, b"0       ") && could_be_edf) => Self::Edf,
            _ => return None,
        })
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Npy => "NPY",
            Self::Npz => "NPZ",
            Self::Mat4 | Self::Mat5 => "MAT",
            Self::Hdf5 => "HDF5",
            Self::Wav => "WAV",
            Self::Aiff => "AIFF",
            Self::Flac => "FLAC",
            Self::Mp3 => "MP3",
            Self::Ogg => "Ogg",
            Self::Edf => "EDF",
            Self::MiniSeed => "miniSEED",
            Self::Sac => "SAC",
            Self::Wfdb => "WFDB",
            Self::Sigmf => "SigMF",
            Self::Raw(_) => "raw I/Q",
            Self::Unknown => "unknown",
        }
    }

    /// Whether it may hold a table of windows, as well as a recording.
    pub(crate) fn holds_tables(self) -> bool {
        matches!(self, Self::Text | Self::Npy | Self::Npz | Self::Mat4 | Self::Mat5 | Self::Hdf5)
    }
}

/// Why a file of [`Format::Unknown`] is refused.
pub(crate) const UNKNOWN: &str = "the file is in no format that sigdet reads; if it is raw samples, \
                                  give --raw TYPE, and if it is text, save it as UTF-8";

pub(crate) fn has_at(head: &[u8], offset: usize, magic: &[u8]) -> bool {
    head.get(offset..).is_some_and(|rest| rest.starts_with(magic))
}
