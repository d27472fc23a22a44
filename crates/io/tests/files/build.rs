//! Binary files, assembled as their specifications lay them out.

use std::io::{Cursor, Write};

use flate2::{Compression, write::ZlibEncoder};
use zip::write::{SimpleFileOptions, ZipWriter};

pub(crate) fn bytes<T: Copy, const N: usize>(
    values: &[T],
    encode: impl Fn(T) -> [u8; N],
) -> Vec<u8> {
    values.iter().flat_map(|&value| encode(value)).collect()
}

pub(crate) fn doubles(values: &[f64]) -> Vec<u8> {
    bytes(values, f64::to_le_bytes)
}

fn longs(values: &[u32]) -> Vec<u8> {
    bytes(values, u32::to_le_bytes)
}

pub(crate) fn npy(dtype: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header =
        format!("{{'descr': '{dtype}', 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

pub(crate) fn npz(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, array) in members {
        archive.start_file(format!("{name}.npy"), SimpleFileOptions::default()).unwrap();
        archive.write_all(array).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub(crate) fn mat4(name: &str, [rows, columns]: [u32; 2], values: &[f64]) -> Vec<u8> {
    let header = longs(&[0, rows, columns, 0, name.len() as u32 + 1]);
    [&header, name.as_bytes(), &[0], &doubles(values)].concat()
}

pub(crate) fn mat5(variables: &[Vec<u8>]) -> Vec<u8> {
    [format!("{:124}", "MATLAB 5.0 MAT-file").as_bytes(), b"\x00\x01IM", &variables.concat()]
        .concat()
}

pub(crate) fn element(kind: u32, data: &[u8]) -> Vec<u8> {
    let size = data.len() as u32;
    let tag =
        if (1..=4).contains(&size) { longs(&[size << 16 | kind]) } else { longs(&[kind, size]) };
    let mut element = [&tag, data].concat();
    element.resize(element.len().next_multiple_of(8), 0);
    element
}

pub(crate) fn mat_array(flags: u32, name: &str, shape: [u32; 2], parts: &[Vec<u8>]) -> Vec<u8> {
    let head =
        [element(6, &longs(&[flags, 0])), element(5, &longs(&shape)), element(1, name.as_bytes())];
    element(14, &[head.concat(), parts.concat()].concat())
}

pub(crate) fn mat_doubles(name: &str, shape: [u32; 2], values: &[f64]) -> Vec<u8> {
    mat_array(6, name, shape, &[element(9, &doubles(values))])
}

pub(crate) fn compressed(variable: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(variable).unwrap();
    let data = encoder.finish().unwrap();
    [longs(&[15, data.len() as u32]), data].concat()
}

pub(crate) fn chunk(id: &str, stated_size: u32, data: &[u8]) -> Vec<u8> {
    [id.as_bytes(), &stated_size.to_le_bytes(), data].concat()
}

/// A `fmt ` chunk for 8000 Hz.
pub(crate) fn wav_format(tag: u16, channels: u16, bits: u16, extensible: bool) -> Vec<u8> {
    let frame = channels * bits / 8;
    let shorts = |values: &[u16]| bytes(values, u16::to_le_bytes);
    let outer = if extensible { 0xfffe } else { tag };
    let mut fields = [
        shorts(&[outer, channels]),
        longs(&[8000, 8000 * u32::from(frame)]),
        shorts(&[frame, bits]),
    ]
    .concat();
    if extensible {
        fields.extend(shorts(&[22, bits, 0, 0, tag, 0, 0, 0x10, 0x80, 0xaa00, 0x3800, 0x719b]));
    }
    chunk("fmt ", fields.len() as u32, &fields)
}

pub(crate) fn riff(chunks: &[Vec<u8>]) -> Vec<u8> {
    let body = [b"WAVE".to_vec(), chunks.concat()].concat();
    chunk("RIFF", body.len() as u32, &body)
}

pub(crate) fn wav(format: Vec<u8>, data: &[u8]) -> Vec<u8> {
    riff(&[format, chunk("data", data.len() as u32, data)])
}

/// Records of half a second. Each signal has a name and a count of samples in a record, and maps
/// the digital range -100..100 to the physical range 0..50.
pub(crate) fn edf(kind: &str, records: i32, signals: &[(&str, usize)], data: &[u8]) -> Vec<u8> {
    let (count, size) = (signals.len(), 256 * (signals.len() + 1));
    let mut header =
        format!("{:168}01.01.2000.00.00{size:<8}{kind:44}{records:<8}0.5     {count:<4}", "0");
    header.extend(signals.iter().map(|(name, _)| format!("{name:16}")));
    for (text, width) in
        [("", 80), ("uV", 8), ("0", 8), ("50", 8), ("-100", 8), ("100", 8), ("", 80)]
    {
        header += &format!("{text:width$}").repeat(count);
    }
    header.extend(signals.iter().map(|(_, samples)| format!("{samples:<8}")));
    header += &" ".repeat(32 * count);
    [header.as_bytes(), data].concat()
}

/// 16-bit channels at 8000 Hz, in frames of 192 samples that are constant or verbatim.
pub(crate) fn flac(channels: &[&[i16]], states_length: bool) -> Vec<u8> {
    const BLOCK: usize = 192;
    let length = channels[0].len();
    let spare_channels = channels.len() as u64 - 1;
    let packed = (8000 << 44 | spare_channels << 41 | 15 << 36)
        + if states_length { length as u64 } else { 0 };
    let mut file =
        [&b"fLaC\x80\0\0\x22\0\xc0\0\xc0"[..], &[0; 6], &packed.to_be_bytes(), &[0; 16]].concat();
    for (number, start) in (0..length).step_by(BLOCK).enumerate() {
        let end = length.min(start + BLOCK);
        let mut frame = vec![0xff, 0xf8, 0x64, (spare_channels as u8) << 4 | 0x08];
        frame.extend(char::from_u32(number as u32).unwrap().to_string().bytes());
        frame.push((end - start - 1) as u8);
        frame.push(crc(&frame, 8, 0x07) as u8);
        for samples in channels.iter().map(|channel| &channel[start..end]) {
            let is_constant = samples.iter().all(|&sample| sample == samples[0]);
            frame.push(if is_constant { 0 } else { 2 });
            frame
                .extend(bytes(if is_constant { &samples[..1] } else { samples }, i16::to_be_bytes));
        }
        frame.extend((crc(&frame, 16, 0x8005) as u16).to_be_bytes());
        file.extend(frame);
    }
    file
}

fn crc(bytes: &[u8], width: u32, polynomial: u32) -> u32 {
    let shift =
        |crc: u32, _| if crc >> (width - 1) & 1 == 1 { crc << 1 ^ polynomial } else { crc << 1 };
    bytes.iter().fold(0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte) << (width - 8), shift))
}
