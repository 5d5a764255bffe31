//! Fitted centres, and the codes that they give.

use super::nearest::Centres;
use super::settings::KMeans;
use crate::atoms::check_dictionary;
use crate::layout::panel::WIDTH;
use sonodict_core::{
    Clips, DMatrix, Dictionary, PoolsByMean, Real, Result, Settings, Stage, check, saved_as_fields,
};
use sonodict_kernels::parallel::*;

/// The centres that [`KMeans`] finds. As a [`Stage`], it turns columns into their activations.
///
/// ```
/// # use sonodict_factorize::{DMatrix, Factorize, KMeans, Stage};
/// let model = KMeans::default().with_dictionary(DMatrix::from_vec(1, 3, vec![0.0, 5.0, 9.0]))?;
/// assert_eq!(model.transform_matrix(DMatrix::from_element(1, 1, 4.0).as_view())?.as_slice(), [0.0, 1.0, 0.0]);
/// # Ok::<(), sonodict_factorize::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct KMeansModel<T: Real = f32> {
    centres: DMatrix<T>,
    settings: KMeans,
}

impl<T: Real> KMeansModel<T> {
    pub(super) fn new(settings: &KMeans, centres: DMatrix<T>) -> Result<Self> {
        let settings = settings.clone().atoms(centres.ncols());
        settings.check()?;
        check_dictionary(&centres)?;
        Ok(Self { centres, settings })
    }

    /// Rows x atoms.
    pub fn centres(&self) -> &DMatrix<T> {
        &self.centres
    }
}

impl<T: Real> Stage<T> for KMeansModel<T> {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        let (rows, atoms) = self.centres.shape();
        check::rows(clips.rows(), rows)?;
        check::size(atoms, clips.columns())?;
        // Given centres may be of any length.
        let directions =
            DMatrix::from_column_slice(rows, atoms, &self.settings.points(self.centres.as_slice(), rows));
        let (centres, points) = (Centres::new(&directions), self.settings.points(clips.as_slice(), rows));
        let mut codes = DMatrix::from_vec(atoms, clips.columns(), vec![T::zero(); atoms * clips.columns()]);
        if self.settings.soft {
            let panels =
                points.par_chunks(rows * WIDTH).zip(codes.as_mut_slice().par_chunks_mut(atoms * WIDTH));
            panels.for_each(|(points, codes)| {
                let margins = centres.margins(points);
                codes
                    .chunks_exact_mut(atoms)
                    .enumerate()
                    .for_each(|(lane, code)| margins.write_column(lane, code));
            });
        } else {
            for (column, label) in centres.nearest(&points).into_iter().enumerate() {
                let along = || {
                    length_along(
                        &clips.as_slice()[column * rows..][..rows],
                        &self.centres.as_slice()[label * rows..][..rows],
                    )
                };
                codes[(label, column)] = if self.settings.spherical { along() } else { T::one() };
            }
        }
        clips.with_columns(codes)
    }

    fn as_dictionary(&self) -> Option<&dyn Dictionary<T>> {
        Some(self)
    }
}

impl<T: Real> PoolsByMean for KMeansModel<T> {}

impl<T: Real> Dictionary<T> for KMeansModel<T> {
    fn atoms(&self) -> DMatrix<T> {
        self.centres.clone()
    }
}

/// The nonnegative multiple of `centre` that is nearest to `column`.
fn length_along<T: Real>(column: &[T], centre: &[T]) -> T {
    let inner = |a: &[T]| a.iter().zip(centre).map(|(a, b)| a.as_f64() * b.as_f64()).sum::<f64>();
    T::of(inner(column).max(0.0) / inner(centre).max(f64::MIN_POSITIVE))
}

saved_as_fields!(KMeansModel, "k-means", |state, settings: setting, centres: matrix| {
    Self::new(&settings, centres).map_err(|cause| state.damaged(cause))
});
