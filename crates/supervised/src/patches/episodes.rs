//! Which clips each step sees.

use sonodict_core::{Random, Targets};
use std::collections::{BTreeMap, BTreeSet};

/// One clip in so many is held out.
const HELD_OUT: usize = 5;
/// The fewest clips that an episode has room for in each of its classes.
const CLIPS_A_CLASS: usize = 12;
/// The most clips in a pass, which bounds the cost on a large set.
const PASS_CLIPS: usize = 2048;

/// The clips of each group, in the order of the groups' numbers.
pub(super) fn clips_by_group(targets: &Targets) -> Vec<Vec<usize>> {
    let mut groups = BTreeMap::<usize, Vec<usize>>::new();
    targets
        .groups()
        .iter()
        .enumerate()
        .for_each(|(clip, &group)| groups.entry(group).or_default().push(clip));
    groups.into_values().collect()
}

/// The clips of each class, on the two sides of a split that keeps groups whole.
#[derive(Clone, Debug)]
pub(super) struct Episodes {
    seed: u64,
    clips: usize,
    /// Only of the classes that have two groups, since a class is recognised from its other groups.
    training: Vec<Vec<usize>>,
    /// Of the same classes.
    held_out: Vec<Vec<usize>>,
}

impl Episodes {
    /// Episodes of at most `clips` clips. Groups are held out until each class has given its share, but only
    /// while their classes keep two others.
    pub fn new(targets: &Targets, clips: usize, seed: u64) -> Self {
        let (labels, counts) = (targets.labels(), targets.counts());
        let mut groups = clips_by_group(targets);
        Random::new(seed, 0).shuffle(&mut groups);

        let classes_of = |group: &[usize]| BTreeSet::from_iter(group.iter().map(|&clip| labels[clip]));
        let mut groups_left = vec![0; counts.len()];
        groups.iter().flat_map(|group| classes_of(group)).for_each(|class| groups_left[class] += 1);
        let (mut training, mut held_out) = (vec![Vec::new(); counts.len()], vec![Vec::new(); counts.len()]);
        for group in &groups {
            let classes = classes_of(group);
            let wanted = classes.iter().all(|&class| held_out[class].len() * HELD_OUT < counts[class]);
            let spare = wanted && classes.iter().all(|&class| groups_left[class] > 2);
            classes.iter().for_each(|&class| groups_left[class] -= usize::from(spare));
            let side = if spare { &mut held_out } else { &mut training };
            group.iter().for_each(|&clip| side[labels[clip]].push(clip));
        }
        let sides = training.into_iter().zip(held_out).zip(groups_left);
        let (training, held_out) = sides.filter(|&(_, groups)| groups >= 2).map(|(sides, _)| sides).unzip();
        Self { seed, clips, training, held_out }
    }

    /// Whether there are classes to tell apart, and held-out clips to show whether that helps.
    pub fn are_possible(&self) -> bool {
        self.training.len() >= 2 && self.held_out.iter().any(|clips| !clips.is_empty())
    }

    /// The episodes in a pass.
    pub fn in_a_pass(&self) -> usize {
        self.training.iter().map(Vec::len).sum::<usize>().clamp(1, PASS_CLIPS).div_ceil(self.clips)
    }

    /// The episode of step `step`: as many training clips from each of some classes.
    pub fn training(&self, step: usize) -> Vec<usize> {
        let mut random = Random::new(self.seed, 2 + step as u64);
        let classes = random.sample(self.training.len(), self.classes());
        self.draw(&self.training, &classes, &mut random)
    }

    /// The training clips and the held-out clips of the episode that measures progress. It has twice the size
    /// and twice the classes of the others.
    pub fn validation(&self) -> [Vec<usize>; 2] {
        let mut random = Random::new(self.seed, 1);
        let mut classes = random.permutation(self.training.len());
        classes.sort_by_key(|&class| self.held_out[class].is_empty());
        classes.truncate(2 * self.classes());
        [&self.training, &self.held_out].map(|side| self.draw(side, &classes, &mut random))
    }

    fn classes(&self) -> usize {
        (self.clips / CLIPS_A_CLASS).max(2)
    }

    fn draw(&self, side: &[Vec<usize>], classes: &[usize], random: &mut Random) -> Vec<usize> {
        let mut ids = Vec::new();
        for clips in classes.iter().map(|&class| &side[class]) {
            ids.extend(
                random.sample(clips.len(), self.clips / classes.len()).into_iter().map(|at| clips[at]),
            );
        }
        ids.sort_unstable();
        ids
    }
}
