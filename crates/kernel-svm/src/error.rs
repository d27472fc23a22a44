/// Why a machine cannot be fitted or built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error(transparent)]
    Core(#[from] sigdet_core::Error),
    #[error(transparent)]
    Stats(#[from] sigdet_stats::Error),
    #[error(transparent)]
    Cancelled(#[from] sigdet_core::Cancelled),
    #[error("{name} is {value:?}, but must be {rule}")]
    Setting { name: &'static str, value: f64, rule: &'static str },
    #[error("the weight of the {0} class is zero, which leaves only one class; both are needed")]
    ZeroWeight(&'static str),
    #[error("the kernel overflows, or is not a number, on these values; {remedy}")]
    Overflow { remedy: String },
    #[error("there must be one finite coefficient for each support vector, and a finite bias")]
    BadCoefficients,
}

pub(crate) fn positive(name: &'static str, value: f64) -> Result<f64, Error> {
    let usable = value > 0.0 && value.is_finite();
    if usable {
        Ok(value)
    } else {
        Err(Error::Setting { name, value, rule: "positive and finite" })
    }
}
