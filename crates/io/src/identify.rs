//! Which format a file has, told by its first bytes, or by its name where it has no signature.

use std::path::Path;

use crate::error::{Result, refuse};
use crate::format::{Format, SIGNED, UNREAD, has_at};
use crate::input::Input;
use crate::raw_format::RawFormat;
use crate::recording::{audio, seismic};
use crate::text::ending;
use crate::workbook;

/// Two frames of MP3, and more than the header of any other format.
const HEAD: u64 = 2048;

const TO_WAV: &str = "convert it to WAV or FLAC";

const UNPACK: &str = "decompress it first";

/// Formats that users bring and that are not read: an offset, the bytes there, a name and a remedy.
const FOREIGN: &[(usize, &[u8], &str, &str)] = &[
    (0, b"# Created by Octave", "in Octave's text format", "save it again with save -v7"),
    (0, b"\xd0\xcf\x11\xe0", "an old Excel workbook", "save it as xlsx or CSV"),
    (0, b"PAR1", "a Parquet file", "save the table as CSV"),
    (0, b"CDF\x01", "a netCDF 3 file", "save it as netCDF 4, which is HDF5"),
    (0, b"TDSm", "a TDMS file", "save it as HDF5 or CSV"),
    (0, b"ooBinaryFile", "in Praat's binary format", "save it as a text file"),
    (0, b"Brain Vision", "a BrainVision header", "open it with MNE, or export it as EDF"),
    (0, b"\0\0\0\x64\0\0\0\x1f", "a FIF file", "open it with MNE, or export it as EDF"),
    (0, b"000001V ", "a full SEED volume", "extract its miniSEED"),
    (0, b"\x1f\x8b", "compressed with gzip", UNPACK),
    (0, b"\x28\xb5\x2f\xfd", "compressed with Zstandard", UNPACK),
    (0, b"\xfd7zXZ", "compressed with xz", UNPACK),
    (0, b"7z\xbc\xaf", "a 7-Zip archive", UNPACK),
    (4, b"ftyp", "M4A or MP4", TO_WAV),
    (28, b"OpusHead", "Opus audio", TO_WAV),
    (28, b"\x7fFLAC", "FLAC in an Ogg container", TO_WAV),
    (0, b"\x30\x26\xb2\x75", "WMA audio", TO_WAV),
    (0, b"\x1a\x45\xdf\xa3", "Matroska or WebM", TO_WAV),
    (0, b"caff", "CAF audio", TO_WAV),
    (0, b".snd", "Sun audio", TO_WAV),
    (0, b"riff\x2e\x91", "Wave64 audio", TO_WAV),
    (0, b"wvpk", "WavPack audio", TO_WAV),
    (0, b"NIST_1A", "NIST SPHERE audio", TO_WAV),
    (0, b"#!AMR", "AMR audio", TO_WAV),
    (0, b"\xff\xf1", "AAC audio", TO_WAV),
];

/// Opens a file and tells its format. A workbook comes as the text of its sheet.
pub(crate) fn open(path: &Path) -> Result<(Input, Format)> {
    let input = Input::open(path)?;
    let format = format_of(&input, path)?;
    if format == Format::Npz && matches!(&*ending(path), "xlsx" | "xlsm") {
        return Ok((Input::Memory(workbook::to_text(&input.into_bytes()?)?), Format::Text));
    }
    Ok((input, format))
}

/// The format of a file that need not stay open.
pub(crate) fn format_at(path: &Path) -> Result<Format> {
    format_of(&Input::open(path)?, path)
}

pub(crate) fn format_of(input: &Input, path: &Path) -> Result<Format> {
    let (head, ending) = (input.head(0, HEAD)?, ending(path));
    if head.is_empty() {
        refuse!("the file is empty");
    }
    match &*ending {
        "hea" => return Ok(Format::Wfdb),
        "sigmf" | "sigmf-meta" | "sigmf-data" => return Ok(Format::Sigmf),
        "ods" => refuse!("this is an OpenDocument spreadsheet; save it as xlsx or CSV"),
        _ => {}
    }
    if let Some(format) = Format::from_magic(&head).or(RawFormat::of_name(path).map(Format::Raw)) {
        return Ok(format);
    }
    if let Some((_, _, what, remedy)) = FOREIGN.iter().find(|own| has_at(&head, own.0, own.1)) {
        refuse!("this is {what}, which sigdet does not read; {remedy}");
    }
    let tagged = audio::tags::audio_bytes(input).start;
    Ok(match &*ending {
        _ if tagged > 0 && input.head(tagged, 4)? == b"fLaC" => Format::Flac,
        _ if tagged > 0 || audio::mp3::begins(&head) => Format::Mp3,
        _ if seismic::miniseed::begins(&head) => Format::MiniSeed,
        _ if seismic::sac::begins(&head) => Format::Sac,
        // These may be read from past a damaged start.
        "mp3" => Format::Mp3,
        "mseed" | "miniseed" => Format::MiniSeed,
        // Version 4 has no magic number, but begins with a small integer.
        "mat" if head.iter().take(4).any(|&byte| byte == 0) => Format::Mat4,
        "edf" if head.starts_with(b"0 ") => Format::Edf,
        own if SIGNED.contains(&own) => {
            let name = own.to_uppercase();
            refuse!("the file does not begin as {name} files do; it is corrupt or misnamed")
        }
        own if UNREAD.contains(&own) => refuse!("sigdet does not read {own} files; {TO_WAV}"),
        _ if is_binary(&head) => Format::Unknown,
        _ => Format::Text,
    })
}

/// Text may have stray control codes, up to an eighth of its bytes, and accents in another
/// encoding, up to a quarter.
fn is_binary(head: &[u8]) -> bool {
    let is_control = |byte: &&u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    let controls = head.iter().filter(is_control).count();
    let invalid: usize = head.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
    let is_garbled = controls > head.len() / 8 || invalid > head.len() / 4;
    (head.contains(&0) || is_garbled) && encoding_rs::Encoding::for_bom(head).is_none()
}
