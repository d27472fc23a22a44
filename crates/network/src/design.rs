//! All that the networks of one ensemble share.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use sigdet_core::Proposal;

use crate::frames::ceilings;
use crate::layers::{Activations, Layers};
use crate::{Clip, Frames, Framing, Malformed, Scaling};

/// For each kind to detect: the odds of a centre, the way to it, the log length, and of being
/// inside.
pub(crate) const OUTPUTS: usize = 4;
/// The layers see about four events on each side. One more doubling did no better on real tasks.
const DEPTH: usize = 5;
/// Frames that pass through the layers together, so that their values stay in the cache.
const RUN: usize = 1024;
/// An event may be this many times as long as the longest mark, or else this many frames.
const LENGTH_HEADROOM: f64 = 4.0;
const LEAST_LONGEST: usize = 64;

/// The form of a network, and of what it is given.
#[derive(Clone, Debug, PartialEq)]
pub struct Design {
    /// How recordings become frames.
    pub framing: Framing,
    /// How frames become inputs.
    pub scaling: Scaling,
    /// The most power that a frame keeps, against the floor and against the loud level.
    pub ceilings: [f32; 2],
    /// The kinds of event to detect.
    pub classes: usize,
    /// Further kinds that were marked. Learning where they lie teaches what the others are not.
    pub other_classes: usize,
    /// How many times the layers double their reach in time.
    pub depth: usize,
    /// The most frames in an event.
    pub longest: usize,
}

impl Design {
    /// The most kinds of event, and the most further kinds.
    pub const MOST_CLASSES: usize = 256;
    const DEPTHS: Range<usize> = 1..8;
    const LONGEST: usize = 4096;

    /// A design that suits these clips, which it brings under its ceilings. Marks of class
    /// `classes` and above are of further kinds.
    pub fn new(framing: Framing, classes: usize, clips: &mut [Clip]) -> Result<Self, Malformed> {
        framing.check()?;
        let marks = || clips.iter().flat_map(|clip| &clip.marks);
        let wanted = marks().filter(|mark| mark.class < classes);
        let longest = wanted.map(|mark| mark.span.duration()).fold(0.0, f64::max);
        let events = clips.iter().flat_map(|Clip { frames, marks, .. }| {
            let wanted = marks.iter().filter(|mark| mark.class < classes);
            wanted.map(move |mark| {
                (&**frames, mark.span.start as usize..mark.span.end.ceil() as usize)
            })
        });
        let design = Self {
            framing,
            ceilings: ceilings::of_events(framing.columns(), events),
            scaling: Scaling::fit(framing.columns(), clips.iter().map(|clip| &*clip.frames)),
            classes,
            other_classes: marks()
                .map(|mark| (mark.class + 1).saturating_sub(classes))
                .max()
                .unwrap_or(0),
            depth: DEPTH,
            longest: ((LENGTH_HEADROOM * longest) as usize).clamp(LEAST_LONGEST, Self::LONGEST),
        };
        design.check()?;
        clips.iter_mut().for_each(|clip| design.limit(Arc::make_mut(&mut clip.frames)));
        Ok(design)
    }

    pub(crate) fn limit(&self, frames: &mut Frames) {
        frames.limit(self.framing.columns(), self.ceilings, &self.scaling.references);
    }

    pub(crate) fn check(&self) -> Result<(), Malformed> {
        self.framing.check()?;
        let Scaling { references, means, gains } = &self.scaling;
        let fits = |values: &&Vec<f32>| {
            values.len() == self.framing.width() && values.iter().all(|value| value.is_finite())
        };
        let is_usable = [references, means, gains].iter().all(fits)
            && references.iter().all(|&reference| reference > 0.0)
            && self.ceilings.iter().all(|ceiling| (1.0..f32::INFINITY).contains(ceiling))
            && (1..=Self::MOST_CLASSES).contains(&self.classes)
            && self.other_classes <= Self::MOST_CLASSES
            && Self::DEPTHS.contains(&self.depth)
            && (1..=Self::LONGEST).contains(&self.longest);
        is_usable.then_some(()).ok_or(Malformed)
    }

    pub(crate) fn layers(&self) -> Layers {
        Layers::new(self.framing.columns(), self.depth, OUTPUTS * self.classes + self.other_classes)
    }

    /// For each kind, the mean proposals of some networks for the `wanted` ones of these frames.
    /// They must be under its ceilings, as its clips are. Beyond them, all is taken to be quiet.
    pub fn propose(
        &self,
        networks: &[Vec<f32>],
        frames: &Frames,
        wanted: Range<usize>,
    ) -> Vec<Vec<Proposal>> {
        let (layers, columns) = (self.layers(), self.framing.columns());
        let (reach, width) = (layers.reach(), OUTPUTS * self.classes);
        let mut means = vec![0.0; wanted.len() * width];
        let runs = means.par_chunks_mut(RUN * width).enumerate();
        runs.for_each_init(Activations::default, |values, (run, means)| {
            let first = (wanted.start + run * RUN) as isize - reach as isize;
            layers.feed(means.len() / width + 2 * reach, values, |rows| {
                for (frame, row) in (first..).zip(rows.chunks_mut(columns.width())) {
                    self.scaling.relative(columns, frames.row(frame), row);
                    self.scaling.compress(columns, row);
                }
            });
            for weights in networks {
                layers.forward(weights, values);
                let outputs = values.outputs.chunks(layers.head().outputs).skip(reach);
                for (means, outputs) in means.chunks_mut(width).zip(outputs) {
                    let pairs = means.iter_mut().zip(outputs);
                    pairs.for_each(|(mean, output)| *mean += output / networks.len() as f32);
                }
            }
        });
        let of_class = |class: usize| {
            let outputs = means.as_chunks().0.iter().skip(class).step_by(self.classes);
            let checked = |(frame, outputs)| match frames.is_measured(frame as isize) {
                true => proposal(outputs),
                false => Proposal { centre_odds: f32::NEG_INFINITY, ..proposal(outputs) },
            };
            wanted.clone().zip(outputs).map(checked).collect()
        };
        (0..self.classes).map(of_class).collect()
    }
}

fn proposal(&[centre_odds, way, log_length, inside_odds]: &[f32; OUTPUTS]) -> Proposal {
    let length = Framing::FRAMES_PER_EVENT as f32 * log_length.clamp(-3.0, 6.0).exp();
    Proposal { centre_odds, offset: way.clamp(-1.0, 1.0) * length / 2.0, length, inside_odds }
}
