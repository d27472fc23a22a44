use sigdet_core::{Event, Field, ReadError, Samples, Source, Unmonitored};

use crate::{Coverage, Error, FrontEnd, Scanner};

/// Scans samples as they arrive, in bounded memory, and finds the events that a file of them has.
pub struct Stream<'a> {
    scanner: Scanner<'a>,
    recent: Recent,
    next_step: u64,
    coverage: Coverage,
}

/// The end of a recording, from sample `first` on.
struct Recent {
    samples: Samples<'static>,
    first: u64,
}

impl Source for Recent {
    fn field(&self) -> Field {
        self.samples.field
    }

    fn channel_count(&self) -> usize {
        self.samples.channels
    }

    fn sample_count(&self) -> u64 {
        self.first + self.samples.sample_count()
    }

    fn read(&self, channel: usize, start: u64, values: &mut [f64]) -> Result<(), ReadError> {
        self.samples.read(channel, start - self.first, values)
    }
}

impl<'a> Stream<'a> {
    /// Starts at the first sample.
    pub fn new(scanner: Scanner<'a>) -> Self {
        let FrontEnd { field, channels, .. } = *scanner.front_end();
        let recent =
            Recent { samples: Samples { values: Vec::new().into(), field, channels }, first: 0 };
        Self { scanner, recent, next_step: 0, coverage: Coverage::default() }
    }

    /// Takes whole samples of every channel.
    pub fn push(&mut self, values: &[f64]) {
        let recent = self.recent.samples.values.to_mut();
        // Doubling would waste as much memory as the context takes.
        recent.reserve_exact(values.len());
        recent.extend_from_slice(values);
    }

    /// The further events that no later sample can change. Each call works through their context
    /// again, so it is best made once all that has arrived is pushed.
    pub fn settle(&mut self) -> Result<Vec<Event>, Error> {
        let count = self.recent.sample_count();
        // Bisection for the first step whose context has not all arrived.
        let mut settled = self.next_step;
        let mut unsettled = self.scanner.step_count(count);
        while settled < unsettled {
            let middle = settled.midpoint(unsettled);
            if self.scanner.context(middle..middle + 1).end <= count as i64 {
                settled = middle + 1
            } else {
                unsettled = middle
            }
        }
        let events = self.scan_to(settled)?;

        let needed = self.scanner.context(settled..settled + 1).start.clamp(0, count as i64) as u64;
        let spent = (needed - self.recent.first) as usize * self.recent.samples.stride();
        self.recent.samples.values.to_mut().drain(..spent);
        self.recent.first = needed;
        Ok(events)
    }

    /// Ends the recording, and returns the remaining events.
    pub fn finish(mut self) -> Result<(Vec<Event>, Coverage), Error> {
        Ok((self.scan_to(u64::MAX)?, self.coverage))
    }

    fn scan_to(&mut self, end: u64) -> Result<Vec<Event>, Error> {
        let (events, coverage) =
            self.scanner.scan(&self.recent, self.next_step..end, &Unmonitored)?;
        self.next_step = end;
        self.coverage += coverage;
        Ok(events)
    }
}
