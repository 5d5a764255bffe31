//! Adam, applied to each panel of weights while its gradient is still in the cache.

use super::pass::Pass;
use crate::adam::{bias_correction, update};
use sonodict_core::{DMatrix, Real};
use sonodict_kernels::parallel::*;

/// The columns of a layer that one thread updates at once.
const PANEL: usize = 128;

pub(super) struct Adam<T> {
    learning_rate: f64,
    steps: f64,
    /// For each layer, the running means of the gradient and of its square.
    moments: Vec<[Vec<T>; 2]>,
}

impl<T: Real> Adam<T> {
    pub fn new(layers: &[DMatrix<T>], learning_rate: f64) -> Self {
        let zeros = |layer: &DMatrix<T>| [vec![T::zero(); layer.len()], vec![T::zero(); layer.len()]];
        Self { learning_rate, steps: 0.0, moments: layers.iter().map(zeros).collect() }
    }

    /// One step on the mean loss of `passes`, which hold `columns` columns in all.
    pub fn step(&mut self, layers: &mut [DMatrix<T>], passes: &[Pass<T>], columns: usize) {
        self.steps += 1.0;
        let (rate, share) =
            (T::of(self.learning_rate * bias_correction(self.steps)), T::of(1.0 / columns as f64));
        layers.par_iter_mut().zip(&mut self.moments).enumerate().for_each(
            |(index, (layer, [means, squares]))| {
                let (units, size) = (layer.nrows(), layer.nrows() * PANEL);
                let moments = means.par_chunks_mut(size).zip(squares.par_chunks_mut(size));
                let panels = layer.as_mut_slice().par_chunks_mut(size).zip(moments);
                panels.enumerate().for_each(|(panel, (weights, (means, squares)))| {
                    let mut gradient = vec![T::zero(); weights.len()];
                    let inputs = panel * PANEL..panel * PANEL + weights.len() / units;
                    passes
                        .iter()
                        .for_each(|pass| pass.add_gradient(index, inputs.clone(), share, &mut gradient));
                    update(weights, means, squares, &gradient, rate);
                });
            },
        );
    }
}
