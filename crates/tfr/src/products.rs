//! Products of a signal with its own past and future.

use sigdet_fft::Complex64;
use sigdet_vector::{ComplexVector, MOST_LANES, Simd, Vector};

use crate::kernel::Kernel;

/// The unit of the arithmetic here. Its lanes are neighbouring times, or neighbouring lags.
pub(crate) type Block<S> = ComplexVector<S, f64>;

/// The lanes of a [`Block`].
#[inline(always)]
pub(crate) fn lanes<S: Simd>(_: S) -> usize {
    Vector::<S, f64>::LANES
}

/// A signal with zeros on both sides, so that no lag needs a test for the ends.
pub(crate) struct Padded {
    /// The real and the imaginary parts.
    forwards: [Vec<f64>; 2],
    /// The same from last to first, which only smoothing reads.
    backwards: [Vec<f64>; 2],
    margin: usize,
}

impl Padded {
    pub(crate) fn new(length: usize, lags: usize, is_smoothed: bool) -> Self {
        let margin = lags + MOST_LANES;
        let zeros = |count: usize| [vec![0.0; count], vec![0.0; count]];
        let count = length + 2 * margin;
        Self { forwards: zeros(count), backwards: zeros(count * usize::from(is_smoothed)), margin }
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, signal: &[Complex64]) {
        let [re, im] = &mut self.forwards;
        for ((re, im), sample) in
            re[self.margin..].iter_mut().zip(&mut im[self.margin..]).zip(signal)
        {
            (*re, *im) = (sample.re, sample.im);
        }
        for (backwards, forwards) in self.backwards.iter_mut().zip(&self.forwards) {
            backwards.iter_mut().zip(forwards.iter().rev()).for_each(|(to, from)| *to = *from);
        }
    }

    /// What the Wigner products of two blocks of neighbouring times read, from `time` on.
    #[inline(always)]
    pub(crate) fn around<S: Simd>(&self, simd: S, time: usize, lags: usize) -> Around<'_> {
        let (centre, span) = (self.margin + time, lags + 2 * lanes(simd) - 1);
        let [re, im] = &self.forwards;
        Around {
            past: [&re[centre + 1 - lags..][..span], &im[centre + 1 - lags..][..span]],
            future: [&re[centre..][..span], &im[centre..][..span]],
            lags,
        }
    }

    /// One lag of any kernel that does not smooth. The lanes are the times `step` apart from `time`.
    #[inline(always)]
    pub(crate) fn at_lag<S: Simd>(
        &self,
        simd: S,
        kernel: &Kernel,
        (time, step): (usize, usize),
        lag: usize,
    ) -> Block<S> {
        let centre = self.margin + time;
        let past = self.spaced(simd, centre - lag, step);
        match kernel {
            Kernel::Page => self.spaced(simd, centre, step).correlate(past),
            Kernel::MargenauHill => {
                let now = self.spaced(simd, centre, step);
                let ahead = self.spaced(simd, centre + lag, step).correlate(now);
                (now.correlate(past) + ahead).weighted(Vector::of(simd, 0.5))
            }
            _ => self.spaced(simd, centre + lag, step).correlate(past),
        }
    }

    /// The samples `step` apart from place `first` of the padded signal.
    #[inline(always)]
    fn spaced<S: Simd>(&self, simd: S, first: usize, step: usize) -> Block<S> {
        let [re, im] = &self.forwards;
        if step == 1 {
            return Block::load(simd, &re[first..], &im[first..]);
        }
        let mut parts = [[0.0; MOST_LANES]; 2];
        for lane in 0..lanes(simd) {
            // The padding starts with a zero, which serves for places past its end.
            let place = Some(first + lane * step).filter(|&place| place < re.len()).unwrap_or(0);
            (parts[0][lane], parts[1][lane]) = (re[place], im[place]);
        }
        Block::load(simd, &parts[0], &parts[1])
    }

    /// Writes a block of Wigner products for each time from `lag` on. Its lanes are the lags from
    /// `lag` on.
    #[inline(always)]
    pub(crate) fn by_time<S: Simd>(
        &self,
        simd: S,
        lag: usize,
        weights: Vector<S, f64>,
        blocks: &mut [Block<S>],
    ) {
        let (count, [re, im]) = (blocks.len(), &self.forwards);
        let span = count + lanes(simd) - 1;
        let future = [&re[self.margin + 2 * lag..][..span], &im[self.margin + 2 * lag..][..span]];
        let ([re, im], first) = (&self.backwards, re.len() - self.margin - count);
        let past = [&re[first..][..span], &im[first..][..span]];
        for (index, block) in blocks.iter_mut().enumerate() {
            let product = load(simd, future, index).correlate(load(simd, past, count - 1 - index));
            *block = product.weighted(weights);
        }
    }
}

/// The samples on both sides of two blocks of times.
pub(crate) struct Around<'a> {
    past: [&'a [f64]; 2],
    future: [&'a [f64]; 2],
    lags: usize,
}

impl Around<'_> {
    /// The Wigner products of one lag, for the block of times that starts `offset` samples in.
    #[inline(always)]
    pub(crate) fn product<S: Simd>(&self, simd: S, lag: usize, offset: usize) -> Block<S> {
        let past = load(simd, self.past, self.lags - 1 - lag + offset);
        load(simd, self.future, lag + offset).correlate(past)
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, [re, im]: [&[f64]; 2], first: usize) -> Block<S> {
    Block::load(simd, &re[first..], &im[first..])
}
