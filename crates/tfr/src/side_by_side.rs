//! The spectra of many frames, with one in each lane of a vector. Two real frames share a lane.

use std::borrow::Cow;

use sigdet_core::Field;
use sigdet_fft::{AnySizeFft, Complex64};
use sigdet_vector::{MOST_LANES, Simd, Vector, with_simd};

use crate::frame::Taper;
use crate::products::{Block, lanes};

/// Two vectors for each lane.
type Tile<S> = [Vector<S, f64>; MOST_LANES];

pub(crate) struct SideBySide {
    pub(crate) taper: Taper<f64>,
    fft: AnySizeFft<f64>,
    /// Where the transform leaves each bin, and its mirror image.
    places: Vec<[u32; 2]>,
}

impl SideBySide {
    /// Plans for `bins` bins, from `lowest` on round the circle.
    pub(crate) fn new(taper: Taper<f64>, lowest: usize, bins: usize) -> Self {
        let size = taper.size;
        let fft = AnySizeFft::new(size, taper.length() / 2);
        let places = |bin: usize| [bin, size - bin].map(|bin| fft.place_of(bin % size) as u32);
        let places = (lowest..lowest + bins).map(|bin| places(bin % size)).collect();
        Self { taper, fft, places }
    }

    pub(crate) fn bins(&self) -> usize {
        self.places.len()
    }

    /// Fills each row with the spectrum of its frame.
    pub(crate) fn fill<'a>(
        &self,
        frame_of: &dyn Fn(usize) -> Cow<'a, [f64]>,
        spectra: &mut [Complex64],
    ) {
        with_simd!(|simd| {
            let at_once = 2 * lanes(simd) / self.taper.field.values_per_sample();
            let stride = self.taper.circle_width().next_multiple_of(MOST_LANES);
            let mut circles = vec![0.0; at_once * stride];
            let mut buffer = vec![Block::zero(simd); self.fft.buffer_length()];
            let rows = bytemuck::cast_slice_mut(spectra).chunks_mut(at_once * 2 * self.bins());
            for (step, rows) in rows.enumerate() {
                circles.fill(0.0);
                let own = circles.chunks_exact_mut(stride).take(rows.len() / (2 * self.bins()));
                for (row, circle) in (step * at_once..).zip(own) {
                    self.taper.add(&frame_of(row), circle);
                }
                self.gather(simd, &circles, stride, &mut buffer[..self.taper.size]);
                self.fft.forward(simd, &mut buffer, self.taper.length() / 2);
                self.scatter(simd, &buffer, rows);
            }
        });
    }

    /// Moves circles that are `stride` values apart into the lanes.
    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, circles: &[f64], stride: usize, samples: &mut [Block<S>]) {
        let (lanes, is_real) = (lanes(simd), self.taper.field == Field::Real);
        let (step, second) = if is_real { (lanes, lanes * stride) } else { (2 * lanes, lanes) };
        for (index, samples) in samples.chunks_mut(lanes).enumerate() {
            let mut tile: Tile<S> = [Vector::of(simd, 0.0); MOST_LANES];
            for lane in 0..lanes {
                let own = &circles[lane * stride + index * step..];
                (tile[lane], tile[lanes + lane]) =
                    (Vector::load(simd, own), Vector::load(simd, &own[second..]));
            }
            Vector::transpose(&mut tile);
            Vector::transpose(&mut tile[lanes..]);
            for place in 0..lanes {
                let Some(sample) = samples.get_mut(place) else { break };
                *sample = match is_real {
                    true => Block::new(tile[place], tile[lanes + place]),
                    false => Block::new(tile[2 * place], tile[2 * place + 1]),
                };
            }
        }
    }

    /// Moves the spectra in the lanes to the rows that there are.
    #[inline(always)]
    fn scatter<S: Simd>(&self, simd: S, buffer: &[Block<S>], rows: &mut [f64]) {
        let (lanes, width) = (lanes(simd), 2 * self.bins());
        let (half, is_real) = (Vector::of(simd, 0.5), self.taper.field == Field::Real);
        for (set, rows) in rows.chunks_mut(lanes * width).enumerate() {
            for (index, places) in self.places.chunks(lanes).enumerate() {
                let mut tile: Tile<S> = [Vector::of(simd, 0.0); MOST_LANES];
                for bin in 0..lanes {
                    let [own, mirror] = places.get(bin).unwrap_or(&[0; 2]);
                    let (own, mirror) = (buffer[*own as usize], buffer[*mirror as usize]);
                    // The spectrum of a real part is Hermitian, and that of an imaginary part is not.
                    (tile[2 * bin], tile[2 * bin + 1]) = match (is_real, set) {
                        (false, _) => (own.re, own.im),
                        (true, 0) => ((own.re + mirror.re) * half, (own.im - mirror.im) * half),
                        (true, _) => ((own.im + mirror.im) * half, (mirror.re - own.re) * half),
                    };
                }
                Vector::transpose(&mut tile);
                Vector::transpose(&mut tile[lanes..]);
                for lane in 0..lanes {
                    let Some(row) = rows.get_mut(lane * width..(lane + 1) * width) else { break };
                    let target = &mut row[2 * index * lanes..];
                    if target.len() >= 2 * lanes {
                        tile[lane].store(target);
                        tile[lanes + lane].store(&mut target[lanes..]);
                    } else {
                        let mut whole = [0.0; MOST_LANES];
                        tile[lane].store(&mut whole);
                        tile[lanes + lane].store(&mut whole[lanes..]);
                        target.copy_from_slice(&whole[..target.len()]);
                    }
                }
            }
        }
    }
}
