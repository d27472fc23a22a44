//! The kernel between a group of centres and a panel of targets, without leaving the registers.

use rayon::prelude::*;
use sigdet_vector::{Real, Simd, Vector, with_simd};

use crate::Kernel;
use crate::points::{Centres, GROUP, PANEL, Targets};

/// Multiplications that are worth a task of their own.
const TASK_WORK: usize = 1 << 19;
/// The cost of the kernel's function, in multiplications.
const FUNCTION_WORK: usize = 12;
/// Groups whose terms are summed in the points' precision before they join a sum of `f64`.
const GROUPS_PER_SUM: usize = 8;
/// The fewest groups that share one pass over the targets, which may outgrow the cache.
const GROUPS_PER_PASS: usize = 11;

type Tile<S, T> = [[Vector<S, T>; 2]; GROUP];

/// Adds `Σ_j coefficients[j] k(centres[j], target)` to the sum of each target.
pub(crate) fn add_expansion<T: Real>(
    kernel: &Kernel,
    centres: &Centres<T>,
    coefficients: &[f64],
    targets: &Targets<T>,
    sums: &mut [f64],
) {
    let mut padded = vec![[T::of(0.0); GROUP]; centres.set_count()];
    padded
        .as_flattened_mut()
        .iter_mut()
        .zip(coefficients)
        .for_each(|(slot, &value)| *slot = T::of(value));
    let share = sets_per_task(centres.count * PANEL, targets.stride);
    let task = |(task, sums): (usize, &mut [f64])| {
        with_simd!(|simd| for (panel, sums) in (task * share..).zip(sums.chunks_mut(PANEL)) {
            add_to_panel(simd, kernel, centres, &padded, targets.set(panel), sums);
        });
    };
    if targets.set_count() <= share {
        task((0, sums));
    } else {
        sums.par_chunks_mut(share * PANEL).enumerate().for_each(task);
    }
}

#[inline(always)]
fn add_to_panel<S: Simd, T: Real>(
    simd: S,
    kernel: &Kernel,
    centres: &Centres<T>,
    coefficients: &[[T; GROUP]],
    panel: &[[T; PANEL]],
    sums: &mut [f64],
) {
    let lanes = Vector::<S, T>::LANES;
    for (chunk, coefficients) in coefficients.chunks(GROUPS_PER_SUM).enumerate() {
        let mut partial = [T::of(0.0); PANEL];
        for first in (0..PANEL).step_by(2 * lanes) {
            let mut totals = [Vector::of(simd, 0.0); 2];
            for (group, coefficients) in (chunk * GROUPS_PER_SUM..).zip(coefficients) {
                let tile = tile(simd, kernel, centres.set(group), panel, first);
                for centre in 0..GROUP {
                    let coefficient = Vector::splat(simd, coefficients[centre]);
                    totals = [
                        tile[centre][0].mul_add(coefficient, totals[0]),
                        tile[centre][1].mul_add(coefficient, totals[1]),
                    ];
                }
            }
            totals[0].store(&mut partial[first..]);
            totals[1].store(&mut partial[first + lanes..]);
        }
        sums.iter_mut().zip(partial).for_each(|(sum, part)| *sum += part.into());
    }
}

/// Writes the kernel between each centre and all the targets to that centre's row, whose length
/// is a whole number of panels.
pub(crate) fn fill_rows<T: Real>(
    kernel: &Kernel,
    centres: &Centres<T>,
    targets: &Targets<T>,
    rows: &mut [&mut [T]],
) {
    let share = sets_per_task(targets.count * GROUP, targets.stride).max(GROUPS_PER_PASS);
    let task = |(task, rows): (usize, &mut [&mut [T]])| {
        with_simd!(|simd| for panel in 0..targets.set_count() {
            for (group, rows) in (task * share..).zip(rows.chunks_mut(GROUP)) {
                fill_tile(
                    simd,
                    kernel,
                    centres.set(group),
                    targets.set(panel),
                    rows,
                    panel * PANEL,
                );
            }
        });
    };
    if centres.set_count() <= share {
        task((0, rows));
    } else {
        rows.par_chunks_mut(share * GROUP).enumerate().for_each(task);
    }
}

