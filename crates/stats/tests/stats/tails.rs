use std::cell::Cell;
use std::f64::consts::{PI, SQRT_2};

use sigdet_stats::*;

use crate::{assert_close, assert_rate, p};

const INFINITY: f64 = f64::INFINITY;

#[test]
fn gamma_and_beta_laws_match_statrs_at_the_sizes_that_it_gets_right() {
    for (a, b, x) in [(0.5, 0.5, 0.1), (3.0, 40.0, 0.05), (24.5, 7.0, 0.8), (120.0, 300.0, 0.3)] {
        assert_close(beta_cdf(a, b, x), statrs::function::beta::beta_reg(a, b, x), 1e-11);
        assert_close(
            chi_square_tail(2.0 * a, 2.0 * b),
            statrs::function::gamma::gamma_ur(a, b),
            1e-10,
        );
    }
}

#[test]
fn normal_tails_match_mpmath() {
    assert_close(q(1.0), 0.15865525393145705, 1e-14);
    assert_close(q(5.0), 2.866515718791939e-7, 1e-14);
    assert_close(q(10.0), 7.619853024160525e-24, 1e-14);
    assert_close(q(37.0), 5.725571222524577e-300, 1e-13);
    assert_close(log_q(100.0), -5005.524208694205, 1e-14);
    assert_close(log_q(-10.0), -7.619853024160525e-24, 1e-14);
    assert_close(inverse_q(1e-6), 4.753424308822899, 1e-13);
    assert_close(inverse_q(1e-15), 7.941345326170997, 1e-13);
    assert_close(inverse_q(5e-324), 38.467405617144344, 1e-13);
    assert_close(inverse_q(0.5 - f64::EPSILON), f64::EPSILON * (2.0 * PI).sqrt(), 1e-13);
}

#[test]
fn normal_tails_match_erfc_over_the_whole_range() {
    for x in (-37_000..37_000).map(|step| f64::from(step) / 1000.0 + 5e-4) {
        let tail = |x: f64| 0.5 * libm::erfc(x / SQRT_2);
        assert_close(q(x), tail(x), 5e-13);
        assert_close(log_q(x), if x > 0.0 { tail(x).ln() } else { (-tail(-x)).ln_1p() }, 5e-13);
        if x > -2.0 {
            assert_close(inverse_q(tail(x)), x, 5e-13);
        }
    }
}

#[test]
fn normal_tails_have_their_limits() {
    assert_eq!([-INFINITY, 40.0, 1e300, INFINITY].map(q), [1.0, 0.0, 0.0, 0.0]);
    assert_eq!([-INFINITY, INFINITY].map(log_q), [0.0, -INFINITY]);
    assert_eq!([0.0, 0.5, 1.0].map(inverse_q), [INFINITY, 0.0, -INFINITY]);
    assert!([-0.1, 1.1, INFINITY, f64::NAN].map(inverse_q).iter().all(|x| x.is_nan()));
    assert!(q(f64::NAN).is_nan() && log_q(f64::NAN).is_nan());
}

#[test]
fn slice_forms_equal_the_scalar_forms() {
    let mut inputs = vec![0.0, 1.0, 5e-324, 1e-200, 38.0, INFINITY, -INFINITY, f64::NAN];
    inputs.extend(Random::new(1, 0).normals(40_001));
    let check = |slice_form: fn(&[f64], &mut [f64]), scalar_form: fn(f64) -> f64| {
        let mut outputs = vec![0.0; inputs.len()];
        slice_form(&inputs, &mut outputs);
        for (&x, y) in inputs.iter().zip(outputs) {
            assert!(y == scalar_form(x) || y.is_nan() && scalar_form(x).is_nan(), "{x}");
        }
    };
    check(q_into, q);
    check(log_q_into, log_q);
    check(inverse_q_into, inverse_q);
}

#[test]
fn chi_square_tails_match_scipy() {
    assert_close(inverse_chi_square_tail(3.0, 0.01), 11.344866730144368, 1e-11);
    assert_close(inverse_chi_square_tail(1000.0, 1e-12), 1347.620053856608, 1e-11);
    assert_close(inverse_chi_square_tail(0.01, 0.5), 7.016667765237185e-61, 1e-9);
    assert_close(
        noncentral_chi_square_tail(3.0, 25.0 / 9.0, 11.344866730144368),
        0.10070072415018436,
        1e-11,
    );
    assert_close(inverse_noncentral_chi_square_tail(3.0, 1e7, 1e-15), 10050290.54530772, 1e-11);
    assert_eq!([-1.0, 0.0, 1e300, INFINITY].map(|x| chi_square_tail(3.0, x)), [1.0, 1.0, 0.0, 0.0]);
    assert!(chi_square_tail(0.0, 1.0).is_nan() && inverse_chi_square_tail(1.0, 2.0).is_nan());
}

#[test]
fn beta_holds_at_large_shapes() {
    for shape in [0.5, 1e6, 1e8] {
        assert_close(beta_cdf(shape, shape, 0.5), 0.5, 1e-11);
    }
    // P(Binomial(n, 1/2) <= n/2) is a half, and half the central term.
    assert_close(beta_cdf(5e5, 5e5 + 1.0, 0.5), 0.5 + (2.0 * PI * 1e6).sqrt().recip(), 1e-9);
    assert_close(beta_quantile(2.0, 1e7 - 1.0, 0.975), 5.571642116990813e-7, 1e-9);
    assert_close(beta_cdf(3.0, 1.0, 1e-50), 1e-150, 1e-12);
    assert_close(beta_quantile(3.0, 1.0, 1e-150), 1e-50, 1e-12);
    assert_close(beta_cdf(0.5, 0.5, 0.9), 0.9_f64.sqrt().asin() * 2.0 / PI, 1e-13);
    assert!(beta_cdf(-1.0, 1.0, 0.5).is_nan() && beta_quantile(1.0, 1.0, f64::NAN).is_nan());
}

