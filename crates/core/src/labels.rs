//! Numbering classes and dropping clips, for every kind of data set.

use crate::error::Result;
use crate::splits::Split;
use crate::targets::Targets;
use std::collections::{BTreeMap, BTreeSet};

/// The distinct `names` in order, and the place of each name among them. Whole numbers come first, by value, and
/// then other text, by code point.
pub fn numbered<'a>(names: impl Iterator<Item = &'a str> + Clone) -> (Vec<String>, Vec<usize>) {
    let key = |name: &'a str| (name.parse().unwrap_or(i64::MAX), name);
    let distinct: BTreeSet<_> = names.clone().map(key).collect();
    let places: BTreeMap<&str, usize> = distinct.iter().map(|key| key.1).zip(0..).collect();
    (distinct.iter().map(|key| key.1.into()).collect(), names.map(|name| places[name]).collect())
}

/// Keeps the clips `kept`, which are in rising order, and renumbers what refers to them. A class that loses
/// all its clips is dropped, and so is a split that loses a side. Returns a warning for each.
pub fn keep_clips(
    kept: &[usize],
    targets: &mut Targets,
    classes: &mut Vec<String>,
    splits: &mut Vec<Split>,
) -> Result<Vec<String>> {
    let (left, mut warnings) = (targets.select(kept)?, Vec::new());
    let (counts, mut places) = (left.counts(), Vec::new());
    for (class, count) in std::mem::take(classes).into_iter().zip(counts) {
        places.push(classes.len());
        match count {
            0 => warnings.push(format!("the class `{class}` has no clip left, and is dropped")),
            _ => classes.push(class),
        }
    }
    let labels = left.labels().iter().map(|&label| places[label]).collect();
    *targets = Targets::new(labels, classes.len())?.with_groups(left.groups().to_vec())?;
    splits.retain_mut(|split| {
        for side in [&mut split.train, &mut split.test] {
            *side = side.iter().filter_map(|clip| kept.binary_search(clip).ok()).collect();
        }
        let whole = !split.train.is_empty() && !split.test.is_empty();
        warnings.extend(
            (!whole).then(|| format!("fold {} has no clip left on one side, and is dropped", split.name)),
        );
        whole
    });
    Ok(warnings)
}
