//! What the reader of every format returns.

use sigdet_core::Note;

use super::description::Channel;
use super::losses::Damage;
use super::series::Series;
use crate::clock::Timeline;

/// What a format's reader finds.
#[derive(Default)]
pub(crate) struct Contents {
    pub(super) channels: Vec<(Channel, Series)>,
    pub(super) notes: Vec<Note>,
    pub(super) damage: Damage,
    pub(super) timeline: Option<Timeline>,
    pub(super) expansion: Option<f64>,
    /// Whatever tells its recorder from others, such as a serial number.
    pub(super) device: String,
}

impl Contents {
    /// Channels without names.
    pub(super) fn of(series: impl IntoIterator<Item = Series>, rate: Option<f64>) -> Self {
        let channel = Channel { rate, ..Channel::default() };
        let channels = series.into_iter().map(|series| (channel.clone(), series));
        Self { channels: channels.collect(), ..Self::default() }
    }
}