#[test]
fn roots_take_few_evaluations_at_any_scale() {
    for (scale, guess, most) in
        [(1.0, 4.0, 10), (1e-42, 3e-42, 12), (1e18, 1.0, 30), (1e-42, 1.0, 40)]
    {
        let calls = Cell::new(0);
        let tail = |x: f64| {
            calls.set(calls.get() + 1);
            q(x / scale)
        };
        assert_close(invert_decreasing(tail, 1e-6, guess), scale * inverse_q(1e-6), 1e-13);
        assert!(calls.get() <= most, "{} evaluations at scale {scale:e}", calls.get());
    }
}

#[test]
fn root_finding_ends_without_a_root() {
    assert_eq!(invert_decreasing(|_| 1.0, 0.5, 0.0), INFINITY);
    assert_eq!(invert_decreasing(q, 2.0, f64::NAN), -INFINITY);
    assert!(invert_decreasing(|_| f64::NAN, 0.5, 1.0).is_nan());
    for edge in [0.0, -3.0, 1e300] {
        let root = invert_decreasing(|x| f64::from(x < edge), 0.5, 1.0);
        assert!(root >= edge && root - edge <= 1e-15 * edge.abs() + 1e-300, "{root:e}");
    }
}

#[test]
fn quadratic_tails_match_closed_forms_at_any_scale() {
    for scale in [1e-200, 1e-42, 1.0, 1e18] {
        let law = |weights: &[f64], linear: &[f64]| {
            let scaled = |values: &[f64]| values.iter().map(|value| value * scale).collect();
            GaussianQuadratic::new(scaled(weights), scaled(linear), 2.0 * scale).unwrap()
        };
        // A difference of exponentials with means 3 and 1, a normal, and a shifted square.
        let difference = law(&[1.5, 1.5, -0.5, -0.5], &[0.0; 4]);
        let normal = law(&[0.0, 0.0], &[3.0, 4.0]);
        let square = law(&[1.0], &[6.0]);
        for x in [0.0_f64, 0.1, 5.0, 100.0] {
            let at = |x: f64| (x + 2.0) * scale;
            assert_close(difference.tail(at(x)), 0.75 * (-x / 3.0).exp(), 1e-10);
            assert_close(difference.tail(at(-x)), 1.0 - 0.25 * (-x).exp(), 1e-10);
            assert_close(normal.tail(at(x)), q(x / 5.0), 1e-10);
            let radius = (x + 9.0).sqrt();
            assert_close(square.tail(at(x)), q(radius - 3.0) + q(radius + 3.0), 1e-10);
        }
        let expected = 2.0 + 3.0 * 0.75e15_f64.ln();
        assert_close(difference.threshold(p(1e-15)), expected * scale, 1e-10);
    }
}

#[test]
fn a_bounded_quadratic_is_right_up_to_its_edge() {
    // This is 1 - (z - 1)^2.
    let law = GaussianQuadratic::new(vec![-1.0], vec![2.0], 0.0).unwrap();
    for radius in [0.5, 2_f64.powi(-10), 2_f64.powi(-20)] {
        assert_close(law.tail(1.0 - radius * radius), q(1.0 - radius) - q(1.0 + radius), 1e-8);
    }
    assert_eq!([1.0, 2.0].map(|x| law.tail(x)), [0.0; 2]);
    assert_close(law.threshold(p(1e-15)), 1.0, 1e-14);

    let constant = GaussianQuadratic::new(vec![0.0], vec![0.0], 3.0).unwrap();
    assert_eq!(
        [constant.tail(2.9), constant.tail(3.0), constant.threshold(p(0.1))],
        [1.0, 0.0, 3.0]
    );
}

#[test]
fn a_mixed_quadratic_matches_simulation() {
    let mut random = Random::new(2, 0);
    let weights = [vec![1.0, -1.0, 0.0], vec![1e-3; 60]].concat();
    let linear: Vec<f64> = random.normals(63).iter().map(|value| 0.1 * value).collect();
    let law = GaussianQuadratic::new(weights.clone(), linear.clone(), 0.0).unwrap();
    for rate in [0.02, 0.5, 0.9] {
        let threshold = law.threshold(p(rate));
        assert_rate(rate, 20_000, || {
            let terms = weights.iter().zip(&linear).zip(random.normals(63));
            terms.map(|((w, b), z)| w * z * z + b * z).sum::<f64>() > threshold
        });
    }
}

#[test]
fn a_quadratic_takes_thousands_of_terms_but_no_bad_one() {
    let law = GaussianQuadratic::new(vec![1.0; 1000], vec![0.0; 1000], 0.0).unwrap();
    assert_close(law.tail(1347.620053856608), 1e-12, 1e-9);
    assert!(GaussianQuadratic::new(vec![1.0], vec![], 0.0).is_err());
    let error = GaussianQuadratic::new(vec![1.0, f64::NAN], vec![0.0; 2], 0.0).unwrap_err();
    assert_eq!(error.to_string(), "weight 2 is NaN, but must be finite");
}
