//! A person checks a model's detections: which to show next, and what the answers say of the rest.

mod curve;
mod looks;
mod sample;

use sigdet_core::{Event, Random};
use sigdet_numeric::{evenly, median};
use sigdet_pipeline::Model;

use crate::reliability::Reliability;
use crate::{Annotated, Error, Scored};
pub use curve::CurvePoint;
use looks::Looks;
pub use sample::Sample;

/// The most detections whose looks are compared, as every pair is.
const COMPARED_OPEN: usize = 600;
const COMPARED_ANSWERED: usize = 200;
/// Networks are sure of some of their mistakes, so every detection is doubted at least this much.
const LEAST_DOUBT: f64 = 0.1;
/// The checks that a kind's reliability is fitted to. More would change little, and take long.
const MOST_CHECKS: usize = 400;

/// A peak of a scan, which may lie below the threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detection {
    /// The place of its recording.
    pub recording: usize,
    /// What was found.
    pub event: Event,
}

/// What is known of a detection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Nothing.
    Open,
    /// Nobody has looked at it, but its time is said to be fully marked, and it has no mark.
    Unmarked,
    /// A person could not tell.
    Unsure,
    /// Whether it is right, which the model was taught.
    Taught(bool),
    /// Whether it is right, which the model was not.
    Fresh(bool),
}

impl Answer {
    /// Whether a person found it right, if one has said.
    pub fn verdict(self) -> Option<bool> {
        match self {
            Self::Taught(is_right) | Self::Fresh(is_right) => Some(is_right),
            Self::Open | Self::Unmarked | Self::Unsure => None,
        }
    }

    fn is_open(self) -> bool {
        matches!(self, Self::Open | Self::Unmarked)
    }
}

/// The detections of one model. Its methods take an answer for each.
pub struct Checklist {
    detections: Vec<Detection>,
    kinds: Vec<Kind>,
    /// The places of the detections that are compared, and how alike they look.
    compared: Vec<usize>,
    looks: Looks,
    /// The places of all the detections, in a random order.
    shuffled: Vec<usize>,
}

struct Kind {
    /// The model's threshold, made finite.
    threshold: f64,
    /// Half of the way from there to a usual detection.
    unit: f64,
    /// What training found in time that it had not seen.
    held_out: Vec<(f64, bool)>,
}

impl Checklist {
    /// `held_out` has the scores of each kind in training, if those are at hand.
    pub fn new(
        model: &Model,
        held_out: &[Scored],
        recordings: &[Annotated<'_>],
        detections: Vec<Detection>,
        answers: &[Answer],
        seed: u64,
    ) -> Result<Self, Error> {
        let kind =
            |(class, threshold)| Kind::new(class, threshold, &detections, held_out.get(class));
        let mut list = Self {
            kinds: model.thresholds().into_iter().enumerate().map(kind).collect(),
            shuffled: sample::shuffled(&detections, model, seed),
            detections,
            compared: Vec::new(),
            looks: Looks::default(),
        };
        list.compared = list.worth_comparing(answers, &mut Random::new(seed, 0));
        let compared: Vec<Detection> =
            list.compared.iter().map(|&own| list.detections[own]).collect();
        list.looks = Looks::measure(model, recordings, &compared)?;
        Ok(list)
    }

    /// The detections, in the order that they were given.
    pub fn detections(&self) -> &[Detection] {
        &self.detections
    }

    /// The place of the open detection whose answer would teach most: a doubtful one that looks
    /// like many other doubtful ones, and like none that is answered.
    pub fn most_informative(&self, answers: &[Answer]) -> Option<usize> {
        let reliabilities = self.reliabilities(answers);
        let doubt =
            |&place: &usize| answers[place].is_open().then(|| self.doubt(place, &reliabilities));
        let doubts: Vec<Option<f64>> = self.compared.iter().map(doubt).collect();
        let chosen = self.looks.most_telling(&doubts).map(|chosen| self.compared[chosen]);
        let open = (0..answers.len()).filter(|&place| answers[place].is_open());
        let distance = |&place: &usize| self.standardised(place).abs();
        chosen.or_else(|| open.min_by(|a, b| distance(a).total_cmp(&distance(b))))
    }

    /// A draw in which doubtful detections are likelier (Efraimidis and Spirakis, 2006).
    fn worth_comparing(&self, answers: &[Answer], random: &mut Random) -> Vec<usize> {
        let (open, answered): (Vec<usize>, Vec<usize>) =
            (0..answers.len()).partition(|&place| answers[place].is_open());
        let keyed = |place: usize| {
            let score = self.standardised(place);
            let weight = (-score.abs()).exp() + if score > 0.0 { LEAST_DOUBT } else { 0.0 };
            (random.exponential() / weight, place)
        };
        let mut open: Vec<(f64, usize)> = open.into_iter().map(keyed).collect();
        open.sort_by(|a, b| a.0.total_cmp(&b.0));
        let answered = evenly(answered.len(), COMPARED_ANSWERED).map(|place| answered[place]);
        open.into_iter().take(COMPARED_OPEN).map(|(_, place)| place).chain(answered).collect()
    }

    /// A detection's score, in units above its kind's threshold.
    fn standardised(&self, place: usize) -> f64 {
        let Event { class, score, .. } = self.detections[place].event;
        (score - self.kinds[class].threshold) / self.kinds[class].unit
    }

    /// The chance that the model is wrong about a detection.
    fn doubt(&self, place: usize, reliabilities: &[Reliability]) -> f64 {
        let Event { class, score, .. } = self.detections[place].event;
        let right = reliabilities[class].probability(score);
        right.min(1.0 - right) + LEAST_DOUBT * right
    }

    /// For each kind, from the checks that the model has not seen.
    fn reliabilities(&self, answers: &[Answer]) -> Vec<Reliability> {
        let of_kind = |(class, kind): (usize, &Kind)| {
            let mut checked = kind.held_out.clone();
            for (Detection { event, .. }, &answer) in self.detections.iter().zip(answers) {
                if let Answer::Fresh(is_right) = answer
                    && event.class == class
                {
                    checked.push((event.score, is_right));
                }
            }
            let checked: Vec<_> =
                evenly(checked.len(), MOST_CHECKS).map(|own| checked[own]).collect();
            Reliability::fit(kind.threshold, kind.unit, &checked)
        };
        self.kinds.iter().enumerate().map(of_kind).collect()
    }
}

impl Kind {
    fn new(class: usize, threshold: f64, all: &[Detection], held_out: Option<&Scored>) -> Self {
        let scores =
            || all.iter().filter(|own| own.event.class == class).map(|own| own.event.score);
        let [lowest, highest] =
            [f64::min, f64::max].map(|pick| scores().reduce(pick).unwrap_or(0.0));
        let threshold =
            if threshold.is_finite() { threshold } else { threshold.clamp(lowest, highest) };
        let distances = |side: f64| scores().map(move |score| side * (score - threshold));
        // Where few pass the threshold, or by little, the way down to the others gives the scale.
        let usual =
            |side| median(distances(side).filter(|&way| way > 0.0).collect()).unwrap_or(0.0);
        let unit = (usual(1.0) / 2.0).max(usual(-1.0) / 5.0).max(1e-100);
        let pairs = |own: &Scored| own.scores.iter().copied().zip(own.labels.clone()).collect();
        Self { threshold, unit, held_out: held_out.map(pairs).unwrap_or_default() }
    }
}
