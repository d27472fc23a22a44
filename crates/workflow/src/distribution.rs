//! A signal's time-frequency distribution, as numbers or as a picture.

use std::borrow::Cow;
use std::path::Path;
use std::time::Instant;

use sigdet_core::{Field, Samples, Source};
use sigdet_io::{MatrixOptions, write_matrix_csv, write_npy};
use sigdet_tfr::{Buffer, Grid, HalfBand, Kernel, Plan};

use crate::Signal;
use crate::channels::Opened;
use crate::error::About;
use crate::{Error, Listener, Outputs, Reading, picture};

/// What `sigdet tfr` computes. Each field is the option of the same name.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct DistributionJob {
    pub kind: String,
    pub bins: Option<usize>,
    pub time_step: Option<usize>,
    pub full_band: bool,
    pub reading: Reading,
}

/// The size of a result, and the time that computing it took.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct DistributionOutcome {
    pub shape: Vec<usize>,
    pub compute_seconds: f64,
}

/// Signals of one length, one after another.
pub(crate) struct Signals {
    pub(crate) source: Box<dyn Source>,
    pub(crate) length: usize,
    /// Samples a second, if that is known.
    pub(crate) rate: Option<f64>,
    /// Whether the result has an axis for the signals.
    is_batch: bool,
}

impl Signals {
    pub(crate) fn read(&self, start: usize, samples: usize) -> Result<Vec<f64>, Error> {
        let mut values = vec![0.0; samples * self.source.field().values_per_sample()];
        self.source.read(0, start as u64, &mut values)?;
        Ok(values)
    }
}

impl DistributionJob {
    /// Reads signals and writes their distributions, in the format that the output's name gives.
    pub fn run(
        &self,
        input: &Path,
        output: &Path,
        listener: &dyn Listener,
    ) -> Result<DistributionOutcome, Error> {
        let format = extension(output);
        if !["png", "npy", "csv"].contains(&&*format) {
            return Err("the name must end in .png, .npy or .csv").about(output);
        }
        let mut outputs = Outputs::check(&[output], &[input.into()])?;
        let signals = self.read(input, listener)?;
        let count = signals.source.sample_count() as usize / signals.length;
        let outcome = if format == "png" {
            if count > 1 {
                listener.note(
                    Some(input),
                    sigdet_core::note!("drawing the first of its {count} signals"),
                );
            }
            let (picture, outcome) = picture::draw(self, &signals, listener).about(input)?;
            outputs.write_bytes(output, picture.to_png()?)?;
            outcome
        } else {
            // Planning comes first, so that an impossible size is refused before reading.
            let start = Instant::now();
            let transform =
                Transform::new(self, &self.kind, signals.source.field(), signals.length, None)
                    .about(input)?;
            let planning = start.elapsed();
            let values = signals.read(0, count * signals.length)?;
            let start = Instant::now();
            let result = transform.apply(&values).about(input)?;
            let compute_seconds = (planning + start.elapsed()).as_secs_f64();

            let (times, bins) = transform.plan.shape();
            let shape: Vec<usize> =
                signals.is_batch.then_some(count).into_iter().chain([times, bins]).collect();
            outputs.write(output, |file| {
                if format == "npy" {
                    write_npy(file, &result, &shape)
                } else {
                    write_matrix_csv(file, &result, bins)
                }
            })?;
            DistributionOutcome { shape, compute_seconds }
        };
        outputs.commit()?;
        Ok(outcome)
    }

    fn read(&self, path: &Path, listener: &dyn Listener) -> Result<Signals, Error> {
        if extension(path) == "npy" && self.reading.channels.is_empty() && !self.reading.iq {
            let matrix = sigdet_io::read_matrix(path, &MatrixOptions::default())?;
            let is_batch = matrix.columns > 1 && sigdet_io::npy_dimensions(path)? > 1;
            let length = if is_batch { matrix.columns } else { matrix.rows * matrix.columns };
            let source = Box::new(Samples {
                values: Cow::Owned(matrix.values),
                field: matrix.field,
                channels: 1,
            });
            if let Some(rate) = self.reading.rate.filter(|rate| !(rate.is_normal() && *rate > 0.0))
            {
                return Err(sigdet_scan::Error::Rate(rate).into());
            }
            return Ok(Signals { source, length, rate: self.reading.rate, is_batch });
        }
        /// Stands for a rate that is not known, and is no real one.
        const UNKNOWN: f64 = f64::MIN_POSITIVE;
        let signal = Signal::find_one(path, &self.reading, listener)?;
        let opened = Opened::File(self.reading.open(signal.files(), None, listener)?);
        let channel = self.reading.one_channel(&opened, signal.path(), UNKNOWN, listener)?;
        let (length, rate) = (
            channel.source.sample_count() as usize,
            Some(channel.rate).filter(|&rate| rate != UNKNOWN),
        );
        Ok(Signals { source: channel.source, length, rate, is_batch: false })
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A plan, with the step that comes before it for real or full-band signals.
pub(crate) struct Transform {
    pub(crate) plan: Plan,
    half_band: Option<HalfBand>,
    /// The lowest and highest frequency, in cycles for each sample of the input.
    pub(crate) frequencies: [f64; 2],
}

impl Transform {
    /// `usual` is the grid, in samples of the input, where the job gives none.
    pub(crate) fn new(
        job: &DistributionJob,
        kind: &str,
        field: Field,
        length: usize,
        usual: Option<Grid>,
    ) -> Result<Self, sigdet_tfr::Error> {
        let doubling = if job.full_band && field == Field::Complex { 2 } else { 1 };
        let usual = usual.unwrap_or(Grid::full(length));
        let grid = Grid {
            bins: job.bins.unwrap_or(doubling * usual.bins),
            time_step: job.time_step.unwrap_or(usual.time_step).saturating_mul(doubling),
        };
        let plan = Plan::new(Kernel::named(kind, doubling * length)?, doubling * length, grid)?;
        let lowest = -((length / 2) as f64) / length as f64;
        Ok(match (field, doubling) {
            (Field::Real, _) => {
                Self { plan, half_band: Some(HalfBand::real(length)?), frequencies: [0.0, 0.5] }
            }
            (Field::Complex, 2) => Self {
                plan,
                half_band: Some(HalfBand::complex(length)?),
                frequencies: [lowest, lowest + 1.0],
            },
            (Field::Complex, _) => Self { plan, half_band: None, frequencies: [0.0, 0.5] },
        })
    }

    pub(crate) fn apply(&self, values: &[f64]) -> Result<Buffer, sigdet_tfr::Error> {
        match &self.half_band {
            Some(half_band) => self.plan.compute(&half_band.apply(values)?),
            None => self.plan.compute(bytemuck::cast_slice(values)),
        }
    }
}
