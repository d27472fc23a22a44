use rayon::prelude::*;
use sigdet_vector::{Aligned, Real, with_simd};

use crate::Kernel;
use crate::points::{PANEL, Points, Targets};
use crate::tiles::{add_expansion, fill_rows};

/// With fewer values in a window, computing a row is as quick as reading it from memory.
const WORTH_CACHING: usize = 48;
/// With more, computing a row takes several times as long as storing it, by a count of operations.
const WORTH_CACHING_AT_ONCE: usize = 96;
/// The uses from which a row is otherwise kept.
const RECURRING: u8 = 3;
/// Targets that one task updates from the cached rows.
const TASK_TARGETS: usize = 1024;
/// Rows that one task allocates or copies.
const TASK_ROWS: usize = 64;

/// The kernel rows of a set of points over that set, in bounded memory.
///
/// Most rows are needed once or twice. Only those that the solver keeps coming back to are kept,
/// unless they are costly and there is room for all.
pub(crate) struct Rows<'a, T> {
    kernel: &'a Kernel,
    points: &'a Points<T>,
    members: &'a [usize],
    targets: Targets<T>,
    uses: Vec<u8>,
    /// Whether each row is kept from its first use.
    pub(crate) keeps_all: bool,
    kept: Vec<Option<Aligned<T>>>,
    capacity: usize,
    room: usize,
}

impl<'a, T: Real> Rows<'a, T> {
    pub(crate) fn new(
        kernel: &'a Kernel,
        points: &'a Points<T>,
        members: &'a [usize],
        bytes: usize,
    ) -> Self {
        let costly = points.stride > WORTH_CACHING || matches!(kernel, Kernel::Custom(_));
        let capacity = if costly {
            bytes / (members.len().next_multiple_of(PANEL) * size_of::<T>())
        } else {
            0
        };
        let keeps_all = points.stride > WORTH_CACHING_AT_ONCE && capacity >= members.len();
        let targets = points.interleave(members.iter().copied());
        Self {
            kernel,
            points,
            members,
            targets,
            uses: vec![0; members.len()],
            keeps_all,
            kept: vec![None; members.len()],
            capacity,
            room: capacity,
        }
    }

    pub(crate) fn clear(&mut self) {
        self.kept.fill(None);
        self.room = self.capacity;
    }

    /// Writes the kernel between each two of some members, to a row for each.
    pub(crate) fn among(&mut self, chosen: &[usize], matrix: &mut [&mut [T]]) {
        if !self.keeps_all {
            let points = || chosen.iter().map(|&member| self.members[member]);
            let (centres, targets) =
                (self.points.interleave(points()), self.points.interleave(points()));
            return fill_rows(self.kernel, &centres, &targets, matrix);
        }
        self.admit(chosen.iter().copied());
        matrix.par_iter_mut().zip(chosen).with_min_len(TASK_ROWS).for_each(|(row, &member)| {
            let whole = self.kept[member].as_deref().expect("there is room for every row");
            row.fill(T::of(0.0));
            row.iter_mut().zip(chosen).for_each(|(value, &other)| *value = whole[other]);
        });
    }

    /// Adds to `sums` the row of each given member, times its coefficient.
    pub(crate) fn add(&mut self, terms: &[(usize, f64)], sums: &mut [f64]) {
        self.admit(terms.iter().map(|term| term.0));
        let (cached, fresh): (Vec<_>, Vec<_>) =
            terms.iter().partition(|term| self.kept[term.0].is_some());
        let centres =
            self.points.interleave(fresh.iter().map(|term: &&(usize, f64)| self.members[term.0]));
        let coefficients: Vec<f64> = fresh.iter().map(|term| term.1).collect();
        add_expansion(self.kernel, &centres, &coefficients, &self.targets, sums);

        let cached: Vec<(&[T], f64)> = cached
            .iter()
            .filter_map(|term| Some((&**self.kept[term.0].as_ref()?, term.1)))
            .collect();
        if cached.is_empty() {
            return;
        }
        sums.par_chunks_mut(TASK_TARGETS).enumerate().for_each(|(task, sums)| {
            with_simd!(|_simd| for &(row, coefficient) in &cached {
                for (sum, &value) in sums.iter_mut().zip(&row[task * TASK_TARGETS..]) {
                    *sum += coefficient * value.into();
                }
            });
        });
    }

    /// Computes and keeps the rows that have now been needed often enough.
    fn admit(&mut self, needed: impl Iterator<Item = usize>) {
        let mut admitted = Vec::new();
        for member in needed {
            self.uses[member] = self.uses[member].saturating_add(1);
            let is_due = self.keeps_all || self.uses[member] >= RECURRING;
            if is_due && self.kept[member].is_none() && admitted.len() < self.room {
                admitted.push(member);
            }
        }
        self.room -= admitted.len();
        let length = self.members.len().next_multiple_of(PANEL);
        let mut rows: Vec<Aligned<T>> =
            admitted.par_iter().with_min_len(TASK_ROWS).map(|_| Aligned::zeros(length)).collect();
        let centres = self.points.interleave(admitted.iter().map(|&member| self.members[member]));
        fill_rows(
            self.kernel,
            &centres,
            &self.targets,
            &mut rows.iter_mut().map(|row| &mut **row).collect::<Vec<_>>(),
        );
        admitted.into_iter().zip(rows).for_each(|(member, row)| self.kept[member] = Some(row));
    }
}
