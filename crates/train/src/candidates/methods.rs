//! How each method is fitted from the user's options.

use sigdet_core::{Examples, Kinds, Scorer, note};
use sigdet_kernel_svm::{Grid, Kernel, Settings, Tuned};
use sigdet_numeric::root_mean_square;
use sigdet_pooled::Lesson;
use sigdet_semiparam::{HardTest, Rate, SoftTest, Subspace};
use sigdet_srm::{eigen, wigner};
use sigdet_stats::{Folds, HeldOut, cross_validate};

use sigdet_pipeline::{Detector, Energy, Method};

use super::channels::CrossWhitening;
use super::{Candidate, Fitted, FittedKinds, Task, fit_pooled};
use crate::{Error, Options, WignerSearch, WignerSelection};

/// Richard and Lengellé validate on 150 of their 420 windows a class.
const VALIDATION_SHARE: f64 = 150.0 / 420.0;
/// An SVM compares raw samples, so a scan must meet an event more exactly than for its energy.
const SVM_HOPS_PER_WINDOW: usize = 64;
const ENERGY_HOPS_PER_WINDOW: usize = 16;

impl Task<'_> {
    fn fit_filters(&self, settings: eigen::Settings) -> Result<Fitted, Error> {
        let folds = self.folds()?;
        if self.series == 1 {
            let noise_deviation = self.options.value_deviation(self.examples.shape());
            let settings = eigen::Settings { noise_deviation, ..settings };
            let fit = eigen::fit(self.examples, &settings, &folds, self.monitor)?;
            return Ok(Fitted::new(Detector::Filters(fit.bank), fit.held_out));
        }
        let settings = eigen::Settings { noise_deviation: Some(1.0), ..settings };
        let whitening = CrossWhitening::fit(&self.examples.class(false), self.series);
        let fit = eigen::fit(&whitening.apply(self.examples)?, &settings, &folds, self.monitor)?;
        let detector = Detector::Filters(whitening.fold_into(&fit.bank)?);
        if self.is_for_scanning {
            return Ok(Fitted::new(detector, fit.held_out));
        }
        // A table may have so little noise that whitening by it tells the folds their labels.
        let mut held_out = cross_validate::<Error>(&folds, self.examples.labels(), |split| {
            self.monitor.report("choosing the rank", 0, 1)?;
            let taught = self.examples.select(&split.train)?;
            let whitening = CrossWhitening::fit(&taught.class(false), self.series);
            let bank = eigen::fit_structure(&whitening.apply(&taught)?, &settings, fit.structure)?;
            let tested = self.examples.windows().select(&split.test);
            Ok(vec![whitening.fold_into(&bank)?.score(&tested)?])
        })?;
        Ok(Fitted::new(detector, held_out.pop()))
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
        Ok(grid.tune(examples, &self.folds()?, self.monitor)?)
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
            learned_hop: None,
            wigner: None,
            notes: Vec::new(),
        }
    }

    fn noting_convergence(mut self, converged: bool) -> Self {
        if !converged {
            self.notes.push(note!(
                "the SVM's solver stopped before it converged; a lower --c would help"
            ));
        }
        self
    }
}

pub(super) struct Power;

impl Candidate for Power {
    fn method(&self) -> Method {
        Method::Energy
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let energy = Energy(task.examples.shape());
        let labels = task.examples.labels();
        // It learns nothing, so every score is held out.
        let held_out = HeldOut::new(
            (0..labels.len()).collect(),
            energy.score(task.examples.windows())?,
            labels.to_vec(),
        )?;
        Ok(Fitted::new(Detector::Energy(energy), held_out))
    }

    fn usual_hop(&self, length: usize) -> usize {
        length.div_ceil(ENERGY_HOPS_PER_WINDOW)
    }
}

pub(super) struct Matched;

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

pub(super) struct Eigen;

impl Candidate for Eigen {
    fn method(&self) -> Method {
        Method::Eigen
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        task.fit_filters(eigen::Settings::default())
    }
}

pub(super) struct Pooled;

