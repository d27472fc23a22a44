//! From a recording's samples to those that the detector sees, in training and in scanning alike.

use sigdet_core::{Field, Shape};

use crate::{Band, Equalising, Error, GapRules};

/// What is done to a recording before a detector sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrontEnd {
    /// Whether the recordings are real or complex.
    pub field: Field,
    /// The channels that the detector sees together.
    pub channels: usize,
    /// The band that is kept. Without one, the samples are taken at whatever rate they have.
    pub band: Option<Band>,
    /// The samples in a window, or in a usual event, at the band's rate.
    pub window: usize,
    /// What is skipped.
    pub gaps: GapRules,
    /// Whether the running median level is subtracted.
    pub removes_baseline: bool,
    /// If set, samples are divided by the noise level over about this many samples (CFAR).
    pub cfar_span: Option<usize>,
    /// The filter that follows those steps, if there is one.
    pub equalising: Option<Equalising>,
    /// If set, whitened samples are turned down wherever a window's mean power is above this.
    pub ceiling: Option<f64>,
}

impl FrontEnd {
    /// The longest window that is scored whole, in samples.
    pub const MAX_WINDOW: usize = 1 << 16;
    /// The longest usual event, in samples.
    pub const MAX_EVENT: usize = 1 << 24;
    /// The most channels.
    pub const MAX_CHANNELS: usize = 256;
    /// The longest span of the noise level, in samples.
    pub const MAX_CFAR_SPAN: usize = 1 << 21;

    /// A front end that only brings recordings to one rate, if that is given.
    pub fn plain(field: Field, channels: usize, rate: Option<f64>, window: usize) -> Self {
        Self {
            field,
            channels,
            band: rate.map(|rate| Band { rate, centre: 0.0 }),
            window,
            gaps: GapRules::NONE,
            removes_baseline: false,
            cfar_span: None,
            equalising: None,
            ceiling: None,
        }
    }

    /// The shape of a window. With several channels, it holds the values of all for its first
    /// sample, then for its second, and so on.
    pub fn shape(&self) -> Shape {
        let field = self.output_field();
        match self.channels {
            1 => Shape { length: self.window, field },
            channels => Shape::real(self.window * channels * field.values_per_sample()),
        }
    }

    /// The lowest and highest frequency that its samples can hold: in hertz, or without a rate in
    /// cycles a sample.
    pub fn edges(&self) -> [f64; 2] {
        self.band.unwrap_or(Band { rate: 1.0, centre: 0.0 }).edges(self.field)
    }

    /// Whether the detector sees real or complex samples.
    pub fn output_field(&self) -> Field {
        if self.band.is_some_and(|band| band.centre != 0.0) { Field::Complex } else { self.field }
    }

    /// Checks that the settings are in range.
    pub fn check(&self) -> Result<(), Error> {
        let usable = (1..=Self::MAX_EVENT).contains(&self.window)
            && (1..=Self::MAX_CHANNELS).contains(&self.channels)
            && self.ceiling.is_none_or(|power| power > 0.0)
            && self.equalising.is_none_or(Equalising::is_usable)
            && self.band.is_none_or(|band| {
                band.rate > 0.0 && band.rate.is_finite() && band.centre.is_finite()
            })
            && self.gaps.dropout.is_none_or(|share| (0.0..=1.0).contains(&share))
            && self.cfar_span.is_none_or(|span| (1..=Self::MAX_CFAR_SPAN).contains(&span));
        usable.then_some(()).ok_or(Error::BadSettings)
    }
}
