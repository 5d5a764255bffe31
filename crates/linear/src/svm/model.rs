//! Prediction from support vectors.

use super::calibrate::{coupled, exp};
use super::gaussian::{Embedding, Points};
#[cfg(feature = "serde")]
use sonodict_core::State;
use sonodict_core::{Classifier, DMatrix, DMatrixView, Real, Restore, Result, Save, check};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{copied, gemm, product, view, view_mut};

/// A fitted [`Svm`](crate::Svm).
#[derive(Clone, Debug, PartialEq)]
pub struct SvmModel<T = f32> {
    pub(super) embedding: Embedding<T>,
    /// The support vectors, class after class.
    pub(super) support: Points<T>,
    /// The number of support vectors of each class. Only a class with no training vector has none.
    pub(super) counts: Vec<usize>,
    /// Classes x support vectors: a vector's weight for its own class against each other one.
    pub(super) coefficients: DMatrix<T>,
    /// The constant of the decision for the row's class against the column's.
    pub(super) biases: DMatrix<T>,
    pub(super) slope: f64,
}

impl<T: Real> SvmModel<T> {
    /// The `gamma` of the kernel `exp(-gamma |x - y|^2)`.
    pub fn gamma(&self) -> f64 {
        self.embedding.gamma
    }

    /// Pairs of classes x vectors, in libsvm's order: (0, 1), (0, 2) and so on, then (1, 2). A positive value
    /// speaks for the pair's first class. A pair with a class that had no training vector gives 0.
    pub fn decision_values(&self, vectors: DMatrixView<'_, T>) -> Result<DMatrix<T>> {
        let classes = self.counts.len();
        self.map_decisions(vectors, classes * (classes - 1) / 2, |decide, out| {
            let pairs =
                (0..classes).flat_map(|first| (first + 1..classes).map(move |second| (first, second)));
            out.iter_mut().zip(pairs).for_each(|(out, (first, second))| *out = decide(first, second));
        })
    }

    /// Has `write` fill a column of `rows` values for each vector, from that vector's decision function.
    fn map_decisions(
        &self,
        vectors: DMatrixView<'_, T>,
        rows: usize,
        write: impl Fn(&dyn Fn(usize, usize) -> T, &mut [T]) + Sync,
    ) -> Result<DMatrix<T>> {
        check::rows(vectors.nrows(), self.embedding.means.len())?;
        check::size(rows, vectors.ncols())?;
        let block = ((1 << 22) / self.biases.len().max(self.support.len())).clamp(1, 256);
        let mut all = DMatrix::from_vec(rows, vectors.ncols(), vec![T::zero(); rows * vectors.ncols()]);
        all.as_mut_slice().par_chunks_mut(rows * block).enumerate().try_for_each(|(index, out)| {
            let points = self.embedding.points(copied(vectors.columns(index * block, out.len() / rows)))?;
            let partial_decisions = self.partial_decisions(&points);
            for (vector, out) in out.chunks_exact_mut(rows).enumerate() {
                write(
                    &|a, b| {
                        partial_decisions[a][(b, vector)] - partial_decisions[b][(a, vector)]
                            + self.biases[(a, b)]
                    },
                    out,
                );
            }
            Ok(())
        })?;
        check::finite(all.as_slice(), rows)?;
        Ok(all)
    }

    /// For each class, other classes x points: what its support vectors add to its side of each decision.
    fn partial_decisions(&self, points: &Points<T>) -> Vec<DMatrix<T>> {
        let (kernel, mut start) = (self.support.kernel(points), 0);
        let term = |&count: &usize| {
            let mut term = DMatrix::zeros(self.counts.len(), points.len());
            gemm(
                view_mut(&mut term),
                view(&self.coefficients).subcols(start, count),
                view(&kernel).subrows(start, count),
            );
            start += count;
            term
        };
        self.counts.iter().map(term).collect()
    }
}

