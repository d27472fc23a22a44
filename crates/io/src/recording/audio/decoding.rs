//! What the formats that Symphonia decodes have in common.

use std::io::Read;
use std::ops::Range;

use sigdet_core::Field;
use symphonia_core::audio::{Audio, GenericAudioBufferRef};
use symphonia_core::codecs::audio::{AudioCodecParameters, AudioDecoderOptions};
use symphonia_core::formats::FormatReader;
use symphonia_core::io::{MediaSourceStream, MediaSourceStreamOptions, ReadOnlySource};

use crate::recording::blocks::{Blocked, Planes};
use crate::recording::losses::Damage;
use crate::recording::series::overlap;

/// A stream that Symphonia cannot seek in. Its own seeking is slow or inexact.
pub(super) fn stream(bytes: impl Read + Send + Sync + 'static) -> MediaSourceStream<'static> {
    MediaSourceStream::new(
        Box::new(ReadOnlySource::new(bytes)),
        MediaSourceStreamOptions::default(),
    )
}

/// What a container says of its first track.
pub(super) struct Track {
    pub(super) codec: AudioCodecParameters,
    pub(super) rate: f64,
    pub(super) channels: usize,
    pub(super) sample_count: Option<u64>,
    /// The samples that the encoder put in front.
    pub(super) delay: u32,
}

impl Track {
    pub(super) fn first(reader: &dyn FormatReader) -> Option<Self> {
        let track = reader.tracks().first()?;
        let codec = track.codec_params.as_ref()?.audio()?.clone();
        Some(Self {
            rate: codec.sample_rate.filter(|&rate| rate > 0)?.into(),
            channels: Some(codec.channels.as_ref()?.count()).filter(|&count| count > 0)?,
            sample_count: track.num_frames,
            delay: track.delay.unwrap_or(0),
            codec,
        })
    }

    /// Blocks are long, since a lossy decoder must start anew some way before each.
    pub(super) fn in_blocks(&self, sample_count: u64) -> Blocked {
        const MOST_VALUES: u64 = 1 << 19;
        const MOST_SAMPLES: u64 = 1 << 18;
        let block = (MOST_VALUES / self.channels as u64).min(MOST_SAMPLES);
        Blocked { channels: self.channels, field: Field::Real, sample_count, block }
    }
}

/// Each packet is placed by its own time, so none may be trimmed.
pub(super) fn untrimmed() -> AudioDecoderOptions {
    AudioDecoderOptions::default().gapless(false)
}

/// Samples that are being decoded. Those that no packet gives stay missing.
pub(super) struct Block {
    samples: Range<u64>,
    planes: Planes,
}

impl Block {
    pub(super) fn new(samples: Range<u64>, channels: usize) -> Self {
        let planes = vec![vec![f64::NAN; (samples.end - samples.start) as usize]; channels];
        Self { samples, planes }
    }

    /// Takes a packet whose first sample has this number.
    pub(super) fn put(&mut self, first: i64, decoded: &GenericAudioBufferRef<'_>) {
        let GenericAudioBufferRef::F32(decoded) = decoded else { return };
        for (index, plane) in self.planes.iter_mut().enumerate() {
            let own = decoded.plane(index).and_then(|own| own.get((-first).max(0) as usize..));
            let own = own.unwrap_or_default();
            let first = first.max(0) as u64;
            if let Some([from, to]) = overlap(first..first + own.len() as u64, self.samples.clone())
            {
                plane[to].iter_mut().zip(&own[from]).for_each(|(to, &from)| *to = from.into());
            }
        }
    }

    /// The samples. The first that no packet gave is reported as damage.
    pub(super) fn finish(self, rate: f64, damage: &Damage) -> Planes {
        if let Some(place) = self.planes[0].iter().position(|value| value.is_nan()) {
            damage.hole((self.samples.start + place as u64) as f64 / rate);
        }
        self.planes
    }
}
