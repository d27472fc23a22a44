//! Windows as points whose inner products give the kernel, in the layouts that tiles read.

use std::f64::consts::LOG2_E;

use sigdet_core::Windows;
use sigdet_numeric::View;
use sigdet_vector::{Aligned, Real};

use crate::Kernel;

/// The points in a panel. Two of the widest registers of `f32` hold one coordinate of them all.
pub(crate) const PANEL: usize = 32;
/// The points in a group. With two registers for each, their sums just fit in sixteen.
pub(crate) const GROUP: usize = 6;
/// A Gaussian coordinate beyond this gives a kernel of zero anyway, and its square still fits.
const FAR: f64 = 1e15;

/// The map from a window to its point `p`, which ends with one more coordinate, its bias.
///
/// A kernel is a function of `p · q` plus both biases: for the Gaussian, two to that power.
#[derive(Clone, Debug)]
pub(crate) struct Embedding {
    pub(crate) kernel: Kernel,
    /// Centring keeps the Gaussian's three terms small, so that little is lost when they cancel.
    origin: Vec<f64>,
    scale: f64,
}

impl Embedding {
    pub(crate) fn new(kernel: &Kernel, windows: &Windows<'_>) -> Self {
        let origin = match kernel {
            Kernel::Gaussian { .. } if !windows.is_empty() => {
                View::of_rows(windows.values(), windows.width()).mean_row()
            }
            _ => vec![0.0; windows.width()],
        };
        let scale = match *kernel {
            Kernel::Gaussian { gamma } => (2.0 * LOG2_E * gamma).sqrt(),
            Kernel::Polynomial { gamma, .. } => gamma.sqrt(),
            Kernel::Linear | Kernel::Custom(_) => 1.0,
        };
        Self { kernel: kernel.clone(), origin, scale }
    }

    /// A bound on the size of the kernel's rounding errors among these windows, in epsilons.
    pub(crate) fn conditioning(&self, windows: &Windows<'_>) -> f64 {
        if !matches!(self.kernel, Kernel::Gaussian { .. }) {
            let diagonal = windows.rows().map(|row| self.kernel.value(row, row).abs());
            return diagonal.max_by(f64::total_cmp).unwrap_or(0.0);
        }
        let mut centred = self.origin.clone();
        let squared_norm = |row: &[f64]| {
            centred
                .iter_mut()
                .zip(row)
                .zip(&self.origin)
                .for_each(|((slot, x), origin)| *slot = (x - origin) * self.scale);
            sigdet_numeric::dot(&centred, &centred)
        };
        let (total, largest) = windows
            .rows()
            .map(squared_norm)
            .fold((0.0, 0.0), |(total, largest), norm| (total + norm, norm.max(largest)));
        // A distant point has few neighbours, so its larger errors enter few terms of any sum.
        1.0 + total / windows.len().max(1) as f64 + largest / 32.0
    }

    pub(crate) fn embed<T: Real>(&self, values: &[f64]) -> Points<T> {
        let width = self.origin.len();
        let limit = if matches!(self.kernel, Kernel::Gaussian { .. }) { FAR } else { f64::MAX };
        let mut coordinates = vec![T::of(0.0); values.len() / width * (width + 1)];
        let mut rounded = self.origin.clone();
        for (point, window) in
            coordinates.chunks_exact_mut(width + 1).zip(values.chunks_exact(width))
        {
            for (((slot, exact), x), origin) in
                point.iter_mut().zip(&mut rounded).zip(window).zip(&self.origin)
            {
                *slot = T::of(((x - origin) * self.scale).clamp(-limit, limit));
                *exact = (*slot).into();
            }
            point[width] = T::of(match self.kernel {
                Kernel::Gaussian { .. } => -sigdet_numeric::dot(&rounded, &rounded) / 2.0,
                Kernel::Polynomial { offset, .. } => offset / 2.0,
                Kernel::Linear | Kernel::Custom(_) => 0.0,
            });
        }
        Points { coordinates, stride: width + 1 }
    }
}

/// Points one after another.
pub(crate) struct Points<T> {
    coordinates: Vec<T>,
    pub(crate) stride: usize,
}

impl<T: Real> Points<T> {
    pub(crate) fn len(&self) -> usize {
        self.coordinates.len() / self.stride
    }

    /// Interleaves the chosen points in sets of `N`. Repeats of the last fill out its set.
    pub(crate) fn interleave<const N: usize>(
        &self,
        mut chosen: impl ExactSizeIterator<Item = usize>,
    ) -> Interleaved<T, N> {
        let (count, stride) = (chosen.len(), self.stride);
        let mut coordinates = Aligned::zeros(count.next_multiple_of(N) * stride);
        let rows = coordinates.as_chunks_mut::<N>().0;
        let mut point = 0;
        for place in 0..count.next_multiple_of(N) {
            point = chosen.next().unwrap_or(point);
            for (row, &value) in rows[place / N * stride..]
                .iter_mut()
                .zip(&self.coordinates[point * stride..][..stride])
            {
                row[place % N] = value;
            }
        }
        Interleaved { coordinates, stride, count }
    }
}

/// Points in sets of `N`. A set has the first coordinate of each, then the second, and so on.
#[derive(Clone, Debug)]
pub(crate) struct Interleaved<T, const N: usize> {
    coordinates: Aligned<T>,
    pub(crate) stride: usize,
    pub(crate) count: usize,
}

/// The points that a tile runs over, a register at a time.
pub(crate) type Targets<T> = Interleaved<T, PANEL>;
/// The points that a tile broadcasts.
pub(crate) type Centres<T> = Interleaved<T, GROUP>;

impl<T: Real, const N: usize> Interleaved<T, N> {
    pub(crate) fn set_count(&self) -> usize {
        self.count.div_ceil(N)
    }

    #[inline(always)]
    pub(crate) fn set(&self, index: usize) -> &[[T; N]] {
        &self.coordinates.as_chunks().0[index * self.stride..][..self.stride]
    }
}
