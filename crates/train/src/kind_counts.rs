use sigdet_core::Kinds;
use sigdet_pipeline::Model;

/// How many windows of each class were taken for each. Class zero is noise, and the kinds follow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KindCounts(pub Vec<Vec<usize>>);

impl KindCounts {
    /// From the result of [`Model::score_kinds`] and the true kinds, if the model has several.
    pub fn of(model: &Model, by_kind: &[f64], kinds: &[Option<usize>]) -> Option<Self> {
        if model.classes.len() < 2 {
            return None;
        }
        let classes = 1 + model.classes.len();
        let mut counts = vec![vec![0; classes]; classes];
        for (&truth, decided) in kinds.iter().zip(model.decide(by_kind)) {
            counts[Kinds::column(truth)][Kinds::column(decided)] += 1;
        }
        Some(Self(counts))
    }

    /// The windows that were taken for what they are, and all the windows.
    pub fn right_of_all(&self) -> [usize; 2] {
        let right = self.0.iter().enumerate().map(|(class, row)| row[class]).sum();
        [right, self.0.iter().flatten().sum()]
    }
}
