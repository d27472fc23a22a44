use sigdet_numeric::median;

/// The power of a background in equal bands of frequency, in decibels. It is NaN in a band that the
/// recording does not hold.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Colour(pub [f64; Self::BANDS]);

impl Colour {
    /// The number of bands.
    pub const BANDS: usize = 16;

    /// The band of a frequency that lies this share of the way from the lowest to the highest.
    pub(crate) fn band_at(share: f64) -> usize {
        ((share * Self::BANDS as f64) as usize).min(Self::BANDS - 1)
    }

    /// From the band and the power of each bin. Decibels are averaged, so a tone moves them little.
    pub(crate) fn of_bins(bins: impl Iterator<Item = (usize, f64)>) -> Self {
        let (mut sums, mut counts) = (Self::default(), Self::default());
        for (band, power) in bins {
            sums.0[band] += 10.0 * power.log10();
            counts.0[band] += 1.0;
        }
        sums.with(counts, |sum, count| sum / count)
    }

    /// The median of each band, unless some band is in none of them.
    pub fn median(colours: &[Self]) -> Option<Self> {
        let of_band = |band: usize| {
            let known = colours.iter().map(|colour| colour.0[band]).filter(|own| own.is_finite());
            median(known.collect()).unwrap_or(f64::NAN)
        };
        Some(Self(std::array::from_fn(of_band))).filter(|colour| colour.is_whole())
    }

    /// Combines two, band by band.
    pub fn with(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self(std::array::from_fn(|band| combine(self.0[band], other.0[band])))
    }

    /// Whether it has every band.
    pub fn is_whole(self) -> bool {
        self.0.iter().all(|decibels| decibels.is_finite())
    }

    /// The factors on the amplitude that turn it into another.
    pub(crate) fn gains_to(self, aim: Self) -> [f64; Self::BANDS] {
        self.with(aim, |own, aim| 10_f64.powf((aim - own) / 20.0)).0
    }
}
