//! Files of named arrays: NPY, NPZ, MAT and HDF5.

mod budget;
pub(crate) mod hdf5;
mod mat;
pub(crate) mod npy;
mod shape;
mod variable;

use crate::error::{Result, listed, quoted, refuse};
use crate::format::{self, Format};
use crate::input::Input;
use crate::matrix::Matrix;
use budget::Budget;
pub(crate) use shape::Axes;
pub(crate) use variable::{Content, GROUP_NAMES, LABEL_NAMES, TIME_NAMES, Variable, has_name};

/// The variables of a file. An NPY file has one, without a name.
pub(crate) struct Variables(pub(crate) Vec<Variable>);

impl Variables {
    pub(crate) fn read(input: Input, format: Format) -> Result<Self> {
        let budget = &mut Budget::new();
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