impl Candidate for Pooled {
    fn method(&self) -> Method {
        Method::Pooled
    }

    fn is_kernel_machine(&self) -> bool {
        true
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let labels = task.examples.labels();
        let FittedKinds { mut detectors, held_out, hop } =
            self.fit_kinds(task, &Kinds::of_flags(labels).of_window)?;
        let held_out = HeldOut::new((0..labels.len()).collect(), held_out, labels.to_vec())?;
        Ok(Fitted { learned_hop: Some(hop), ..Fitted::new(detectors.remove(0), held_out) })
    }

    fn fit_kinds(&self, task: &Task<'_>, kinds: &[Option<usize>]) -> Result<FittedKinds, Error> {
        let &Task { examples, groups, series: channels, .. } = task;
        let folds = &task.folds()?;
        let lesson = Lesson { windows: examples.windows(), channels, kinds, groups, folds };
        fit_pooled(lesson, task.is_for_scanning, task.options, task.monitor)
    }

    fn learns_from_mistakes(&self) -> bool {
        true
    }

    fn usual_hop(&self, length: usize) -> usize {
        sigdet_pooled::hop_for(length)
    }
}

pub(super) struct Svm;

impl Candidate for Svm {
    fn method(&self) -> Method {
        Method::Svm
    }

    fn is_kernel_machine(&self) -> bool {
        true
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let (fit, held_out) = match task.options.fixed_svm() {
            Some((gamma, c)) => (
                Settings::new(Kernel::Gaussian { gamma }, c)?.fit(task.examples, task.monitor)?,
                None,
            ),
            None => task.tune_svm(task.examples).map(|tuned| (tuned.fit, Some(tuned.held_out)))?,
        };
        Ok(Fitted::new(Detector::Svm(fit.svm), held_out).noting_convergence(fit.converged))
    }

    fn learns_from_mistakes(&self) -> bool {
        true
    }

    fn usual_hop(&self, length: usize) -> usize {
        length.div_ceil(SVM_HOPS_PER_WINDOW)
    }
}

pub(super) struct SoftFusion;

impl Candidate for SoftFusion {
    fn method(&self) -> Method {
        Method::Semiparam
    }

    fn fit(&self, task: &Task<'_>) -> Result<Fitted, Error> {
        let subspace = task.subspace(self.method())?;
        let windows = task.examples.windows();
        let labels = task.examples.labels();
        let fit = |examples: &[usize]| -> Result<SoftTest, Error> {
            task.monitor.report("learning the unmodelled part", 0, 1)?;
            let signal: Vec<usize> =
                examples.iter().copied().filter(|&example| labels[example]).collect();
            Ok(SoftTest::fit(subspace.clone(), &windows.select(&signal), task.options.seed)?)
        };
        let mut held_out = cross_validate::<Error>(&task.folds()?, labels, |split| {
            Ok(vec![fit(&split.train)?.score(&windows.select(&split.test))?])
        })?;
        Ok(Fitted::new(Detector::Soft(fit(&task.examples.indices(true))?.into()), held_out.pop()))
    }
}

pub(super) struct HardFusion;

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

pub(super) struct Wigner(pub(super) Method);

impl Candidate for Wigner {
    fn method(&self) -> Method {
        self.0
    }

    fn learns_from_mistakes(&self) -> bool {
        true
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
            WignerSelection::CrossValidation => wigner::Selection::Validation(&task.folds()?),
            WignerSelection::Vc => wigner::Selection::VapnikChervonenkis,
            WignerSelection::Mdl => wigner::Selection::DescriptionLength,
        };
        let wigner::Fit { form, selected_on, alpha, risks, reference } =
            wigner::fit(task.examples, &settings, how, task.monitor)?;
        let mut fitted = Fitted::new(Detector::Form(form), selected_on);
        fitted.wigner = Some(WignerSearch { risks, selection, alpha, reference });
        if matches!(selection, WignerSelection::Vc | WignerSelection::Mdl) {
            fitted.notes.push(note!(
                "a penalty holds nothing out, so these figures are those of the training examples"
            ));
        }
        Ok(fitted)
    }
}
