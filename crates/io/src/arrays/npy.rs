//! NumPy's NPY and NPZ files, as `numpy.lib.format` describes them.

use std::io::Cursor;

use sigdet_core::Field;
use zip::ZipArchive;

use super::budget::Budget;
use super::shape::{Axes, rows_and_columns};
use super::variable::{Content, Variable};
use crate::encoding::{ByteOrder, Encoding, Scalar, Strided};
use crate::error::{Fault, Result, fault, quoted, refuse};
use crate::input::{self, Input};
use crate::matrix::Matrix;

/// Where an array of numbers should lie in its file.
pub(crate) struct Numbers {
    pub(crate) encoding: Encoding,
    pub(crate) field: Field,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) column_major: bool,
    pub(crate) offset: u64,
}

/// What the header says follows it.
pub(crate) enum Stored {
    Numbers(Numbers),
    /// Strings of `size` bytes, each letter of which takes `letter_size`.
    Words {
        count: usize,
        size: usize,
        letter_size: usize,
        order: ByteOrder,
        offset: u64,
    },
    Unusable(String),
}

pub(crate) fn read_header(input: &Input) -> Result<Stored> {
    with_header(input, |header, offset| header.locate(input, offset))
}

/// The number of axes, counting those of length one.
pub(crate) fn count_axes(input: &Input) -> Result<usize> {
    with_header(input, |header, _| Ok(header.shape.len()))
}

/// Passes on the header, and the offset of the data.
fn with_header<T>(input: &Input, then: impl FnOnce(Header, u64) -> Result<T>) -> Result<T> {
    const LONGEST_HEADER: u64 = 1 << 20;
    let length_size = match input.array_at(0)? {
        [0x93, b'N', b'U', b'M', b'P', b'Y', 1, _] => 2,
        [0x93, b'N', b'U', b'M', b'P', b'Y', 2 | 3, _] => 4,
        _ => refuse!("this is not version 1, 2 or 3 of the NPY format"),
    };
    let length = ByteOrder::Little.integer(&input.bytes_at(8, length_size)?);
    let corrupt = || fault!("the NPY header is corrupt; save the array again with numpy.save");
    if length > LONGEST_HEADER {
        return Err(corrupt());
    }
    let start = 8 + length_size as u64;
    let text = String::from_utf8_lossy(&input.bytes_at(start, length as usize)?).replace('"', "'");
    let header = Header::parse(&text).ok_or_else(corrupt)?;
    then(header, start + length)
}

/// The Python dictionary at the start of the file.
struct Header<'a> {
    /// Such as `<f8`; empty for a structured array.
    dtype: &'a str,
    column_major: bool,
    shape: Vec<usize>,
}

impl<'a> Header<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let value =
            |key| Some(text.split_once(key)?.1.trim_start().strip_prefix(':')?.trim_start());
        let dtype = match value("'descr'")? {
            fields if fields.starts_with('[') => "",
            name => name.strip_prefix('\'')?.split_once('\'')?.0,
        };
        let column_major = match value("'fortran_order'")? {
            word if word.starts_with("True") => true,
            word if word.starts_with("False") => false,
            _ => return None,
        };
        let axes = value("'shape'")?.strip_prefix('(')?.split_once(')')?.0.split(',');
        // Python 2 wrote long integers as `3L`.
        let axes = axes.map(|axis| axis.trim().trim_end_matches('L')).filter(|it| !it.is_empty());
        Some(Self {
            dtype,
            column_major,
            shape: axes.map(|it| it.parse().ok()).collect::<Option<_>>()?,
        })
    }

    fn locate(self, input: &Input, offset: u64) -> Result<Stored> {
        let (rows, columns) = match rows_and_columns(&self.shape) {
            Ok(size) => size,
            Err(why) => return Ok(Stored::Unusable(why)),
        };
        let count = rows.saturating_mul(columns);
        let order = if self.dtype.starts_with('>') { ByteOrder::Big } else { ByteOrder::Little };
        let name = self.dtype.trim_start_matches(['<', '>', '|', '=']);
        if let Some((scalar, field)) = number_type(name) {
            let encoding = Encoding::plain(scalar, order);
            let column_major = self.column_major;
            return Ok(Stored::Numbers(Numbers {
                encoding,
                field,
                rows,
                columns,
                column_major,
                offset,
            }));
        }
        if let Some((letter_size, letters)) = word_type(name) {
            let size = letters.saturating_mul(letter_size);
            input.require(offset, count.saturating_mul(size) as u64)?;
            return Ok(Stored::Words { count, size, letter_size, order, offset });
        }
        let what = match name {
            "" => "records".to_owned(),
            "O" => "pickled Python objects".to_owned(),
            _ => format!("the type {}", quoted(name)),
        };
        Ok(Stored::Unusable(format!(
            "the array holds {what}; convert it with .astype(float), or labels with .astype(str)"
        )))
    }
}

