//! The Fourier transform from lags to frequency bins, for two blocks of times at once.
//!
//! Products are Hermitian in the lag, so their transform is real. One complex transform therefore
//! serves two times: the early one in its real part, and the late one in its imaginary part.

use sigdet_fft::AnySizeFft;
use sigdet_vector::{Simd, Vector, prefetch};

use crate::products::{Block, lanes};

/// The values in a cache line, which each row is given at a time.
const LINE: usize = 8;

pub(crate) struct ToBins {
    fft: AnySizeFft<f64>,
    /// Where the transform leaves each bin.
    places: Vec<u32>,
}

/// The lags of two blocks of times, round the circle that is transformed.
pub(crate) struct Circle<'a, S: Simd>(&'a mut [Block<S>]);

impl<S: Simd> Circle<'_, S> {
    /// Puts in the products of one lag, and their mirror image. Lags come in order.
    #[inline(always)]
    pub(crate) fn put(&mut self, lag: usize, early: Block<S>, late: Block<S>) {
        let period = self.0.len();
        let own = early.plus_and_minus_i(late).0;
        let mirrored = Block::new(early.re + late.im, late.re - early.im);
        if lag == 0 {
            self.0[0] = Block::new(early.re, late.re);
        } else if 2 * lag < period {
            (self.0[lag], self.0[period - lag]) = (own, mirrored);
        } else {
            // Fewer bins than lags sample the same spectrum, so lags wrap round.
            let (place, opposite) = (lag % period, (period - lag % period) % period);
            self.0[place] = self.0[place] + own;
            self.0[opposite] = self.0[opposite] + mirrored;
        }
    }
}

impl ToBins {
    /// Plans for the first `bins` outputs of a transform of size `period`.
    pub(crate) fn new(lags: usize, bins: usize, period: usize) -> Self {
        let fft = AnySizeFft::new(period, lags - 1);
        Self { places: (0..bins).map(|bin| fft.place_of(bin) as u32).collect(), fft }
    }

    /// Working memory for one thread.
    #[inline(always)]
    pub(crate) fn buffer<S: Simd>(&self, simd: S) -> Vec<Block<S>> {
        vec![Block::zero(simd); self.fft.buffer_length()]
    }

    /// Readies a buffer for so many lags.
    #[inline(always)]
    pub(crate) fn circle<'a, S: Simd>(
        &self,
        simd: S,
        buffer: &'a mut [Block<S>],
        lags: usize,
    ) -> Circle<'a, S> {
        let period = self.fft.size();
        let filled = lags.min(period.div_ceil(2));
        buffer[filled..period + 1 - filled].fill(Block::zero(simd));
        Circle(&mut buffer[..period])
    }

    /// Transforms the circle in a buffer, and fills the rows of its times that `rows` holds.
    #[inline(always)]
    pub(crate) fn apply<S: Simd>(
        &self,
        simd: S,
        buffer: &mut [Block<S>],
        lags: usize,
        rows: &mut [f64],
    ) {
        self.fft.forward(simd, buffer, lags - 1);
        let (bins, lanes) = (self.places.len(), lanes(simd));
        if bins < LINE {
            for (place, value) in rows.iter_mut().enumerate() {
                let (time, both) = (place / bins, buffer[self.places[place % bins] as usize]);
                *value = [both.re, both.im][time / lanes].lanes()[time % lanes];
            }
            return;
        }
        // The last line may overlap its neighbour.
        for first in (0..bins.div_ceil(LINE)).map(|line| (line * LINE).min(bins - LINE)) {
            // Reads and writes that hop about defeat the processor's own guesses.
            for line in 0..2 * lanes {
                prefetch(rows, 2 * lanes * (bins + first) + line * LINE);
            }
            if let Some(places) = self.places.get(first + 2 * LINE..first + 3 * LINE) {
                for &place in places {
                    prefetch(buffer, place as usize);
                }
            }
            let places = &self.places[first..][..LINE];
            for half in 0..2 {
                let mut line = [Vector::of(simd, 0.0); LINE];
                for (values, &place) in line.iter_mut().zip(places) {
                    let both = &buffer[place as usize];
                    *values = if half == 0 { both.re } else { both.im };
                }
                for square in line.chunks_exact_mut(lanes) {
                    Vector::transpose(square);
                }
                for time in 0..lanes {
                    let start = (half * lanes + time) * bins + first;
                    let Some(target) = rows.get_mut(start..start + LINE) else { break };
                    for square in 0..LINE / lanes {
                        line[square * lanes + time].store(&mut target[square * lanes..]);
                    }
                }
            }
        }
    }
}
