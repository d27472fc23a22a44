use sigdet_core::{Note, note};

/// The note for false alarms that are clearly above the promised rate.
pub(super) fn broken_promise(rate: f64) -> Note {
    note!(
        "the false alarms here are clearly above the promised rate of {rate}, so this noise is \
         unlike that which set the promise, or holds unmarked signal; calibrate on noise like it"
    )
}