fn number_type(name: &str) -> Option<(Scalar, Field)> {
    let scalar = match name {
        "i1" => Scalar::I8,
        "u1" | "b1" => Scalar::U8,
        "i2" => Scalar::I16,
        "u2" => Scalar::U16,
        "i4" => Scalar::I32,
        "u4" => Scalar::U32,
        "i8" => Scalar::I64,
        "u8" => Scalar::U64,
        "f2" => Scalar::F16,
        "f4" | "c8" => Scalar::F32,
        "f8" | "c16" => Scalar::F64,
        _ => return None,
    };
    Some((scalar, if name.starts_with('c') { Field::Complex } else { Field::Real }))
}

/// Bytes in a letter, and letters in a string.
fn word_type(name: &str) -> Option<(usize, usize)> {
    let (kind, letters) = name.split_at_checked(1)?;
    let letters = letters.parse().ok().filter(|&letters| letters > 0)?;
    match kind {
        "S" => Some((1, letters)),
        "U" => Some((4, letters)),
        _ => None,
    }
}

pub(super) fn read(input: &Input, budget: &mut Budget) -> Result<Content> {
    with_header(input, |mut header, offset| {
        let axes = Axes::flatten(&mut header.shape, header.column_major);
        Ok(load(input, header.locate(input, offset)?, budget)?.with_axes(axes))
    })
}

fn load(input: &Input, stored: Stored, budget: &mut Budget) -> Result<Content> {
    match stored {
        Stored::Numbers(Numbers { encoding, field, rows, columns, column_major, offset }) => {
            let count = rows.saturating_mul(columns).saturating_mul(field.values_per_sample());
            input.require(offset, count.saturating_mul(encoding.size()) as u64)?;
            budget.spend(count)?;
            let (outer, inner) = if column_major { (columns, rows) } else { (rows, columns) };
            let mut matrix = Matrix::zeros(outer, inner, field)?;
            let values = Strided { encoding, offset, run: 1, period: encoding.size() };
            values.read(input, 0, &mut matrix.values)?;
            Ok(Content::Numbers(if column_major { matrix.transposed()? } else { matrix }))
        }
        Stored::Words { count, size, letter_size, order, offset } => {
            budget.spend_on_words(count)?;
            let letter =
                |bytes| char::from_u32(order.integer(bytes) as u32).filter(|&it| it != '\0');
            let bytes = input.bytes_at(offset, count * size)?;
            let words = bytes.chunks(size).map(|word| word.chunks(letter_size).filter_map(letter));
            Ok(Content::Words(words.map(Iterator::collect).collect()))
        }
        Stored::Unusable(why) => Ok(Content::Unusable(why)),
    }
}

pub(super) fn read_archive(bytes: &[u8], budget: &mut Budget) -> Result<Vec<Variable>> {
    let corrupt = |error| fault!("the NPZ archive is truncated or corrupt ({error})");
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(corrupt)?;
    let mut variables = Vec::new();
    for index in 0..archive.len() {
        let member = archive.by_index(index).map_err(corrupt)?;
        let name = String::from_utf8_lossy(member.name_raw());
        let Some(name) = name.strip_suffix(".npy").map(str::to_owned) else { continue };
        let content = if member.size() > budget.bytes {
            Err(input::too_large())
        } else {
            budget.decompress(member).and_then(|bytes| read(&Input::Memory(bytes), budget))
        };
        let place = |fault: Fault| fault.at(format_args!("variable {}", quoted(&name)));
        variables.push(Variable { content: content.map_err(place)?, name });
    }
    if variables.is_empty() {
        refuse!("this ZIP archive holds no NPY arrays; unpack it, or save a spreadsheet as CSV");
    }
    Ok(variables)
}
