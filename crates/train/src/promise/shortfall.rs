use super::{Terms, Unit};

/// Why some noise cannot support a promise.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the text of each variant explains its fields")]
pub enum Shortfall {
    /// The windows or hours that were `found` are too few, with what training needs of them.
    TooLittle { found: f64, for_training: f64 },
    /// No two groups can be set aside.
    TooFewGroups { groups: usize },
    /// False alarms come together, about this many at a time.
    Bouts { size: f64 },
    /// The margin for a new group would put the threshold above the signal.
    GroupsDiffer { groups: usize },
    /// The noise itself would.
    LikeSignal,
}

impl Shortfall {
    /// The cause, the least rate that is `supported`, and the remedy.
    pub(crate) fn explain(self, terms: Terms, supported: Option<f64>) -> String {
        let (option, groups_word) = match terms.unit {
            Unit::Window => ("--pfa", "groups"),
            Unit::Hour => ("--false-alarms-per-hour", "recordings"),
        };
        let (cause, remedy) = match self {
            Self::TooLittle { found, for_training } => too_little(terms, found, for_training),
            Self::TooFewGroups { groups } => (
                format!(
                    "needs two groups of noise to set aside and one to train on, but there are \
                     {groups} in all"
                ),
                "add groups, or leave the groups out for a promise about these alone".into(),
            ),
            Self::Bouts { size } => (
                format!(
                    "cannot be kept, since false alarms cluster, about {size:.0} at a time, and \
                     each cluster is one observation"
                ),
                format!("add noise from more {groups_word}, or train on what causes them"),
            ),
            Self::GroupsDiffer { groups } => (
                format!(
                    "cannot be kept, since the {groups} {groups_word} differ so much that a \
                     threshold for a new one would find no signal"
                ),
                format!("add {groups_word}, or calibrate on noise from each new one"),
            ),
            Self::LikeSignal => (
                "cannot be kept, since the noise scores above every held-out example, so that the \
                 detector would never fire"
                    .into(),
                "check the noise for unmarked events, or train on more of it".into(),
            ),
        };
        match supported {
            Some(rate) => {
                let hourly = if terms.unit == Unit::Hour { " an hour" } else { "" };
                format!(
                    "{cause}; these data support a rate of {rate}{hourly} or more; raise {option}, \
                     or {remedy}"
                )
            }
            None => format!("{cause}; these data support no useful rate; {remedy}"),
        }
    }
}

fn too_little(terms: Terms, found: f64, for_training: f64) -> (String, String) {
    let (digits, noise, remedy) = match terms.unit {
        Unit::Window => (
            0,
            "noise windows",
            "add noise windows, or give --sigma if the noise is white and Gaussian",
        ),
        Unit::Hour => (3, "hours of background", "add recordings of noise alone"),
    };
    let needed = terms.needed();
    let in_all = match for_training > 0.0 {
        true => format!(" ({:.digits$} in all)", needed + for_training),
        false => String::new(),
    };
    let cause = format!(
        "needs {needed:.digits$} {noise} that training does not use{in_all}, but there are \
         {found:.digits$}"
    );
    (cause, remedy.into())
}
