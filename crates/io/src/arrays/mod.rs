//! Files of named arrays: NPY, NPZ, MAT and HDF5.

mod cube;
pub(crate) mod hdf5;
mod mat;
pub(crate) mod npy;

use std::io::Read;

use crate::error::{Result, fault, listed, quoted, refuse};
use crate::format::{self, Format};
use crate::input::{self, Input};
use crate::limits;
use crate::matrix::Matrix;
pub(crate) use cube::Axes;

pub(crate) struct Variable {
    pub(crate) name: String,
    pub(crate) content: Content,
}

pub(crate) enum Content {
    Numbers(Matrix),
    Cube(Matrix, Axes),
    Words(Vec<String>),
    /// Why it cannot be used, which matters only if it is the one wanted.
    Unusable(String),
}

/// Names of the variables that describe the samples, in lower case.
pub(crate) const LABEL_NAMES: &[&str] = &["label", "labels", "y"];
pub(crate) const GROUP_NAMES: &[&str] = &["group", "groups"];
pub(crate) const TIME_NAMES: &[&str] = &["t", "time", "times"];

/// Whether a variable has one of `names`, in any case, alone or within a struct or a group.
pub(crate) fn has_name(variable: &str, names: &[&str]) -> bool {
    let own = variable.rsplit(['.', '/']).next().unwrap_or_default();
    names.iter().any(|name| name.eq_ignore_ascii_case(own))
}

impl Variable {
    pub(crate) fn is(&self, names: &[&str]) -> bool {
        has_name(&self.name, names)
    }

    pub(crate) fn numbers(&self) -> Option<&Matrix> {
        match &self.content {
            Content::Numbers(matrix) => Some(matrix),
            _ => None,
        }
    }

    pub(crate) fn place(&self) -> String {
        format!("variable {}", quoted(&self.name))
    }

    pub(crate) fn into_numbers(self) -> Result<Matrix> {
        let place = self.place();
        let why = match self.content {
            Content::Numbers(matrix) if !matrix.values.is_empty() => return Ok(matrix),
            Content::Numbers(_) => fault!("the array is empty"),
            Content::Cube(..) => fault!("{}", too_many_axes(3)),
            Content::Words(_) => fault!("the array holds text, not numbers"),
            Content::Unusable(why) => fault!("{why}"),
        };
        Err(if self.name.is_empty() { why } else { why.at(place) })
    }
}

/// The variables of a file. An NPY file has one, without a name.
pub(crate) struct Variables(pub(crate) Vec<Variable>);

impl Variables {
    pub(crate) fn read(input: Input, format: Format) -> Result<Self> {
        let budget = &mut Budget { bytes: limits::FILE_BYTES, values: 0 };
        Ok(Self(match format {
            Format::Npy => {
                vec![Variable { name: String::new(), content: npy::read(&input, budget)? }]
            }
            Format::Npz => npy::read_archive(&input.into_bytes()?, budget)?,
            Format::Mat4 => mat::read_version_4(&input.into_bytes()?, budget)?,
            Format::Mat5 => mat::read_version_5(&input.into_bytes()?, budget)?,
            Format::Hdf5 => {
                let file = hdf5::File::open(input.into())?;
                file.arrays.iter().map(|array| array.load(budget)).collect::<Result<_>>()?
            }
            Format::Unknown => refuse!("{}", format::UNKNOWN),
            _ => refuse!(
                "this is a {} recording, but a table of numbers is needed; to learn from or \
                 evaluate on a recording, put its annotations beside it, or give --events",
                format.name()
            ),
        }))
    }

    pub(crate) fn names(&self) -> String {
        listed(self.0.iter().map(|variable| &variable.name))
    }

    /// Removes the variable that the user named.
    pub(crate) fn take_named(&mut self, name: &str) -> Result<Variable> {
        match self.0.iter().position(|variable| variable.name == name.trim_start_matches('/')) {
            Some(index) => Ok(self.0.remove(index)),
            None => refuse!("there is no variable {}; the file has {}", quoted(name), self.names()),
        }
    }

    /// Removes the first variable that has the earliest of `names`.
    pub(crate) fn take_any(&mut self, names: &[&str]) -> Option<Variable> {
        let index = names.iter().find_map(|name| self.0.iter().position(|it| it.is(&[name])))?;
        Some(self.0.remove(index))
    }

    /// Removes the samples: the variable named, or else the only one that could hold them.
    pub(crate) fn take_main(&mut self, name: Option<&str>) -> Result<Matrix> {
        let is_array = |it: &Variable| it.numbers().is_some_and(|matrix| matrix.values.len() > 1);
        self.take_only(name, |it| is_array(it) && !it.is(TIME_NAMES))?.into_numbers()
    }

    /// Removes the variable named, or else the only one that `suits`.
    pub(crate) fn take_only(
        &mut self,
        name: Option<&str>,
        suits: impl Fn(&Variable) -> bool,
    ) -> Result<Variable> {
        let suitable: Vec<usize> = (0..self.0.len()).filter(|&at| suits(&self.0[at])).collect();
        Ok(match (name, &self.0[..], &suitable[..]) {
            (_, [only], _) if name.is_none() || only.name.is_empty() => self.0.remove(0),
            (Some(name), ..) => self.take_named(name)?,
            (None, [], _) => refuse!("the file holds no variables"),
            (None, _, &[index]) => self.0.remove(index),
            (None, ..) => refuse!(
                "it is not evident which variable holds the samples; choose among {} with \
                 --variable",
                self.names()
            ),
        })
    }
}

/// Holds all the variables of a file together to the limits.
struct Budget {
    /// Left to decompress.
    bytes: u64,
    /// Used so far.
    values: usize,
}

impl Budget {
    fn decompress(&mut self, reader: impl Read) -> Result<Vec<u8>> {
        let bytes = input::read_to_end(reader, self.bytes)?;
        self.bytes -= bytes.len() as u64;
        Ok(bytes)
    }

    fn spend(&mut self, values: usize) -> Result<()> {
        self.values = self.values.saturating_add(values);
        limits::check(self.values, limits::VALUES, "values")
    }

    /// Pays for `count` strings, each of which takes the memory of several values.
    fn spend_on_words(&mut self, count: usize) -> Result<()> {
        self.spend(count.saturating_mul(8))
    }
}

/// The rows and columns of an array, or why it has none. Beyond two, axes of length 1 are ignored.
fn rows_and_columns(shape: &[usize]) -> Result<(usize, usize), String> {
    let axes: Vec<usize> = shape.iter().copied().filter(|&n| shape.len() <= 2 || n != 1).collect();
    match axes[..] {
        [] => Ok((1, 1)),
        [length] => Ok((1, length)),
        [rows, columns] => Ok((rows, columns)),
        _ => Err(too_many_axes(axes.len())),
    }
}

fn too_many_axes(count: usize) -> String {
    format!(
        "the array has {count} dimensions, but a recording or a matrix has two at most, and \
         windows have three: windows, channels and samples"
    )
}
