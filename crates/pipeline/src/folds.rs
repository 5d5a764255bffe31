//! Folds that keep each group on one side and each class evenly spread.

use sonodict_core::{Context, Error, Result, Split, Targets, check};
use std::collections::BTreeMap;

/// `folds` splits in which every clip is tested once, no group is on both sides, and each class is
/// spread as evenly as its groups allow. With fewer groups than `folds`, there is a fold for each.
///
/// ```
/// use sonodict_core::{Context, Targets};
/// use sonodict_pipeline::stratified_folds;
///
/// let targets = Targets::new(vec![0, 0, 0, 1, 1, 1], 2)?.with_groups(vec![0, 0, 1, 2, 3, 3])?;
/// let folds = stratified_folds(&targets, 2, &Context::default())?;
/// assert!(folds.iter().all(|fold| fold.test.contains(&0) == fold.test.contains(&1)));
/// # Ok::<(), sonodict_core::Error>(())
/// ```
pub fn stratified_folds(targets: &Targets, folds: usize, ctx: &Context) -> Result<Vec<Split>> {
    check::within("folds", folds, 2..=100_000)?;
    let splits = deal(targets, folds, ctx);
    if splits.len() < 2 {
        let remedy = "add clips from other recordings, or give a separate test set";
        return Err(Error::data("all clips belong to one group, so none can be held out", remedy));
    }
    Ok(splits)
}

/// Deals the groups out, largest first, each to the fold that has least of its classes.
fn deal(targets: &Targets, folds: usize, ctx: &Context) -> Vec<Split> {
    let mut groups: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    targets
        .groups()
        .iter()
        .enumerate()
        .for_each(|(clip, &group)| groups.entry(group).or_default().push(clip));
    let mut groups: Vec<Vec<usize>> = groups.into_values().collect();
    ctx.random(u64::from_le_bytes(*b"folds   ")).shuffle(&mut groups);
    groups.sort_by_key(|clips| std::cmp::Reverse(clips.len()));

    let folds = folds.min(groups.len());
    let (mut held, mut sizes) = (vec![vec![0usize; targets.classes()]; folds], vec![0; folds]);
    let mut fold_of = vec![0; targets.labels().len()];
    for clips in &groups {
        let crowding =
            |fold: usize| clips.iter().map(|&clip| held[fold][targets.labels()[clip]]).sum::<usize>();
        let fold = (0..folds).min_by_key(|&fold| (crowding(fold), sizes[fold])).unwrap_or(0);
        sizes[fold] += clips.len();
        for &clip in clips {
            held[fold][targets.labels()[clip]] += 1;
            fold_of[clip] = fold;
        }
    }
    let split = |fold: usize| {
        let (test, train) = (0..fold_of.len()).partition(|&clip| fold_of[clip] == fold);
        Split::new((fold + 1).to_string(), train, test)
    };
    (0..folds).map(split).collect()
}

/// Folds within the clips `training`, leaving out any that would train on a single class.
pub fn inner_folds(targets: &Targets, training: &[usize], folds: usize, ctx: &Context) -> Result<Vec<Split>> {
    let mut splits = deal(&targets.select(training)?, folds, ctx);
    for split in &mut splits {
        split.train.iter_mut().chain(&mut split.test).for_each(|clip| *clip = training[*clip]);
    }
    let label = |&clip: &usize| targets.labels()[clip];
    splits.retain(|split| split.train.iter().map(label).min() != split.train.iter().map(label).max());
    Ok(splits)
}

/// `split` with at most `clips` training clips of each class. Smaller samples lie within larger ones.
pub fn subsampled(split: &Split, targets: &Targets, clips: usize, ctx: &Context) -> Split {
    let mut train = split.train.clone();
    ctx.random(u64::from_le_bytes(*b"thinning")).shuffle(&mut train);
    let mut taken = vec![0; targets.classes()];
    train.retain(|&clip| {
        taken[targets.labels()[clip]] += 1;
        taken[targets.labels()[clip]] <= clips
    });
    train.sort_unstable();
    Split::new(split.name.clone(), train, split.test.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folds_test_each_clip_once_keep_groups_whole_and_balance_classes() {
        let labels: Vec<usize> = (0..120).map(|clip| clip / 40).collect();
        let targets =
            Targets::new(labels, 3).unwrap().with_groups((0..120).map(|clip| clip / 4).collect()).unwrap();
        let folds = stratified_folds(&targets, 5, &Context::default()).unwrap();
        let mut tested: Vec<usize> = folds.iter().flat_map(|fold| fold.test.clone()).collect();
        tested.sort_unstable();
        assert!(tested.into_iter().eq(0..120));
        for fold in &folds {
            assert_eq!(targets.select(&fold.test).unwrap().counts(), [8, 8, 8]);
            assert!(fold.test.iter().all(|test| fold.train.iter().all(|train| train / 4 != test / 4)));
            let few = subsampled(fold, &targets, 5, &Context::default());
            assert_eq!(targets.select(&few.train).unwrap().counts(), [5, 5, 5]);
            for inner in inner_folds(&targets, &fold.train, 3, &Context::default()).unwrap() {
                assert!(inner.train.iter().chain(&inner.test).all(|clip| fold.train.contains(clip)));
            }
        }
    }

    #[test]
    fn one_group_cannot_be_split() {
        let targets = Targets::new(vec![0, 1], 2).unwrap().with_groups(vec![7, 7]).unwrap();
        assert!(
            stratified_folds(&targets, 5, &Context::default()).unwrap_err().to_string().contains("one group")
        );
    }
}
