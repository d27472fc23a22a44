//! Images in indexed colour, and PNG encoding.

use png::{ColorType, Compression, Encoder, Filter};

use crate::{Error, Result};

/// Image pixels to one pixel of a figure, each way: enough for dense screens and print.
pub(crate) const DENSITY: usize = 2;

/// Rows of indices into a palette, from the top down.
pub(crate) struct Raster {
    pub(crate) width: usize,
    pub(crate) pixels: Vec<u8>,
    pub(crate) palette: Vec<[u8; 3]>,
}

impl Raster {
    pub(crate) fn to_png(&self) -> Result<Vec<u8>> {
        encode(&self.pixels, self.width, Some(&self.palette))
    }
}

/// Encodes rows of palette indices or, without a palette, of RGB bytes.
pub(crate) fn encode(bytes: &[u8], width: usize, palette: Option<&[[u8; 3]]>) -> Result<Vec<u8>> {
    let kind = if palette.is_some() { ColorType::Indexed } else { ColorType::Rgb };
    let height = bytes.len() / kind.samples() / width;
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(kind);
    encoder.set_compression(Compression::Balanced);
    encoder.set_filter(Filter::Adaptive);
    if let Some(palette) = palette {
        encoder.set_palette(palette.as_flattened());
    }
    let mut writer = encoder.write_header().map_err(Error::drawing)?;
    writer.write_image_data(bytes).and_then(|()| writer.finish()).map_err(Error::drawing)?;
    Ok(file)
}
