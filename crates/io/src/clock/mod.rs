//! Dates and times of day. A time that states no zone is never given one.

mod names;
mod reading;
mod timeline;
mod zone;

pub(crate) use names::clock_in_name;
pub use reading::Clock;
pub use timeline::Timeline;
pub use zone::Zone;
