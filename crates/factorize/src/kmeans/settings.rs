//! The settings of k-means.

use crate::solvers::budget;
use sonodict_core::{Real, Result, Settings, check, parameters};
use sonodict_kernels::normalize;
use sonodict_kernels::parallel::*;
use std::borrow::Cow;

parameters! {
    optional_serde;
    /// k-means: minimises half the sum of the squared distances from each column to its nearest centre.
    ///
    /// An iteration of Lloyd's algorithm is one matrix product of `2 * rows * atoms * columns` operations.
    /// The start is k-means++ (Arthur and Vassilvitskii, 2007), on a sample when the columns are many.
    ///
    /// ```
    /// # use sonodict_factorize::{Context, DMatrix, Factorize, KMeans};
    /// let data = DMatrix::from_vec(1, 4, vec![0.0, 2.0, 100.0, 102.0]);
    /// let factors = KMeans::default().atoms(2).factorize(data, &Context::default())?;
    /// assert_eq!((factors.model.centres() * factors.activations).as_slice(), [1.0, 1.0, 101.0, 101.0]);
    /// # Ok::<(), sonodict_factorize::Error>(())
    /// ```
    pub struct KMeans {
        /// The number of centres.
        atoms: usize = 256,
        /// Whether to cluster directions: columns and centres are scaled to unit norm.
        spherical: bool = false,
        /// Whether a column activates every centre that is nearer than average, by how much nearer
        /// (Coates et al., 2011). Otherwise only the nearest is active: with 1, or if `spherical` with
        /// the column's length along it.
        soft: bool = false,
        /// The most passes over the data.
        iterations: usize = 50,
        /// Stop when an iteration gains at most this share of the objective that it reaches; 0 runs them all.
        tolerance: f64 = 1e-3,
        /// The number of runs, of which the best is kept.
        restarts: usize = 1,
    }
}

impl Settings for KMeans {
    fn check(&self) -> Result<()> {
        check::atoms("atoms", self.atoms)?;
        budget::check_training(self.iterations, self.tolerance, self.restarts)
    }
}

impl KMeans {
    /// Column-major `values` as they are compared with centres.
    pub(super) fn points<'a, T: Real>(&self, values: &'a [T], rows: usize) -> Cow<'a, [T]> {
        let mut points = Cow::Borrowed(values);
        if self.spherical {
            points.to_mut().par_chunks_mut(rows).with_min_len(256).for_each(|column| _ = normalize(column));
        }
        points
    }
}
