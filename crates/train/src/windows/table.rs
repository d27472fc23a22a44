//! What is trained on, and whether the options suit it.

use sigdet_core::{Kinds, Note, Shape, Windows, note};
use sigdet_pipeline::Method;
use sigdet_scan::{FrontEnd, GapRules};

use crate::{Error, Options, Rule};

/// The fewest windows to train on, and the fewest noise windows once some are set aside.
pub(super) const LEAST_WINDOWS: usize = 10;

/// Labelled windows.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a> {
    /// Each holds the first sample of every channel, then the second, and so on.
    pub windows: &'a Windows<'a>,
    /// The number of channels.
    pub channels: usize,
    /// What each window holds.
    pub kinds: &'a Kinds,
    /// Windows of one group are validated together, and a promise is then for a new group.
    pub groups: Option<&'a [usize]>,
}

impl Table<'_> {
    /// The shape of one channel.
    fn shape(&self) -> Shape {
        Shape { length: self.windows.shape().length / self.channels, ..self.windows.shape() }
    }

    /// The series that a detector sees interleaved.
    pub(super) fn series(&self) -> usize {
        if self.channels > 1 { self.channels * self.shape().field.values_per_sample() } else { 1 }
    }

    /// One that takes nothing for a gap which these windows of signal have.
    pub(super) fn front_end(&self, signal: &Windows<'_>, options: &Options) -> FrontEnd {
        let (Shape { length, field }, channels) = (self.shape(), self.channels);
        let channel_of = |row: &[f64], channel: usize| -> Vec<f64> {
            let samples = row.chunks(field.values_per_sample()).skip(channel).step_by(channels);
            samples.flatten().copied().collect()
        };
        let spare = |rules: GapRules, channel: usize| {
            let own: Vec<Vec<f64>> = signal.rows().map(|row| channel_of(row, channel)).collect();
            rules.sparing(&own.iter().map(Vec::as_slice).collect::<Vec<_>>(), field, length as f64)
        };
        let gaps = (0..channels).fold(GapRules::ALL, spare);
        FrontEnd { gaps, ..FrontEnd::plain(field, channels, options.rate, length) }
    }

    /// Refuses what cannot be trained on, and notes what hardly can.
    pub(super) fn check(&self, options: &Options) -> Result<Vec<Note>, Error> {
        options.check()?;
        self.check_size()?;
        self.check_options(options)?;
        options.check_shape(self.windows.shape())?;

        let Kinds { labels, of_window } = self.kinds;
        let count = |kind: Option<usize>| of_window.iter().filter(|&&own| own == kind).count();
        let (noise, signal) = (count(None), of_window.len() - count(None));
        let counts: Vec<usize> = (0..labels.kind_count()).map(|kind| count(Some(kind))).collect();
        if counts.iter().sum::<usize>() != signal || (noise > 0 && !labels.have_noise()) {
            return Err(Error::Unsuitable("some windows are of a kind that has no label"));
        } else if labels.have_noise() && noise.min(signal) == 0 {
            return Err(sigdet_core::Error::OneClass { noise, signal }.into());
        } else if noise == 1 || signal < 2 || noise + signal < LEAST_WINDOWS {
            return Err(Error::TooFewExamples { noise, signal });
        }
        let mut notes = Vec::new();
        for (label, count) in labels.positive.iter().zip(counts) {
            match count {
                0 => return Err(Error::AbsentKind(label.clone())),
                1 => notes.push(note!("only one window is labelled {label:?}; is that a slip?")),
                _ => {}
            }
        }
        Ok(notes)
    }

    fn check_size(&self) -> Result<(), Error> {
        let (count, length) = (self.windows.len(), self.windows.shape().length);
        if self.kinds.of_window.len() != count {
            let labels = self.kinds.of_window.len();
            Err(sigdet_core::Error::LabelCount { labels, windows: count }.into())
        } else if self.groups.is_some_and(|groups| groups.len() != count) {
            Err(Error::Unsuitable("there must be one group for each window"))
        } else if self.channels > FrontEnd::MAX_CHANNELS || !length.is_multiple_of(self.channels) {
            let (value, rule) = (self.channels as f64, "from 1 to 256, each of the same length");
            Err(Error::Setting { option: "the number of channels", value, rule })
        } else if self.windows.as_series(self.channels).shape().length > FrontEnd::MAX_WINDOW {
            let (value, rule) = (length as f64, "at most 65536, over all its channels");
            Err(Error::Setting { option: "the window length", value, rule })
        } else {
            Ok(())
        }
    }

    fn check_options(&self, options: &Options) -> Result<(), Error> {
        use Method::{Auto, Eigen, Matched, Network, Pooled, Wigner, WignerFull};
        let Options { method, rule, .. } = *options;
        let labels = &self.kinds.labels;
        let has_kinds = labels.kind_count() > 1;
        let has_channels = self.channels > 1;
        let is_for_recordings = matches!(rule, Rule::PerHour(_))
            || options.window.or(options.cfar).is_some()
            || options.band.is_some();
        let is_modelled = options.signal.is_some() || options.sigma.is_some();
        let refusals = [
            (
                is_for_recordings,
                "--false-alarms-per-hour, --window, --band and --cfar are for recordings with \
                 --events, not for windows",
            ),
            (
                method == Network,
                "the network learns from recordings with --events, not from windows",
            ),
            (
                has_channels && (is_modelled || matches!(method, Wigner | WignerFull)),
                "--signal, --sigma and the Wigner methods are for windows of one channel",
            ),
            (
                has_kinds && is_modelled,
                "--signal and --sigma are for one kind of signal; name just one with --positive",
            ),
            (
                has_kinds && !matches!(method, Auto | Pooled | Eigen | Matched),
                "only pooled, eigen and matched learn several kinds; leave out --method, or name \
                 just one with --positive",
            ),
            (
                !labels.have_noise()
                    && (rule != Rule::LeastError || !matches!(method, Auto | Pooled)),
                "--pfa and every method but pooled need noise, and no label means that; name the \
                 kinds of signal with --positive, and the other labels are noise",
            ),
        ];
        refusals.into_iter().find(|own| own.0).map_or(Ok(()), |own| Err(Error::Unsuitable(own.1)))
    }
}
