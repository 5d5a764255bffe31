//! What would make a fold's score misleading.

use sonodict_io::{Dataset, Split};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;

/// Each warning names this many cases, and counts the rest.
const EXAMPLES: usize = 5;

/// `contents` has a fingerprint for each clip that can be read and is not silent.
pub(super) fn warnings(
    dataset: &Dataset,
    splits: &[Split],
    contents: &[Option<blake3::Hash>],
) -> Vec<String> {
    let entries = dataset.entries();
    let pair =
        |(first, second): (usize, usize)| format!("{} and {}", entries[first].name, entries[second].name);
    let mut warnings = Vec::new();
    let mut warn = |what: String, cases: Vec<String>| {
        if !cases.is_empty() {
            let rest = cases.len().saturating_sub(EXAMPLES);
            let more = if rest > 0 { format!("; and {rest} more") } else { String::new() };
            warnings.push(format!("{what}: {}{more}", cases[..cases.len() - rest].join("; ")));
        }
    };

    let all: Vec<usize> = (0..entries.len()).collect();
    let copies = matches(&all, &all, |clip| contents[clip]);
    let disputed = copies.filter(|&(first, second)| entries[first].class != entries[second].class);
    warn("identical audio has two labels".into(), disputed.map(pair).collect());

    for Split { name, train, test, .. } in splits {
        let shared = matches(train, test, |clip| dataset.group_name(entries[clip].group));
        let groups: BTreeMap<_, _> = shared.map(|clips| (entries[clips.0].group, clips)).collect();
        let cases = groups.into_iter().map(|(group, clips)| {
            format!("`{}` ({})", dataset.group_name(group).unwrap_or_default(), pair(clips))
        });
        warn(format!("fold {name} has a group on both sides, which inflates its score"), cases.collect());

        let copies = matches(train, test, |clip| contents[clip]).map(pair);
        warn(
            format!("fold {name} has identical audio on both sides, which inflates its score"),
            copies.collect(),
        );

        let trained: BTreeSet<usize> = train.iter().map(|&clip| entries[clip].class).collect();
        let absent = dataset.classes().iter().enumerate().filter(|(class, _)| !trained.contains(class));
        let cases = absent.map(|(_, label)| format!("`{label}`"));
        warn(format!("fold {name} has a class missing from its training clips"), cases.collect());
    }
    warnings
}

/// Pairs each of the clips `second` with the earliest of `first` that has the same key, if any has.
fn matches<K: Eq + Hash>(
    first: &[usize],
    second: &[usize],
    key: impl Fn(usize) -> Option<K>,
) -> impl Iterator<Item = (usize, usize)> {
    let earliest: HashMap<K, usize> =
        first.iter().rev().filter_map(|&clip| Some((key(clip)?, clip))).collect();
    second.iter().filter_map(move |&clip| Some((*earliest.get(&key(clip)?)?, clip)))
}
