use std::fmt;
use std::sync::Arc;

use sigdet_numeric::dot;

use crate::Error;
use crate::error::positive;

/// A symmetric, positive semidefinite function of the values of two windows.
pub type KernelFunction = dyn Fn(&[f64], &[f64]) -> f64 + Send + Sync;

/// The similarity of two windows `a` and `b`.
#[derive(Clone)]
#[allow(missing_docs, reason = "the formulas define the fields")]
pub enum Kernel {
    /// `exp(-gamma |a - b|²)`
    Gaussian { gamma: f64 },
    /// `a · b`
    Linear,
    /// `(gamma a · b + offset)^degree`
    Polynomial { degree: u32, gamma: f64, offset: f64 },
    /// The caller's own. It is called once for each value, so it is much slower than the rest.
    Custom(Arc<KernelFunction>),
}

impl Kernel {
    /// The kernel's value, computed plainly in double precision.
    pub fn value(&self, a: &[f64], b: &[f64]) -> f64 {
        match self {
            Self::Gaussian { gamma } => {
                (-gamma * a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>()).exp()
            }
            Self::Linear => dot(a, b),
            Self::Polynomial { degree, gamma, offset } => {
                (gamma * dot(a, b) + offset).powi(*degree as i32)
            }
            Self::Custom(function) => function(a, b),
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        match *self {
            Self::Polynomial { degree: degree @ (0 | 65..), .. } => Err(Error::Setting {
                name: "the degree",
                value: degree.into(),
                rule: "from 1 to 64",
            }),
            Self::Polynomial { offset, .. } if !(offset >= 0.0 && offset.is_finite()) => {
                Err(Error::Setting {
                    name: "the offset",
                    value: offset,
                    rule: "finite and not negative",
                })
            }
            Self::Gaussian { gamma } | Self::Polynomial { gamma, .. } => {
                positive("gamma", gamma).map(drop)
            }
            Self::Linear | Self::Custom(_) => Ok(()),
        }
    }

    pub(crate) fn overflow(&self) -> Error {
        let remedy = match self {
            Self::Gaussian { gamma } => format!("lower gamma ({gamma:?})"),
            Self::Polynomial { degree, gamma, .. } => {
                format!("lower the degree ({degree}) or gamma ({gamma:?})")
            }
            Self::Linear => "scale the values down".into(),
            Self::Custom(_) => "check the custom kernel".into(),
        };
        Error::Overflow { remedy }
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gaussian { gamma } => write!(formatter, "exp(-{gamma:?} |a - b|²)"),
            Self::Linear => formatter.write_str("a · b"),
            Self::Polynomial { degree, gamma, offset } => {
                write!(formatter, "({gamma:?} a · b + {offset:?})^{degree}")
            }
            Self::Custom(_) => formatter.write_str("a custom kernel"),
        }
    }
}
