//! The ordinary fit on clips that live elsewhere, and the workers' half of a training step.

use crate::arrays::Arrays;
use crate::fitted::Fitted;
use crate::run::{Caller, run};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use sonodict::io::model::{from_bytes, to_bytes};
use sonodict::{Clips, Error, Restore, Result, Save, Source, Stage, Statistics, Trainer, catalog};
use std::borrow::Cow;
use std::sync::Arc;

/// A source behind a `sonodict.dask._shards.Shards`.
pub struct Remote {
    pub shards: Arc<Py<PyAny>>,
    pub clips: usize,
    pub caller: Arc<Caller>,
}

impl Remote {
    fn ask<R: Send + 'static>(
        &self,
        errand: impl FnOnce(&Bound<PyAny>) -> PyResult<R> + Send + 'static,
    ) -> Result<R> {
        let shards = self.shards.clone();
        self.caller.ask(move |py| errand(shards.bind(py)))
    }

    fn fetch(&self, indices: &[usize], stages: Vec<Fitted>) -> Result<Clips> {
        let arguments = (indices.to_vec(), stages);
        self.ask(|shards| shards.call_method1("read", arguments)?.extract::<Arrays>()?.to_clips())
    }
}

impl Source<f32> for Remote {
    fn len(&self) -> usize {
        self.clips
    }

    fn read(&self, indices: &[usize]) -> Result<Cow<'_, Clips>> {
        self.fetch(indices, Vec::new()).map(Cow::Owned)
    }

    fn read_through(&self, indices: &[usize], stage: &dyn Stage<f32>) -> Result<Clips> {
        self.fetch(indices, vec![stage.save()?.into()])
    }

    fn statistics(&self, trainer: &dyn Trainer<f32>, indices: &[usize], ids: &[usize]) -> Result<Statistics> {
        let state = trainer.save_for_statistics(ids)?;
        if catalog::<f32>().trainer_of(&state.kind).is_none() {
            return trainer.statistics(ids, &*self.read(indices)?);
        }
        let arguments = (to_bytes(&state)?, indices.to_vec(), ids.to_vec());
        let merged: PyBackedBytes =
            self.ask(|shards| Ok(shards.call_method1("statistics", arguments)?.extract()?))?;
        Statistics::restore(&from_bytes(&merged)?)
    }

    fn transformed(&self, stages: &[Arc<dyn Stage<f32>>]) -> Result<Option<Arc<dyn Source<f32>>>> {
        let stages = stages.iter().map(|stage| stage.save().map(Fitted::from)).collect::<Result<Vec<_>>>()?;
        let (clips, caller) = (self.clips, self.caller.clone());
        self.ask(move |shards| {
            // Clips that have become one vector each come home, and all others stay where they are.
            let result = shards.call_method1("transformed", (stages,))?;
            Ok(Some(match result.extract::<Arrays>() {
                Ok(vectors) => Arc::new(vectors.to_clips()?) as Arc<dyn Source<f32>>,
                Err(_) => Arc::new(Self { shards: Arc::new(result.unbind()), clips, caller }),
            }))
        })
    }
}

/// The saved statistics of `clips`, which the saved `trainer` knows as `ids`.
#[pyfunction]
pub fn statistics(py: Python, trainer: &[u8], ids: Vec<usize>, clips: Arrays) -> PyResult<Vec<u8>> {
    clips.lend::<f32, _>(|source| {
        run(py, 0, |_| {
            let state = from_bytes(trainer)?;
            let restore = catalog::<f32>().trainer_of(&state.kind).ok_or_else(|| {
                let problem = format!("the trainer `{}` is unknown to this worker", state.kind);
                Error::data(problem, "install one release of sonodict on all machines")
            })?;
            to_bytes(&restore(&state)?.statistics(&ids, &*source.read_all()?)?.save()?)
        })
    })
}

/// Adds up saved statistics, in the order given.
#[pyfunction]
pub fn merge(py: Python, parts: Vec<PyBackedBytes>) -> PyResult<Vec<u8>> {
    run(py, 0, |_| {
        let mut whole = Statistics::default();
        parts.iter().try_for_each(|part| whole.merge(Statistics::restore(&from_bytes(part)?)?))?;
        to_bytes(&whole.save()?)
    })
}
