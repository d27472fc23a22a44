//! What a model keeps of the data behind it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use sigdet_scan::Colour;

use super::not_a_model;
use crate::{Background, Error, Fingerprint};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedFingerprint {
    /// Little-endian, in base64.
    hashes: String,
    reach: f64,
}

impl SavedFingerprint {
    pub(super) fn of(Fingerprint { hashes, reach }: &Fingerprint) -> Option<Self> {
        let bytes: Vec<u8> = hashes.iter().flat_map(|hash| hash.to_le_bytes()).collect();
        (!bytes.is_empty()).then(|| Self { hashes: BASE64_STANDARD.encode(bytes), reach: *reach })
    }

    pub(super) fn open(self) -> Result<Fingerprint, Error> {
        let bytes = BASE64_STANDARD.decode(self.hashes).map_err(not_a_model)?;
        match bytes.as_chunks() {
            (hashes, []) if self.reach >= 0.0 => {
                let hashes = hashes.iter().map(|&hash| u64::from_le_bytes(hash));
                Ok(Fingerprint::new(hashes.collect(), self.reach))
            }
            _ => Err(not_a_model("its fingerprint is damaged")),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedBackground {
    decibels: Option<[[f64; Colour::BANDS]; 2]>,
    margin: f64,
    near_misses_per_hour: f64,
}

impl From<Background> for SavedBackground {
    fn from(Background { colours, margin, near_misses_per_hour }: Background) -> Self {
        let decibels = colours.map(|colours| colours.map(|colour| colour.0));
        Self { decibels, margin, near_misses_per_hour }
    }
}

impl SavedBackground {
    pub(super) fn open(self) -> Result<Background, Error> {
        let Self { decibels, margin, near_misses_per_hour } = self;
        if margin < 0.0 || near_misses_per_hour < 0.0 {
            return Err(not_a_model("the figures of its background are negative"));
        }
        let colours = decibels.map(|colours| colours.map(Colour));
        Ok(Background { colours, margin, near_misses_per_hour })
    }
}
