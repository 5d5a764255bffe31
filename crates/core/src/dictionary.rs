use nalgebra::DMatrix;
use sonodict_kernels::Real;

/// A fitted value that has atoms: the shapes in whose terms it describes its input.
///
/// A step of your own also returns itself from [`Stage::as_dictionary`](crate::Stage::as_dictionary) or
/// [`Featurizer::feature_dictionary`](crate::Featurizer::feature_dictionary). Explanations and reports then draw
/// its atoms.
pub trait Dictionary<T: Real> {
    /// Input rows x atoms. An atom of several frames has them stacked, earliest first.
    fn atoms(&self) -> DMatrix<T>;

    /// Frames x time atoms, for a model whose features are a flattened matrix of atoms x time atoms.
    fn time_atoms(&self) -> Option<DMatrix<T>> {
        None
    }

    /// The atoms as patches of bands x frames, for a model that looks for each at every frequency. Output row `i`
    /// belongs to patch `i % patches`.
    fn patches(&self) -> Option<Vec<DMatrix<T>>> {
        None
    }
}
