//! Text tables, however they were saved. Windows, matrices, text recordings and annotations all
//! come in through here.

mod columns;
mod cursor;
mod dialect;
mod form;
mod heading;
mod layout;
mod load;
mod number;
mod short_decimal;

pub(crate) use columns::{Selection, column_at};
pub(crate) use cursor::Row;
pub(crate) use form::Table;
pub(crate) use heading::Heading;
pub(crate) use load::Gaps;
pub(crate) use number::{Decimal, counts_up, is_missing, is_numeric};
