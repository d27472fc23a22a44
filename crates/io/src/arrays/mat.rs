//! MATLAB's files up to version 7, as MathWorks' "MAT-File Format" describes them.

use flate2::bufread::ZlibDecoder;
use sigdet_core::Field;

use super::budget::Budget;
use super::shape::{Axes, rows_and_columns};
use super::variable::{Content, Variable};
use crate::encoding::{ByteOrder, Encoding, Scalar};
use crate::error::{Fault, Result, fault};
use crate::input::truncated;
use crate::limits;
use crate::matrix::Matrix;

// Types of data element.
const MATRIX: usize = 14;
const COMPRESSED: usize = 15;
const UTF8: usize = 16;

// Classes of array.
const CELL: usize = 1;
const STRUCT: usize = 2;
const CHAR: usize = 4;
const DOUBLE: usize = 6;
const UINT64: usize = 15;
const OPAQUE: usize = 17;

const COMPLEX_FLAG: usize = 0x800;

/// The bytes of a version 5 header, which ends in `IM` if the file is little-endian.
const HEADER: usize = 128;

/// Structs and cells within one another. The bound keeps the recursion short.
const DEEPEST: usize = 8;

fn corrupt() -> Fault {
    fault!("the MAT file is corrupt; save it again")
}

/// Bytes that are yet to be read.
struct Reader<'a> {
    bytes: &'a [u8],
    order: ByteOrder,
}

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let found = self.bytes.len();
        self.bytes.split_off(..count).ok_or_else(|| truncated(count as u64, found as u64))
    }

    fn integer(&mut self) -> Result<usize> {
        Ok(self.order.integer(self.take(4)?) as usize)
    }

    /// The type and the data of a version 5 element.
    fn element(&mut self) -> Result<(usize, Self)> {
        let tag = self.integer()?;
        // A small element packs its size into the tag, and its data into the next four bytes.
        let (kind, size, alignment) = match tag >> 16 {
            0 => (tag, self.integer()?, if tag == COMPRESSED { 1 } else { 8 }),
            size => (tag & 0xffff, size, 4),
        };
        let bytes = self.take(size)?;
        self.take((size.next_multiple_of(alignment) - size).min(self.bytes.len()))?;
        Ok((kind, Self { bytes, order: self.order }))
    }

    /// A version 5 element of numbers, whose type may be narrower than the array's class.
    fn part(&mut self) -> Result<Part<'a>> {
        let (kind, data) = self.element()?;
        let scalar = match kind {
            1 => Scalar::I8,
            2 => Scalar::U8,
            3 => Scalar::I16,
            4 => Scalar::U16,
            5 => Scalar::I32,
            6 => Scalar::U32,
            7 => Scalar::F32,
            9 => Scalar::F64,
            12 => Scalar::I64,
            13 => Scalar::U64,
            _ => return Err(corrupt()),
        };
        Ok(Part { encoding: Encoding::plain(scalar, self.order), bytes: data.bytes })
    }

    /// Calls `read` until no bytes are left, and adds to a fault the place where that call began.
    fn for_each(
        mut self,
        start: usize,
        mut read: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let total = self.bytes.len();
        self.take(start)?;
        while !self.bytes.is_empty() {
            let offset = total - self.bytes.len();
            read(&mut self).map_err(|fault| fault.at(format_args!("variable at byte {offset}")))?;
        }
        Ok(())
    }
}

/// The real or the imaginary parts of an array, column after column.
struct Part<'a> {
    encoding: Encoding,
    bytes: &'a [u8],
}

fn numbers(rows: usize, columns: usize, parts: &[Part], budget: &mut Budget) -> Result<Content> {
    let count = rows.saturating_mul(columns);
    if parts.iter().any(|part| count.saturating_mul(part.encoding.size()) != part.bytes.len()) {
        return Err(corrupt());
    }
    budget.spend(count * parts.len())?;
    let field = if parts.len() == 2 { Field::Complex } else { Field::Real };
    let mut matrix = Matrix::zeros(columns, rows, field)?;
    if let [real] = parts {
        real.encoding.decode(real.bytes, &mut matrix.values);
    } else {
        let mut values = limits::zeros(count)?;
        for (index, part) in parts.iter().enumerate() {
            part.encoding.decode(part.bytes, &mut values);
            let slots = matrix.values.iter_mut().skip(index).step_by(2);
            slots.zip(&values).for_each(|(slot, value)| *slot = *value);
        }
    }
    matrix.transposed().map(Content::Numbers)
}

fn unusable() -> Content {
    let advice = "save it as a plain array, with double(), full(), table2array() or cellstr()";
    Content::Unusable(format!("this kind of MATLAB variable is not read; {advice}"))
}

fn name_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

