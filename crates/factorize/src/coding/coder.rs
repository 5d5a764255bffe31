//! A dictionary, prepared for sparse coding.

use super::gram::Gram;
use super::settings::ElasticNet;
use super::solver::SparseSolver;
use crate::atoms::check_dictionary;
#[cfg(feature = "serde")]
use sonodict_core::State;
use sonodict_core::{
    Clips, CowMatrix, DMatrix, DMatrixView, Dictionary, Error, PoolsByMean, Real, Restore, Result, Save,
    Settings, Stage, check, serialized_as_state,
};
use sonodict_kernels::parallel::*;
use std::sync::Arc;

impl ElasticNet {
    /// A coder on `dictionary` (rows x atoms). Atoms may have any length and sign, and may repeat.
    ///
    /// With no ridge, rounding would choose among atoms of one direction, and differently on another processor. So
    /// only the first is used, or under an L1 penalty the longest, which is the cheapest.
    pub fn coder<T: Real>(&self, dictionary: DMatrix<T>) -> Result<SparseCoder<T>> {
        self.coder_without(dictionary, None)
    }

    /// A coder that never uses the `duplicates`, which it finds itself if they are not given.
    fn coder_without<T: Real>(
        &self,
        dictionary: DMatrix<T>,
        duplicates: Option<Vec<usize>>,
    ) -> Result<SparseCoder<T>> {
        self.check()?;
        check::atoms("atoms", dictionary.ncols())?;
        check_dictionary(&dictionary)?;
        check::size(dictionary.ncols(), dictionary.ncols() + dictionary.nrows())?;
        let mut gram = Gram::new(&dictionary, self);
        let duplicates = duplicates.unwrap_or_else(|| gram.duplicates(self));
        for &atom in &duplicates {
            check::within("duplicates", atom, 0..=dictionary.ncols() - 1)?;
            gram.thresholds[atom] = T::infinity();
        }
        Ok(SparseCoder { settings: self.clone(), dictionary, duplicates, gram: Arc::new(gram) })
    }
}

/// A dictionary with the penalties of an [`ElasticNet`]. As a [`Stage`] it maps each column to its
/// code, which depends on that column alone.
#[derive(Clone, Debug)]
pub struct SparseCoder<T: Real = f32> {
    settings: ElasticNet,
    dictionary: DMatrix<T>,
    /// Saved with the model, so that it uses the same atoms on every processor.
    #[cfg_attr(not(feature = "serde"), expect(dead_code))]
    duplicates: Vec<usize>,
    gram: Arc<Gram<T>>,
}

impl<T: Real> SparseCoder<T> {
    /// Rows x atoms.
    pub fn dictionary(&self) -> &DMatrix<T> {
        &self.dictionary
    }

    /// The penalties.
    pub fn settings(&self) -> &ElasticNet {
        &self.settings
    }

    /// Atoms x columns, from rows x columns, on all threads.
    pub fn encode(&self, data: DMatrixView<'_, T>) -> Result<DMatrix<T>> {
        check::rows(data.nrows(), self.dictionary.nrows())?;
        let data = CowMatrix::from(data);
        check::finite(data.as_slice(), self.dictionary.nrows())?;
        self.encode_columns(data.as_slice())
    }

    /// A solver for one thread of a trainer, with codes in sparse form, warm starts and derivatives. To encode a
    /// stream, take an [`encoder`](Self::encoder).
    pub fn solver(&self) -> SparseSolver<T> {
        SparseSolver::new(&self.gram)
    }

    /// Checks a batch of a [`Trainer`](sonodict_core::Trainer): an id for each clip, the dictionary's rows, and no
    /// negative value unless codes are signed. An error names the clip by its id.
    pub fn check_batch(&self, ids: &[usize], clips: &Clips<T>) -> Result<()> {
        check::one_for_each_clip("ids", ids.len(), clips.len())?;
        check::rows(clips.rows(), self.dictionary.nrows())?;
        if self.settings.signed {
            return Ok(());
        }
        let check =
            |index| check::nonnegative("a nonnegative dictionary", clips.clip_slice(index), clips.rows());
        ids.iter().enumerate().try_for_each(|(index, id)| match check(index) {
            Err(Error::Data { problem, remedy, .. }) => {
                Err(Error::data(format!("clip {id}, {problem}"), remedy))
            }
            other => other,
        })
    }

    fn encode_columns(&self, values: &[T]) -> Result<DMatrix<T>> {
        const BLOCK: usize = 36;
        let (rows, atoms) = self.dictionary.shape();
        let columns = values.len() / rows;
        check::size(atoms, columns)?;
        let mut codes = vec![T::zero(); atoms * columns];
        let solve = |solver: &mut SparseSolver<T>, (codes, values): (&mut [T], &[T])| {
            solver.solve_dense(values, codes)
        };
        let blocks = codes.par_chunks_mut(atoms * BLOCK).zip(values.par_chunks(rows * BLOCK));
        blocks.map_init(|| self.solver(), solve).collect::<Result<()>>()?;
        Ok(DMatrix::from_vec(atoms, columns, codes))
    }
}

impl<T: Real> Stage<T> for SparseCoder<T> {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        check::rows(clips.rows(), self.dictionary.nrows())?;
        clips.with_columns(self.encode_columns(clips.as_slice())?)
    }

    fn as_dictionary(&self) -> Option<&dyn Dictionary<T>> {
        Some(self)
    }
}

impl<T: Real> PoolsByMean for SparseCoder<T> {}

impl<T: Real> Dictionary<T> for SparseCoder<T> {
    fn atoms(&self) -> DMatrix<T> {
        self.dictionary.clone()
    }
}

impl<T: Real> Save for SparseCoder<T> {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        let state = State::new(Self::KIND)
            .with("settings", &self.settings)
            .with_matrix("dictionary", &self.dictionary);
        Ok(if self.duplicates.is_empty() { state } else { state.with("duplicates", &self.duplicates) })
    }
}

impl<T: Real> Restore for SparseCoder<T> {
    const KIND: &'static str = "sparse-coder";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let duplicates =
            if state.settings.contains_key("duplicates") { state.get("duplicates")? } else { Vec::new() };
        let coder =
            state.get::<ElasticNet>("settings")?.coder_without(state.matrix("dictionary")?, Some(duplicates));
        coder.map_err(|cause| state.damaged(cause))
    }
}

serialized_as_state!(SparseCoder<T>);
