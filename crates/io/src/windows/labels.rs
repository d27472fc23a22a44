//! Turns labels of any spelling into kinds of signal, and noise.

use std::collections::HashMap;

use sigdet_core::{Kinds, Labels, Note, note};

use crate::error::{Result, listed, quoted, refuse};
use crate::table::{Decimal, is_missing};
use crate::text::folded;

/// The pairs of noise and signal labels that need no `--positive`.
const EVIDENT: &[[&str; 2]] = &[
    ["0", "1"],
    ["-1", "1"],
    ["false", "true"],
    ["no", "yes"],
    ["noise", "signal"],
    ["negative", "positive"],
    ["absent", "present"],
    ["h0", "h1"],
];
/// More labels than this are likelier to be names or measurements than kinds.
const MOST_KINDS: usize = 256;

/// What windows hold, by the rules for a file, given the number of each one's label among `names`.
/// The error says what is unclear.
pub fn read_kinds(
    names: Vec<String>,
    of_window: Vec<usize>,
    positive: &[String],
    notes: &mut Vec<Note>,
) -> Result<Kinds, String> {
    Categories { names, of_window }.kinds(positive, None, notes).map_err(|fault| fault.0)
}

/// Whether a label is one of those that usually mean noise.
pub fn is_noise_label(label: &str) -> bool {
    let key = canonical(label);
    key == "background" || EVIDENT.iter().any(|[noise, _]| *noise == key)
}

/// A name for each window, stored as numbers in order of first appearance.
#[derive(Default)]
pub(super) struct Categories {
    pub(super) names: Vec<String>,
    pub(super) of_window: Vec<usize>,
}

impl Categories {
    pub(super) fn new(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut numbers: HashMap<String, usize> = HashMap::new();
        let mut all = Self::default();
        for name in names {
            let name = name.as_ref();
            let number = numbers.get(name).copied().unwrap_or_else(|| {
                numbers.insert(name.to_owned(), all.names.len());
                all.names.push(name.to_owned());
                all.names.len() - 1
            });
            all.of_window.push(number);
        }
        all
    }

    /// From samples of one or two values each.
    pub(super) fn of_numbers<'a>(samples: impl Iterator<Item = &'a [f64]>) -> Self {
        Self::new(samples.map(spelling))
    }

    /// The first window without a name, counted from zero.
    pub(super) fn first_missing(&self) -> Option<usize> {
        let missing = self.names.iter().position(|name| is_missing(name))?;
        self.of_window.iter().position(|&number| number == missing)
    }

    /// What each window holds, given the user's positive labels, and those that a model was trained
    /// on. Letter case and the spelling of a number make no difference.
    pub(super) fn kinds(
        &self,
        positive: &[String],
        trained: Option<&Labels>,
        notes: &mut Vec<Note>,
    ) -> Result<Kinds> {
        if let Some(window) = self.first_missing() {
            refuse!("window {} has no label; give it one, or remove it", window + 1);
        }
        let classes = Classes::of(self);
        let (positive, is_evident) = classes.positive(positive, trained, notes)?;
        let keys: Vec<String> = positive.iter().map(|label| canonical(label)).collect();
        let kinds: Vec<Option<usize>> =
            classes.keys.iter().map(|own| keys.iter().position(|key| key == own)).collect();
        let of_window = classes.of_window.iter().map(|&class| kinds[class]).collect();
        if is_evident {
            return Ok(Kinds { labels: Labels::default(), of_window });
        }

        let noise: Vec<usize> = (0..kinds.len()).filter(|&class| kinds[class].is_none()).collect();
        let is_new = |&class: &usize| {
            let is_it = |label: &String| canonical(label) == classes.keys[class];
            trained.is_some_and(|own| !own.positive.is_empty() && !own.noise.iter().any(is_it))
        };
        if noise.len() > 1 || noise.len() == kinds.len() || noise.iter().any(is_new) {
            let names = noise.iter().map(|&class| &classes.spellings[class]);
            notes.push(note!("took the windows labelled {} as noise", listed(names)));
        }
        let commonest =
            noise.into_iter().max_by_key(|&class| (classes.sizes[class], &classes.keys[class]));
        let noise = commonest.map(|class| classes.spellings[class].clone());
        Ok(Kinds { labels: Labels { positive, noise }, of_window })
    }
}

/// The labels that differ by more than their spelling.
struct Classes {
    keys: Vec<String>,
    /// How each is shown.
    spellings: Vec<String>,
    sizes: Vec<usize>,
    of_window: Vec<usize>,
}

