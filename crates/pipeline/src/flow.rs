//! All clips of an experiment on their way through a pipeline. Steps are applied only when a learner
//! needs their result, so that wide activations are pooled before they are ever stored.

use crate::chain::{Chain, Merge, Node};
use crate::store::Store;
use rayon::prelude::*;
use sonodict_core::{Clips, Context, Fitted, Piece, Real, Result, Source, Stage, Statistics, Trainer, check};
use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) type Shared<'a, T> = Arc<dyn Source<T> + 'a>;

/// Stands for a list of steps and the clips that they were fitted on.
pub(crate) type Key = blake3::Hash;

#[derive(Clone)]
pub(crate) struct Flow<'a, T> {
    clips: Shared<'a, T>,
    pending: Vec<Node<T>>,
    /// Whether `clips` works out each clip when it is read.
    computed: bool,
    pub(crate) key: Key,
    /// Whether the result depends on which clips are for training.
    pub(crate) fitted: bool,
    ctx: &'a Context,
}

impl<'a, T: Real> Flow<'a, T> {
    pub(crate) fn start(clips: &'a dyn Source<T>, ctx: &'a Context) -> Self {
        let clips = Arc::new(Borrowed(clips));
        Self { clips, pending: Vec::new(), computed: false, key: blake3::hash(&[]), fitted: false, ctx }
    }

    /// The key of this flow after a step that was fitted on the clips `training`, if on any.
    pub(crate) fn key_after(&self, identity: &str, training: &[usize]) -> Key {
        let mut hasher = blake3::Hasher::new_keyed(self.key.as_bytes());
        hasher.update(identity.as_bytes()).update(&[0]).update(bytemuck::cast_slice(training)).finalize()
    }

    pub(crate) fn then(mut self, node: Node<T>, key: Key, fitted: bool) -> Self {
        self.pending.push(node);
        Self { key, fitted: self.fitted || fitted, ..self }
    }

    /// A flow that goes on from clips which a step works out as they are read.
    pub(crate) fn from_computed(clips: Shared<'a, T>, key: Key, ctx: &'a Context) -> Self {
        Self { clips, pending: Vec::new(), computed: true, key, fitted: true, ctx }
    }

    /// The merged outputs of branches, for the first `clips` clips of each.
    pub(crate) fn merged(branches: Vec<Self>, merge: Merge, clips: usize, key: Key) -> Self {
        let (fitted, ctx) = (branches.iter().any(|branch| branch.fitted), branches[0].ctx);
        Self { fitted, ..Self::from_computed(Arc::new(Merged { branches, merge, clips }), key, ctx) }
    }

    /// Applies the pending steps once and stores the result, so that it can be read many times. Up to `most_bytes`
    /// of it stay in memory.
    ///
    /// A result is made again at each read instead if that is cheaper: when it comes from compression or the like,
    /// or when it is over `most_bytes` and no smaller than its input, as overlapping patches are.
    pub(crate) fn materialise(self, memo: &Memo<'a, T>, most_bytes: usize) -> Result<Self> {
        if self.pending.is_empty() && !self.computed {
            return Ok(self);
        }
        let Self { key, fitted, ctx, .. } = self;
        let materialised = |clips| Self { clips, pending: Vec::new(), computed: false, key, fitted, ctx };
        if let Some(clips) = memo.lock().clips.get(&key) {
            return Ok(materialised(clips.clone()));
        }
        let stages: [Arc<dyn Stage<T>>; 1] = [Arc::new(Chain(self.pending.clone()))];
        if let Some(remote) = self.clips.transformed(&stages)? {
            memo.keep_clips(key, remote.clone(), 0, ctx);
            return Ok(materialised(remote));
        }
        let is_cheap = !self.fitted && !self.computed && self.pending.iter().all(Node::is_local);
        if is_cheap || self.grows_past(most_bytes)? {
            return Ok(self);
        }
        let (count, mut store) = (self.len(), Store::new(most_bytes).expecting(self.len()));
        self.for_each_group(&Vec::from_iter(0..count), &mut |clips| {
            store.push(clips)?;
            ctx.progress("features", store.len(), count)
        })?;
        let bytes = store.bytes_in_memory();
        let clips: Shared<'a, T> = Arc::new(store);
        memo.keep_clips(key, clips.clone(), bytes, ctx);
        Ok(materialised(clips))
    }

    /// Whether the pending steps, unless they pool, give over `most_bytes` and no less than they take. It is
    /// estimated from three clips.
    fn grows_past(&self, most_bytes: usize) -> Result<bool> {
        let probes: Vec<usize> = (0..self.len()).step_by(self.len().div_ceil(3).max(1)).collect();
        let sides = [self.clips.read(&probes)?, self.read(&probes)?];
        let pools = sides[0].columns() > probes.len() && sides[1].columns() == probes.len();
        let [before, after] =
            sides.map(|clips| size_of_val(clips.as_slice()) / probes.len().max(1) * self.len());
        Ok(!pools && after >= before && after > most_bytes)
    }

    /// The clips at `indices` after all steps, worked out a batch at a time.
    pub(crate) fn collect(&self, indices: &[usize]) -> Result<Option<Clips<T>>> {
        let mut all: Option<Clips<T>> = None;
        self.for_each_group(indices, &mut |clips| {
            match &mut all {
                Some(all) => all.append(&clips)?,
                None => all.insert(clips).reserve_for(indices.len(), usize::MAX),
            }
            self.ctx.check_cancelled()
        })?;
        Ok(all)
    }

