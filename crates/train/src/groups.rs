//! Whether examples are grouped so that they can be validated.

/// Whether each of some classes is in two groups or more, so that it is still taught when one group
/// is held out. `labels` and `groups` have an entry for each example.
pub(crate) fn each_is_in_two_groups<T: PartialEq>(
    classes: impl IntoIterator<Item = T>,
    labels: &[T],
    groups: &[usize],
) -> bool {
    classes.into_iter().all(|class| {
        let mut own = groups.iter().zip(labels).filter(|(_, label)| **label == class);
        own.next().is_some_and(|(first, _)| own.any(|(group, _)| group != first))
    })
}

/// The first way of grouping the examples that has both classes in two groups. The last resort is a
/// group for each example.
pub(crate) fn validation_units(
    labels: &[bool],
    mut ways: impl Iterator<Item = Vec<usize>>,
) -> Vec<usize> {
    ways.find(|groups| each_is_in_two_groups([false, true], labels, groups))
        .unwrap_or_else(|| (0..labels.len()).collect())
}
