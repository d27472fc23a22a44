//! Inverses of monotone functions.

/// Solves `f(x) = target` for a non-increasing `f`, to nearly full precision.
///
/// `f` must accept any finite `x`, and may be flat or infinite outside its natural domain. The
/// search widens from `guess`, which also sets the scale of its first step; a smooth `f` costs
/// about ten evaluations. If `f` jumps over the target, the result is on the side where
/// `f(x) <= target`. It is infinite if `f` never crosses the target, and NaN if `f` is.
///
/// ```
/// let root = sigdet_stats::invert_decreasing(|x| (-x).exp(), 1e-9, 1.0);
/// assert!((root - 1e9_f64.ln()).abs() < 1e-12);
/// ```
pub fn invert_decreasing(f: impl Fn(f64) -> f64, target: f64, guess: f64) -> f64 {
    let probe = |x| Probe { x, excess: excess(f(x), target) };
    let mut near = probe(if guess.is_finite() { guess } else { 0.0 });
    let direction = near.excess.signum();
    let mut step = if near.x.is_normal() { near.x.abs() / 4.0 } else { 1.0 };
    let mut growth = 2.0;
    loop {
        if let Some(answer) = near.answer() {
            return answer;
        }
        if near.x == direction * f64::MAX {
            return direction * f64::INFINITY;
        }
        let far = probe((near.x + direction * step).clamp(f64::MIN, f64::MAX));
        if far.is_below_root() != near.is_below_root() {
            return narrow(probe, far, near);
        }
        // The growth itself grows, so that a guess of the wrong scale costs little.
        (near, step, growth) = (far, step * growth, growth * 2.0);
    }
}

/// The least integer in `low..high` where `holds`, which never turns false again; else `high`.
pub(crate) fn first_where(mut low: u64, mut high: u64, holds: impl Fn(u64) -> bool) -> u64 {
    while low < high {
        let middle = low.midpoint(high);
        if holds(middle) { high = middle } else { low = middle + 1 }
    }
    high
}

#[derive(Clone, Copy)]
struct Probe {
    x: f64,
    excess: f64,
}

impl Probe {
    fn is_below_root(self) -> bool {
        self.excess > 0.0
    }

    fn answer(self) -> Option<f64> {
        if self.excess.is_nan() { Some(f64::NAN) } else { (self.excess == 0.0).then_some(self.x) }
    }
}

/// How far a value is above the target: in logarithms if possible, where tails are nearly
/// straight and so interpolate well.
fn excess(value: f64, target: f64) -> f64 {
    if target == 0.0 || target.is_infinite() {
        return if value == target { 0.0 } else { value - target };
    }
    let ratio = value / target;
    target.signum() * if ratio < 0.0 { f64::NEG_INFINITY } else { ratio.ln() }
}

/// Chandrupatla's method: inverse quadratic interpolation where it is safe, else bisection.
fn narrow(probe: impl Fn(f64) -> Probe, mut newest: Probe, mut opposite: Probe) -> f64 {
    const TOLERANCE: f64 = 2.0 * f64::EPSILON;
    const ARITHMETIC_STEPS: usize = 12;
    const INTERPOLATED_STEPS: usize = 60;

    let mut share = Some(newest.excess / (newest.excess - opposite.excess))
        .filter(|share| (0.01..0.99).contains(share));
    let mut steps = 0;
    loop {
        if let Some(answer) = newest.answer() {
            return answer;
        }
        let width = opposite.x - newest.x;
        let least_share = (TOLERANCE * newest.x.abs()).max(f64::MIN_POSITIVE) / width.abs();
        if least_share >= 0.5 {
            return newest.x.max(opposite.x);
        }
        let next = probe(match share {
            Some(share) if steps < INTERPOLATED_STEPS && width.is_finite() => {
                newest.x + width * share.clamp(least_share, 1.0 - least_share)
            }
            _ if steps < ARITHMETIC_STEPS => newest.x.midpoint(opposite.x),
            _ => median_float(newest.x, opposite.x),
        });
        let mut dropped = std::mem::replace(&mut newest, next);
        if dropped.is_below_root() != newest.is_below_root() {
            std::mem::swap(&mut dropped, &mut opposite);
        }
        share = interpolate(newest, opposite, dropped);
        steps += 1;
    }
}

/// The root's share of the way from `a` to `b`, if the parabola through all three is monotone.
fn interpolate(a: Probe, b: Probe, c: Probe) -> Option<f64> {
    let (fa, fb, fc) = (a.excess, b.excess, c.excess);
    let (run, rise) = ((a.x - b.x) / (c.x - b.x), (fa - fb) / (fc - fb));
    (rise * rise < run && (1.0 - rise).powi(2) < 1.0 - run).then(|| {
        fa / (fb - fa) * (fc / (fb - fc))
            + (c.x - a.x) / (b.x - a.x) * (fa / (fc - fa)) * (fb / (fc - fb))
    })
}

/// The float with equally many floats on each side, so that 64 bisections close any bracket.
fn median_float(a: f64, b: f64) -> f64 {
    // Maps sign and magnitude to two's complement, and back.
    let reorder = |bits: i64| if bits < 0 { i64::MIN - bits } else { bits };
    let rank = |x: f64| reorder(x.to_bits().cast_signed());
    f64::from_bits(reorder(rank(a).midpoint(rank(b))).cast_unsigned())
}
