//! Draws crops of the clips, and lays them end to end as one batch.

use std::ops::Range;

use sigdet_core::{Mark, Random, Span};

use super::augment::{Changes, mix};
use super::intruder::Intruder;
use super::loss::Targets;
use crate::frames::PLANES;
use crate::frames::ceilings::HEADROOM;
use crate::{Clip, Design};

/// The frames in a crop, unless the clips are much shorter.
const CROP: usize = 128;
/// The frames around an event that do not count as clear of it.
const CLEARANCE: f64 = 2.0;
/// How often a crop is about something that a person vouched for, where there is any.
const ABOUT_THE_VOUCHED: f64 = 0.25;
/// How often any other is about an event.
const ABOUT_AN_EVENT: f64 = 0.5;
/// How often that event comes twice, end to end, if it has fewer frames than this.
const REPEATED: f64 = 0.06;
const LONGEST_REPEATED: f64 = 24.0;
/// How often a crop has its events cut out. Where they come regularly, a network would otherwise
/// learn that one is due after every pause, and find them in noise alone.
const WITHOUT_EVENTS: f64 = 0.08;
/// The natural logarithm of the most that a crop is sped up or slowed down.
const STRETCH: f64 = 0.18;
/// The frames for each intruder, on average. Three times as many intruders cost .03 of mean F1.
const FRAMES_PER_INTRUDER: f64 = 213.0;
/// A crop is this many times the range that its middle is drawn from, so its subject stays in.
const CROP_PER_JITTER: f64 = 1.5;

pub(super) struct Sampler<'a> {
    design: &'a Design,
    clips: &'a [&'a Clip],
    /// Each frame of which something is known, with its clip.
    taught: Vec<(usize, usize)>,
    vouched: Vec<(usize, f64)>,
    /// For each kind to detect that has marks, each with its clip. Kinds are drawn equally often.
    events: Vec<Vec<(usize, Mark)>>,
    /// For each of those kinds, the share of its evidence in each band.
    profiles: Vec<Vec<f32>>,
    /// For each clip, whether each frame is known to be clear of the events to detect.
    clear: Vec<Vec<bool>>,
    crop: usize,
}

/// Some frames of a clip, and where the first goes in the batch.
struct Crop {
    clip: usize,
    frames: Vec<isize>,
    first: usize,
}

