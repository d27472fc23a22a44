//! The one rule by which `auto` chooses, for windows and for recordings.

use sigdet_numeric::{dot, sum};

/// The place of the first candidate whose held-out loss is within one standard error of the least
/// (Breiman et al., 1984). Each candidate has a loss for each of the same, independent items.
pub(crate) fn choose(losses: &[Vec<f64>]) -> usize {
    let Some(best) = losses.iter().min_by(|a, b| sum(a).total_cmp(&sum(b))) else { return 0 };
    let is_level = |own: &Vec<f64>| {
        let excess: Vec<f64> = own.iter().zip(best).map(|(own, best)| own - best).collect();
        // The error is that of a sum whose terms would have mean zero if the two were level.
        sum(&excess) <= dot(&excess, &excess).sqrt()
    };
    losses.iter().position(is_level).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_candidate_must_be_clearly_better() {
        let first = vec![1.0, 0.0, 3.0, 2.0];
        assert_eq!(choose(&[first.clone(), vec![0.0, 2.0, 1.0, 2.0]]), 0);
        assert_eq!(choose(&[first, vec![0.0, 0.0, 1.0, 1.0]]), 1);
    }
}
