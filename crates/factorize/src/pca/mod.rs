//! Principal component analysis.

pub(crate) mod scatter;
pub(crate) mod sign;
#[cfg(test)]
mod tests;

use scatter::{Principal, Scatter};
use sonodict_core::{
    Clips, Context, DMatrix, Dictionary, Error, Factorize, Fit, Fitted, PoolsByMean, Real, Result, Settings,
    Source, Stage, Trace, check, parameters, saved_as_fields,
};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{columns_of, columns_of_mut, gemm, view};

/// The most components that are kept when their number is not set. Later ones are mostly noise, which
/// a standardiser would raise to the level of the rest.
const DEFAULT_ATOMS: usize = 32;
/// Above this many rows, it pays to look whether there are fewer columns.
const TALL: usize = 256;
/// The largest matrix that is decomposed.
const MOST_ROWS: usize = 8192;

parameters! {
    optional_serde;
    /// Principal component analysis: the orthonormal atoms `W` that minimise `|X - W W' X|^2`, where `X` is
    /// the data less its mean column.
    ///
    /// One pass over the data sums the covariance, at `rows^2 / 2` multiplications a column and in memory
    /// that does not grow with the data; then one eigendecomposition gives the atoms exactly (Hotelling, 1933).
    /// Each atom's largest entry is positive; in a tie, the first of them.
    ///
    /// ```
    /// # use sonodict_factorize::{Context, DMatrix, Factorize, Pca};
    /// let on_a_line = DMatrix::from_fn(2, 5, |row, column| ([3.0, 4.0][row] * column as f64) as f32);
    /// let factors = Pca::default().factorize(on_a_line, &Context::default())?;
    /// assert_eq!(factors.activations.shape(), (1, 5));
    /// assert!((factors.model.dictionary()[1] - 0.8).abs() < 1e-6);
    /// # Ok::<(), sonodict_factorize::Error>(())
    /// ```
    ///
    /// The model needs the mean of its data too, so it cannot be made from atoms alone:
    ///
    /// ```compile_fail,E0277
    /// # use sonodict_factorize::{DMatrix, Factorize, Pca};
    /// Pca::default().with_dictionary(DMatrix::<f32>::identity(2, 2));
    /// ```
    pub struct Pca {
        /// The number of components. If there is none: those along which the data varies, up to 32.
        atoms: Option<usize> = None,
    }
}

impl Settings for Pca {
    fn check(&self) -> Result<()> {
        self.atoms.map_or(Ok(()), |atoms| check::atoms("atoms", atoms))
    }
}

/// The mean and principal axes that [`Pca`] found. As a [`Stage`] it centres and projects each column.
#[derive(Clone, Debug)]
pub struct PcaModel<T: Real = f32> {
    mean: Vec<T>,
    dictionary: DMatrix<T>,
    variances: Vec<f64>,
}

impl<T: Real> Fit<T> for Pca {
    type Model = PcaModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<PcaModel<T>>> {
        self.check()?;
        check::some_clips(data.len())?;
        let rows = data.read(&[0])?.rows();
        let found = if rows > TALL && has_fewer_columns(data, rows.min(MOST_ROWS))? {
            Principal::of_tall(&*data.read_all()?)?
        } else if rows <= MOST_ROWS {
            let copy = |block: &[T]| DMatrix::from_column_slice(rows, block.len() / rows, block);
            Scatter::of_source(data, rows, copy, ctx)?.principal(self.atoms.unwrap_or(DEFAULT_ATOMS))?
        } else {
            let problem = format!("the covariance of {rows} rows is too large");
            return Err(Error::shape(problem, format!("keep to {MOST_ROWS} rows")));
        };
        let atoms = self.atoms.unwrap_or(found.significant::<T>().clamp(1, DEFAULT_ATOMS));
        check_components(
            atoms,
            rows.min(found.columns),
            if rows <= found.columns { "rows" } else { "columns" },
        )?;
        let mean = found.mean.into_iter().map(T::of).collect();
        let (mut dictionary, variances) =
            (found.axes.columns(0, atoms).map(T::of), found.variances[..atoms].to_vec());
        for atom in dictionary.as_mut_slice().chunks_exact_mut(rows) {
            if sign::leads_negative(atom.iter().copied()) {
                atom.iter_mut().for_each(|value| *value = -*value);
            }
        }
        Ok(Fitted::new(PcaModel { mean, dictionary, variances }, Trace::default()))
    }

    fn uses_labels(&self) -> bool {
        false
    }
}

impl<T: Real> Factorize<T> for Pca {}

fn has_fewer_columns<T: Real>(data: &dyn Source<T>, limit: usize) -> Result<bool> {
    let mut columns = 0;
    for index in 0..data.len() {
        columns += data.read(&[index])?.columns();
        if columns >= limit {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Requires that the `available` rows, columns or landmarks allow `atoms` components.
pub(crate) fn check_components(atoms: usize, available: usize, what: &str) -> Result<()> {
    if atoms <= available {
        return Ok(());
    }
    let problem = format!("{atoms} principal components are more than {available} {what} allow");
    Err(Error::setting("atoms", problem, format!("choose at most {available}, or leave it unset")))
}

impl<T: Real> PcaModel<T> {
    /// The principal axes: rows x atoms.
    pub fn dictionary(&self) -> &DMatrix<T> {
        &self.dictionary
    }

    /// The mean column of the training data.
    pub fn mean(&self) -> &[T] {
        &self.mean
    }

    /// The training data's sample variance along each axis, largest first.
    pub fn variances(&self) -> &[f64] {
        &self.variances
    }
}

impl<T: Real> Stage<T> for PcaModel<T> {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        const BLOCK: usize = 256;
        let (rows, atoms) = self.dictionary.shape();
        check::rows(clips.rows(), rows)?;
        check::size(atoms, clips.columns())?;
        let mut codes = vec![T::zero(); atoms * clips.columns()];
        let blocks = codes.par_chunks_mut(atoms * BLOCK).zip(clips.as_slice().par_chunks(rows * BLOCK));
        blocks.for_each(|(out, block)| {
            let mut centred = block.to_vec();
            for column in centred.chunks_exact_mut(rows) {
                column.iter_mut().zip(&self.mean).for_each(|(value, &mean)| *value -= mean);
            }
            gemm(columns_of_mut(out, atoms), view(&self.dictionary).transpose(), columns_of(&centred, rows));
        });
        clips.with_columns(DMatrix::from_vec(atoms, clips.columns(), codes))
    }

    fn as_dictionary(&self) -> Option<&dyn Dictionary<T>> {
        Some(self)
    }
}

impl<T: Real> PoolsByMean for PcaModel<T> {}

impl<T: Real> Dictionary<T> for PcaModel<T> {
    fn atoms(&self) -> DMatrix<T> {
        self.dictionary.clone()
    }
}

saved_as_fields!(PcaModel, "pca", |state, mean: vector, dictionary: matrix, variances: vector| {
    state.check_shapes(!dictionary.is_empty() && dictionary.shape() == (mean.len(), variances.len()))?;
    Ok(Self { mean, dictionary, variances })
});
