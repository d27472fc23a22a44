//! Why a detector is not worth saving.

use sigdet_stats::Interval;

/// What makes a detector useless, with the likely causes and their remedies.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Flaw {
    #[error(
        "the detector is no better than chance: on held-out windows its AUC is {auc:.2} (95%: \
         {:.2} to {:.2}). Likely causes:\n\
         - the labels are not those of these rows; check their order, and --label-column\n\
         - the windows miss the signal; cut them around it, or train on recordings with --events\n\
         - the signal is too weak for so few windows; add more, or give --signal if it is known\n\
         - the method does not suit it; leave out --method",
        interval.low, interval.high
    )]
    ChanceOnWindows { auc: f64, interval: Interval },
    #[error(
        "the detector {} fires, whatever the window. Likely causes:\n\
         - the windows of both classes are the same; check the columns that were read\n\
         - --gamma and --c do not suit them; leave those out",
        if *.fires { "always" } else { "never" }
    )]
    OneAnswer { fires: bool },
    #[error(
        "the detector is no better than chance: in held-out time, {inside} of its {tried} highest \
         peaks lie in marks, where {by_chance:.1} random times would. Likely causes:\n{}",
        CAUSES_IN_RECORDINGS
    )]
    ChanceOnRecordings { tried: usize, inside: usize, by_chance: f64 },
    #[error(
        "the detector never fires: in held-out time, it finds none of the {marks} marks. Likely \
         causes:\n{}",
        CAUSES_IN_RECORDINGS
    )]
    FindsNothing { marks: usize },
    #[error(
        "the marks look incomplete: about {lookalikes} unmarked events score as high as the \
         {marks} marked ones, and were taught as background. Likely causes:\n\
         - only the first events are marked; say so with --marked start\n\
         - only some events are marked, here and there; say so with --marked some\n\
         - another kind of event looks the same; mark it too, and pick yours with --label"
    )]
    Incomplete { marks: usize, lookalikes: usize },
}

const CAUSES_IN_RECORDINGS: &str = "\
- only some events are marked, so the rest were taught as background; give --marked start or \
--marked some
- the marks are for another recording, or their times are shifted; check the order of --events, \
and --rate
- the events are in other channels or frequencies; check --channel and --band
- the events are too faint or too varied for so few marks; mark more";
