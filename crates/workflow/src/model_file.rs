use std::fs::File;
use std::io::Read;
use std::path::Path;

use sigdet_io::limits;
use sigdet_pipeline::Model;

use crate::Error;
use crate::error::About;

/// The bytes that are read to tell whether a file is JSON.
const PEEKED_BYTES: u64 = 64;

/// Opens a model file.
pub fn load_model(path: &Path) -> Result<Model, Error> {
    let mut file = File::open(path).about(path)?.take(PEEKED_BYTES);
    let mut text = Vec::new();
    file.read_to_end(&mut text).about(path)?;
    // A recording given in the model's place may be far too large to read.
    if text.trim_ascii_start().first().is_none_or(|&first| first == b'{') {
        file.set_limit(limits::FILE_BYTES);
        file.read_to_end(&mut text).about(path)?;
    }
    Model::from_json(&text).about(path)
}