impl<T: Real> Classifier<T> for SvmModel<T> {
    fn probabilities(&self, vectors: DMatrixView<'_, T>) -> Result<DMatrix<T>> {
        let present: Vec<usize> = (0..self.counts.len()).filter(|&class| self.counts[class] > 0).collect();
        self.map_decisions(vectors, self.counts.len(), |decide, out| {
            for &class in &present {
                let others = present.iter().filter(|&&other| other != class);
                out[class] = coupled(others.map(|&other| decide(class, other)), self.slope);
            }
            let total: T = out.iter().copied().sum();
            out.iter_mut().for_each(|probability| *probability /= total);
        })
    }

    /// With `q` as in `coupled`, `d ln q_a / d decision_ab = slope q_a exp(-slope decision_ab)`, and a support
    /// vector `y` moves a decision by its coefficient times `kernel(x, y) 2 gamma (y - x)`.
    fn gradient(&self, vectors: DMatrixView<'_, T>, contrast: &[T]) -> Result<Option<DMatrix<T>>> {
        let (classes, slope) = (self.counts.len(), T::of(self.slope));
        check::rows(contrast.len(), classes)?;
        let present = Vec::from_iter((0..classes).filter(|&class| self.counts[class] > 0));
        let by_pair = self.map_decisions(vectors, classes * classes, |decide, out| {
            for &class in &present {
                let others = present.iter().copied().filter(|&other| other != class);
                let own = contrast[class]
                    * slope
                    * coupled(others.clone().map(|other| decide(class, other)), self.slope);
                for other in others {
                    let term = own * exp(-slope * decide(class, other));
                    out[class * classes + other] += term;
                    out[other * classes + class] -= term;
                }
            }
        })?;
        let points = self.embedding.points(copied(vectors))?;
        let mut weights = self.support.kernel(&points);
        let owners = (0..classes).flat_map(|class| std::iter::repeat_n(class, self.counts[class]));
        for (vector, weights) in weights.as_mut_slice().chunks_exact_mut(self.support.len()).enumerate() {
            for (at, (weight, class)) in weights.iter_mut().zip(owners.clone()).enumerate() {
                *weight *= (0..classes)
                    .map(|other| self.coefficients[(other, at)] * by_pair[(class * classes + other, vector)])
                    .sum();
            }
        }
        let (towards, scale) = (
            product(view(&self.support.vectors), view(&weights)),
            T::of((2.0 * self.embedding.gamma).sqrt()),
        );
        let totals = Vec::from_iter(
            weights.as_slice().chunks_exact(weights.nrows()).map(|own| own.iter().copied().sum::<T>()),
        );
        Ok(Some(DMatrix::from_fn(vectors.nrows(), vectors.ncols(), |row, vector| {
            scale * (towards[(row, vector)] - totals[vector] * points.vectors[(row, vector)])
        })))
    }
}

impl<T: Real> Save for SvmModel<T> {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        Ok(State::new(Self::KIND)
            .with("gamma", &self.embedding.gamma)
            .with("slope", &self.slope)
            .with_vector("means", &self.embedding.means)
            .with_matrix("support", &self.support.vectors)
            .with_indices("counts", &self.counts)
            .with_matrix("coefficients", &self.coefficients)
            .with_matrix("biases", &self.biases))
    }
}

impl<T: Real> Restore for SvmModel<T> {
    const KIND: &'static str = "svm";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let embedding = Embedding { means: state.vector("means")?, gamma: state.get("gamma")? };
        let (support, counts) = (state.matrix::<T>("support")?, state.indices("counts")?);
        let (coefficients, biases) = (state.matrix("coefficients")?, state.matrix("biases")?);
        let (classes, total) =
            (counts.len(), counts.iter().fold(0usize, |total, &count| total.saturating_add(count)));
        state.check_shapes(
            classes >= 2 && !support.is_empty() && support.shape() == (embedding.means.len(), total),
        )?;
        state
            .check_shapes(coefficients.shape() == (classes, total) && biases.shape() == (classes, classes))?;
        let slope: f64 = state.get("slope")?;
        if slope <= 0.0 || embedding.gamma <= 0.0 {
            return Err(state.damaged("its gamma or slope is not above zero"));
        }
        Ok(Self { embedding, support: Points::new(support)?, counts, coefficients, biases, slope })
    }
}

sonodict_core::serialized_as_state!(SvmModel<T>);