impl Classes {
    fn of(labels: &Categories) -> Self {
        let Categories { names: keys, of_window: of_name } =
            Categories::new(labels.names.iter().map(|name| canonical(name)));
        let (mut spellings, mut sizes) = (keys.clone(), vec![0; keys.len()]);
        for (name, &class) in labels.names.iter().zip(&of_name).rev() {
            spellings[class] = shown(name);
        }
        let of_window: Vec<usize> = labels.of_window.iter().map(|&name| of_name[name]).collect();
        of_window.iter().for_each(|&class| sizes[class] += 1);
        Self { keys, spellings, sizes, of_window }
    }

    fn spelling_of(&self, label: &str) -> Option<&String> {
        let key = canonical(label);
        self.keys.iter().position(|own| *own == key).map(|class| &self.spellings[class])
    }

    /// The label of each kind, and whether it is one that always means signal.
    fn positive(
        &self,
        given: &[String],
        trained: Option<&Labels>,
        notes: &mut Vec<Note>,
    ) -> Result<(Vec<String>, bool)> {
        let has = |label: &String| self.spelling_of(label).is_some();
        let evident =
            EVIDENT.iter().find(|pair| self.keys.iter().all(|key| pair.contains(&&**key)));
        let is_alike = |own: &Labels| {
            // A table of one class may rightly lack the others.
            let is_all_noise =
                self.keys.len() == 1 && (own.noise.iter().any(has) || own.kind_count() > 1);
            own.positive.iter().any(has) || is_all_noise
        };
        let labels = match (given, trained, evident) {
            (_, Some(own), _) if is_alike(own) && (given.is_empty() || own.kind_count() > 1) => {
                own.positive.clone()
            }
            (_, Some(own), _) if own.kind_count() > 1 => refuse!(
                "the labels are {}, but the model's kinds are {}",
                listed(&self.spellings),
                listed(&own.positive)
            ),
            ([_, ..], ..) => self.named(given)?,
            (.., Some([_, signal])) => return Ok((vec![(*signal).into()], true)),
            _ if trained.is_none() && (3..=MOST_KINDS).contains(&self.keys.len()) => {
                self.inferred(notes)
            }
            _ => refuse!(
                "the labels are {}; name the one that means signal with --positive",
                listed(&self.spellings)
            ),
        };
        Ok((labels, false))
    }

    /// The user's labels, once each, as the table spells them.
    fn named(&self, given: &[String]) -> Result<Vec<String>> {
        let mut labels = Vec::new();
        for label in given {
            let label = match self.spelling_of(label) {
                Some(spelling) => spelling.clone(),
                // A table of one class may rightly lack the others.
                None if self.keys.len() == 1 => shown(label),
                None => refuse!(
                    "--positive {} is not among the labels {}",
                    quoted(label),
                    listed(&self.spellings)
                ),
            };
            if !labels.contains(&label) {
                labels.push(label);
            }
        }
        Ok(labels)
    }

    /// Every label is a kind, but for one that alone means noise. Numbers go in their order.
    fn inferred(&self, notes: &mut Vec<Note>) -> Vec<String> {
        let (noise, mut kinds): (Vec<String>, Vec<String>) =
            self.spellings.iter().cloned().partition(|label| is_noise_label(label));
        if let [noise] = &noise[..] {
            notes.push(note!(
                "took {} as noise, and each other label as a kind of signal",
                quoted(noise)
            ));
        } else {
            kinds.extend(noise);
            notes.push(note!(
                "took each label as a kind; to have noise, name the others with --positive"
            ));
        }
        let place = |label: &str| number(label).map_or(f64::INFINITY, |own| own[0]);
        kinds.sort_by(|a, b| place(a).total_cmp(&place(b)).then(a.cmp(b)));
        kinds
    }
}

fn number(label: &str) -> Option<[f64; 2]> {
    let number = Decimal::Point.complex(label).or_else(|| Decimal::Comma.complex(label));
    number.filter(|&[_, imaginary]| imaginary == 0.0)
}

/// A word as it was written, and a number in one way.
fn shown(label: &str) -> String {
    number(label.trim()).map_or_else(|| label.trim().into(), |own| spelling(&own))
}

fn canonical(label: &str) -> String {
    folded(&shown(label))
}

fn spelling(sample: &[f64]) -> String {
    match *sample {
        [real, imaginary] if imaginary != 0.0 => format!("{real}{imaginary:+}i"),
        // Adding zero turns -0 into 0.
        _ => (sample[0] + 0.0).to_string(),
    }
}
