//! The saved forms of the pooled detectors. Small integers are in Base64.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use sigdet_core::Shape;
use sigdet_pooled::{Error, Expert, Layout, Level, Parts, View};

/// The detectors of one kind or of several.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedStack {
    /// The offset and the size of each channel.
    levels: Vec<[f64; 2]>,
    filters: String,
    experts: Vec<SavedExpert>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedExpert {
    view: String,
    gamma: f64,
    means: Vec<f32>,
    deviations: Vec<f32>,
    coefficients: Vec<Vec<f64>>,
    centres: String,
}

/// The form of version 1: one regression on a blend of two views.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedBlend {
    offset: f64,
    level: f64,
    shape_share: f64,
    sharpness: f64,
    means: Vec<f32>,
    deviations: Vec<f32>,
    coefficients: Vec<f64>,
    centres: String,
}

impl From<&Parts> for SavedStack {
    fn from(parts: &Parts) -> Self {
        let save = |Expert { view, gamma, means, deviations, centres, coefficients }| {
            let (view, centres) = (view.to_string(), encode(&centres));
            SavedExpert { view, gamma, means, deviations, coefficients, centres }
        };
        Self {
            levels: parts.levels.iter().map(|level| [level.offset, level.size]).collect(),
            filters: encode(&parts.filters),
            experts: parts.experts.iter().cloned().map(save).collect(),
        }
    }
}

impl SavedStack {
    pub(super) fn open(self, shape: Shape) -> Result<Parts, Error> {
        let open = |SavedExpert { view, gamma, means, deviations, coefficients, centres }| {
            let view = view.parse().map_err(|_| Error::BadCoefficients)?;
            Ok(Expert { view, gamma, means, deviations, centres: decode(&centres)?, coefficients })
        };
        let layout = Layout::new(shape, self.levels.len());
        shape.require(layout.window())?;
        Ok(Parts {
            layout,
            levels: self.levels.iter().map(|&[offset, size]| Level { offset, size }).collect(),
            filters: decode(&self.filters)?,
            experts: self.experts.into_iter().map(open).collect::<Result<_, Error>>()?,
        })
    }
}

impl SavedBlend {
    /// An expert for each view. The spectra's features begin its own, and the shape's end them.
    pub(super) fn open(self, shape: Shape) -> Result<Parts, Error> {
        let layout = Layout::new(shape, 1);
        let centres = decode(&self.centres)?;
        let all = self.means.len();
        let [spectra, outline] = [View::Spectra, View::Shape].map(|own| layout.feature_count(own));
        let is_whole = all >= spectra.max(outline)
            && self.deviations.len() == all
            && centres.len() == all * self.coefficients.len()
            && (0.0..=1.0).contains(&self.shape_share);
        if !is_whole {
            return Err(Error::BadCoefficients);
        }
        let views = [
            (View::Spectra, 0.8, 0..spectra, 1.0 - self.shape_share),
            (View::Shape, 0.5, all - outline..all, self.shape_share),
        ];
        let experts = views.into_iter().filter(|&(.., share)| share > 0.0);
        let experts = experts.map(|(view, gamma, own, share)| Expert {
            view,
            gamma: gamma * self.sharpness,
            means: self.means[own.clone()].into(),
            deviations: self.deviations[own.clone()].into(),
            centres: centres.chunks(all).flat_map(|row| &row[own.clone()]).copied().collect(),
            coefficients: vec![self.coefficients.iter().map(|weight| share * weight).collect()],
        });
        let levels = vec![Level { offset: self.offset, size: self.level }];
        Ok(Parts { layout, levels, filters: Vec::new(), experts: experts.collect() })
    }
}

fn encode(values: &[i8]) -> String {
    BASE64_STANDARD.encode(bytemuck::cast_slice(values))
}

fn decode(text: &str) -> Result<Vec<i8>, Error> {
    BASE64_STANDARD.decode(text).map(bytemuck::cast_vec).map_err(|_| Error::BadCoefficients)
}
