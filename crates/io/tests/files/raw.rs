use std::io::{self, Read};

use sigdet_core::Field;
use sigdet_io::*;

use crate::build::*;
use crate::support::*;

/// A pipe that delivers one piece at a time, and must not be waited on after the last.
struct Pipe<'a>(std::slice::Chunks<'a, u8>);

impl Read for Pipe<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.next().expect("the stream waited for more than it needed").read(buffer)
    }
}

fn read_all(name: &str, data: &[u8]) -> Result<Vec<f64>, Error> {
    let mut stream = RawStream::new(data, name.parse().unwrap(), 1)?;
    let (mut all, mut block) = (Vec::new(), [0.0; 64]);
    loop {
        match stream.read(&mut block)? {
            0 => return Ok(all),
            count => all.extend(&block[..count]),
        }
    }
}

#[test]
fn each_format_is_scaled_as_audio() {
    for (name, data) in [
        ("u8", vec![192, 0]),
        ("cs8", vec![64, 128]),
        ("S16_LE", vec![0, 64, 0, 128]),
        ("s24", vec![0, 0, 64, 0, 0, 128]),
        ("s32", vec![0, 0, 0, 64, 0, 0, 0, 128]),
        ("cf32", bytes(&[0.5, -1.0], f32::to_le_bytes)),
        ("f64le", doubles(&[0.5, -1.0])),
    ] {
        assert_eq!(read_all(name, &data.repeat(100)).unwrap(), [0.5, -1.0].repeat(100), "{name}");
    }
    assert_eq!("cs16".parse::<RawFormat>().unwrap().field(), Field::Complex);
    assert_refused("s16be".parse::<RawFormat>(), "s16, s24");
}

#[test]
fn whole_samples_are_returned_as_soon_as_they_arrive() {
    let data = bytes(&[1, -1, 2, -2, 3, -3], i16::to_le_bytes);
    let mut stream = RawStream::new(Pipe(data.chunks(3)), "s16".parse().unwrap(), 2).unwrap();
    let mut block = [0.0; 64];
    for expected in scaled(&[-1, -2, -3]) {
        assert_eq!(stream.read(&mut block).unwrap(), 2);
        assert_eq!(block[..2], [-expected, expected]);
    }
}

#[test]
fn a_stream_of_the_wrong_kind_is_refused() {
    assert_refused(read_all("s16", &[0; 5]), "standard input: the stream ends");
    assert_refused(read_all("s16", &wav(wav_format(1, 1, 16, false), &[0; 4])), "a WAV file");
    assert_refused(RawStream::new(io::empty(), "s16".parse().unwrap(), 0), "no channels");
}
