use sigdet_core::{Note, Probability, Shape, Windows, named, note};

use sigdet_pipeline::Method;

use crate::Error;

named! {
    /// How the Wigner methods choose their number of cells and their `α`.
    WignerSelection {
        /// On one validation set, in the paper's proportion.
        Validation = "validation",
        /// By cross-validation, and then a fit to all the examples.
        CrossValidation = "cross-validation",
        /// By the VC penalty.
        Vc = "vc",
        /// By description length.
        Mdl = "mdl",
    }
}

/// What the threshold is to achieve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// The fewest misses and false alarms together: on recordings, the highest F1.
    LeastError,
    /// At most this false-alarm rate for each window.
    PerWindow(Probability),
    /// At most this many false events in an hour of background.
    PerHour(f64),
}

/// The choices of training. Each is the command line's option of the same name.
#[derive(Clone, Debug)]
pub struct Options {
    /// The kind of detector.
    pub method: Method,
    /// `--pfa` or `--false-alarms-per-hour`.
    pub rule: Rule,
    /// The confidence with which that is promised.
    pub confidence: Probability,
    /// The modelled signal, as one window.
    pub signal: Option<Windows<'static>>,
    /// The directions in which the signal is modelled, a window each.
    pub subspace: Option<Windows<'static>>,
    /// Declares the noise white and Gaussian. A sample, real or complex, has the power `sigma²`.
    pub sigma: Option<f64>,
    /// The SVM's `gamma`.
    pub gamma: Option<f64>,
    /// The SVM's `C`.
    pub c: Option<f64>,
    /// The name of the Wigner methods' distribution.
    pub kind: String,
    /// How the Wigner methods choose their complexity.
    pub selection: WignerSelection,
    /// The sample rate of a table's windows, in hertz.
    pub rate: Option<f64>,
    /// A recording's window in seconds.
    pub window: Option<f64>,
    /// The band of a recording to keep, in hertz.
    pub band: Option<[f64; 2]>,
    /// The seconds over which a recording is normalised by its noise level.
    pub cfar: Option<f64>,
    /// The seed of every random choice.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: Method::Auto,
            rule: Rule::LeastError,
            confidence: Probability::USUAL_CONFIDENCE,
            signal: None,
            subspace: None,
            sigma: None,
            gamma: None,
            c: None,
            kind: "wvd".into(),
            selection: WignerSelection::Validation,
            rate: None,
            window: None,
            band: None,
            cfar: None,
            seed: 0,
        }
    }
}

pub(crate) fn check_positive(option: &'static str, value: Option<f64>) -> Result<(), Error> {
    match value {
        Some(value) if !(1e-100..1e100).contains(&value) => {
            Err(Error::Setting { option, value, rule: "positive and finite" })
        }
        _ => Ok(()),
    }
}

impl Options {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let per_hour = if let Rule::PerHour(rate) = self.rule { Some(rate) } else { None };
        let numbers = [
            ("--false-alarms-per-hour", per_hour),
            ("--sigma", self.sigma),
            ("--gamma", self.gamma),
            ("--c", self.c),
            ("--rate", self.rate),
            ("--window", self.window),
            ("--cfar", self.cfar),
        ];
        numbers.into_iter().try_for_each(|(option, value)| check_positive(option, value))?;
        sigdet_tfr::Kernel::named(&self.kind, 1)?;
        match (&self.signal, &self.subspace) {
            (None, Some(_)) => {
                Err(Error::Unsuitable("--subspace needs --signal, which may be all zeros"))
            }
            (None, _) if matches!(self.method, Method::Semiparam | Method::SemiparamHard) => {
                Err(Error::NeedsSignal(self.method))
            }
            (Some(signal), _) if signal.len() != 1 => {
                Err(sigdet_semiparam::Error::NotOneSignal(signal.len()).into())
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn check_shape(&self, expected: Shape) -> Result<(), Error> {
        for (option, known) in [("--signal", &self.signal), ("--subspace", &self.subspace)] {
            if let Some(found) =
                known.as_ref().map(Windows::shape).filter(|&found| found != expected)
            {
                return Err(Error::KnownShape { option, found, expected });
            }
        }
        Ok(())
    }

    /// `gamma` and `C`, if they leave nothing to validate.
    pub(crate) fn fixed_svm(&self) -> Option<(f64, f64)> {
        self.gamma.zip(self.c).filter(|_| self.method == Method::Svm)
    }

    /// The declared deviation of each real value.
    pub(crate) fn value_deviation(&self, shape: Shape) -> Option<f64> {
        self.sigma.map(|sigma| sigma / (shape.field.values_per_sample() as f64).sqrt())
    }

    /// A note for each option that the method does not use.
    pub(crate) fn unused(&self) -> Vec<Note> {
        use Method::{Auto, Matched, Semiparam, SemiparamHard, Svm, Wigner, WignerFull};
        let defaults = Self::default();
        let uses: [(_, _, &[Method]); 6] = [
            ("--signal", self.signal.is_some(), &[Auto, Matched, Semiparam, SemiparamHard]),
            ("--subspace", self.subspace.is_some(), &[Auto, Semiparam, SemiparamHard]),
            ("--gamma", self.gamma.is_some(), &[Auto, Svm, SemiparamHard]),
            ("--c", self.c.is_some(), &[Auto, Svm, SemiparamHard]),
            ("--kind", self.kind != defaults.kind, &[Wigner, WignerFull]),
            ("--selection", self.selection != defaults.selection, &[Wigner, WignerFull]),
        ];
        let unused = uses
            .into_iter()
            .filter(|(_, given, methods)| *given && !methods.contains(&self.method));
        let unused: Vec<&str> = unused.map(|(option, ..)| option).collect();
        let note = note!("the {} method does not use {}", self.method, unused.join(" or "));
        Vec::from_iter((!unused.is_empty()).then_some(note))
    }
}