pub(super) fn read_version_4(bytes: &[u8], budget: &mut Budget) -> Result<Vec<Variable>> {
    use Scalar::*;
    // The first integer is below 1000 in a little-endian file, and from 1000 in a big-endian one.
    let little = bytes.get(..4).is_some_and(|code| ByteOrder::Little.integer(code) < 1000);
    let order = if little { ByteOrder::Little } else { ByteOrder::Big };
    let mut variables = Vec::new();
    Reader { bytes, order }.for_each(0, |reader| {
        let code = reader.integer()?;
        let (rows, columns) = (reader.integer()?, reader.integer()?);
        let (imaginary, name_length) = (reader.integer()?, reader.integer()?);
        // The code's decimal digits are the byte order, a zero, the type of number and the class.
        let has_order = code / 100 == if little { 0 } else { 10 };
        let is_numeric = code.is_multiple_of(10);
        if !has_order || imaginary > 1 || name_length == 0 {
            return Err(corrupt());
        }
        let scalar = *[F64, F32, I32, I16, U16, U8].get(code / 10 % 10).ok_or_else(corrupt)?;
        let encoding = Encoding::plain(scalar, order);
        let name = name_of(reader.take(name_length)?);
        let size = rows.saturating_mul(columns).saturating_mul(encoding.size());
        let parts = (0..=imaginary).map(|_| Ok(Part { encoding, bytes: reader.take(size)? }));
        let parts: Vec<Part> = parts.collect::<Result<_>>()?;
        budget.spend_on_words(2)?;
        let content = if is_numeric { numbers(rows, columns, &parts, budget)? } else { unusable() };
        variables.push(Variable { name, content });
        Ok(())
    })?;
    Ok(variables)
}

pub(super) fn read_version_5(bytes: &[u8], budget: &mut Budget) -> Result<Vec<Variable>> {
    let order =
        if bytes.get(HEADER - 2) == Some(&b'I') { ByteOrder::Little } else { ByteOrder::Big };
    let mut variables = Vec::new();
    Reader { bytes, order }.for_each(HEADER, |reader| {
        let inflated;
        let mut element = reader.element()?;
        if element.0 == COMPRESSED {
            inflated = budget.decompress(ZlibDecoder::new(element.1.bytes))?;
            element = Reader { bytes: &inflated, order }.element()?;
        }
        variables.extend(array(element, 0, budget)?);
        Ok(())
    })?;
    // MATLAB keeps the innards of its objects in a variable without a name.
    variables.retain(|variable: &Variable| !variable.name.is_empty());
    Ok(variables)
}

/// The variable in a matrix element or, for a struct, one for each field, named `struct.field`.
fn array(element: (usize, Reader), depth: usize, budget: &mut Budget) -> Result<Vec<Variable>> {
    let (MATRIX, mut reader) = element else { return Err(corrupt()) };
    budget.spend_on_words(2)?;
    if reader.bytes.is_empty() {
        return Ok(vec![Variable { name: String::new(), content: unusable() }]);
    }
    let flags = reader.element()?.1.integer()?;
    let class = flags & 0xff;
    let axes = if class == OPAQUE { &[] } else { reader.element()?.1.bytes };
    let mut shape: Vec<usize> =
        axes.chunks(4).map(|axis| reader.order.integer(axis) as usize).collect();
    let name = name_of(reader.element()?.1.bytes);
    let axes = Axes::flatten(&mut shape, true);
    let content = match (class, rows_and_columns(&shape)) {
        (_, Err(why)) => Content::Unusable(why),
        (DOUBLE..=UINT64, Ok((rows, columns))) => {
            let count = if flags & COMPLEX_FLAG == 0 { 1 } else { 2 };
            let parts: Vec<Part> = (0..count).map(|_| reader.part()).collect::<Result<_>>()?;
            numbers(rows, columns, &parts, budget)?.with_axes(axes)
        }
        (CHAR, Ok((rows, _))) => words(reader, rows, budget)?,
        (CELL, _) if depth < DEEPEST => cell_of_words(reader, depth, budget)?,
        (STRUCT, Ok((1, 1))) if depth < DEEPEST => return fields(reader, &name, depth, budget),
        _ => unusable(),
    };
    Ok(vec![Variable { name, content }])
}

/// The rows of a character array.
fn words(mut reader: Reader, rows: usize, budget: &mut Budget) -> Result<Content> {
    let (kind, Reader { bytes, order }) = reader.element()?;
    budget.spend(bytes.len())?;
    let letter = |unit| char::from_u32(order.integer(unit) as u32).unwrap_or('\u{fffd}');
    let letters: Vec<char> = match kind {
        1 | 2 | UTF8 => String::from_utf8_lossy(bytes).chars().collect(),
        _ => bytes.chunks(2).map(letter).collect(),
    };
    let count = rows.min(letters.len());
    budget.spend_on_words(count)?;
    let row = |row| letters[row..].iter().step_by(rows).collect::<String>().trim_end().to_owned();
    Ok(Content::Words((0..count).map(row).collect()))
}

fn cell_of_words(mut reader: Reader, depth: usize, budget: &mut Budget) -> Result<Content> {
    let mut all = Vec::new();
    while !reader.bytes.is_empty() {
        match &mut array(reader.element()?, depth + 1, budget)?[..] {
            [Variable { content: Content::Words(words), .. }] if words.len() <= 1 => {
                all.push(words.pop().unwrap_or_default());
            }
            _ => return Ok(unusable()),
        }
    }
    Ok(Content::Words(all))
}

fn fields(
    mut reader: Reader,
    name: &str,
    depth: usize,
    budget: &mut Budget,
) -> Result<Vec<Variable>> {
    let name_length = reader.element()?.1.integer()?;
    let mut variables = Vec::new();
    for field in reader.element()?.1.bytes.chunks(name_length.max(1)).map(name_of) {
        // A nested array has no name of its own, so the fields of a nested struct begin with a dot.
        for inner in array(reader.element()?, depth + 1, budget)? {
            let name = format!("{name}.{field}{}", inner.name);
            budget.spend(name.len())?;
            variables.push(Variable { name, ..inner });
        }
    }
    Ok(variables)
}
