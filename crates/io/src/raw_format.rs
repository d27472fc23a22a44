//! The types of samples that have no header.

use std::path::Path;
use std::str::FromStr;

use sigdet_core::Field;

use crate::encoding::{ByteOrder, Encoding, Scalar};
use crate::text::ending;

const SCALARS: [(&str, Scalar); 8] = [
    ("u8", Scalar::U8),
    ("s8", Scalar::I8),
    ("u16", Scalar::U16),
    ("s16", Scalar::I16),
    ("s24", Scalar::I24),
    ("s32", Scalar::I32),
    ("f32", Scalar::F32),
    ("f64", Scalar::F64),
];

/// The type of raw samples, which are little-endian: `u8`, `s8`, `u16`, `s16`, `s24`, `s32`, `f32`
/// or `f64`, with `c` in front for pairs of I and Q. Integers are scaled to `[-1, 1)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RawFormat {
    scalar: Scalar,
    field: Field,
}

impl RawFormat {
    /// Whether the samples are real or complex.
    pub fn field(self) -> Field {
        self.field
    }

    /// The type that a file's name states, in the ways of the usual radio programs.
    pub(crate) fn of_name(path: &Path) -> Option<Self> {
        let ending = ending(path);
        let name = match &*ending {
            "cfile" | "complex" | "fc32" => "cf32",
            "raw" if path.file_stem()?.to_string_lossy().ends_with("_fc") => "cf32",
            "fc64" => "cf64",
            "complex16u" => "cu8",
            "complex16s" | "sc8" | "ci8" | "c8" => "cs8",
            "complex32u" => "cu16",
            "complex32s" | "sc16" | "ci16" | "c16" => "cs16",
            other => other,
        };
        name.parse().ok().filter(|own: &Self| own.field == Field::Complex)
    }

    pub(crate) fn stored(self) -> (Encoding, Field) {
        (Encoding::audio(self.scalar, ByteOrder::Little), self.field)
    }
}

impl FromStr for RawFormat {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let lower = name.to_lowercase();
        let (bare, field) = match lower.strip_prefix('c') {
            Some(bare) => (bare, Field::Complex),
            None => (&*lower, Field::Real),
        };
        let bare = bare.strip_suffix("le").unwrap_or(bare).trim_end_matches('_');
        let scalar = SCALARS.iter().find(|(name, _)| *name == bare).map(|&(_, scalar)| scalar);
        scalar.map(|scalar| Self { scalar, field }).ok_or_else(|| {
            let names = SCALARS.map(|(name, _)| name).join(", ");
            format!("the raw formats are {names}, each with c in front for I/Q (cs16)")
        })
    }
}
