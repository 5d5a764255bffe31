use crate::error::{Error, Result};
#[cfg(feature = "serde")]
use crate::state::State;
use sonodict_kernels::Random;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

/// Watches long work from outside. Library code never prints; it tells its observer.
///
/// ```
/// # use sonodict_core::{Context, Observer};
/// struct Log;
/// impl Observer for Log {
///     fn warning(&self, message: &str) { eprintln!("warning: {message}") }
/// }
/// let ctx = Context::default().with_observer(std::sync::Arc::new(Log));
/// ```
pub trait Observer: Send + Sync {
    /// `done` of `total` units of `task` are finished.
    fn progress(&self, _task: &str, _done: usize, _total: usize) {}
    /// Something is suspect, but the work goes on.
    fn warning(&self, _message: &str) {}
    /// Whether to stop with [`Error::Cancelled`].
    fn cancelled(&self) -> bool {
        false
    }
}

/// Keeps the state of [`Trainer`](crate::Trainer)s, so that training that was stopped resumes to the
/// result it would have had. A key stands for one trainer's settings, seed and data.
///
/// ```
/// # use sonodict_core::{Checkpoints, Result, State};
/// # use std::{collections::HashMap, sync::Mutex};
/// struct InMemory(Mutex<HashMap<u64, State>>);
/// impl Checkpoints for InMemory {
///     fn load(&self, key: u64) -> Result<Option<State>> { Ok(self.0.lock().unwrap().get(&key).cloned()) }
///     fn store(&self, key: u64, state: &State) -> Result<()> {
///         self.0.lock().unwrap().insert(key, state.clone());
///         Ok(())
///     }
/// }
/// let ctx = sonodict_core::Context::default().with_checkpoints(std::sync::Arc::new(InMemory(Mutex::default())));
/// ```
#[cfg(feature = "serde")]
pub trait Checkpoints: Send + Sync {
    /// The last state stored under `key`.
    fn load(&self, key: u64) -> Result<Option<State>>;
    /// Replaces the state under `key`.
    fn store(&self, key: u64, state: &State) -> Result<()>;
    /// Whether the step just taken is worth storing. The last step always is.
    fn due(&self) -> bool {
        true
    }
}

/// What a fit needs besides settings and data: a seed, an observer and a place for checkpoints.
///
/// Work runs on the current rayon pool, and its result does not depend on the pool's size.
#[derive(Clone, Default)]
pub struct Context {
    seed: u64,
    memory_bytes: Option<usize>,
    observer: Option<Arc<dyn Observer>>,
    /// The warnings of each [`recording`](Self::recording) that is under way.
    records: Vec<Arc<Mutex<BTreeSet<String>>>>,
    #[cfg(feature = "serde")]
    pub(crate) checkpoints: Option<Arc<dyn Checkpoints>>,
}

impl std::fmt::Debug for Context {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Context").field("seed", &self.seed).finish_non_exhaustive()
    }
}

impl Context {
    /// Sets the seed of every random choice. The default is 0.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sends progress and warnings to `observer`, which can also cancel.
    #[must_use]
    pub fn with_observer(self, observer: Arc<dyn Observer>) -> Self {
        Self { observer: Some(observer), ..self }
    }

    /// Makes trainers store their state in `checkpoints` and resume from it.
    #[must_use]
    #[cfg(feature = "serde")]
    pub fn with_checkpoints(self, checkpoints: Arc<dyn Checkpoints>) -> Self {
        Self { checkpoints: Some(checkpoints), ..self }
    }

    /// Sets the size past which an intermediate result goes to a temporary file, or is made again when it is
    /// read. It never changes a result. The default is 192 MiB.
    #[must_use]
    pub fn with_memory_bytes(self, bytes: usize) -> Self {
        Self { memory_bytes: Some(bytes), ..self }
    }

    /// The most that one intermediate result holds in memory.
    pub fn memory_bytes(&self) -> usize {
        self.memory_bytes.unwrap_or(192 << 20)
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Reports progress, and fails if the observer has cancelled.
    pub fn progress(&self, task: &str, done: usize, total: usize) -> Result<()> {
        if let Some(observer) = &self.observer {
            observer.progress(task, done, total);
        }
        self.check_cancelled()
    }

    /// Fails if the observer has cancelled.
    pub fn check_cancelled(&self) -> Result<()> {
        match &self.observer {
            Some(observer) if observer.cancelled() => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }

    /// Passes a warning to the observer.
    pub fn warn(&self, message: impl AsRef<str>) {
        if let Some(observer) = &self.observer {
            observer.warning(message.as_ref());
        }
        for record in &self.records {
            record.lock().unwrap_or_else(PoisonError::into_inner).insert(message.as_ref().into());
        }
    }

    /// Runs `work`, and also returns what it warned of: each message once, and sorted, since threads warn in any order.
    pub fn recording<R>(&self, work: impl FnOnce(&Self) -> Result<R>) -> Result<(R, Vec<String>)> {
        let (record, mut ctx) = (Arc::default(), self.clone());
        ctx.records.push(Arc::clone(&record));
        let result = work(&ctx)?;
        let warnings = std::mem::take(&mut *record.lock().unwrap_or_else(PoisonError::into_inner));
        Ok((result, warnings.into_iter().collect()))
    }

    /// Random stream number `stream` of this seed.
    pub fn random(&self, stream: u64) -> Random {
        Random::new(self.seed, stream)
    }

    /// This context with an unrelated seed, for restart, class or branch number `index`.
    #[must_use]
    pub fn fork(&self, index: u64) -> Self {
        self.clone().with_seed(self.random(!index).bits())
    }
}
