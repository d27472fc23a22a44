//! Sequential minimal optimisation on a kernel matrix that is small enough to hold.
//!
//! Pairs are chosen as in Fan, Chen and Lin, "Working set selection using second order information
//! for training support vector machines" (2005).

use sigdet_vector::{Aligned, Real, Simd, Vector};

/// The curvature that stands in for one that is zero, or negative by rounding.
const LEAST_CURVATURE: f64 = 1e-12;
/// Added to a gradient to rule its variable out.
const BARRED: f64 = 1e30;

/// One signed dual variable, `y α`, with its box.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    pub(crate) value: f64,
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl Variable {
    #[inline(always)]
    pub(crate) fn can_rise(self) -> bool {
        self.value < self.high
    }

    #[inline(always)]
    pub(crate) fn can_fall(self) -> bool {
        self.value > self.low
    }

    pub(crate) fn is_free(self) -> bool {
        self.can_rise() && self.can_fall()
    }
}

/// Raises one variable and lowers another by the same step, until no pair's gradients differ by
/// `tolerance` or `most_steps` are taken. Returns the steps taken.
///
/// `matrix` has a row for each variable, padded to the length of `gradient`.
#[inline(always)]
pub(crate) fn optimise<S: Simd, T: Real>(
    simd: S,
    matrix: &[T],
    variables: &mut [Variable],
    gradient: &mut [T],
    tolerance: f64,
    most_steps: usize,
) -> usize {
    let (size, lanes) = (gradient.len(), Vector::<S, T>::LANES);
    let table = |entry: &dyn Fn(usize) -> f64| Aligned::<T>::padded((0..size).map(entry));
    let barrier = |open: bool| if open { 0.0 } else { BARRED };
    let mut rise_barrier = table(&|k| barrier(variables.get(k).is_some_and(|v| v.can_rise())));
    let mut fall_barrier = table(&|k| barrier(variables.get(k).is_some_and(|v| v.can_fall())));
    let diagonal = table(&|k| matrix.get(k * size + k).map_or(0.0, |&value| value.into()));
    let row = |k: usize| &matrix[k * size..][..size];

    let (mut rising, mut falling, mut step) = (0, 0, 0.0);
    for steps in 0..most_steps {
        // Apply the last step, and find the variable that most wants to rise.
        let mut best = Best::new(simd);
        let changes = row(falling).chunks_exact(lanes).zip(row(rising).chunks_exact(lanes));
        for ((gradient, barrier), (fell, rose)) in
            gradient.chunks_exact_mut(lanes).zip(rise_barrier.chunks_exact(lanes)).zip(changes)
        {
            let change = Vector::load(simd, fell) - Vector::load(simd, rose);
            let updated = change.mul_add(Vector::of(simd, step), Vector::load(simd, gradient));
            updated.store(gradient);
            best.offer(updated - Vector::load(simd, barrier));
        }
        let top;
        (rising, top) = best.winner();

        // Find the partner whose step would gain the most.
        let (mut best, mut widest) = (Best::new(simd), Vector::of(simd, 0.0));
        let curvatures = diagonal.chunks_exact(lanes).zip(row(rising).chunks_exact(lanes));
        for ((gradient, barrier), (own, shared)) in
            gradient.chunks_exact(lanes).zip(fall_barrier.chunks_exact(lanes)).zip(curvatures)
        {
            let gap = Vector::splat(simd, top)
                - Vector::load(simd, gradient)
                - Vector::load(simd, barrier);
            let gap = gap.max(Vector::of(simd, 0.0));
            let diagonals = Vector::load(simd, own) + Vector::splat(simd, diagonal[rising]);
            let curvature = Vector::load(simd, shared).mul_add(Vector::of(simd, -2.0), diagonals);
            best.offer(gap * gap / curvature.max(Vector::of(simd, LEAST_CURVATURE)));
            widest = widest.max(gap);
        }
        falling = best.winner().0;
        let solvable =
            widest.largest().into() >= tolerance && rising.max(falling) < variables.len();
        if !solvable {
            return steps;
        }

        let curvature =
            diagonal[rising].into() + diagonal[falling].into() - 2.0 * row(rising)[falling].into();
        let (up, down) = (variables[rising], variables[falling]);
        let (room_above, room_below) = (up.high - up.value, down.value - down.low);
        step = ((top - gradient[falling]).into() / curvature.max(LEAST_CURVATURE))
            .min(room_above)
            .min(room_below);
        // A variable that reaches its bound must equal it exactly.
        variables[rising].value = if step == room_above { up.high } else { up.value + step };
        variables[falling].value = if step == room_below { down.low } else { down.value - step };
        for k in [rising, falling] {
            rise_barrier[k] = T::of(barrier(variables[k].can_rise()));
            fall_barrier[k] = T::of(barrier(variables[k].can_fall()));
        }
    }
    most_steps
}

/// The largest of a run of values, and its place. The first wins a tie.
struct Best<S: Simd, T: Real> {
    simd: S,
    values: Vector<S, T>,
    places: Vector<S, T>,
    next_places: Vector<S, T>,
}

impl<S: Simd, T: Real> Best<S, T> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        // Places are negative, so that the largest is the first.
        let places =
            Vector::load(simd, &std::array::from_fn::<T, 16, _>(|lane| T::of(-(lane as f64))));
        Self { simd, values: Vector::of(simd, f64::NEG_INFINITY), places, next_places: places }
    }

    #[inline(always)]
    fn offer(&mut self, values: Vector<S, T>) {
        self.places = values.if_greater(self.values, self.next_places, self.places);
        self.values = values.max(self.values);
        self.next_places = self.next_places - Vector::of(self.simd, Vector::<S, T>::LANES as f64);
    }

    #[inline(always)]
    fn winner(self) -> (usize, T) {
        let largest = self.values.largest();
        let beaten = Vector::of(self.simd, f64::NEG_INFINITY);
        let place = Vector::splat(self.simd, largest)
            .if_greater(self.values, beaten, self.places)
            .largest();
        (-place.into() as usize, largest)
    }
}
