use sigdet_core::Windows;
use sigdet_numeric::{View, dot, root_mean_square};

/// Whether the windows' energies vary as those of stationary Gaussian noise of any colour do.
///
/// For that noise, an energy's variance is twice the mean square of the inner product of two
/// windows. Real backgrounds vary far more, and windows that were normalised far less.
pub(crate) fn looks_gaussian(windows: &Windows<'_>) -> bool {
    let mut rows = View::of_rows(windows.values(), windows.width()).to_matrix();
    rows.subtract_from_rows(&rows.view().mean_row());
    let count = rows.row_count();
    let energies: Vec<f64> = rows.rows().map(|row| dot(row, row)).collect();
    let mean = energies.iter().sum::<f64>() / count as f64;
    let spread: f64 = energies.iter().map(|energy| (energy / mean - 1.0).powi(2)).sum();
    // Far apart in the table, where neighbours may overlap in time.
    let product = |row: usize| dot(rows.row(row), rows.row((row + count / 2 + 1) % count)) / mean;
    let expected: f64 = (0..count).map(|row| 2.0 * product(row).powi(2)).sum();
    count >= 30 && (0.6..1.7).contains(&(spread / expected)) && !is_spiky(windows)
}

/// Whether steps between samples have twice the Gaussian kurtosis. A train of pulses, such as a
/// heartbeat, has a steady energy and fails only here.
fn is_spiky(windows: &Windows<'_>) -> bool {
    let stride = windows.shape().field.values_per_sample();
    let steps =
        |row: &[f64]| row.iter().zip(&row[stride..]).map(|(a, b)| b - a).collect::<Vec<_>>();
    let steps: Vec<f64> = windows.rows().flat_map(steps).collect();
    let level = root_mean_square(&steps);
    steps.iter().map(|step| (step / level).powi(4)).sum::<f64>() > 6.0 * steps.len() as f64
}

#[cfg(test)]
mod tests {
    use sigdet_core::Random;
    use sigdet_simulate::Problem;

    use super::*;

    #[test]
    fn colour_passes_and_a_varying_level_does_not() {
        let mut random = Random::new(0, 0);
        let coloured = Problem::named("coloured").unwrap().windows(400, false, &mut random);
        assert!(looks_gaussian(&coloured));
        let vary = |row: &[f64]| {
            let gain = (0.4 * random.normal()).exp();
            row.iter().map(|value| gain * value).collect::<Vec<_>>()
        };
        assert!(!looks_gaussian(
            &Windows::real(coloured.rows().flat_map(vary).collect::<Vec<_>>(), 32).unwrap()
        ));
    }

    #[test]
    fn a_train_of_pulses_does_not_pass() {
        let mut random = Random::new(0, 0);
        let mut values = random.normals(400 * 64);
        for window in values.chunks_mut(64) {
            window[random.below(64)] += 12.0 + 1.5 * random.normal();
        }
        assert!(!looks_gaussian(&Windows::real(values, 64).unwrap()));
    }
}
