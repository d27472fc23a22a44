//! The arrays of HDF5 files, and so of MAT 7.3 and netCDF 4. The crate hdf5-reader finds them.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use hdf5_reader::group::Group;
use hdf5_reader::messages::HdfMessage;
use hdf5_reader::messages::layout::DataLayout;
use hdf5_reader::{
    Attribute, Dataset, Datatype, H5Type, Hdf5File, OpenOptions, RangeRequestStorage, SliceInfo,
    SliceInfoElem,
};
use sigdet_core::Field;

use super::budget::Budget;
use super::shape::{Axes, rows_and_columns};
use super::variable::{Content, Variable};
use crate::encoding::{ByteOrder, Encoding, Scalar};
use crate::error::{Fault, Result, fault, refuse};
use crate::input::Input;
use crate::limits;
use crate::matrix::Matrix;

/// Groups and datasets in one file, which bounds the time to open it.
const MOST_OBJECTS: usize = 100_000;
/// A chunk is decoded whole, so this bounds the memory of a scan.
const LARGEST_CHUNK: usize = 1 << 30;
/// Arrays of words that are longer than this are no labels or metadata.
const MOST_WORDS: u64 = limits::ROWS as u64;

/// A dataset that has not been read.
pub(crate) struct Array {
    /// Its path, or for MATLAB its name as that writes it.
    pub(crate) name: String,
    pub(crate) dataset: Dataset,
    /// Those of the groups that hold it, the innermost last.
    inherited: Arc<[Attribute]>,
    is_matlab: bool,
}

pub(crate) struct File {
    file: Hdf5File,
    pub(crate) arrays: Vec<Array>,
}

impl From<hdf5_reader::error::Error> for Fault {
    fn from(error: hdf5_reader::error::Error) -> Self {
        fault!("the HDF5 file is corrupt, or uses a feature that is not read ({error})")
    }
}

impl File {
    pub(crate) fn open(input: Arc<Input>) -> Result<Self> {
        let is_matlab = input.head(0, 6)? == b"MATLAB";
        let read = move |input: &Input, offset, count| {
            input.bytes_at(offset, count).map_err(|fault| std::io::Error::other(fault.0).into())
        };
        let storage =
            RangeRequestStorage::new(input.len(), move |offset, count| read(&input, offset, count));
        let options =
            OpenOptions::default().with_chunk_cache_bytes(0).with_max_chunk_bytes(LARGEST_CHUNK);
        let options = options.with_max_read_bytes(limits::FILE_BYTES as usize);
        let file = Hdf5File::from_storage_with_options(Arc::new(storage), options)?;

        let (mut arrays, mut seen) = (Vec::new(), HashSet::new());
        let mut groups: Vec<(String, Group, Arc<[Attribute]>)> =
            vec![(String::new(), file.root_group()?, [].into())];
        while let Some((path, group, outer)) = groups.pop() {
            // Links may form a loop, and MATLAB keeps the innards of its cells under such names.
            if !seen.insert(group.address()) || path.starts_with('#') {
                continue;
            }
            let inherited: Arc<[Attribute]> =
                outer.iter().cloned().chain(group.attributes().unwrap_or_default()).collect();
            let (inner, datasets) = group.members()?;
            limits::check(
                seen.len() + arrays.len() + datasets.len(),
                MOST_OBJECTS,
                "groups and datasets",
            )?;
            let separator = if is_matlab { '.' } else { '/' };
            groups.extend(
                inner.into_iter().map(|own| {
                    (format!("{path}{}{separator}", own.name()), own, inherited.clone())
                }),
            );
            arrays.extend(datasets.into_iter().map(|dataset| Array {
                name: format!("{path}{}", dataset.name()),
                dataset,
                inherited: inherited.clone(),
                is_matlab,
            }));
        }
        arrays.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self { file, arrays })
    }

    /// Where an array's values lie in the file, if they are there as they are in memory.
    pub(crate) fn offset_of(&self, array: &Array) -> Option<u64> {
        let header = self.file.get_or_parse_header(array.dataset.address()).ok()?;
        let address = header.messages.iter().find_map(|message| match message {
            HdfMessage::DataLayout(own) => match own.layout {
                DataLayout::Contiguous { address, .. } => Some(address),
                _ => None,
            },
            _ => None,
        });
        // One that was never written, or that is in another file, has an address of all ones, in
        // eight bytes or in four.
        let is_defined = |&address: &u64| address < 1 << 62 && address != u64::from(u32::MAX);
        address.filter(is_defined)?.checked_add(self.file.superblock().base_address)
    }
}

impl Array {
    /// How its numbers are stored, if it holds any.
    pub(crate) fn stored(&self) -> Option<(Encoding, Field)> {
        let class = self.dataset.attribute("MATLAB_class").and_then(|own| own.read_string());
        if class.is_ok_and(|class| class == "char")
            || self.dataset.attribute("MATLAB_empty").is_ok()
        {
            return None;
        }
        let Datatype::Compound { size, fields } = self.dataset.dtype() else {
            return Some((encoding(self.dataset.dtype())?, Field::Real));
        };
        let [real, imaginary] = &fields[..] else { return None };
        let part = encoding(&real.datatype)?;
        let names = [real, imaginary].map(|field| field.name.to_lowercase());
        let is_complex = matches!(
            [&*names[0], &*names[1]],
            ["r", "i"] | ["real", "imag"] | ["re", "im"] | ["i", "q"]
        );
        let is_packed = [real.byte_offset, imaginary.byte_offset, *size]
            == [0, 1, 2].map(|it| it * part.size() as u32);
        (is_complex && is_packed && real.datatype == imaginary.datatype)
            .then_some((part, Field::Complex))
    }

