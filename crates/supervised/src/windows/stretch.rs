//! What a head learns from, and its folds.

use super::ridge::FOLDS;
use super::window::Window;
use sonodict_core::{Context, Error, Result};
use std::collections::BTreeMap;

/// Consecutive windows of one recording, and what is known of them. A class that it does not name is absent.
#[derive(Clone, Debug, Default)]
pub struct Stretch {
    /// The windows.
    pub windows: Vec<Window>,
    /// The number of its recording.
    pub recording: usize,
    /// The number of its first window in that recording.
    pub first: usize,
    /// Stretches of one group are held out together.
    pub group: usize,
    /// A window, a class, and how much of an event of that class it holds, from 0 to 1.
    pub present: Vec<(usize, usize, f32)>,
    /// A window, and a class that may or may not be in it.
    pub unknown: Vec<(usize, usize)>,
    /// The classes that are somewhere in the recording.
    pub somewhere: Vec<usize>,
    /// Whether the recording is so long that those may be rare in it.
    pub is_long: bool,
    /// Whether it may hold events that are not marked.
    pub is_partial: bool,
    /// How many stretches like it were left out to save memory.
    pub left_out: f32,
}

impl Stretch {
    pub(super) fn check(&self, classes: usize) -> Result<()> {
        let marked =
            self.present.iter().map(|&(window, class, _)| (window, class)).chain(self.unknown.clone());
        let mut named = marked.chain(self.somewhere.iter().map(|&class| (0, class)));
        if self.windows.is_empty()
            || named.any(|(window, class)| window >= self.windows.len() || class >= classes)
        {
            let remedy = format!("name only windows that it has, and classes below {classes}");
            return Err(Error::shape(
                format!("a stretch of recording {} is not whole", self.recording),
                remedy,
            ));
        }
        Ok(())
    }
}

/// The fold of each window. Groups stay whole and are dealt out by their rarest class. One that has most of a class
/// is cut along time, if it is long or groups are few, since nothing else could test that class.
pub(super) fn folds(stretches: &[Stretch], classes: usize, ctx: &Context) -> Vec<usize> {
    const LONG_WINDOWS: usize = 40;
    let mut groups: BTreeMap<usize, (usize, BTreeMap<usize, usize>)> = BTreeMap::new();
    let mut totals = vec![0; classes];
    for stretch in stretches {
        let (windows, amounts) = groups.entry(stretch.group).or_default();
        *windows += stretch.windows.len();
        let marked = stretch.present.iter().map(|&(_, class, _)| (class, 1));
        for (class, amount) in
            marked.chain(stretch.somewhere.iter().map(|&class| (class, stretch.windows.len())))
        {
            *amounts.entry(class).or_default() += amount;
            totals[class] += amount;
        }
    }
    let are_few = groups.values().filter(|(_, amounts)| !amounts.is_empty()).count() < FOLDS;
    let mut random = ctx.random(5);
    let rarest = |amounts: &BTreeMap<usize, usize>| amounts.keys().map(|&class| (totals[class], class)).min();
    let mut order = Vec::from_iter(groups.iter().map(|(&group, own)| (rarest(&own.1), random.bits(), group)));
    order.sort_unstable();
    // For each group: its first fold, the windows after which the next takes over, and the windows so far.
    let mut turns = BTreeMap::new();
    for (turn, (.., group)) in order.into_iter().enumerate() {
        let (windows, amounts) = &groups[&group];
        let has_most = amounts.iter().any(|(&class, amount)| 3 * amount > 2 * totals[class]);
        let is_cut = has_most && (are_few || *windows >= LONG_WINDOWS);
        turns
            .insert(group, (turn, if is_cut { (windows / 8).clamp(2, LONG_WINDOWS) } else { usize::MAX }, 0));
    }
    let mut folds = Vec::new();
    for stretch in stretches {
        let (turn, length, seen) = turns.entry(stretch.group).or_default();
        folds.extend((*seen..*seen + stretch.windows.len()).map(|at| (*turn + at / *length) % FOLDS));
        *seen += stretch.windows.len();
    }
    folds
}
