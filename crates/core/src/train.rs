use crate::context::Context;
use crate::error::Result;
use crate::save::Restore;
use crate::source::Source;
use crate::trainer::Trainer;
use sonodict_kernels::Real;
#[cfg(feature = "serde")]
use {
    crate::state::State,
    std::hash::{DefaultHasher, Hash, Hasher},
};

/// Runs `trainer` to its end on `data`. If `ctx` has checkpoints, it resumes from them and stores them.
pub fn train<T: Real, R: Trainer<T> + Restore>(
    mut trainer: R,
    data: &dyn Source<T>,
    ctx: &Context,
) -> Result<R> {
    #[cfg(feature = "serde")]
    let mut checkpoints = None;
    #[cfg(feature = "serde")]
    if let Some(store) = &ctx.checkpoints {
        let key = fingerprint(&trainer.save()?, data)?;
        if let Some(state) = store.load(key)? {
            trainer = R::restore(&state)?;
        }
        checkpoints = Some((store, key));
    }
    let mut batch = trainer.next_batch();
    while let Some(ids) = batch {
        trainer.step(data.statistics(&trainer, &ids, &ids)?, ctx)?;
        batch = trainer.next_batch();
        #[cfg(feature = "serde")]
        if let Some((store, key)) = checkpoints
            && (batch.is_none() || store.due())
        {
            store.store(key, &trainer.save()?)?;
        }
        let (done, total) = trainer.progress();
        ctx.progress(R::KIND, if batch.is_none() { total } else { done }, total)?;
    }
    Ok(trainer)
}

/// Covers the starting state and every clip, so that a checkpoint of another run is never taken.
#[cfg(feature = "serde")]
fn fingerprint<T: Real>(start: &State, data: &dyn Source<T>) -> Result<u64> {
    fn add(state: &State, hasher: &mut DefaultHasher) {
        (&state.kind, &state.settings).hash(hasher);
        state.tensors.values().for_each(|tensor| hasher.write(tensor.values().as_bytes()));
        state.parts.iter().for_each(|part| add(part, hasher));
    }
    let mut hasher = DefaultHasher::new();
    add(start, &mut hasher);
    data.targets().map(|targets| targets.labels()).hash(&mut hasher);
    data.for_each_batch(|_, clips| {
        clips.lengths().for_each(|length| hasher.write_usize(length));
        hasher.write(bytemuck::cast_slice(clips.as_slice()));
        Ok(())
    })?;
    Ok(hasher.finish())
}
