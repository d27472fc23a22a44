#[cfg(target_arch = "x86_64")]
use bytemuck::cast;

/// An instruction set, with what pulp's own trait lacks.
pub trait Simd: pulp::Simd {
    /// Has the alignment of one register. pulp's are aligned only as their numbers are, and a load
    /// that straddles two cache lines takes twice as long.
    type One: Copy + Send + Sync;
    /// Has that of two registers, up to a cache line.
    type Two: Copy + Send + Sync;

    /// Runs of `RUN` lanes from each register in turn: the even runs, and then the odd ones.
    #[inline(always)]
    fn zip<const RUN: usize>(self, a: Self::f64s, b: Self::f64s) -> [Self::f64s; 2] {
        let (sources, mut zipped) = ([a, b], [a, b]);
        let values: &[f64] = bytemuck::cast_slice(&sources);
        for (place, value) in bytemuck::cast_slice_mut(&mut zipped).iter_mut().enumerate() {
            *value = values[zipped_from(place, RUN, values.len() / 2)];
        }
        zipped
    }
}

/// The place among two registers from which [`Simd::zip`] takes a place of its two results.
#[inline(always)]
fn zipped_from(place: usize, run: usize, lanes: usize) -> usize {
    let (result, lane) = (place / lanes, place % lanes);
    usize::from(lane & run != 0) * lanes + (lane & !run) + result * run
}

macro_rules! alignments {
    ($($name:ident $bytes:literal),*) => {$(
        #[derive(Clone, Copy)]
        #[repr(align($bytes))]
        #[allow(dead_code, unreachable_pub, reason = "not every processor has each")]
        pub struct $name;
    )*};
}

alignments!(Bytes16 16, Bytes32 32, Bytes64 64);

impl Simd for pulp::Scalar {
    type One = ();
    type Two = ();
}

#[cfg(target_arch = "aarch64")]
impl Simd for pulp::aarch64::Neon {
    type One = Bytes16;
    type Two = Bytes32;
}

#[cfg(target_arch = "x86_64")]
impl Simd for pulp::x86::V3 {
    type One = Bytes32;
    type Two = Bytes64;

    #[inline(always)]
    fn zip<const RUN: usize>(self, a: Self::f64s, b: Self::f64s) -> [Self::f64s; 2] {
        let (avx, a, b) = (self.avx, cast(a), cast(b));
        cast(match RUN {
            1 => [avx._mm256_unpacklo_pd(a, b), avx._mm256_unpackhi_pd(a, b)],
            _ => {
                [avx._mm256_permute2f128_pd::<0x20>(a, b), avx._mm256_permute2f128_pd::<0x31>(a, b)]
            }
        })
    }
}

#[cfg(target_arch = "x86_64")]
impl Simd for pulp::x86::V4 {
    type One = Bytes64;
    type Two = Bytes64;

    #[inline(always)]
    fn zip<const RUN: usize>(self, a: Self::f64s, b: Self::f64s) -> [Self::f64s; 2] {
        let mut places = [[0_u64; 8]; 2];
        for (place, source) in places.as_flattened_mut().iter_mut().enumerate() {
            *source = zipped_from(place, RUN, 8) as u64;
        }
        let (avx, a, b) = (self.avx512f, cast(a), cast(b));
        let [even, odd] = cast(places);
        cast([avx._mm512_permutex2var_pd(a, even, b), avx._mm512_permutex2var_pd(a, odd, b)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_zips_transpose_eight_lanes() {
        let mut square: Vec<usize> = (0..64).collect();
        for run in [1, 2, 4] {
            for lower in (0..8).filter(|row| row & run == 0) {
                let cell = |place: usize| (lower + place / 8 * run) * 8 + place % 8;
                let before = square.clone();
                (0..16).for_each(|place| {
                    square[cell(place)] = before[cell(zipped_from(place, run, 8))]
                });
            }
        }
        assert!((0..64).all(|place| square[place] == place % 8 * 8 + place / 8));
    }
}
