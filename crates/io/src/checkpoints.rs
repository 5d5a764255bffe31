//! Trainers' states on disk.

use crate::model;
use sonodict_core::{Checkpoints, Error, Result, State};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Keeps [`Checkpoints`] as model files in a folder, so that training that was stopped can resume.
#[derive(Debug)]
pub struct CheckpointFolder {
    folder: PathBuf,
    interval: Duration,
    last_stored: Mutex<Instant>,
}

impl CheckpointFolder {
    /// Asks for a checkpoint at most once in each `interval`. The first one creates the folder.
    pub fn new(folder: impl Into<PathBuf>, interval: Duration) -> Self {
        Self { folder: folder.into(), interval, last_stored: Mutex::new(Instant::now()) }
    }

    fn path(&self, key: u64) -> PathBuf {
        self.folder.join(format!("{key:016x}.checkpoint"))
    }
}

impl Checkpoints for CheckpointFolder {
    fn load(&self, key: u64) -> Result<Option<State>> {
        match model::read(self.path(key)) {
            Ok(state) => Ok(Some(state)),
            Err(Error::Io { cause, .. }) if cause.kind() == std::io::ErrorKind::NotFound => Ok(None),
            // Training from the start gives the same result, so a damaged checkpoint only costs time.
            Err(Error::File { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn store(&self, key: u64, state: &State) -> Result<()> {
        model::write(self.path(key), state)?;
        *self.last_stored.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
        Ok(())
    }

    fn due(&self) -> bool {
        self.last_stored.lock().unwrap_or_else(PoisonError::into_inner).elapsed() >= self.interval
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::Scratch;

    #[test]
    fn a_stored_state_is_loaded_and_a_damaged_one_is_not() {
        let scratch = Scratch::new();
        let folder = CheckpointFolder::new(scratch.path("new"), Duration::ZERO);
        let state = State::new("trainer").with("step", &3);
        assert_eq!(folder.load(7).unwrap(), None);
        folder.store(7, &state).unwrap();
        assert_eq!((folder.load(7).unwrap(), folder.load(8).unwrap()), (Some(state), None));
        std::fs::write(folder.path(7), "damaged").unwrap();
        assert_eq!(folder.load(7).unwrap(), None);
    }

    #[test]
    fn a_checkpoint_is_due_only_after_the_interval() {
        assert!(CheckpointFolder::new("unused", Duration::ZERO).due());
        assert!(!CheckpointFolder::new("unused", Duration::MAX).due());
    }
}
