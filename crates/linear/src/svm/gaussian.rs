//! The Gaussian kernel as a matrix product.

use sonodict_core::{DMatrix, Error, Real, Result};
use sonodict_kernels::{columns_of_mut, gaussian_from_products, gemm, length, view};

/// Vectors in units in which the kernel is `exp(-|x - y|^2 / 2)`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Points<T> {
    pub vectors: DMatrix<T>,
    half_norms: Vec<T>,
}

/// Moves vectors to the units of [`Points`]. Centring keeps the expanded distances from cancelling.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Embedding<T> {
    pub means: Vec<T>,
    pub gamma: f64,
}

impl<T: Real> Embedding<T> {
    pub fn points(&self, mut vectors: DMatrix<T>) -> Result<Points<T>> {
        let scale = T::of((2.0 * self.gamma).sqrt());
        for vector in vectors.as_mut_slice().chunks_exact_mut(self.means.len()) {
            vector.iter_mut().zip(&self.means).for_each(|(value, &mean)| *value = (*value - mean) * scale);
        }
        Points::new(vectors)
    }
}

impl<T: Real> Points<T> {
    /// `vectors` has at least one row.
    pub fn new(vectors: DMatrix<T>) -> Result<Self> {
        let half_norm = |vector: &[T]| T::of(0.5 * length(vector).powi(2));
        let half_norms: Vec<T> = vectors.as_slice().chunks_exact(vectors.nrows()).map(half_norm).collect();
        if !half_norms.iter().all(|&norm| norm < T::max_value() / T::of(4.0)) {
            let remedy = "give finite values on the scale of the training data, or lower `svm-gamma`";
            return Err(Error::data("a vector's distance is out of the kernel's range", remedy));
        }
        Ok(Self { vectors, half_norms })
    }

    pub fn len(&self) -> usize {
        self.half_norms.len()
    }

    /// Writes the kernel between all these points and `other`'s from `start` on, as many as fit `out`.
    pub fn kernel_into(&self, other: &Self, start: usize, out: &mut [T]) {
        if out.is_empty() {
            return;
        }
        let theirs = view(&other.vectors).subcols(start, out.len() / self.len());
        gemm(columns_of_mut(out, self.len()), view(&self.vectors).transpose(), theirs);
        gaussian_from_products(out, &self.half_norms, &other.half_norms[start..]);
    }

    /// The kernel between these points, by row, and `other`'s.
    pub fn kernel(&self, other: &Self) -> DMatrix<T> {
        let mut values = vec![T::zero(); self.len() * other.len()];
        self.kernel_into(other, 0, &mut values);
        DMatrix::from_vec(self.len(), other.len(), values)
    }
}
