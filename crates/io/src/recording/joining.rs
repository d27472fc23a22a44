//! Recordings that follow each other without a gap, and so are one.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use sigdet_core::Field;

use super::description::Description;
use super::losses::Losses;
use super::opened::Recording;
use super::options::RecordingOptions;
use super::series::{Piece, Series};
use crate::clock::{Clock, clock_in_name};
use crate::format::Format;
use crate::identify;
use crate::input::Input;

/// Clocks that show whole seconds make a file seem to start early or late. That is forgiven up to
/// this share of the length of the file before, since between short files it may be a real gap.
const ROUNDING: f64 = 1e-3;
/// Rounding to whole seconds explains less than one.
const MOST_ROUNDING: f64 = 0.999;
/// The bytes at the start of a text file that are searched for a date.
const TEXT_HEAD: u64 = 8192;

/// All that decides which recording follows which.
#[derive(Clone, Debug)]
pub struct Outline {
    /// What the recordings of one run share: the recorder, and the form of the channels.
    kinship: String,
    start: Clock,
    is_seismic: bool,
    /// Its length.
    pub seconds: f64,
    /// The sample rate of its first channel.
    pub rate: f64,
    /// Whether that is real or complex.
    pub field: Field,
}

impl Outline {
    /// That of a recording that opens and has a clock, which was never paused.
    pub fn of(files: &[PathBuf], options: &RecordingOptions) -> Option<Self> {
        if !may_have_clock(&files[0]) {
            return None;
        }
        let Recording { description, series, device, .. } =
            Recording::open_all(files, options).ok()?;
        let &[(_, start)] = description.timeline.as_ref()?.readings() else { return None };
        let rate = description.channels[0].rate.or(options.rate)?;
        let is_seismic = description.channels[0].station.is_some();
        let field = series[0].field;
        let place = if is_seismic { Vec::new() } else { undated(&files[0]) };
        let has_zone = start.zone.is_some();
        let kinship = format!("{:?}", (place, device, &description.channels, field, has_zone));
        let seconds = series[0].sample_count as f64 / rate;
        Some(Self { kinship, start, is_seismic, seconds, rate, field })
    }

    /// The seconds from its start to that of another, if the other goes on from it.
    fn leads_to(&self, next: &Self) -> Option<f64> {
        let apart = next.start.since(self.start)?;
        let is_rounded = self.start.is_whole_second() && next.start.is_whole_second();
        let rounding = if is_rounded { (ROUNDING * self.seconds).min(MOST_ROUNDING) } else { 0.0 };
        if (apart - self.seconds).abs() <= rounding.max(0.5 / self.rate) {
            return Some(self.seconds);
        }
        // A station's components end at different times, so its files overlap a little.
        let overlaps = 0.0 < apart && apart < self.seconds && apart + next.seconds > self.seconds;
        (self.is_seismic && overlaps).then(|| (apart * self.rate).round() / self.rate)
    }
}

/// Spares reading a table or an array whole, only to find that it has none.
fn may_have_clock(path: &Path) -> bool {
    let has_one = || {
        let input = Input::open(path).ok()?;
        Some(match identify::format_of(&input, path).ok()? {
            Format::Text => {
                clock_in_name(&String::from_utf8_lossy(&input.head(0, TEXT_HEAD).ok()?)).is_some()
            }
            Format::Npy | Format::Npz | Format::Mat4 | Format::Mat5 => false,
            Format::Flac | Format::Mp3 | Format::Ogg | Format::Aiff => false,
            _ => true,
        })
    };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // A pipe can be read only once.
    path.is_file() && (clock_in_name(&name).is_some() || has_one() == Some(true))
}

/// What a path says of its recorder: its folders less those named by dates, and the name around
/// its time. Recorders on one schedule differ in one of those.
fn undated(path: &Path) -> Vec<String> {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let (mut parts, mut is_in_date) = (Vec::new(), false);
    for folder in path.parent().into_iter().flat_map(Path::components) {
        let Component::Normal(name) = folder else { continue };
        let name = name.to_string_lossy();
        let digits = name.replace(['-', '_', '.'], "");
        let is_number = digits.bytes().all(|byte| byte.is_ascii_digit());
        let starts_date = matches!(digits.len(), 4 | 6 | 8) && ("1970".."2100").contains(&&*digits);
        is_in_date = is_number && (is_in_date || starts_date);
        parts.extend((!is_in_date).then(|| name.into_owned()));
    }
    let mut name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    name.replace_range(clock_in_name(&name).map_or(0..name.len(), |(_, place)| place), "");
    parts.push(name);
    parts
}

/// The runs among some recordings: the place of each, and the seconds into its run at which it
/// starts. One that has no neighbour, or no outline, is a run by itself.
pub fn runs(outlines: &[Option<Outline>]) -> Vec<Vec<(usize, f64)>> {
    let mut runs = Vec::new();
    let mut kin: HashMap<&str, Vec<(usize, &Outline)>> = HashMap::new();
    for (place, outline) in outlines.iter().enumerate() {
        match outline {
            Some(outline) => kin.entry(&outline.kinship).or_default().push((place, outline)),
            None => runs.push(vec![(place, 0.0)]),
        }
    }
    for mut kin in kin.into_values() {
        let origin = kin[0].1.start;
        let time = |own: &Outline| own.start.since(origin).unwrap_or_default();
        kin.sort_by(|a, b| time(a.1).total_cmp(&time(b.1)));
        // Two that start together join nothing, since either could continue a run.
        let has_twin = |index: usize| {
            let is_twin =
                |other: usize| kin.get(other).is_some_and(|it| it.1.start == kin[index].1.start);
            is_twin(index + 1) || is_twin(index.wrapping_sub(1))
        };
        let mut run = vec![(kin[0].0, 0.0)];
        for index in 1..kin.len() {
            let step = kin[index - 1].1.leads_to(kin[index].1);
            match step.filter(|_| !has_twin(index - 1) && !has_twin(index)) {
                Some(step) => run.push((kin[index].0, run[run.len() - 1].1 + step)),
                None => runs.push(std::mem::replace(&mut run, vec![(kin[index].0, 0.0)])),
            }
        }
        runs.push(run);
    }
    runs.sort_by_key(|run| run[0].0);
    runs
}

impl Recording {
    /// A run of so many `seconds`, as far as some of its `parts` give it. Each comes with its start.
    /// The run has the form of this one, and parts of another form are left out.
    pub fn joined(&self, parts: &[(f64, &Self)], seconds: f64, options: &RecordingOptions) -> Self {
        let channels = &self.description.channels;
        let parts = || parts.iter().filter(|(_, part)| part.description.channels == *channels);
        let join = |(index, Series { field, .. }): (usize, &Series)| {
            let rate = channels[index].rate.or(options.rate).unwrap_or(1.0);
            let sample = |seconds: f64| (seconds * rate).round() as u64;
            let piece = |&(start, part): &(f64, &Self)| Piece {
                file: Some(part.path.as_path().into()),
                ..Piece::whole(sample(start), part.series[index].clone())
            };
            Series::pieced(parts().map(piece).collect(), *field, sample(seconds))
        };
        Self {
            path: self.path.clone(),
            description: Arc::new(Description { timeline: None, ..(*self.description).clone() }),
            series: self.series.iter().enumerate().map(join).collect(),
            notes: Vec::new(),
            losses: Losses::default(),
            device: self.device.clone(),
        }
    }
}
