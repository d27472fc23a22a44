//! The methods behind one trait, and the list of those that `auto` tries.

use sigdet_core::{Examples, Monitor, Scorer, Shape};
use sigdet_kernel_svm::{Grid, Kernel, Settings, Tuned};
use sigdet_numeric::root_mean_square;
use sigdet_semiparam::{HardTest, Rate, SoftTest, Subspace};
use sigdet_srm::{eigen, wigner};
use sigdet_stats::{Folds, HeldOut, cross_validate};

use crate::detector::Energy;
use crate::gaussianity::looks_gaussian;
use crate::{Detector, Error, Method, Options, WignerSearch, WignerSelection, promise};

/// Past this many values, a kernel on raw samples loses to the pooled features.
const WIDEST_FOR_SVM: usize = 32;
/// Below this many samples, there is no spectrum to pool.
const SHORTEST_FOR_POOLING: usize = 8;
/// A scan scores so many windows that its pooled detector keeps fewer examples.
const SCANNING_CENTRES: usize = 360;
/// In nats. A likelihood ratio whose noise model holds loses by this much only through chance.
const MODEL_HEAD_START: f64 = 4.0;
/// Richard and Lengellé validate on 150 of their 420 windows a class.
const VALIDATION_SHARE: f64 = 150.0 / 420.0;

/// What a candidate learns from.
pub(crate) struct Task<'a> {
    pub(crate) examples: &'a Examples<'a>,
    /// The examples of one group are never on both sides of a split.
    pub(crate) groups: &'a [usize],
    pub(crate) folds: Folds,
    /// Whether the examples were cut from recordings.
    pub(crate) is_for_scanning: bool,
    pub(crate) options: &'a Options,
    pub(crate) monitor: &'a dyn Monitor,
}

pub(crate) struct Fitted {
    pub(crate) detector: Detector,
    /// The scores that judge it and place its threshold. Without them, the threshold is zero.
    pub(crate) held_out: Option<HeldOut>,
    /// The nats of held-out loss by which another candidate must beat it.
    pub(crate) head_start: f64,
    pub(crate) wigner: Option<WignerSearch>,
    pub(crate) notes: Vec<String>,
}

pub(crate) trait Candidate: Sync {
    fn method(&self) -> Method;

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error>;

    /// The samples between windows when it scans. A detector that sees phase needs every one.
    fn hop(&self, _length: usize) -> usize {
        1
    }

    /// A form of it that fits less closely, and holds up better on other recordings. A score of
    /// zero is midway between its two classes.
    fn smoother(&self) -> Option<&'static dyn Candidate> {
        None
    }
}

/// The chosen method alone, or all that suit these windows.
pub(crate) fn candidates(options: &Options, shape: Shape) -> Vec<&'static dyn Candidate> {
    let known =
        options.signal.as_ref().is_some_and(|signal| root_mean_square(signal.values()) > 0.0);
    let simulable = promise::can_simulate(options, shape);
    let svm_asked_for = options.gamma.or(options.c).is_some();
    let all: [(&dyn Candidate, bool); 9] = [
        (&SoftFusion, options.signal.is_some()),
        (&Matched, known),
        (&Eigen, true),
        (&Pooled { smooth: false }, simulable && shape.length >= SHORTEST_FOR_POOLING),
        (&Svm, simulable && (svm_asked_for || shape.width() <= WIDEST_FOR_SVM)),
        (&Power, true),
        (&HardFusion, false),
        (&Wigner(Method::Wigner), false),
        (&Wigner(Method::WignerFull), false),
    ];
    let wanted = |&(candidate, suits): &(&dyn Candidate, bool)| {
        candidate.method() == options.method || (options.method == Method::Auto && suits)
    };
    all.into_iter().filter(wanted).map(|(candidate, _)| candidate).collect()
}

impl<'a> Task<'a> {
    pub(crate) fn new(
        examples: &'a Examples<'a>,
        groups: &'a [usize],
        options: &'a Options,
        monitor: &'a dyn Monitor,
    ) -> Result<Self, Error> {
        let folds = Folds::grouped(examples.labels(), groups, 5, options.seed)?;
        Ok(Self { examples, groups, folds, is_for_scanning: false, options, monitor })
    }

