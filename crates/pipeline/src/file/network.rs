use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use sigdet_network::{Design, Ensemble, Framing, Malformed, Scaling};
use sigdet_scan::FrontEnd;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedNetwork {
    hop: usize,
    band: [f64; 2],
    other_classes: usize,
    depth: usize,
    longest: usize,
    ceilings: [f32; 2],
    references: Vec<f32>,
    means: Vec<f32>,
    gains: Vec<f32>,
    /// For each network, little-endian 32-bit floats in Base64.
    weights: Vec<String>,
}

impl From<&Ensemble> for SavedNetwork {
    fn from(ensemble: &Ensemble) -> Self {
        let Design { framing, scaling, other_classes, depth, longest, ceilings, .. } =
            ensemble.design().clone();
        let Scaling { references, means, gains } = scaling;
        let encode = |weights: &Vec<f32>| {
            BASE64_STANDARD
                .encode(weights.iter().flat_map(|weight| weight.to_le_bytes()).collect::<Vec<_>>())
        };
        let weights = ensemble.networks().iter().map(encode).collect();
        Self {
            hop: framing.hop,
            band: framing.band,
            other_classes,
            depth,
            longest,
            ceilings,
            references,
            means,
            gains,
            weights,
        }
    }
}

impl SavedNetwork {
    pub(super) fn open(self, front_end: &FrontEnd, classes: usize) -> Result<Ensemble, Malformed> {
        let Self {
            hop,
            band,
            other_classes,
            depth,
            longest,
            ceilings,
            references,
            means,
            gains,
            weights,
        } = self;
        let framing =
            Framing { hop, channels: front_end.channels, field: front_end.output_field(), band };
        let decode = |text: &String| match BASE64_STANDARD
            .decode(text)
            .map_err(|_| Malformed)?
            .as_chunks()
        {
            (words, []) => Ok(words.iter().copied().map(f32::from_le_bytes).collect()),
            _ => Err(Malformed),
        };
        let scaling = Scaling { references, means, gains };
        let design = Design { framing, scaling, classes, other_classes, depth, longest, ceilings };
        Ensemble::new(design, weights.iter().map(decode).collect::<Result<_, _>>()?)
    }
}
