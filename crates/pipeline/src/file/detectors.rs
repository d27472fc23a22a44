//! Each detector's saved form. Matrices are flat, row after row, and complex values are pairs.

use serde::{Deserialize, Serialize};
use sigdet_core::{Shape, Windows};
use sigdet_kernel_svm::{Kernel, Svm};
use sigdet_pooled::Pooled;
use sigdet_semiparam::{Component, HardTest, Law, Rate, SoftTest, Subspace};
use sigdet_srm::{Complex64, Filter, FilterBank, QuadraticForm};

use super::pooled::{SavedBlend, SavedStack};
use crate::detector::Energy;
use crate::{Detector, Error};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum SavedDetector {
    Energy,
    Filters {
        offset: f64,
        filters: Vec<SavedFilter>,
    },
    Form {
        offset: f64,
        lower_triangle: Vec<f64>,
    },
    Svm(SavedSvm),
    HardFusion {
        subspace: SavedSubspace,
        svm: SavedSvm,
        alpha: [u64; 2],
        beta: [u64; 2],
    },
    SoftFusion {
        subspace: SavedSubspace,
        basis: Vec<Vec<f64>>,
        components: Vec<SavedComponent>,
        residual_variance: f64,
    },
    Pooled(SavedBlend),
    /// It stands for each of its kinds.
    Stack(SavedStack),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedFilter {
    centre: [f64; 2],
    squared: [f64; 2],
    linear: f64,
    taps: Vec<[f64; 2]>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedSvm {
    gamma: f64,
    bias: f64,
    coefficients: Vec<f64>,
    support_vectors: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedSubspace {
    deviation: f64,
    signal: Vec<f64>,
    directions: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedComponent {
    weight: f64,
    mean: Vec<f64>,
    axes: Vec<(Vec<f64>, f64)>,
}

impl From<&Detector> for SavedDetector {
    fn from(detector: &Detector) -> Self {
        match detector {
            Detector::Energy(_) => Self::Energy,
            Detector::Filters(bank) => {
                let save = |&Filter { ref taps, centre, squared, linear }: &Filter| SavedFilter {
                    centre: [centre.re, centre.im],
                    squared,
                    linear,
                    taps: bytemuck::cast_slice(taps).to_vec(),
                };
                Self::Filters {
                    offset: bank.offset(),
                    filters: bank.filters().iter().map(save).collect(),
                }
            }
            Detector::Form(form) => {
                Self::Form { offset: form.offset(), lower_triangle: form.lower_triangle() }
            }
            Detector::Svm(svm) => Self::Svm(svm.into()),
            Detector::Hard(test) => {
                let [alpha, beta] =
                    test.performance().inner_rates().map(|rate| [rate.hits, rate.trials]);
                Self::HardFusion {
                    subspace: test.subspace().into(),
                    svm: test.inner().into(),
                    alpha,
                    beta,
                }
            }
            Detector::Soft(test) => {
                let Law { basis, components, residual_variance } = test.law().clone();
                let components = components
                    .into_iter()
                    .map(|Component { weight, mean, axes }| SavedComponent { weight, mean, axes })
                    .collect();
                Self::SoftFusion {
                    subspace: test.subspace().into(),
                    basis,
                    components,
                    residual_variance,
                }
            }
            Detector::Pooled(pooled) => Self::Stack(pooled.parts().into()),
        }
    }
}

impl SavedDetector {
    /// The saved form of the detectors of all the kinds.
    pub(super) fn of_each(detectors: &[Detector]) -> Vec<Self> {
        let is_shared =
            |own: &Detector| matches!(own, Detector::Pooled(own) if own.kind_of().0 > 0);
        detectors.iter().filter(|own| !is_shared(own)).map(Into::into).collect()
    }

    pub(super) fn open(self, shape: Shape) -> Result<Vec<Detector>, Error> {
        let pooled =
            |parts| Ok(Pooled::of_each_kind(parts)?.into_iter().map(Detector::Pooled).collect());
        Ok(vec![match self {
            Self::Energy => Detector::Energy(Energy(shape)),
            Self::Filters { offset, filters } => {
                let open = |SavedFilter { centre: [re, im], squared, linear, taps }| Filter {
                    taps: bytemuck::cast_slice(&taps).to_vec(),
                    centre: Complex64::new(re, im),
                    squared,
                    linear,
                };
                Detector::Filters(FilterBank::new(
                    shape,
                    filters.into_iter().map(open).collect(),
                    offset,
                )?)
            }
            Self::Form { offset, lower_triangle } => {
                Detector::Form(QuadraticForm::new(shape, &lower_triangle, offset)?)
            }
            Self::Svm(svm) => Detector::Svm(svm.open(shape)?),
            Self::HardFusion { subspace, svm, alpha, beta } => {
                let subspace = subspace.open(shape)?;
                let svm = svm.open(Shape::real(subspace.unmodelled_length()))?;
                let [alpha, beta] = [alpha, beta].map(|[hits, trials]| Rate { hits, trials });
                Detector::Hard(HardTest::with_rates(subspace, svm, alpha, beta)?.into())
            }
            Self::SoftFusion { subspace, basis, components, residual_variance } => {
                let components = components
                    .into_iter()
                    .map(|SavedComponent { weight, mean, axes }| Component { weight, mean, axes })
                    .collect();
                Detector::Soft(
                    SoftTest::new(
                        subspace.open(shape)?,
                        Law { basis, components, residual_variance },
                    )?
                    .into(),
                )
            }
            Self::Pooled(blend) => return pooled(blend.open(shape)?),
            Self::Stack(stack) => return pooled(stack.open(shape)?),
        }])
    }
}

impl From<&Svm> for SavedSvm {
    fn from(svm: &Svm) -> Self {
        let &Kernel::Gaussian { gamma } = svm.kernel() else {
            unreachable!("a model's kernel is Gaussian")
        };
        Self {
            gamma,
            bias: svm.bias(),
            coefficients: svm.coefficients().to_vec(),
            support_vectors: svm.support_vectors().values().to_vec(),
        }
    }
}

impl SavedSvm {
    fn open(self, shape: Shape) -> Result<Svm, Error> {
        Ok(Svm::new(
            Kernel::Gaussian { gamma: self.gamma },
            Windows::new(self.support_vectors, shape)?,
            self.coefficients,
            self.bias,
        )?)
    }
}

impl From<&Subspace> for SavedSubspace {
    fn from(subspace: &Subspace) -> Self {
        Self {
            deviation: subspace.deviation(),
            signal: subspace.signal().values().to_vec(),
            directions: subspace.directions().values().to_vec(),
        }
    }
}

impl SavedSubspace {
    fn open(self, shape: Shape) -> Result<Subspace, Error> {
        Ok(Subspace::new(
            &Windows::new(self.signal, shape)?,
            Some(&Windows::new(self.directions, shape)?),
            self.deviation,
        )?)
    }
}