    /// Visits the clips at `indices` after all steps. A thread reads a few, and takes them through the steps while
    /// they are in its cache.
    fn for_each_group(
        &self,
        mut indices: &[usize],
        visit: &mut dyn FnMut(Clips<T>) -> Result<()>,
    ) -> Result<()> {
        const GROUPS_A_THREAD: usize = 32;
        let (steps, mut size, mut groups) = (Chain(self.pending.clone()), 2, 1);
        while !indices.is_empty() {
            let (wave, later) = indices.split_at(indices.len().min(size * groups));
            let work = |group: &[usize]| {
                let clips = self.clips.read(group)?;
                let fitting = steps.group_size(&clips);
                Ok((
                    fitting,
                    if self.pending.is_empty() { clips.into_owned() } else { steps.transform(&clips)? },
                ))
            };
            let results: Vec<Result<_>> = wave.par_chunks(size).with_max_len(1).map(work).collect();
            // The first clips may be much shorter than the rest, so their size is trusted only so far.
            (indices, size, groups) = (later, 32 * size, GROUPS_A_THREAD * rayon::current_num_threads());
            for result in results {
                let (fitting, clips) = result?;
                size = size.min(fitting);
                visit(clips)?;
            }
        }
        Ok(())
    }
}

impl<T: Real> Source<T> for Flow<'_, T> {
    fn len(&self) -> usize {
        self.clips.len()
    }

    fn read(&self, indices: &[usize]) -> Result<Cow<'_, Clips<T>>> {
        if self.pending.is_empty() {
            return self.clips.read(indices);
        }
        self.clips.read_through(indices, &Chain(self.pending.clone())).map(Cow::Owned)
    }

    fn read_through(&self, indices: &[usize], stage: &dyn Stage<T>) -> Result<Clips<T>> {
        if self.pending.is_empty() {
            return self.clips.read_through(indices, stage);
        }
        stage.transform(&*self.read(indices)?)
    }

    fn statistics(&self, trainer: &dyn Trainer<T>, indices: &[usize], ids: &[usize]) -> Result<Statistics> {
        if self.pending.is_empty() {
            return self.clips.statistics(trainer, indices, ids);
        }
        match self.collect(indices)? {
            Some(clips) => trainer.statistics(ids, &clips),
            None => Ok(Statistics::default()),
        }
    }
}

struct Borrowed<'a, T>(&'a dyn Source<T>);

impl<T: Real> Source<T> for Borrowed<'_, T> {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn read(&self, indices: &[usize]) -> Result<Cow<'_, Clips<T>>> {
        self.0.read(indices)
    }

    fn statistics(&self, trainer: &dyn Trainer<T>, indices: &[usize], ids: &[usize]) -> Result<Statistics> {
        self.0.statistics(trainer, indices, ids)
    }

    fn transformed(&self, stages: &[Arc<dyn Stage<T>>]) -> Result<Option<Arc<dyn Source<T>>>> {
        self.0.transformed(stages)
    }

    fn read_through(&self, indices: &[usize], stage: &dyn Stage<T>) -> Result<Clips<T>> {
        self.0.read_through(indices, stage)
    }
}

struct Merged<'a, T> {
    branches: Vec<Flow<'a, T>>,
    merge: Merge,
    clips: usize,
}

impl<T: Real> Source<T> for Merged<'_, T> {
    fn len(&self) -> usize {
        self.clips
    }

    fn read(&self, indices: &[usize]) -> Result<Cow<'_, Clips<T>>> {
        // A few clips at a time, so that the branches' outputs are never held beside the whole result.
        const CLIPS: usize = 256;
        let merged = |indices: &[usize]| {
            let outputs = self.branches.iter().map(|branch| branch.read(indices).map(Cow::into_owned));
            self.merge.apply(&outputs.collect::<Result<Vec<_>>>()?)
        };
        let (first, rest) = indices.split_at(CLIPS.min(indices.len()));
        let mut all = merged(first)?;
        check::size(all.rows(), all.columns() / first.len().max(1) * indices.len())?;
        all.reserve_for(if rest.is_empty() { 0 } else { indices.len() }, usize::MAX);
        rest.chunks(CLIPS).try_for_each(|indices| all.append(&merged(indices)?))?;
        Ok(Cow::Owned(all))
    }
}

/// Results that later folds, trials or inner folds can use again.
pub(crate) struct Memo<'a, T>(Mutex<Kept<'a, T>>);

struct Kept<'a, T> {
    clips: HashMap<Key, Shared<'a, T>>,
    pieces: HashMap<Key, Fitted<Piece<T>>>,
    bytes: usize,
}

impl<T> Default for Memo<'_, T> {
    fn default() -> Self {
        Self(Mutex::new(Kept { clips: HashMap::new(), pieces: HashMap::new(), bytes: 0 }))
    }
}

impl<'a, T: Real> Memo<'a, T> {
    fn lock(&self) -> MutexGuard<'_, Kept<'a, T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps `clips` if there is room. Small results always have room, as they save the most work.
    fn keep_clips(&self, key: Key, clips: Shared<'a, T>, bytes: usize, ctx: &Context) {
        let (mut kept, most) = (self.lock(), ctx.memory_bytes());
        let room = most.saturating_add(if bytes < most / 8 { most } else { most / 2 });
        if kept.bytes + bytes <= room {
            kept.bytes += bytes;
            kept.clips.insert(key, clips);
        }
    }

    /// The piece kept under `key`, or else the one that `fit` gives.
    pub(crate) fn piece(
        &self,
        key: Key,
        fit: impl FnOnce() -> Result<Fitted<Piece<T>>>,
    ) -> Result<Fitted<Piece<T>>> {
        if let Some(piece) = self.lock().pieces.get(&key) {
            return Ok(piece.clone());
        }
        let piece = fit()?;
        self.lock().pieces.insert(key, piece.clone());
        Ok(piece)
    }
}