#[inline(always)]
fn fill_tile<S: Simd, T: Real>(
    simd: S,
    kernel: &Kernel,
    group: &[[T; GROUP]],
    panel: &[[T; PANEL]],
    rows: &mut [&mut [T]],
    column: usize,
) {
    let lanes = Vector::<S, T>::LANES;
    for first in (0..PANEL).step_by(2 * lanes) {
        for (row, [low, high]) in rows.iter_mut().zip(tile(simd, kernel, group, panel, first)) {
            low.store(&mut row[column + first..]);
            high.store(&mut row[column + first + lanes..]);
        }
    }
}

fn sets_per_task(pairs_per_set: usize, stride: usize) -> usize {
    TASK_WORK.div_ceil(pairs_per_set.max(1) * (stride + FUNCTION_WORK)).max(4)
}

/// The kernel between a group and the two registers of a panel from target `first` on.
#[inline(always)]
fn tile<S: Simd, T: Real>(
    simd: S,
    kernel: &Kernel,
    group: &[[T; GROUP]],
    panel: &[[T; PANEL]],
    first: usize,
) -> Tile<S, T> {
    let (lanes, width) = (Vector::<S, T>::LANES, panel.len() - 1);
    let mut tile = [[Vector::of(simd, 0.0); 2]; GROUP];
    if let Kernel::Custom(function) = kernel {
        let values = custom_values(&**function, group, panel, first..first + 2 * lanes);
        for centre in 0..GROUP {
            tile[centre] =
                [Vector::load(simd, &values[centre]), Vector::load(simd, &values[centre][lanes..])];
        }
        return tile;
    }
    let biases = [
        Vector::load(simd, &panel[width][first..]),
        Vector::load(simd, &panel[width][first + lanes..]),
    ];
    for centre in 0..GROUP {
        let bias = Vector::splat(simd, group[width][centre]);
        tile[centre] = [biases[0] + bias, biases[1] + bias];
    }
    for (targets, centres) in panel[..width].iter().zip(group) {
        let [low, high] =
            [Vector::load(simd, &targets[first..]), Vector::load(simd, &targets[first + lanes..])];
        for centre in 0..GROUP {
            let coordinate = Vector::splat(simd, centres[centre]);
            tile[centre] = [
                low.mul_add(coordinate, tile[centre][0]),
                high.mul_add(coordinate, tile[centre][1]),
            ];
        }
    }
    match *kernel {
        Kernel::Gaussian { .. } => {
            for pair in &mut tile {
                // Rounding may leave the exponent of near neighbours above zero.
                *pair = [
                    pair[0].min(Vector::of(simd, 0.0)).exp2(),
                    pair[1].min(Vector::of(simd, 0.0)).exp2(),
                ];
            }
        }
        Kernel::Polynomial { degree, .. } => {
            let base = tile;
            for _ in 1..degree {
                for centre in 0..GROUP {
                    tile[centre] =
                        [tile[centre][0] * base[centre][0], tile[centre][1] * base[centre][1]];
                }
            }
        }
        Kernel::Linear | Kernel::Custom(_) => {}
    }
    tile
}

#[inline(never)]
fn custom_values<T: Real>(
    function: &crate::KernelFunction,
    group: &[[T; GROUP]],
    panel: &[[T; PANEL]],
    targets: std::ops::Range<usize>,
) -> [[T; PANEL]; GROUP] {
    fn window<T: Real, const N: usize>(set: &[[T; N]], member: usize) -> Vec<f64> {
        set[..set.len() - 1].iter().map(|row| row[member].into()).collect()
    }
    let targets: Vec<Vec<f64>> = targets.map(|target| window(panel, target)).collect();
    std::array::from_fn(|centre| {
        let centre = window(group, centre);
        std::array::from_fn(|target| {
            T::of(targets.get(target).map_or(0.0, |target| function(&centre, target)))
        })
    })
}
