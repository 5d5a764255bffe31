//! A fitted convolutive dictionary and its encoder.

use super::sequences::Sequences;
use super::settings::ConvNmf;
use super::shift::{padded_columns, side_by_side};
use crate::atoms::{check_nonnegative_dictionary, unit_atoms};
use crate::fixed::FixedAtoms;
use crate::layout::panel::WIDTH;
use crate::solvers::multiplicative::{FLOOR, Updater};
use sonodict_core::{
    Axes, Budget, Clips, DMatrix, DMatrixView, Dictionary, Error, PoolsByMean, Real, Result, Stage, check,
    saved_as_fields,
};
use sonodict_kernels::{gemm_add, view, view_mut};

/// The dictionary that [`ConvNmf`] learns. As a [`Stage`], it gives the strength with which each atom
/// starts at each column of a clip.
///
/// ```
/// # use sonodict_factorize::{ConvNmf, DMatrix, Factorize};
/// let fade = ConvNmf::default().atom_frames(2).with_dictionary(DMatrix::from_vec(2, 1, vec![1.0, 0.5]))?;
/// let onsets = DMatrix::from_vec(1, 3, vec![0.0, 4.0, 0.0]);
/// assert_eq!(fade.reconstruct(onsets.as_view())?.as_slice(), [0.0, 4.0, 2.0]);
/// # Ok::<(), sonodict_factorize::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ConvNmfModel<T: Real = f32> {
    dictionary: DMatrix<T>,
    settings: ConvNmf,
}

impl<T: Real> ConvNmfModel<T> {
    pub(super) fn new(settings: &ConvNmf, dictionary: DMatrix<T>) -> Result<Self> {
        let settings = settings.clone().atoms(dictionary.ncols()).fixed_atoms(FixedAtoms::default());
        settings.divergence()?;
        check_nonnegative_dictionary(&dictionary)?;
        if !dictionary.nrows().is_multiple_of(settings.atom_frames) {
            let problem = format!(
                "{} does not divide the dictionary's {} rows",
                settings.atom_frames,
                dictionary.nrows()
            );
            return Err(Error::setting(
                "atom-frames",
                problem,
                "give the number of frames stacked in an atom",
            ));
        }
        Ok(Self { dictionary, settings })
    }

    /// `rows * atom_frames` x atoms: each atom's frames stacked, earliest first.
    pub fn dictionary(&self) -> &DMatrix<T> {
        &self.dictionary
    }

    /// The clip that `activations` (atoms x columns) stand for.
    pub fn reconstruct(&self, activations: DMatrixView<'_, T>) -> Result<DMatrix<T>> {
        let (rows, columns) = (self.rows(), activations.ncols());
        check::rows(activations.nrows(), self.dictionary.ncols())?;
        check::size(rows, columns)?;
        let mut clip = DMatrix::zeros(rows, columns);
        for delay in 0..self.settings.atom_frames.min(columns) {
            let (frames, onsets) = (view(&self.dictionary).subrows(delay * rows, rows), view(&activations));
            let out = view_mut(&mut clip).subcols_mut(delay, columns - delay);
            gemm_add(out, T::one(), frames, onsets.subcols(0, columns - delay));
        }
        Ok(clip)
    }

    fn rows(&self) -> usize {
        self.dictionary.nrows() / self.settings.atom_frames
    }

    /// Encodes each clip by itself, and keeps only what `summary` makes of its activations.
    pub(super) fn encode(
        &self,
        clips: &Clips<T>,
        axes: Axes,
        summary: fn(DMatrix<T>) -> Result<DMatrix<T>>,
    ) -> Result<Clips<T>> {
        let (frames, atoms) = (self.settings.atom_frames, self.dictionary.ncols());
        check::rows(clips.rows(), self.rows())?;
        check::nonnegative("convolutive NMF", clips.as_slice(), clips.rows())?;
        check::size(atoms, padded_columns(clips.lengths().max().unwrap_or(0)))?;
        let divergence = self.settings.divergence()?;
        let (unit, to_given) = unit_atoms(&self.dictionary);
        let unit = side_by_side(&unit.map(|value| value.max(T::of(FLOOR))), frames);
        let (updater, mass) = (Updater::new(&unit, frames, divergence), unit.sum());
        let budget = Budget {
            iterations: self.settings.encoding_iterations,
            tolerance: self.settings.encoding_tolerance,
        };
        clips.map(axes, |index| {
            let clip = Sequences::new(&[clips.clip_slice(index)], clips.rows(), frames, divergence);
            let (panels, level) = (clip.encode(&updater, mass, budget), clip.gain.recip());
            let mut codes = DMatrix::zeros(atoms, clips.span(index).len());
            for (column, code) in codes.as_mut_slice().chunks_exact_mut(atoms).enumerate() {
                panels[column / WIDTH].write_column(column % WIDTH, code);
                for (value, &to_given) in code.iter_mut().zip(&to_given) {
                    *value = if *value > T::of(2.0 * FLOOR) { *value * level * to_given } else { T::zero() };
                }
            }
            summary(codes)
        })
    }
}

impl<T: Real> Stage<T> for ConvNmfModel<T> {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        check::size(self.dictionary.ncols(), clips.columns())?;
        self.encode(clips, Axes::new(clips.axes().hop_seconds), Ok)
    }

    fn as_dictionary(&self) -> Option<&dyn Dictionary<T>> {
        Some(self)
    }
}

impl<T: Real> PoolsByMean for ConvNmfModel<T> {}

impl<T: Real> Dictionary<T> for ConvNmfModel<T> {
    fn atoms(&self) -> DMatrix<T> {
        self.dictionary.clone()
    }
}

saved_as_fields!(ConvNmfModel, "conv-nmf", |state, settings: setting, dictionary: matrix| {
    Self::new(&settings, dictionary).map_err(|cause| state.damaged(cause))
});