    fn fit_filters(&self, settings: eigen::Settings) -> Result<Fitted, Error> {
        let noise_deviation = self.options.value_deviation(self.examples.shape());
        let fit = eigen::fit(
            self.examples,
            &eigen::Settings { noise_deviation, ..settings },
            &self.folds,
            self.monitor,
        )?;
        Ok(Fitted::new(Detector::Filters(fit.bank), fit.held_out))
    }

    fn tune_svm(&self, examples: &Examples<'_>) -> Result<Tuned, Error> {
        let Grid { mut gammas, mut cs } = Grid::for_windows(examples.windows());
        if self.options.method == Method::Auto {
            // The middle of the grid is enough to show whether an SVM can compete.
            (gammas, cs) = (gammas[1..4].to_vec(), cs[1..2].to_vec());
        }
        let given_or = |given: Option<f64>, all| given.map_or(all, |value| vec![value]);
        let grid =
            Grid { gammas: given_or(self.options.gamma, gammas), cs: given_or(self.options.c, cs) };
        Ok(grid.tune(examples, &self.folds, self.monitor)?)
    }

    /// The model of eq. 1. A noise level that was not declared is that of the noise examples.
    fn subspace(&self, method: Method) -> Result<Subspace, Error> {
        let signal = self.options.signal.as_ref().ok_or(Error::NeedsSignal(method))?;
        let measured = || {
            root_mean_square(self.examples.class(false).values())
                .max(1e-20 * root_mean_square(self.examples.windows().values()))
        };
        let deviation = self.options.value_deviation(signal.shape()).unwrap_or_else(measured);
        Ok(Subspace::new(signal, self.options.subspace.as_ref(), deviation)?)
    }
}

impl Fitted {
    fn new(detector: Detector, held_out: impl Into<Option<HeldOut>>) -> Self {
        Self {
            detector,
            held_out: held_out.into(),
            head_start: 0.0,
            wigner: None,
            notes: Vec::new(),
        }
    }

    fn noting_convergence(mut self, converged: bool) -> Self {
        if !converged {
            self.notes.push(
                "the SVM's solver stopped before it converged; a lower --c would help".into(),
            );
        }
        self
    }
}

struct Power;

impl Candidate for Power {
    fn method(&self) -> Method {
        Method::Energy
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let (energy, labels) = (Energy(task.examples.shape()), task.examples.labels());
        // It learns nothing, so every score is held out.
        let held_out = HeldOut::new(
            (0..labels.len()).collect(),
            energy.score(task.examples.windows())?,
            labels.to_vec(),
        )?;
        Ok(Fitted::new(Detector::Energy(energy), held_out))
    }

    fn hop(&self, length: usize) -> usize {
        length.div_ceil(16)
    }
}

struct Matched;

impl Candidate for Matched {
    fn method(&self) -> Method {
        Method::Matched
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let waveform = task.options.signal.as_ref().map(|signal| signal.values().to_vec());
        if waveform.as_ref().is_some_and(|waveform| root_mean_square(waveform) == 0.0) {
            return Err(Error::Unsuitable(
                "--signal is all zeros, so no filter can be matched to it",
            ));
        }
        task.fit_filters(eigen::Settings {
            structures: vec![eigen::Structure::KnownPhase(0)],
            waveform,
            noise_deviation: None,
        })
    }
}

struct Eigen;

impl Candidate for Eigen {
    fn method(&self) -> Method {
        Method::Eigen
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let head_start =
            if task.options.sigma.is_some() || looks_gaussian(&task.examples.class(false)) {
                MODEL_HEAD_START
            } else {
                0.0
            };
        Ok(Fitted { head_start, ..task.fit_filters(eigen::Settings::default())? })
    }
}

struct Pooled {
    smooth: bool,
}

impl Candidate for Pooled {
    fn method(&self) -> Method {
        Method::Pooled
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let mut settings = sigdet_pooled::Settings { smooth: self.smooth, ..Default::default() };
        if task.is_for_scanning {
            settings.most_centres = SCANNING_CENTRES;
        }
        let fit = sigdet_pooled::fit(task.examples, settings, &task.folds, task.monitor)?;
        Ok(Fitted::new(Detector::Pooled(fit.detector.into()), fit.held_out))
    }

    fn smoother(&self) -> Option<&'static dyn Candidate> {
        Some(&Pooled { smooth: true })
    }

    fn hop(&self, length: usize) -> usize {
        sigdet_pooled::hop_for(length)
    }
}

struct Svm;