impl<'a> Sampler<'a> {
    /// None if no frame is taught.
    pub(super) fn new(design: &'a Design, clips: &'a [&'a Clip]) -> Option<Self> {
        let mut taught = Vec::new();
        let mut clear = Vec::new();
        let mut vouched = Vec::new();
        let mut events = vec![Vec::new(); design.classes];
        for (index, clip) in clips.iter().enumerate() {
            let count = clip.frames.count();
            let mut is_clear: Vec<bool> =
                (0..count).map(|frame| is_known(clip, frame as isize)).collect();
            taught.extend((0..count).filter(|&frame| is_clear[frame]).map(|frame| (index, frame)));
            for mark in clip.marks.iter().filter(|mark| mark.class < design.classes) {
                events[mark.class].push((index, *mark));
                let near = mark.span.widened(CLEARANCE);
                is_clear[count.min(near.start as usize)..count.min(near.end.ceil() as usize)]
                    .fill(false);
            }
            clear.push(is_clear);
            vouched.extend(clip.vouched.iter().map(|&time| (index, time)));
        }
        events.retain(|events| !events.is_empty());
        let longest_clip = clips.iter().map(|clip| clip.frames.count()).max().unwrap_or(0);
        let crop = (2 * longest_clip.next_power_of_two()).clamp(CROP / 4, CROP);
        let profiles = events.iter().map(|events| profile(design, clips, events)).collect();
        (!taught.is_empty()).then_some(Self {
            design,
            clips,
            taught,
            vouched,
            events,
            profiles,
            clear,
            crop,
        })
    }

    /// Fills the rows of a batch, and marks its events.
    pub(super) fn draw(&self, random: &mut Random, rows: &mut [f32], targets: &mut Targets) {
        let width = self.design.framing.width();
        for (index, rows) in rows.chunks_mut(self.crop * width).enumerate() {
            let place = index * self.crop..index * self.crop + rows.len() / width;
            let choice = random.uniform();
            let crop = if !self.vouched.is_empty() && random.uniform() < ABOUT_THE_VOUCHED {
                let (clip, time) = self.vouched[random.below(self.vouched.len())];
                let middle = time + self.crop as f64 / CROP_PER_JITTER * (random.uniform() - 0.5);
                self.stretched(clip, middle, None, place, random, targets)
            } else if choice < ABOUT_AN_EVENT && !self.events.is_empty() {
                let events = &self.events[random.below(self.events.len())];
                let (clip, mark) = events[random.below(events.len())];
                let range = mark.span.duration().max(self.crop as f64 / CROP_PER_JITTER);
                let middle = mark.span.midpoint() + range * (random.uniform() - 0.5);
                let is_repeated = choice < REPEATED && mark.span.duration() < LONGEST_REPEATED;
                self.stretched(clip, middle, is_repeated.then_some(mark), place, random, targets)
            } else {
                let (clip, middle) = self.anywhere(random);
                match choice > 1.0 - WITHOUT_EVENTS && self.clear[clip].contains(&true) {
                    true => self.without_events(clip, middle as usize, place),
                    false => self.stretched(clip, middle, None, place, random, targets),
                }
            };
            self.fill(&crop, random, rows, targets);
        }
    }

    /// The frames about `middle` at a random pace, with any `repeated` event twice. It also marks
    /// their events in `targets`.
    fn stretched(
        &self,
        clip: usize,
        middle: f64,
        repeated: Option<Mark>,
        place: Range<usize>,
        random: &mut Random,
        targets: &mut Targets,
    ) -> Crop {
        let pace = (STRETCH * (2.0 * random.uniform() - 1.0)).exp();
        let start = middle - pace * place.len() as f64 / 2.0;
        let (join, delay) =
            repeated.map_or((f64::INFINITY, 0.0), |mark| (mark.span.end, mark.span.duration()));
        let marks = self.clips[clip].marks.iter();
        let delayed =
            marks.map(|mark| (mark, if mark.span.midpoint() > join { delay } else { 0.0 }));
        for (mark, delay) in delayed.chain(repeated.iter().map(|mark| (mark, delay))) {
            let in_batch = |time: f64| place.start as f64 + (time + delay - start) / pace;
            let span = Span { start: in_batch(mark.span.start), end: in_batch(mark.span.end) };
            targets.mark(span, mark.class, place.clone());
        }
        let frame = |index: usize| {
            let time = start + pace * (index as f64 + 0.5);
            (if time > join { time - delay } else { time }).floor() as isize
        };
        Crop { clip, frames: (0..place.len()).map(frame).collect(), first: place.start }
    }

    fn without_events(&self, clip: usize, start: usize, place: Range<usize>) -> Crop {
        let clear = &self.clear[clip];
        let frames = (0..clear.len()).cycle().skip(start).filter(|&frame| clear[frame]);
        Crop {
            clip,
            frames: frames.take(place.len()).map(|frame| frame as isize).collect(),
            first: place.start,
        }
    }

    fn anywhere(&self, random: &mut Random) -> (usize, f64) {
        let (clip, frame) = self.taught[random.below(self.taught.len())];
        (clip, frame as f64)
    }

    fn fill(&self, crop: &Crop, random: &mut Random, rows: &mut [f32], targets: &mut Targets) {
        let Design { framing, scaling, .. } = self.design;
        let frames = &self.clips[crop.clip].frames;
        let columns = framing.columns();
        let loudest = f64::from(self.design.ceilings[0]) / HEADROOM;
        let changes = Changes::draw(columns, &self.profiles, random);
        let intruders =
            (crop.frames.len() as f64 / FRAMES_PER_INTRUDER + random.uniform()) as usize;
        let intruders: Vec<Intruder> = (0..intruders)
            .map(|_| Intruder::draw(columns, crop.frames.len(), loudest, random))
            .filter(|intruder| !self.profiles.iter().any(|profile| intruder.resembles(profile)))
            .collect();
        let (other_clip, other_start) = self.anywhere(random);
        let other_frames = &self.clips[other_clip].frames;
        let mut other = vec![0.0; columns.width()];

        for (index, (row, &frame)) in rows.chunks_mut(columns.width()).zip(&crop.frames).enumerate()
        {
            scaling.relative(columns, frames.row(frame), row);
            if frames.is_measured(frame) {
                changes.shift_pitch(row, &mut other);
                if let Some(weights) = &changes.mixing {
                    let frame = (other_start as usize + index) % other_frames.count();
                    let background =
                        other_frames.row(frame as isize).filter(|_| self.clear[other_clip][frame]);
                    scaling.relative(columns, background, &mut other);
                    mix(row, &other, weights);
                }
                if self.clear[crop.clip][frame as usize] {
                    intruders.iter().for_each(|intruder| intruder.add(index, row));
                }
                changes.apply(row);
            }
            if !(frames.is_measured(frame) && is_known(self.clips[crop.clip], frame)) {
                targets.ignore(crop.first + index);
            }
            scaling.compress(columns, row);
        }
    }
}

fn is_known(clip: &Clip, frame: isize) -> bool {
    !clip.unknown.contains(frame as f64 + 0.5)
}

/// For each band, its share of how far the middles of some events rise above the quietest band.
fn profile(design: &Design, clips: &[&Clip], events: &[(usize, Mark)]) -> Vec<f32> {
    let mut sums = vec![0.0; design.framing.columns().bands];
    for row in events
        .iter()
        .filter_map(|&(clip, mark)| clips[clip].frames.row(mark.span.midpoint() as isize))
    {
        // The long window against the floor.
        let powers = row.iter().skip(1).step_by(PLANES);
        sums.iter_mut().zip(powers).for_each(|(sum, power)| *sum += power.max(1.0).ln());
    }
    let least = sums.iter().copied().fold(f32::INFINITY, f32::min);
    let total: f32 = sums.iter().map(|sum| sum - least).sum();
    sums.iter().map(|sum| (sum - least) / total.max(f32::MIN_POSITIVE)).collect()
}
