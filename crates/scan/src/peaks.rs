use std::ops::Range;

/// Scores that are compared with the threshold at once.
const RUN: usize = 32;

/// The places `within` whose score is above the threshold and is the highest for `spacing` places
/// on each side. The first of equal scores wins.
#[inline(always)]
pub fn peaks(scores: &[f64], within: Range<usize>, spacing: usize, threshold: f64) -> Vec<usize> {
    let (mut peaks, mut place) = (Vec::new(), within.start);
    while place < within.end {
        if let Some(run) = scores[place..].first_chunk::<RUN>()
            && !run.iter().fold(false, |any, &score| any | (score > threshold))
        {
            place += RUN;
        } else if scores[place] <= threshold {
            place += 1;
        } else if let Some(higher) =
            scores[place + 1..].iter().take(spacing).position(|&score| score > scores[place])
        {
            // The places between are lower than this one, and no further from it.
            place += 1 + higher;
        } else {
            if scores[place.saturating_sub(spacing)..place]
                .iter()
                .all(|&score| score < scores[place])
            {
                peaks.push(place);
            }
            place += 1 + spacing;
        }
    }
    peaks
}

#[cfg(test)]
mod tests {
    use sigdet_core::Random;

    use super::*;

    #[test]
    fn skipping_finds_what_the_definition_does() {
        let mut random = Random::new(0, 0);
        for trial in 0..300 {
            let scores: Vec<f64> = (0..200).map(|_| (3.0 * random.normal()).round()).collect();
            let spacing = trial % 12;
            let threshold = (trial % 9) as f64;
            let within = random.below(50)..150 + random.below(51);
            let beats = |place: usize, other: usize| {
                scores[place] > scores[other] || (scores[place] == scores[other] && place <= other)
            };
            let is_peak = |&place: &usize| {
                scores[place] > threshold
                    && (0..200).all(|other| place.abs_diff(other) > spacing || beats(place, other))
            };
            assert_eq!(
                peaks(&scores, within.clone(), spacing, threshold),
                within.filter(is_peak).collect::<Vec<_>>()
            );
        }
    }
}
