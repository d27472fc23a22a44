use sigdet_core::Random;

use crate::{Error, check};

/// The numbers of the examples to fit on and of those to score, each ascending.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// The examples to fit on. They hold both classes.
    pub train: Vec<usize>,
    /// The examples to score.
    pub test: Vec<usize>,
}

/// Splits of a set of examples, none of which is tested twice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folds {
    splits: Vec<Split>,
    example_count: usize,
}

impl Folds {
    /// `count` folds with the same class proportions, or fewer if a class has fewer members.
    ///
    /// # Errors
    /// If `count` is below 2, or a class has fewer than 2 examples.
    pub fn stratified(labels: &[bool], count: usize, seed: u64) -> Result<Self, Error> {
        Self::rotating(&Groups::new(labels, None)?, count, seed)
    }

    /// `count` folds that keep each group whole and balance both classes as far as that allows,
    /// or fewer if there are fewer groups or class members. Any numbers may name the groups.
    ///
    /// # Errors
    /// If `count` is below 2, the lengths differ, or a class is in fewer than 2 groups.
    pub fn grouped(
        labels: &[bool],
        groups: &[usize],
        count: usize,
        seed: u64,
    ) -> Result<Self, Error> {
        Self::rotating(&Groups::new(labels, Some(groups))?, count, seed)
    }

    /// A single split that tests about `test_share` of each class, and keeps any groups whole.
    /// Both of its parts hold both classes.
    ///
    /// # Errors
    /// If the share is not in (0, 1), the lengths differ, or a class cannot be in both parts.
    pub fn holdout(
        labels: &[bool],
        groups: Option<&[usize]>,
        test_share: f64,
        seed: u64,
    ) -> Result<Self, Error> {
        let in_range = test_share > 0.0 && test_share < 1.0;
        check::range("the test share", test_share, in_range, "strictly between 0 and 1")?;
        let parts = Groups::new(labels, groups)?.deal(&[test_share, 1.0 - test_share], seed);
        Ok(Self::testing(&parts, 1))
    }

    /// The splits.
    pub fn splits(&self) -> &[Split] {
        &self.splits
    }

    /// The number of examples that were split.
    pub fn example_count(&self) -> usize {
        self.example_count
    }

    fn rotating(groups: &Groups, count: usize, seed: u64) -> Result<Self, Error> {
        check::range("the number of folds", count as f64, count >= 2, "at least 2")?;
        let [noise, signal] = groups.class_sizes;
        let count = count.min(groups.members.len()).min(noise).min(signal);
        Ok(Self::testing(&groups.deal(&vec![1.0; count], seed), count))
    }

    /// Tests each of the first `count` parts in turn, given each example's part.
    fn testing(parts: &[usize], count: usize) -> Self {
        let split = |part| {
            let (test, train) = (0..parts.len()).partition(|&example| parts[example] == part);
            Split { train, test }
        };
        Self { splits: (0..count).map(split).collect(), example_count: parts.len() }
    }
}

/// The units that a split keeps whole. Each pair of counts is of noise, then signal.
struct Groups {
    /// The group of each example, numbered without gaps.
    of_example: Vec<usize>,
    members: Vec<[usize; 2]>,
    class_sizes: [usize; 2],
}

impl Groups {
    /// Checks that each class is in two groups or more. Without names, each example is a group.
    fn new(labels: &[bool], names: Option<&[usize]>) -> Result<Self, Error> {
        let of_example = names.map_or_else(|| (0..labels.len()).collect(), renumber);
        check::count("group numbers", of_example.len(), labels.len())?;
        let class_sizes = check::both_classes(labels)?;
        let mut members = vec![[0; 2]; of_example.iter().max().map_or(0, |last| last + 1)];
        for (&group, &label) in of_example.iter().zip(labels) {
            members[group][usize::from(label)] += 1;
        }
        let units = if names.is_some() { "groups" } else { "examples" };
        for (index, class) in ["noise", "signal"].into_iter().enumerate() {
            let found = members.iter().filter(|members| members[index] > 0).count();
            if found < 2 {
                return Err(Error::CannotSplit { class, units, found });
            }
        }
        Ok(Self { of_example, members, class_sizes })
    }

    /// Deals the groups into parts of the given relative sizes; returns each example's part.
    ///
    /// Each group goes where it adds least to the sum of squared loads. Mixed groups go first
    /// and large before small, which leaves the easy ones to even things out.
    fn deal(&self, capacities: &[f64], seed: u64) -> Vec<usize> {
        let shares = |counts: [usize; 2]| {
            [0, 1].map(|class| counts[class] as f64 / self.class_sizes[class] as f64)
        };
        let mut order: Vec<_> = self.members.iter().copied().enumerate().collect();
        Random::new(seed, 0).shuffle(&mut order);
        order.sort_by_key(|&(_, [noise, signal])| {
            (noise == 0 || signal == 0, std::cmp::Reverse(noise + signal))
        });

        let mut loads = vec![[0; 2]; capacities.len()];
        let mut undealt = self.class_sizes;
        let mut part_of_group = vec![0; order.len()];
        for (group, members) in order {
            let adding = shares(members);
            let cost = |part: usize| {
                let (load, held) = (loads[part], shares(loads[part]));
                // The last of a class goes to a part without any, so no class stays in one.
                let fills_gap = (0..2).any(|c| members[c] == undealt[c].max(1) && load[c] == 0);
                let growth: f64 = (0..2).map(|c| adding[c] * (held[c] + adding[c] / 2.0)).sum();
                // The bits of positive floats have the order of their values.
                (!fills_gap, (growth / capacities[part]).to_bits(), load[0] + load[1])
            };
            let part = (0..capacities.len()).min_by_key(|&part| cost(part)).unwrap_or(0);
            part_of_group[group] = part;
            for class in 0..2 {
                loads[part][class] += members[class];
                undealt[class] -= members[class];
            }
        }
        self.of_example.iter().map(|&group| part_of_group[group]).collect()
    }
}

/// Numbers the distinct names from zero, in order of appearance.
fn renumber(names: &[usize]) -> Vec<usize> {
    let mut numbers = std::collections::HashMap::new();
    let number = |&name| {
        let next = numbers.len();
        *numbers.entry(name).or_insert(next)
    };
    names.iter().map(number).collect()
}