    pub(crate) fn count(&self) -> u64 {
        self.dataset.shape().iter().fold(1, |count, &axis| count.saturating_mul(axis))
    }

    /// Its rows and columns as they are stored, or why it has none.
    pub(crate) fn size(&self) -> Result<(usize, usize), String> {
        rows_and_columns(&self.shape())
    }

    fn shape(&self) -> Vec<usize> {
        self.dataset.shape().iter().map(|&axis| axis as usize).collect()
    }

    /// The values in a `range` of one axis and all of the others, in the order of storage.
    pub(crate) fn read(&self, axis: usize, range: Range<u64>) -> Result<Vec<f64>> {
        let Some((encoding, field)) = self.stored() else { refuse!("the array holds no numbers") };
        let mut slice = SliceInfo::all(self.dataset.ndim());
        if let Some(own) = slice.selections.get_mut(axis) {
            *own = SliceInfoElem::Slice { start: range.start, end: range.end, step: 1 };
        }
        match encoding.size() * field.values_per_sample() {
            1 => self.decode::<1>(&slice, encoding),
            2 => self.decode::<2>(&slice, encoding),
            4 => self.decode::<4>(&slice, encoding),
            8 => self.decode::<8>(&slice, encoding),
            _ => self.decode::<16>(&slice, encoding),
        }
    }

    fn decode<const N: usize>(&self, slice: &SliceInfo, encoding: Encoding) -> Result<Vec<f64>> {
        let elements = match slice.selections.is_empty() {
            true => self.dataset.read_array::<Element<N>>()?,
            false => self.dataset.read_slice(slice)?,
        };
        let bytes: &[u8] = bytemuck::cast_slice(elements.as_slice().unwrap_or_default());
        let mut values = limits::zeros(bytes.len() / encoding.size())?;
        encoding.decode(bytes, &mut values);
        Ok(values)
    }

    /// Reads all of it.
    pub(super) fn load(&self, budget: &mut Budget) -> Result<Variable> {
        // MATLAB stores its axes from last to first.
        let mut shape = self.shape();
        if self.is_matlab {
            shape.reverse();
        }
        let axes = Axes::flatten(&mut shape, self.is_matlab);
        let content = match (self.stored(), rows_and_columns(&shape)) {
            (_, Err(why)) => Content::Unusable(why),
            (Some((_, field)), Ok((rows, columns))) => {
                budget.spend((self.count() as usize).saturating_mul(field.values_per_sample()))?;
                let values = self.read(0, 0..self.dataset.shape().first().copied().unwrap_or(0))?;
                let matrix = match self.is_matlab {
                    true => Matrix { values, rows: columns, columns: rows, field }.transposed()?,
                    false => Matrix { values, rows, columns, field },
                };
                Content::Numbers(matrix).with_axes(axes)
            }
            (None, _) => match (self.count() <= MOST_WORDS).then(|| self.dataset.read_strings()) {
                Some(Ok(words)) => Content::Words(words),
                _ => Content::Unusable(
                    "this kind of dataset is not read; save it as plain numbers".into(),
                ),
            },
        };
        Ok(Variable { name: self.name.clone(), content })
    }

    /// Its attributes and those of its groups that are one number or one text, the nearest first.
    pub(crate) fn attributes(&self) -> impl Iterator<Item = Variable> {
        let variable = |own: Attribute| {
            let number = own.read_as_f64().map(|value| Matrix {
                values: vec![value],
                rows: 1,
                columns: 1,
                field: Field::Real,
            });
            let content = number
                .map(Content::Numbers)
                .or_else(|_| own.read_string().map(|text| Content::Words(vec![text])));
            Some(Variable { content: content.ok()?, name: own.name })
        };
        self.dataset
            .attributes()
            .into_iter()
            .chain(self.inherited.iter().rev().cloned())
            .filter_map(variable)
    }
}

fn encoding(datatype: &Datatype) -> Option<Encoding> {
    use Scalar::*;
    let (scalars, size, order) = match *datatype {
        Datatype::FixedPoint { size, signed: true, byte_order } => {
            ([I8, I16, I32, I64], size, byte_order)
        }
        Datatype::FixedPoint { size, signed: false, byte_order } => {
            ([U8, U16, U32, U64], size, byte_order)
        }
        Datatype::FloatingPoint { size: size @ 2.., byte_order } => {
            ([F16, F16, F32, F64], size, byte_order)
        }
        Datatype::Enum { ref base, .. } => return encoding(base),
        _ => return None,
    };
    let order =
        if order == hdf5_reader::ByteOrder::BigEndian { ByteOrder::Big } else { ByteOrder::Little };
    Some(Encoding::plain(scalars[[1, 2, 4, 8].iter().position(|&own| own == size)?], order))
}

/// An element as it is stored, so that one decoder serves every format.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Element<const N: usize>([u8; N]);

impl<const N: usize> H5Type for Element<N> {
    fn hdf5_type() -> Datatype {
        Datatype::Opaque { size: N as u32, tag: String::new() }
    }

    fn from_bytes(bytes: &[u8], _: &Datatype) -> hdf5_reader::error::Result<Self> {
        let whole =
            bytes.first_chunk().ok_or(std::io::Error::from(std::io::ErrorKind::UnexpectedEof));
        Ok(Self(*whole?))
    }

    fn element_size(_: &Datatype) -> usize {
        N
    }

    fn decode_vec(
        raw: &[u8],
        _: &Datatype,
        count: usize,
    ) -> Option<hdf5_reader::error::Result<Vec<Self>>> {
        Some(Ok(bytemuck::cast_slice(raw.get(..count.checked_mul(N)?)?).to_vec()))
    }
}
