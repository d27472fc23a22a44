/// Sets aside whole groups, in the order given, until they hold the `wanted` noise. Each is its
/// number and its noise. One is passed over if it would leave less than `least_left` to train on.
pub(crate) fn whole_groups(groups: &[(usize, f64)], wanted: f64, least_left: f64) -> Vec<usize> {
    let spare = groups.iter().map(|(_, size)| size).sum::<f64>() - least_left;
    let (mut reserved, mut total) = (Vec::new(), 0.0);
    for &(group, size) in groups {
        // It takes two to show a spread.
        let is_enough = total >= wanted && reserved.len() >= 2;
        if !is_enough && size > 0.0 && total + size <= spare {
            reserved.push(group);
            total += size;
        }
    }
    reserved
}
