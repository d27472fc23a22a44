//! The dual problem, by decomposition: maximise `y·β - βᵀKβ / 2` over a box, with `Σβ = 0`.
//!
//! Each round solves for a working set of the worst violators, and then updates the gradient of
//! every variable with one block of kernel rows.

use sigdet_core::Monitor;
use sigdet_numeric::evenly;
use sigdet_vector::{Aligned, Real, with_simd};

use crate::cache::Rows;
use crate::points::{PANEL, Points};
use crate::smo::{self, Variable};
use crate::tiles::add_expansion;
use crate::{Error, Kernel};

/// Variables in a working set. Their kernel matrix stays in the second-level cache.
const WORKING_SET: usize = 256;
/// A problem of up to this many variables is its own working set.
const SMALL: usize = 416;
/// A working set is solved until its violation is this share of the whole problem's.
const ROUND_GAIN: f64 = 0.1;
/// A shrunken problem is solved until its violation is this share of that at its start.
const SHRUNKEN_GAIN: f64 = 0.05;
/// What a round costs beyond its steps, counted in steps against the limit on work.
const ROUND_STEPS: usize = 500;

/// Some of the variables, with the others held fixed.
pub(crate) struct State {
    /// The point of each variable.
    pub(crate) members: Vec<usize>,
    pub(crate) variables: Vec<Variable>,
    /// `y - Kβ`
    pub(crate) gradient: Vec<f64>,
}

impl State {
    /// The highest gradient that can rise, and the lowest that can fall. At the optimum the first
    /// is no higher than the second, and the bias lies between them.
    pub(crate) fn extremes(&self) -> (f64, f64) {
        let (mut top, mut bottom) = (f64::NEG_INFINITY, f64::INFINITY);
        for (variable, &gradient) in self.variables.iter().zip(&self.gradient) {
            let rising = if variable.can_rise() { gradient } else { f64::NEG_INFINITY };
            let falling = if variable.can_fall() { gradient } else { f64::INFINITY };
            top = if rising > top { rising } else { top };
            bottom = if falling < bottom { falling } else { bottom };
        }
        (top, bottom)
    }

    fn select(&self, chosen: &[usize]) -> Self {
        Self {
            members: chosen.iter().map(|&k| self.members[k]).collect(),
            variables: chosen.iter().map(|&k| self.variables[k]).collect(),
            gradient: chosen.iter().map(|&k| self.gradient[k]).collect(),
        }
    }

    /// Takes the values of a selection. Returns each variable that changed, with its fall.
    fn adopt(&mut self, chosen: &[usize], part: &Self) -> Vec<(usize, f64)> {
        let replace = |(&k, &new): (&usize, &Variable)| {
            (k, std::mem::replace(&mut self.variables[k], new).value - new.value)
        };
        chosen.iter().zip(&part.variables).map(replace).filter(|&(_, fall)| fall != 0.0).collect()
    }

    /// The free variables of the last set, up to half, and then the worst violators on each side.
    fn working_set(&self, last: &[usize], violators: &[usize]) -> Vec<usize> {
        let mut chosen: Vec<usize> = last
            .iter()
            .rev()
            .copied()
            .filter(|&k| self.variables[k].is_free())
            .take(WORKING_SET / 2)
            .collect();
        chosen.reverse();
        let mut taken = vec![false; self.variables.len()];
        chosen.iter().for_each(|&k| taken[k] = true);
        let each_side = (WORKING_SET - chosen.len()) / 2;
        for (can_move, sign) in
            [(Variable::can_rise as fn(Variable) -> bool, -1.0), (Variable::can_fall, 1.0)]
        {
            let open = violators.iter().filter(|&&k| can_move(self.variables[k]) && !taken[k]);
            let ranked: Vec<(f64, usize)> = open.map(|&k| (sign * self.gradient[k], k)).collect();
            for k in worst_and_scattered(ranked, each_side) {
                taken[k] = true;
                chosen.push(k);
            }
        }
        chosen
    }
}

/// Picks `count` variables: half with the lowest keys, and half spread over the lowest quarter.
///
/// In few dimensions the very worst are close neighbours, and one step would settle them all.
fn worst_and_scattered(mut ranked: Vec<(f64, usize)>, count: usize) -> Vec<usize> {
    let candidates = ranked.len();
    let mut keep_lowest = |keep: usize, among: usize| {
        if keep < among {
            ranked[..among].select_nth_unstable_by(keep, |a, b| a.0.total_cmp(&b.0));
        }
        keep.min(among)
    };
    let pool = keep_lowest((candidates / 4).max(count), candidates);
    let worst = keep_lowest(count / 2, pool);
    let scattered = evenly(pool - worst, count - worst).map(|place| worst + place);
    (0..worst).chain(scattered).map(|place| ranked[place].1).collect()
}

