use sigdet_core::{Examples, Monitor};
use sigdet_vector::{Aligned, Real};

use crate::error::positive;
use crate::points::Embedding;
use crate::smo::Variable;
use crate::solver::{Solver, State};
use crate::{Error, Kernel, Svm};

/// A kernel value past this would overflow the solver's squared gradients.
const LARGEST_KERNEL: f64 = 1e100;

/// What to fit: a kernel and the cost `C` of a margin error.
#[derive(Clone, Debug)]
pub struct Settings {
    kernel: Kernel,
    c: f64,
    class_weights: [f64; 2],
    tolerance: f64,
    cache_megabytes: usize,
}

/// A fitted machine, and how the solver ended.
#[derive(Clone, Debug)]
pub struct Fit {
    /// The machine.
    pub svm: Svm,
    /// The place of each support vector among the examples.
    pub support: Vec<usize>,
    /// Whether the optimality conditions hold to the tolerance. If not, the solver reached its
    /// limit on steps, or the kernel's values are so large that rounding hides the answer.
    pub converged: bool,
    /// `αᵀQα / 2 - Σα`, as LIBSVM reports it. Lower is better.
    pub dual_objective: f64,
}

impl Settings {
    /// Checks the kernel and `C`. The classes weigh the same, the tolerance is 0.001 and the cache
    /// is 200 MB.
    ///
    /// # Errors
    /// If the kernel's settings are unusable, or `C` is not positive and finite.
    pub fn new(kernel: Kernel, c: f64) -> Result<Self, Error> {
        kernel.check()?;
        Ok(Self {
            kernel,
            c: positive("C", c)?,
            class_weights: [1.0; 2],
            tolerance: 1e-3,
            cache_megabytes: 200,
        })
    }

    /// Multiplies `C` for the noise examples and for the signal examples.
    ///
    /// # Errors
    /// If a weight is not positive and finite.
    pub fn class_weights(self, noise: f64, signal: f64) -> Result<Self, Error> {
        let check = |class, weight| {
            if weight == 0.0 {
                Err(Error::ZeroWeight(class))
            } else {
                positive("a class weight", weight)
            }
        };
        Ok(Self { class_weights: [check("noise", noise)?, check("signal", signal)?], ..self })
    }

    /// Sets the violation of the optimality conditions at which the solver stops.
    ///
    /// # Errors
    /// If it is not positive and finite.
    pub fn tolerance(self, tolerance: f64) -> Result<Self, Error> {
        Ok(Self { tolerance: positive("the tolerance", tolerance)?, ..self })
    }

    /// Bounds the memory that keeps kernel rows.
    pub fn cache_megabytes(self, cache_megabytes: usize) -> Self {
        Self { cache_megabytes, ..self }
    }

    /// Solves for the machine. It always ends.
    ///
    /// # Errors
    /// If the kernel or a weighted `C` overflows, or the monitor cancels.
    pub fn fit(&self, examples: &Examples<'_>, monitor: &dyn Monitor) -> Result<Fit, Error> {
        let (windows, labels) = (examples.windows(), examples.labels());
        let embedding = Embedding::new(&self.kernel, windows);
        let conditioning = embedding.conditioning(windows);
        if conditioning.is_nan() || conditioning > LARGEST_KERNEL {
            return Err(self.kernel.overflow());
        }
        let [noise_c, signal_c] = self.class_weights.map(|weight| weight * self.c);
        positive("C times a class weight", noise_c.max(signal_c))?;
        let variable = |&label: &bool| Variable {
            value: 0.0,
            low: if label { 0.0 } else { -noise_c },
            high: if label { signal_c } else { 0.0 },
        };
        let signs: Vec<f64> = labels.iter().map(|&label| if label { 1.0 } else { -1.0 }).collect();
        let mut state = State {
            members: (0..labels.len()).collect(),
            variables: labels.iter().map(variable).collect(),
            gradient: signs.clone(),
        };

        // A gradient is a sum of about `n` terms of size `C`, whose errors have random signs.
        let rounding = conditioning * noise_c.max(signal_c).max(1.0) * (labels.len() as f64).sqrt();
        if matches!(self.kernel, Kernel::Gaussian { .. })
            && rounding * <f32 as Real>::EPSILON < self.tolerance
        {
            self.solve::<f32>(&embedding, examples, &mut state, monitor)?;
        } else {
            self.solve::<f64>(&embedding, examples, &mut state, monitor)?;
        }

        let support: Vec<usize> =
            (0..labels.len()).filter(|&k| state.variables[k].value != 0.0).collect();
        let coefficients: Vec<f64> = support.iter().map(|&k| state.variables[k].value).collect();
        let free: Vec<f64> = support
            .iter()
            .filter(|&&k| state.variables[k].is_free())
            .map(|&k| state.gradient[k])
            .collect();
        let (top, bottom) = state.extremes();
        let bias = if free.is_empty() {
            top.midpoint(bottom)
        } else {
            free.iter().sum::<f64>() / free.len() as f64
        };
        let rounding =
            f64::EPSILON * conditioning * sigdet_numeric::dot(&coefficients, &coefficients).sqrt();
        Ok(Fit {
            converged: (top - bottom).max(rounding) < self.tolerance,
            dual_objective: -support
                .iter()
                .zip(&coefficients)
                .map(|(&k, beta)| beta * (signs[k] + state.gradient[k]) / 2.0)
                .sum::<f64>(),
            svm: Svm::new(self.kernel.clone(), windows.select(&support), coefficients, bias)?,
            support,
        })
    }

    fn solve<T: Real>(
        &self,
        embedding: &Embedding,
        examples: &Examples<'_>,
        state: &mut State,
        monitor: &dyn Monitor,
    ) -> Result<(), Error> {
        let mut solver = Solver::<T> {
            kernel: &self.kernel,
            points: &embedding.embed(examples.windows().values()),
            cache_bytes: self.cache_megabytes.saturating_mul(1 << 20),
            monitor,
            steps_left: 20_000_000 + 1000 * state.members.len(),
            matrix: Aligned::zeros(0),
        };
        if state.members.len() < 1000 {
            return solver.solve(state, self.tolerance);
        }
        // From inside the pool, each round's parallel work starts without waking a thread.
        rayon::scope(|_| solver.solve(state, self.tolerance))
    }
}
