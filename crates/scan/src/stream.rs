use sigdet_core::{Field, ReadError, Source, Unmonitored};

use crate::{Coverage, Error, Event, Scanner};

/// Scans samples as they arrive, in bounded memory, and finds the events that a file of them has.
pub struct Stream<'a> {
    scanner: Scanner<'a>,
    recent: Recent,
    next_window: u64,
    coverage: Coverage,
}

/// The end of a recording, from sample `first` on.
struct Recent {
    values: Vec<f64>,
    first: u64,
    field: Field,
}

impl Source for Recent {
    fn field(&self) -> Field {
        self.field
    }

    fn sample_count(&self) -> u64 {
        self.first + (self.values.len() / self.field.values_per_sample()) as u64
    }

    fn read(&self, start: u64, values: &mut [f64]) -> Result<(), ReadError> {
        values.copy_from_slice(
            &self.values[(start - self.first) as usize * self.field.values_per_sample()..]
                [..values.len()],
        );
        Ok(())
    }
}

impl<'a> Stream<'a> {
    /// Starts at the first sample.
    pub fn new(scanner: Scanner<'a>) -> Self {
        let recent = Recent { values: Vec::new(), first: 0, field: scanner.field() };
        Self { scanner, recent, next_window: 0, coverage: Coverage::default() }
    }

    /// Takes whole samples, and returns the events that no later sample can change.
    pub fn push(&mut self, values: &[f64]) -> Result<Vec<Event>, Error> {
        self.recent.values.extend_from_slice(values);
        let count = self.recent.sample_count();
        // Bisection for the first window whose context has not all arrived.
        let (mut settled, mut unsettled) = (self.next_window, self.scanner.window_count(count));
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
        self.recent
            .values
            .drain(..(needed - self.recent.first) as usize * self.recent.field.values_per_sample());
        self.recent.first = needed;
        Ok(events)
    }

    /// Ends the recording, and returns the remaining events.
    pub fn finish(mut self) -> Result<(Vec<Event>, Coverage), Error> {
        Ok((self.scan_to(u64::MAX)?, self.coverage))
    }

    fn scan_to(&mut self, end: u64) -> Result<Vec<Event>, Error> {
        let (events, coverage) =
            self.scanner.scan(&self.recent, self.next_window..end, &Unmonitored)?;
        self.next_window = end;
        self.coverage += coverage;
        Ok(events)
    }
}
