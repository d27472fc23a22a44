//! The promise of a false-alarm rate for each window.

use std::collections::BTreeMap;

use sigdet_core::{Note, Probability, Windows, note};
use sigdet_pipeline::{Class, Fingerprint, Model, Promise};

use super::copies::originals;
use super::picked;
use crate::promise::{Evidence, Group, notes_on_cost};
use crate::{Calibrated, Error, Terms};

/// Gives a model a new threshold from noise windows, less any that it was trained on.
///
/// With `groups`, the promise is for a new group.
pub fn calibrate(
    model: &Model,
    noise: &Windows<'_>,
    groups: Option<&[usize]>,
    rate: Probability,
    confidence: Probability,
) -> Result<Calibrated, Error> {
    if groups.is_some_and(|groups| groups.len() != noise.len()) {
        return Err(Error::Unsuitable("there must be one group for each window"));
    }
    if !model.labels_of_tables.have_noise() {
        return Err(Error::Unsuitable(
            "the model only tells kinds apart, as it was taught no noise; train one with some",
        ));
    }
    let unseen = unseen(&model.fingerprint, noise);
    let left_out = noise.len() - unseen.len();
    let seen = (left_out > 0).then(|| {
        note!(
            "left out {left_out} of the {} windows, since training saw them or may have",
            noise.len()
        )
    });
    let fresh = if left_out > 0 { &noise.select(&unseen) } else { noise };
    let groups = groups.map(|all| picked(all, &unseen));
    let mut model = model.clone();
    let copies = promise(&mut model, fresh, groups.as_deref(), rate, confidence)
        .map_err(|error| error.after(seen.as_ref()))?;
    let notes = seen.into_iter().chain(copies).chain(note_on_cost(&model)).collect();
    Ok(Calibrated { model, notes })
}

/// The first kind holds the held-out scores of them all.
pub(super) fn note_on_cost(model: &Model) -> Vec<Note> {
    notes_on_cost(&[Class { label: String::new(), ..model.classes[0].clone() }])
}

/// The windows that training cannot have seen. A fingerprint of a large table knows only a sample
/// of it, so once some windows are found there, only those that it can rule out are kept.
fn unseen(fingerprint: &Fingerprint, windows: &Windows<'_>) -> Vec<usize> {
    let verdicts: Vec<Option<bool>> =
        windows.rows().map(|row| fingerprint.has(Fingerprint::of_window(row))).collect();
    let overlaps = verdicts.contains(&Some(true));
    (0..windows.len()).filter(|&window| !verdicts[window].unwrap_or(overlaps)).collect()
}

/// Sets the threshold from unseen noise, and says if some of that was copies.
pub(super) fn promise(
    model: &mut Model,
    noise: &Windows<'_>,
    groups: Option<&[usize]>,
    rate: Probability,
    confidence: Probability,
) -> Result<Option<Note>, Error> {
    // One threshold serves every kind, so the rate is that of any false alarm.
    model.classes.iter_mut().for_each(|class| class.threshold = 0.0);
    let scores = model.score(noise)?;
    let mut by_group = BTreeMap::<usize, Vec<f64>>::new();
    for (window, _) in originals(noise).into_iter().enumerate().filter(|(own, first)| own == first)
    {
        by_group.entry(groups.map_or(0, |all| all[window])).or_default().push(scores[window]);
    }
    let noise_windows = by_group.values().map(Vec::len).sum();
    let copies = noise.len() - noise_windows;
    let note =
        (copies > 0).then(|| note!("{copies} noise windows are copies of others, and count once"));
    let groups = by_group.into_values().map(Group::of_windows).collect();
    let all = Group::of_windows(scores);
    // New noise may come with a new gain, so only a margin beyond it counts as losing the signal.
    let [usual, highest] = model.classes[0].signal_scores.unwrap_or([f64::INFINITY; 2]);
    let signal = [usual, highest.max(all.passing(0).next_up())];
    let evidence = Evidence { groups, seen: Vec::new(), signal };
    let threshold = evidence
        .threshold(Terms::per_window(rate, confidence))
        .map_err(|error| error.after(note.as_ref()))?;
    // Copies may be common in new noise too, as clipped windows are, so the rate must also hold
    // when they are counted.
    let threshold = threshold.max(all.passing((rate.get() * all.exposure) as usize));
    model.classes.iter_mut().for_each(|class| class.threshold = threshold);
    let groups = Some(evidence.groups.len()).filter(|&count| count > 1);
    model.promise = Promise::PerWindow { rate, confidence, noise_windows, groups };
    Ok(note)
}