pub(crate) struct Solver<'a, T> {
    pub(crate) kernel: &'a Kernel,
    pub(crate) points: &'a Points<T>,
    pub(crate) cache_bytes: usize,
    pub(crate) monitor: &'a dyn Monitor,
    /// The steps that may still be taken. This is what makes the solver always end.
    pub(crate) steps_left: usize,
    pub(crate) matrix: Aligned<T>,
}

impl<T: Real> Solver<'_, T> {
    /// Improves `state` until its violation is below `tolerance`, or it cannot go on.
    pub(crate) fn solve(&mut self, state: &mut State, tolerance: f64) -> Result<(), Error> {
        let members = state.members.clone();
        let mut rows = Rows::new(self.kernel, self.points, &members, self.cache_bytes);
        let mut working = Vec::new();
        while self.steps_left > 0 {
            if !state.gradient.iter().sum::<f64>().is_finite() {
                return Err(self.kernel.overflow());
            }
            let (top, bottom) = state.extremes();
            let violation = top - bottom;
            if violation < tolerance {
                break;
            }
            self.monitor.report("fitting the SVM", 0, 1)?;
            self.steps_left = self.steps_left.saturating_sub(ROUND_STEPS);

            let in_a_violating_pair = |&k: &usize| {
                let (variable, gradient) = (state.variables[k], state.gradient[k]);
                (variable.can_rise() & (gradient >= bottom))
                    | (variable.can_fall() & (gradient <= top))
            };
            let violators: Vec<usize> = (0..members.len()).filter(in_a_violating_pair).collect();
            // A shrunken problem would compute again the rows that are all being kept.
            let may_shrink = members.len() > SMALL && !rows.keeps_all;
            let moved = if may_shrink && 2 * violators.len() < members.len() {
                rows.clear();
                self.shrink(state, &violators, tolerance.max(SHRUNKEN_GAIN * violation))?
            } else {
                let target = if members.len() > SMALL {
                    working = state.working_set(&working, &violators);
                    tolerance.max(ROUND_GAIN * violation)
                } else {
                    working = (0..members.len()).collect();
                    tolerance
                };
                let mut part = state.select(&working);
                self.solve_densely(&mut part, target, |matrix| rows.among(&working, matrix))?;
                let falls = state.adopt(&working, &part);
                rows.add(&falls, &mut state.gradient);
                !falls.is_empty()
            };
            if !moved {
                break;
            }
        }
        Ok(())
    }

    /// Solves for the `active` variables alone, and then brings the other gradients up to date.
    fn shrink(
        &mut self,
        state: &mut State,
        active: &[usize],
        tolerance: f64,
    ) -> Result<bool, Error> {
        let mut part = state.select(active);
        self.solve(&mut part, tolerance)?;
        let (changed, falls): (Vec<usize>, Vec<f64>) =
            state.adopt(active, &part).into_iter().unzip();

        let mut is_active = vec![false; state.members.len()];
        active.iter().for_each(|&k| is_active[k] = true);
        let idle: Vec<usize> = (0..is_active.len()).filter(|&k| !is_active[k]).collect();
        let mut rest = state.select(&idle);
        let centres = self.points.interleave(changed.iter().map(|&k| state.members[k]));
        add_expansion(
            self.kernel,
            &centres,
            &falls,
            &self.points.interleave(rest.members.into_iter()),
            &mut rest.gradient,
        );
        for (&k, gradient) in active.iter().zip(part.gradient).chain(idle.iter().zip(rest.gradient))
        {
            state.gradient[k] = gradient;
        }
        Ok(!changed.is_empty())
    }

    /// Solves for some variables, whose kernel `fill` writes to a row for each.
    fn solve_densely(
        &mut self,
        part: &mut State,
        tolerance: f64,
        fill: impl FnOnce(&mut [&mut [T]]),
    ) -> Result<(), Error> {
        let count = part.members.len();
        let size = count.next_multiple_of(PANEL);
        if self.matrix.len() < count * size {
            self.matrix = Aligned::zeros(count * size);
        }
        let matrix = &mut self.matrix[..count * size];
        fill(&mut matrix.chunks_exact_mut(size).collect::<Vec<_>>());
        if matches!(self.kernel, Kernel::Custom(_))
            && !matrix.iter().all(|&value| value.into().is_finite())
        {
            return Err(self.kernel.overflow());
        }

        // Only differences matter, and they round less about zero.
        let (top, bottom) = part.extremes();
        let centred =
            |k: usize| part.gradient.get(k).map_or(0.0, |gradient| gradient - top.midpoint(bottom));
        let mut gradient = Aligned::<T>::padded((0..size).map(centred));
        let most_steps = self.steps_left.min(200 * count);
        // The margin covers the rounding between this gradient and the caller's.
        let (matrix, tolerance) = (&*matrix, 0.9 * tolerance);
        self.steps_left -= with_simd!(|simd| smo::optimise(
            simd,
            matrix,
            &mut part.variables,
            &mut gradient,
            tolerance,
            most_steps
        ));
        Ok(())
    }
}