impl Candidate for Svm {
    fn method(&self) -> Method {
        Method::Svm
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let (fit, held_out) = match task.options {
            &Options { method: Method::Svm, gamma: Some(gamma), c: Some(c), .. } => (
                Settings::new(Kernel::Gaussian { gamma }, c)?.fit(task.examples, task.monitor)?,
                None,
            ),
            _ => task.tune_svm(task.examples).map(|tuned| (tuned.fit, Some(tuned.held_out)))?,
        };
        Ok(Fitted::new(Detector::Svm(fit.svm), held_out).noting_convergence(fit.converged))
    }

    fn hop(&self, length: usize) -> usize {
        length.div_ceil(64)
    }
}

struct SoftFusion;

impl Candidate for SoftFusion {
    fn method(&self) -> Method {
        Method::Semiparam
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let (subspace, windows, labels) =
            (task.subspace(self.method())?, task.examples.windows(), task.examples.labels());
        let fit = |examples: &[usize]| -> Result<SoftTest, Error> {
            task.monitor.report("learning the unmodelled part", 0, 1)?;
            let signal: Vec<usize> =
                examples.iter().copied().filter(|&example| labels[example]).collect();
            Ok(SoftTest::fit(subspace.clone(), &windows.select(&signal), task.options.seed)?)
        };
        let mut held_out = cross_validate::<Error>(&task.folds, labels, |split| {
            Ok(vec![fit(&split.train)?.score(&windows.select(&split.test))?])
        })?;
        let fitted =
            Fitted::new(Detector::Soft(fit(&task.examples.indices(true))?.into()), held_out.pop());
        // It also knows part of the signal, which the eigen detector has to learn.
        Ok(Fitted {
            head_start: if task.options.sigma.is_some() { 2.5 * MODEL_HEAD_START } else { 0.0 },
            ..fitted
        })
    }
}

struct HardFusion;

impl Candidate for HardFusion {
    fn method(&self) -> Method {
        Method::SemiparamHard
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let subspace = task.subspace(self.method())?;
        let Tuned { fit, held_out: inner, .. } =
            task.tune_svm(&subspace.unmodelled_examples(task.examples)?)?;
        let on_signal = inner
            .scores()
            .iter()
            .zip(inner.labels())
            .filter(|(_, label)| **label)
            .map(|(score, _)| *score);
        let matched = subspace.score(&task.examples.windows().select(inner.indices()))?;
        let test = HardTest::new(
            subspace,
            fit.svm,
            Rate::of_scores(on_signal),
            task.options.seed,
            task.monitor,
        )?;

        let scores = matched
            .iter()
            .zip(inner.scores())
            .map(|(&matched, &inner)| test.performance().statistic(matched, inner));
        let held_out =
            HeldOut::new(inner.indices().to_vec(), scores.collect(), inner.labels().to_vec())?;
        Ok(Fitted::new(Detector::Hard(test.into()), held_out).noting_convergence(fit.converged))
    }
}

struct Wigner(Method);

impl Candidate for Wigner {
    fn method(&self) -> Method {
        self.0
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let Options { ref kind, selection, seed, .. } = *task.options;
        let kernel = sigdet_tfr::Kernel::named(kind, task.examples.windows().width())?;
        let mut settings = wigner::Settings { kernel, seed, ..Default::default() };
        if self.0 == Method::WignerFull {
            settings.resolution = wigner::Resolution::Full;
        }
        let single =
            Folds::holdout(task.examples.labels(), Some(task.groups), VALIDATION_SHARE, seed)?;
        let how = match selection {
            WignerSelection::Validation => wigner::Selection::Validation(&single),
            WignerSelection::CrossValidation => wigner::Selection::Validation(&task.folds),
            WignerSelection::Vc => wigner::Selection::VapnikChervonenkis,
            WignerSelection::Mdl => wigner::Selection::DescriptionLength,
        };
        let wigner::Fit { form, selected_on, alpha, risks, reference } =
            wigner::fit(task.examples, &settings, how, task.monitor)?;
        let mut fitted = Fitted::new(Detector::Form(form), selected_on);
        fitted.wigner = Some(WignerSearch { risks, selection, alpha, reference });
        if matches!(selection, WignerSelection::Vc | WignerSelection::Mdl) {
            fitted.notes.push(
                "a penalty holds nothing out, so these figures are those of the training examples"
                    .into(),
            );
        }
        Ok(fitted)
    }
}
