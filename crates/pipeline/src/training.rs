//! Which clips the steps of one fit may see.

use crate::folds;
use sonodict_core::{Context, Error, Result, Split, Targets};
use std::collections::{BTreeMap, BTreeSet};

/// The clips that steps may learn from.
#[derive(Clone)]
pub(crate) struct Training {
    /// For steps that use no labels.
    pub(crate) unlabelled: Vec<usize>,
    /// For steps that do. During calibration this leaves out an inner fold.
    pub(crate) labelled: Vec<usize>,
    /// Of every clip in the flow. Only those of the two lists above are ever shown to a step.
    pub(crate) targets: Option<Targets>,
    /// For each copy that augmentation has added, the originals that went into it.
    parents: BTreeMap<usize, Vec<usize>>,
}

impl Training {
    pub(crate) fn new(clips: &[usize], targets: Option<&Targets>) -> Result<Self> {
        if clips.is_empty() {
            return Err(Error::data("there are no clips to train on", "give at least one"));
        }
        let (unlabelled, labelled) = (clips.to_vec(), clips.to_vec());
        Ok(Self { unlabelled, labelled, targets: targets.cloned(), parents: BTreeMap::new() })
    }

    /// Adds copies, numbered from `first`, each made of two clips. `targets` covers them too.
    pub(crate) fn add_copies(
        &mut self,
        first: usize,
        made_of: impl Iterator<Item = [usize; 2]>,
        targets: Targets,
    ) {
        for (copy, parents) in (first..).zip(made_of) {
            let originals = parents.iter().flat_map(|parent| self.originals_in(parent)).copied().collect();
            self.parents.insert(copy, originals);
            self.unlabelled.push(copy);
            self.labelled.push(copy);
        }
        self.targets = Some(targets);
    }

    /// The same clips, of which only `labelled` may be seen with their labels.
    pub(crate) fn labelling(&self, labelled: Vec<usize>) -> Self {
        Self { labelled, ..self.clone() }
    }

    pub(crate) fn is_copy(&self, clip: usize) -> bool {
        self.parents.contains_key(&clip)
    }

    pub(crate) fn originals_in<'s>(&'s self, clip: &'s usize) -> &'s [usize] {
        self.parents.get(clip).map_or(std::slice::from_ref(clip), Vec::as_slice)
    }

    /// The same clips, with only a sample of each class labelled if the originals are more than `most`.
    pub(crate) fn at_most(&self, most: usize, ctx: &Context) -> Result<Self> {
        const LEAST_A_CLASS: usize = 16;
        let (targets, all) = (self.require_targets()?, Split::new("", self.labelled.clone(), Vec::new()));
        if self.labelled.iter().filter(|&&clip| !self.is_copy(clip)).count() <= most {
            return Ok(self.clone());
        }
        Ok(self.labelling(
            folds::subsampled(&all, targets, (most / targets.classes()).max(LEAST_A_CLASS), ctx).train,
        ))
    }

    /// Folds of the labelled originals, until enough are held out. A copy is never tested, and trains only if
    /// nothing held out went into it.
    pub(crate) fn inner_folds(&self, folds: usize, ctx: &Context) -> Result<Vec<Split>> {
        /// They only fix a temperature and the scale of novelty.
        const ENOUGH: usize = 1200;
        let (copies, originals): (Vec<usize>, Vec<usize>) =
            self.labelled.iter().partition(|&&clip| self.is_copy(clip));
        let mut splits = folds::inner_folds(self.require_targets()?, &originals, folds, ctx)?;
        let mut held_out = 0;
        splits.retain(|split| {
            held_out += split.test.len();
            held_out - split.test.len() < ENOUGH
        });
        for split in &mut splits {
            let held_out = BTreeSet::from_iter(&split.test);
            split.train.extend(
                copies
                    .iter()
                    .filter(|copy| self.originals_in(copy).iter().all(|clip| !held_out.contains(clip))),
            );
        }
        Ok(splits)
    }

    pub(crate) fn require_targets(&self) -> Result<&Targets> {
        let remedy = "wrap them in `Labelled` to calibrate, augment or add safeguards";
        self.targets.as_ref().ok_or_else(|| Error::data("the clips have no labels", remedy))
    }
}
