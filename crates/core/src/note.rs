/// Something that was inferred, was left out, or looks wrong, while the job went on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Note {
    /// What notes of one kind share, whatever their figures.
    pub kind: String,
    /// What the user is told.
    pub text: String,
}

/// Formats a [`Note`], whose kind is its wording before that is filled in.
#[macro_export]
macro_rules! note {
    ($wording:literal $($arguments:tt)*) => {
        $crate::Note { kind: $wording.into(), text: format!($wording $($arguments)*) }
    };
}
