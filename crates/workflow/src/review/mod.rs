//! Marking, training and checking in a loop. All that a person decides is kept in one folder.
//!
//! Any thread may call a [`Review`]. Training and scanning do not hold up its other work.

mod answers;
mod edit;
mod folder;
mod found;
mod item;
mod ledger;
mod media;
mod reviewed;
mod session;
mod state;
mod status;

pub use edit::{Edit, Purpose};
pub use item::Item;
pub use media::Window;
pub use session::Review;
