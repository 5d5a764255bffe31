//! Label-consistent NMF.

use super::blocks::block_sizes;
use sonodict_core::{Axes, Clips, Context, DMatrix, Fit, Fitted, Real, Result, Settings, Source, check};
use sonodict_factorize::{Factorize, SparseNmf, SparseNmfModel, default_sparsity};
use sonodict_kernels::normalize_columns;
use std::borrow::Cow;

sonodict_core::parameters! {
    optional_serde;
    /// Label-consistent NMF: minimises
    ///
    /// ```text
    /// 1/2 |V - W H|^2 + 1/2 |C - B H|^2 + sparsity sum(H) + ridge/2 |H|^2,    W, B, H >= 0,
    /// ```
    ///
    /// where a column of `C` is constant on the block of rows of its clip's class, and zero elsewhere. That
    /// is [`SparseNmf`] of `V` stacked on `C`, with the same cost and the same streaming, and with each atom
    /// of `W` stacked on `B` at unit length. The model keeps `W` alone, so its codes use no label. A clip's
    /// features are their mean. Any number of atoms works: with fewer than classes, classes share them.
    ///
    /// Reference: the rival method of Traoré, Berar and Rakotomamonjy, "Non-negative tensor dictionary learning".
    pub struct SupervisedNmf {
        /// The number of atoms.
        atoms: usize = 64,
        /// The weight of the codes' sum, in the data's units. `None` follows their scale, by [`default_sparsity`].
        #[builder(into)]
        sparsity: Option<f64> = None,
        /// The weight of half the codes' squared norm.
        ridge: f64 = 0.0,
        /// The squared norm of the label matrix, as a share of that of the data.
        label_weight: f64 = 0.01,
        /// The most passes over the data.
        iterations: usize = 20,
        /// Training stops when a pass changes the objective by less than this share. With 0 it runs every pass.
        tolerance: f64 = 1e-4,
        /// The number of starts, of which the best is kept.
        restarts: usize = 1,
    }
}

impl Settings for SupervisedNmf {
    fn check(&self) -> Result<()> {
        self.unsupervised().check()?;
        check::within("label-weight", self.label_weight, 0.0..=1e3)
    }
}

impl<T: Real> Fit<T> for SupervisedNmf {
    type Model = SparseNmfModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>> {
        self.check()?;
        let stacked = self.stack(data)?;
        let sparsity = self.sparsity.map_or_else(|| default_sparsity(data, ctx), Ok)?;
        let settings = self.unsupervised().sparsity(sparsity);
        let fitted = settings.fit(&stacked, ctx)?;

        let both = fitted.model.dictionary();
        let mut atoms = both.rows(0, both.nrows() - stacked.levels.len()).into_owned();
        normalize_columns(&mut atoms);
        let model = settings.with_dictionary(atoms)?;
        Ok(fitted.map(|_| model))
    }
}

impl SupervisedNmf {
    fn unsupervised(&self) -> SparseNmf {
        let model = SparseNmf::default().atoms(self.atoms).sparsity(self.sparsity).ridge(self.ridge);
        model.iterations(self.iterations).tolerance(self.tolerance).restarts(self.restarts)
    }

    fn stack<'a, T: Real>(&self, data: &'a dyn Source<T>) -> Result<Stacked<'a, T>> {
        let targets = data.require_targets()?;
        let (labels, sizes) = (targets.labels(), block_sizes(self.atoms, targets.classes()));
        let (mut energy, mut ones) = (0.0, 0);
        data.for_each_batch(|indices, clips| {
            energy += clips.as_slice().iter().map(|value| value.as_f64().powi(2)).sum::<f64>();
            ones += indices
                .iter()
                .zip(clips.lengths())
                .map(|(&clip, frames)| frames * sizes[labels[clip]])
                .sum::<usize>();
            Ok(())
        })?;
        let level = |&size: &usize| T::of((self.label_weight * energy * size as f64 / ones as f64).sqrt());
        Ok(Stacked { data, labels, levels: sizes.iter().map(level).collect() })
    }
}

/// Clips with their part of the label matrix below them. The rows of a block are equal, so one row for
/// each class, weighted by the size of its block, stands for them all.
struct Stacked<'a, T> {
    data: &'a dyn Source<T>,
    labels: &'a [usize],
    levels: Vec<T>,
}

impl<T: Real> Source<T> for Stacked<'_, T> {
    fn len(&self) -> usize {
        self.data.len()
    }

    fn read(&self, indices: &[usize]) -> Result<Cow<'_, Clips<T>>> {
        let clips = self.data.read(indices)?;
        let (bands, rows) = (clips.rows(), clips.rows() + self.levels.len());
        check::size(rows, clips.columns())?;
        let mut values = Vec::with_capacity(rows * clips.columns());
        for (at, &clip) in indices.iter().enumerate() {
            let (class, mut pattern) = (self.labels[clip], vec![T::zero(); self.levels.len()]);
            pattern[class] = self.levels[class];
            for frame in clips.clip_slice(at).chunks_exact(bands) {
                values.extend_from_slice(frame);
                values.extend_from_slice(&pattern);
            }
        }
        let matrix = DMatrix::from_vec(rows, clips.columns(), values);
        Clips::new(matrix, clips.lengths(), Axes::new(clips.axes().hop_seconds)).map(Cow::Owned)
    }
}
