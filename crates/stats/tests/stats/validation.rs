use sigdet_stats::*;

use crate::binormal;

fn class_sizes(labels: &[bool], indices: &[usize]) -> [usize; 2] {
    [false, true].map(|label| indices.iter().filter(|&&index| labels[index] == label).count())
}

#[test]
fn stratified_folds_balance_both_classes() -> Result<(), Error> {
    let labels: Vec<bool> = (0..103).map(|index| index < 12).collect();
    let folds = Folds::stratified(&labels, 5, 1)?;
    for split in folds.splits() {
        assert!(matches!(class_sizes(&labels, &split.test), [18 | 19, 2 | 3]));
    }
    assert_eq!(folds, Folds::stratified(&labels, 5, 1)?);
    assert_ne!(folds, Folds::stratified(&labels, 5, 2)?);
    assert_eq!(Folds::stratified(&labels, usize::MAX, 1)?.splits().len(), 12);
    let holdout = Folds::holdout(&labels, None, 0.25, 1)?;
    assert_eq!(class_sizes(&labels, &holdout.splits()[0].test), [23, 3]);
    Ok(())
}

#[test]
fn groups_stay_whole_and_any_possible_split_is_found() {
    let mut random = Random::new(6, 0);
    for seed in 0..3000 {
        let (count, group_count) = (4 + random.below(20), 2 + random.below(6));
        let groups: Vec<usize> =
            (0..count).map(|_| usize::MAX - random.below(group_count)).collect();
        let labels: Vec<bool> = (0..count).map(|_| random.uniform() < 0.3).collect();
        let is_spread = |label| {
            let mut members = (0..count).filter(|&i| labels[i] == label).map(|i| groups[i]);
            members.next().is_some_and(|first| members.any(|group| group != first))
        };
        let rotating = Folds::grouped(&labels, &groups, 2 + random.below(4), seed);
        let holdout = Folds::holdout(&labels, Some(&groups), random.uniform(), seed);
        let possible = is_spread(false) && is_spread(true);
        assert_eq!([rotating.is_ok(), holdout.is_ok()], [possible; 2]);
        let (Ok(rotating), Ok(holdout)) = (rotating, holdout) else { continue };

        for Split { train, test } in rotating.splits().iter().chain(holdout.splits()) {
            assert!(!test.is_empty() && train.len() + test.len() == count);
            assert!(!class_sizes(&labels, train).contains(&0));
            assert!(test.iter().all(|&a| train.iter().all(|&b| groups[a] != groups[b])));
        }
        assert!(!class_sizes(&labels, &holdout.splits()[0].test).contains(&0));
        let mut tested: Vec<_> = rotating.splits().iter().flat_map(|split| &split.test).collect();
        tested.sort();
        assert!(tested.into_iter().copied().eq(0..count));
    }
}

#[test]
fn impossible_folds_are_explained() {
    let labels = [false, false, true, true];
    let message = Folds::grouped(&labels, &[0, 1, 2, 2], 2, 0).unwrap_err().to_string();
    assert!(message.contains("signal windows in at least 2 groups"), "{message}");
    assert!(Folds::grouped(&labels, &[0, 1], 2, 0).is_err());
    assert!(Folds::stratified(&labels, 1, 0).is_err());
    assert!(Folds::holdout(&labels, None, f64::NAN, 0).is_err());
}

#[test]
fn cross_validation_restores_the_order_and_finds_the_best_setting() -> Result<(), Error> {
    let ((weak, labels), (strong, _)) = (binormal(500, 0.5, 1), binormal(500, 2.0, 2));
    let folds = Folds::stratified(&labels, 5, 1)?;
    let run = |threads| {
        let score = |split: &Split| {
            let pick = |scores: &Vec<f64>| split.test.iter().map(|&index| scores[index]).collect();
            Ok::<_, Error>([&weak, &strong, &strong].map(pick).to_vec())
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| cross_validate(&folds, &labels, score))
    };
    let settings = run(1)?;
    assert_eq!(settings, run(3)?);
    assert_eq!((settings[1].scores(), settings[1].labels()), (&strong[..], &labels[..]));
    assert!(settings[1].indices().iter().copied().eq(0..500));
    assert_eq!(best_by_log_loss(&settings), 1);
    Ok(())
}

#[test]
fn cross_validation_refuses_what_does_not_fit() -> Result<(), Error> {
    let labels = [false, true].repeat(4);
    let folds = Folds::stratified(&labels, 2, 1)?;
    let run = |labels, scores: Vec<f64>| {
        cross_validate::<Error>(&folds, labels, |_| Ok(vec![scores.clone()]))
    };
    assert!(run(&labels, vec![0.0; 4]).is_ok());
    assert!(run(&labels[..6], vec![0.0; 4]).is_err());
    assert!(run(&labels, vec![0.0; 3]).is_err());
    assert!(run(&labels, vec![f64::NAN; 4]).is_err());
    let twice = HeldOut::new(vec![3, 3], vec![0.0; 2], vec![false, true]);
    assert_eq!(twice, Err(Error::TestedTwice { place: 4 }));
    Ok(())
}
