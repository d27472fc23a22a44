//! Which format a file has, told by its first bytes.

use std::path::Path;

use crate::error::{Result, refuse};
use crate::input::Input;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Text,
    Npy,
    Npz,
    Mat4,
    Mat5,
    Wav,
    Flac,
    Edf,
}

/// Formats that users bring and that are not read: an offset, the bytes there, and what to say.
const FOREIGN: &[(usize, &[u8], &str)] = &[
    (0, b"MATLAB 7.3", "a MAT 7.3 (HDF5) file; in MATLAB, save it again with save(..., '-v7')"),
    (0, b"\x89HDF", "an HDF5 file; save the array as NPY"),
    (0, b"# Created by Octave", "in Octave's text format; save it again with save -v7"),
    (0, b"\xd0\xcf\x11\xe0", "an Excel workbook; save the sheet as CSV"),
    (0, b"PAR1", "a Parquet file; save the table as CSV"),
    (0, b"\x1f\x8b", "compressed with gzip; decompress it first"),
    (0, b"ID3\x03", "MP3 or other audio with an ID3 tag; convert it to WAV or FLAC"),
    (0, b"ID3\x04", "MP3 or other audio with an ID3 tag; convert it to WAV or FLAC"),
    (0, b"\xff\xfb", "MP3 audio; convert it to WAV or FLAC"),
    (0, b"OggS", "Ogg audio; convert it to WAV or FLAC"),
    (4, b"ftypM4A", "M4A audio; convert it to WAV or FLAC"),
    (0, b"FORM\0", "AIFF audio; convert it to WAV or FLAC"),
];

/// Whether a file's ending is that of a recording, and cannot be that of annotations.
pub fn is_named_as_recording(path: &Path) -> bool {
    const ENDINGS: [&str; 8] = ["wav", "flac", "npy", "npz", "edf", "bdf", "mat", "rf64"];
    path.extension().is_some_and(|own| ENDINGS.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

impl Format {
    pub(crate) fn from_magic(head: &[u8]) -> Option<Self> {
        let has = |offset, magic: &[u8]| has_at(head, offset, magic);
        let edf_date = head.get(168..176).is_some_and(|date| date[2] == b'.' && date[5] == b'.');
        Some(match head.first_chunk()? {
            b"RIFF" | b"RIFX" | b"RF64" | b"BW64" if has(8, b"WAVE") => Self::Wav,
            b"fLaC" => Self::Flac,
            b"PK\x03\x04" => Self::Npz,
            _ if has(0, b"\x93NUMPY") => Self::Npy,
            _ if has(124, b"\x00\x01IM") || has(124, b"\x01\x00MI") => Self::Mat5,
            _ if has(0, b"\xffBIOSEMI") => Self::Edf,
            // A text table may also begin with a zero and spaces, but has more than one line.
            _ if has(0, b"0       ") && edf_date && !head.contains(&b'\n') => Self::Edf,
            _ => return None,
        })
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Npy => "NPY",
            Self::Npz => "NPZ",
            Self::Mat4 | Self::Mat5 => "MAT",
            Self::Wav => "WAV",
            Self::Flac => "FLAC",
            Self::Edf => "EDF",
        }
    }
}

/// Opens a file and tells its format.
pub(crate) fn open(path: &Path) -> Result<(Input, Format)> {
    let input = Input::open(path)?;
    let head = input.bytes_at(0, input.len().min(256) as usize)?;
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_uppercase();
    Ok((input, identify(&head, &extension)?))
}

fn identify(head: &[u8], extension: &str) -> Result<Format> {
    if head.is_empty() {
        refuse!("the file is empty");
    }
    if matches!(extension, "XLSX" | "ODS") {
        refuse!("this is a spreadsheet; save the sheet as CSV");
    }
    if let Some(format) = Format::from_magic(head) {
        return Ok(format);
    }
    if let Some((.., what)) = FOREIGN.iter().find(|(at, magic, _)| has_at(head, *at, magic)) {
        refuse!("this is {what}");
    }
    let binary = head.contains(&0) && encoding_rs::Encoding::for_bom(head).is_none();
    match extension {
        // Version 4 has no magic number, but begins with a small integer.
        "MAT" if head.iter().take(4).any(|&byte| byte == 0) => Ok(Format::Mat4),
        "EDF" if head.starts_with(b"0 ") => Ok(Format::Edf),
        "WAV" | "FLAC" | "NPY" | "NPZ" | "MAT" | "EDF" | "BDF" => {
            refuse!("the file does not begin as {extension} files do; it is corrupt or misnamed")
        }
        _ if binary => refuse!(
            "the file holds zero bytes, but is not WAV, FLAC, NPY, NPZ, MAT or EDF; if it is text, \
             save it as UTF-8"
        ),
        _ => Ok(Format::Text),
    }
}

fn has_at(head: &[u8], offset: usize, magic: &[u8]) -> bool {
    head.get(offset..).is_some_and(|rest| rest.starts_with(magic))
}
