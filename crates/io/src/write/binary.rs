use std::io::{self, Write};

use sigdet_core::Field;

use super::arguments::require;
use crate::clock::Clock;

/// Writes an array of `f64` with the given shape, the last axis varying fastest.
pub fn write_npy(out: impl Write, values: &[f64], shape: &[usize]) -> io::Result<()> {
    write_array(out, values, shape, Field::Real)
}

/// [`write_npy`] for complex numbers, each given as two values.
pub fn write_complex_npy(out: impl Write, values: &[f64], shape: &[usize]) -> io::Result<()> {
    write_array(out, values, shape, Field::Complex)
}

fn write_array(
    mut out: impl Write,
    values: &[f64],
    shape: &[usize],
    field: Field,
) -> io::Result<()> {
    const PREFIX: &[u8] = b"\x93NUMPY\x01\x00";
    /// NumPy's own limit.
    const MOST_AXES: usize = 64;
    let count =
        shape.iter().try_fold(field.values_per_sample(), |count, &axis| count.checked_mul(axis));
    require(
        count == Some(values.len()) && shape.len() <= MOST_AXES,
        "the shape does not fit the values",
    )?;
    let order = if cfg!(target_endian = "little") { '<' } else { '>' };
    let kind = if field == Field::Real { "f8" } else { "c16" };
    let axes: String = shape.iter().map(|axis| format!("{axis},")).collect();
    let header =
        format!("{{'descr': '{order}{kind}', 'fortran_order': False, 'shape': ({axes}), }}");
    // Spaces and a line end bring the data to a multiple of 64 bytes.
    let before = PREFIX.len() + 2;
    let width = (before + header.len() + 1).next_multiple_of(64) - before - 1;
    let header = format!("{header:width$}\n");
    out.write_all(&[PREFIX, &(header.len() as u16).to_le_bytes(), header.as_bytes()].concat())?;
    out.write_all(bytemuck::cast_slice(values))?;
    out.flush()
}

/// Writes one channel as 32-bit floats, unscaled. `rate` is in samples a second.
pub fn write_wav(out: impl Write, samples: &[f64], rate: u32) -> io::Result<()> {
    write_wav_channels(out, samples, 1, rate, None)
}

/// [`write_wav`] for the first sample of each channel, then the second of each, and so on. Any
/// `start` is written as GUANO metadata.
pub fn write_wav_channels(
    mut out: impl Write,
    samples: &[f64],
    channels: u16,
    rate: u32,
    start: Option<Clock>,
) -> io::Result<()> {
    /// What the RIFF size counts besides the samples.
    const OVERHEAD: u32 = 50;
    /// More bytes than the GUANO chunk takes.
    const GUANO_ROOM: u32 = 128;
    const LARGEST: u32 = (u32::MAX - OVERHEAD - GUANO_ROOM) / 4;
    require(samples.len() <= LARGEST as usize, "the samples do not fit the 4 GB of a WAV file")?;
    require((1..=u16::MAX / 4).contains(&channels), "a WAV file cannot hold so many channels")?;
    require(
        (1..=LARGEST / u32::from(channels)).contains(&rate),
        "a WAV file cannot hold this sample rate",
    )?;
    let count = samples.len() as u32;
    let (short, long) = (u16::to_le_bytes, u32::to_le_bytes);
    let float_tag = 3;
    let frame_size = 4 * channels;
    let bits = 32;
    let extension = 0;
    let frames = count / u32::from(channels);
    let bytes_per_second = u32::from(frame_size) * rate;
    let guano = start.map_or(Vec::new(), |start| {
        let text = format!("GUANO|Version: 1.0\nTimestamp: {start}\n");
        let text = format!("{text:0$}", text.len().next_multiple_of(2));
        [&b"guan"[..], &long(text.len() as u32), text.as_bytes()].concat()
    });
    let header = [
        [&b"RIFF"[..], &long(OVERHEAD + guano.len() as u32 + 4 * count), b"WAVE"].concat(),
        [&b"fmt "[..], &long(18), &short(float_tag), &short(channels), &long(rate)].concat(),
        [&long(bytes_per_second)[..], &short(frame_size), &short(bits), &short(extension)].concat(),
        [*b"fact", long(4), long(frames), *b"data", long(4 * count)].concat(),
    ];
    out.write_all(&header.concat())?;
    for piece in samples.chunks(1 << 14) {
        let bytes: Vec<[u8; 4]> =
            piece.iter().map(|&sample| (sample as f32).to_le_bytes()).collect();
        out.write_all(bytes.as_flattened())?;
    }
    out.write_all(&guano)?;
    out.flush()
}
