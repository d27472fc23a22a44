//! How much each view counts: the weights, none negative, with which their held-out scores come
//! nearest to the targets (Breiman, 1996).

use sigdet_numeric::{dot, sum};

/// The pull toward equal weights, in examples. From 0.15 to 1.5, the mean `1 - AUC` on 24 UCR sets
/// moves by 1%.
const PRIOR: f64 = 0.5;
/// A view with less of the weight than this is not worth computing.
const LEAST_SHARE: f64 = 0.05;
/// The rounds of coordinate descent. It converges slowly, as the views agree closely, but with four
/// views a round is cheap.
const ROUNDS: usize = 1000;

/// A weight for each view's scores. They add up to one.
pub(crate) fn weights(held_out: &[&[f64]], targets: &[f64]) -> Vec<f64> {
    let equal = 1.0 / held_out.len() as f64;
    let products = |own: &&[f64]| held_out.iter().map(|other| dot(own, other)).collect();
    let products: Vec<Vec<f64>> = held_out.iter().map(products).collect();
    let aims: Vec<f64> = held_out.iter().map(|own| dot(own, targets)).collect();
    let mut weights = vec![equal; held_out.len()];
    for view in (0..ROUNDS).flat_map(|_| 0..held_out.len()) {
        let slope = dot(&products[view], &weights) - aims[view] + PRIOR * (weights[view] - equal);
        weights[view] = (weights[view] - slope / (products[view][view] + PRIOR)).max(0.0);
    }
    let least = LEAST_SHARE * sum(&weights);
    weights.iter_mut().filter(|weight| **weight < least).for_each(|weight| *weight = 0.0);
    let total = sum(&weights);
    weights.iter().map(|weight| if total > 0.0 { weight / total } else { equal }).collect()
}

#[cfg(test)]
mod tests {
    use sigdet_core::Random;

    use super::*;

    #[test]
    fn views_count_by_their_precision_and_a_misleading_one_not_at_all() {
        let mut random = Random::new(0, 0);
        let targets = random.normals(20_000);
        let mut view = |gain: f64, error: f64| -> Vec<f64> {
            targets.iter().map(|target| gain * target + error * random.normal()).collect()
        };
        let found = weights(&[&view(1.0, 1.0), &view(1.0, 2.0), &view(-1.0, 1.0)], &targets);
        assert!((found[0] - 0.8).abs() < 0.02 && found[2] == 0.0, "{found:?}");
    }
}
