//! Scans recordings: one, an archive of them, or a stream.

mod archive;
mod channel_scan;
mod journal;
mod output;
mod single;
mod stream;
mod stretches;
pub(crate) mod tally;

pub use archive::{ScanOutcome, scan_files};
pub use channel_scan::ChannelScan;
pub(crate) use channel_scan::files_where;
pub use journal::Journal;
pub use output::write_events;
pub(crate) use single::scan_deeply;
pub use single::{scan_signal, trace_signal};
pub use stream::scan_stream;
pub use stretches::{Member, Stretch, plan_scan};
