//! Writes what scans found.

use std::io::{self, Write};
use std::path::Path;

use sigdet_core::{Event, Field};
use sigdet_io::{EventFormat, EventWriter, Scanned, path_text, write_sigmf, write_textgrid};
use sigdet_pipeline::Model;

use super::ChannelScan;

/// Writes the events of some scans. A format that names no files takes those of one recording.
pub fn write_events(
    model: &Model,
    scans: &[ChannelScan],
    format: EventFormat,
    out: impl Write,
) -> io::Result<()> {
    if let (false, Some(first)) = (format.has_lines(), scans.first()) {
        let events: Vec<_> = scans.iter().flat_map(|scan| scan.rows(model, "", 0.0)).collect();
        let scanned = Scanned {
            file: first.path(),
            seconds: first.seconds,
            rate: first.rate,
            field: model.front_end.field,
            start: first.timeline.as_ref().map(|own| own.at(0.0)),
            expansion: first.expansion,
        };
        let write = if format == EventFormat::Sigmf { write_sigmf } else { write_textgrid };
        return write(out, &scanned, &events);
    }
    let (mut writer, mut elapsed) = (EventWriter::new(out, format)?, 0.0);
    for of_file in scans.chunk_by(|a, b| a.files == b.files) {
        let (first, path) = (&of_file[0], of_file[0].path());
        // Raven opens the table from a folder of its own.
        let absolute =
            (format == EventFormat::Raven && path.exists()).then(|| std::path::absolute(path));
        let file = path_text(absolute.transpose()?.as_deref().map_or(path, Path::new));
        of_file
            .iter()
            .flat_map(|scan| scan.rows(model, &file, elapsed))
            .try_for_each(|row| writer.write(&row))?;
        elapsed += first.seconds * first.expansion;
    }
    writer.flush()
}

impl ChannelScan {
    /// Its events, on a file of this name that comes after so many seconds of others.
    pub(super) fn rows<'a>(
        &'a self,
        model: &'a Model,
        file: &'a str,
        elapsed: f64,
    ) -> impl Iterator<Item = sigdet_io::Event<'a>> {
        let nyquist = self.rate / 2.0;
        let lowest = if model.front_end.output_field() == Field::Real { 0.0 } else { -nyquist };
        let band = model.rate().map_or((lowest, nyquist), |_| model.frequencies().into());
        self.events.iter().map(move |&Event { span, class, score }| sigdet_io::Event {
            file,
            channel: &self.channel,
            span,
            score,
            label: &model.classes[class].label,
            band: model.classes[class].band.map_or(band, Into::into),
            time: self.timeline.as_ref().map(|own| own.at(span.start)),
            expansion: self.expansion,
            elapsed,
        })
    }
}
