use crate::saddle::{Term, upper_tail};
use crate::tails::Tails;
use crate::{Error, Probability, check, inverse_q};

/// The law of `constant + sum_i (weights[i] z_i^2 + linear[i] z_i)` for independent standard
/// normal `z`: the generalised chi-square, which any quadratic detector has in Gaussian noise.
///
/// ```
/// # use sigdet_stats::GaussianQuadratic;
/// // Half the sum of two squares is exponential.
/// let law = GaussianQuadratic::new(vec![0.5, 0.5], vec![0.0, 0.0], 0.0)?;
/// assert!((law.tail(30.0).ln() + 30.0).abs() < 1e-9);
/// # Ok::<(), sigdet_stats::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct GaussianQuadratic {
    /// The terms divided by `scale`, so that their squares neither overflow nor vanish.
    terms: Vec<Term>,
    scale: f64,
    constant: f64,
}

impl GaussianQuadratic {
    /// Weights may have either sign, or be zero.
    ///
    /// # Errors
    /// If a number is not finite, or `weights` and `linear` differ in length.
    pub fn new(weights: Vec<f64>, linear: Vec<f64>, constant: f64) -> Result<Self, Error> {
        check::count("linear coefficients", linear.len(), weights.len())?;
        check::finite("weight", &weights)?;
        check::finite("linear coefficient", &linear)?;
        check::range("the constant", constant, constant.is_finite(), "finite")?;
        let term = |(weight, linear)| Term { weight, degrees: 1.0, linear };
        Ok(Self::from_terms(weights.into_iter().zip(linear).map(term).collect(), constant))
    }

    pub(crate) fn from_terms(mut terms: Vec<Term>, constant: f64) -> Self {
        let size = |term: &Term| term.weight.abs().max(term.linear.abs());
        terms.retain(|term| term.degrees != 0.0 && size(term).is_normal());
        let scale = terms.iter().map(size).fold(f64::MIN_POSITIVE, f64::max);
        let terms = terms.iter().map(|term| term.scaled(scale.recip())).collect();
        Self { terms, scale, constant }
    }

    /// The mean.
    pub fn mean(&self) -> f64 {
        self.constant + self.scale * self.terms.iter().map(Term::mean).sum::<f64>()
    }

    /// The standard deviation.
    pub fn deviation(&self) -> f64 {
        self.scale * self.terms.iter().map(Term::variance).sum::<f64>().sqrt()
    }

    /// The probability of exceeding `x`, to about 1e-9 relative however small it is.
    pub fn tail(&self, x: f64) -> f64 {
        self.tails(x).upper
    }

    /// The value that is exceeded with this probability.
    pub fn threshold(&self, false_alarm_rate: Probability) -> f64 {
        if self.terms.is_empty() {
            return self.constant;
        }
        self.locate(Tails::from_upper(false_alarm_rate.get()))
    }

    pub(crate) fn tails(&self, x: f64) -> Tails {
        let reduced = (x - self.constant) / self.scale;
        if x.is_nan() {
            Tails::from_upper(f64::NAN)
        } else if self.terms.is_empty() || reduced.is_infinite() {
            Tails::from_upper(f64::from(x < self.constant))
        } else if x >= self.mean() {
            Tails::from_upper(upper_tail(&self.terms, reduced))
        } else {
            let mirrored: Vec<Term> = self.terms.iter().map(|term| term.scaled(-1.0)).collect();
            Tails::from_upper(upper_tail(&mirrored, -reduced)).swapped()
        }
    }

    /// The point that has these tails.
    pub(crate) fn locate(&self, tails: Tails) -> f64 {
        /// In deviations. A normal tail underflows before this.
        const FARTHEST: f64 = 40.0;

        let normal = inverse_q(tails.upper).clamp(-FARTHEST, FARTHEST);
        // Without the constant and the scale, the guess tells the search how far to step.
        let unit = Self { terms: self.terms.clone(), scale: 1.0, constant: 0.0 };
        let root = tails.locate(|x| unit.tails(x), unit.mean() + normal * unit.deviation());
        self.constant + self.scale * root
    }
}
