//! One block of columns through the network and back.

use crate::dropout::rectify;
use sonodict_core::{Clips, DMatrix, Random, Real};
use sonodict_kernels::{columns_of, columns_of_mut, cross_entropy, gemm, gemm_add, view};
use std::ops::Range;

/// What a block leaves behind for the weights' gradient. The buffers are reused from step to step.
#[derive(Default)]
pub(super) struct Pass<T> {
    columns: usize,
    /// The input of each layer, with a last row of ones for the biases.
    inputs: Vec<Vec<T>>,
    /// The output of each layer before it is rectified; after the way back, the loss's derivative in it.
    outputs: Vec<Vec<T>>,
    /// The sum of the columns' cross-entropies.
    pub loss: f64,
}

impl<T: Real> Pass<T> {
    pub fn forward(
        &mut self,
        layers: &[DMatrix<T>],
        clips: &Clips<T>,
        columns: &[usize],
        dropout: f64,
        random: &mut Random,
    ) {
        self.columns = columns.len();
        self.inputs.resize(layers.len(), Vec::new());
        self.outputs.resize(layers.len(), Vec::new());
        for (index, layer) in layers.iter().enumerate() {
            let (units, width) = (layer.nrows(), layer.ncols() - 1);
            let input = &mut self.inputs[index];
            input.resize((width + 1) * columns.len(), T::one());
            for (place, (input, &column)) in input.chunks_exact_mut(width + 1).zip(columns).enumerate() {
                match index.checked_sub(1) {
                    None => input[..width].copy_from_slice(&clips.as_slice()[column * width..][..width]),
                    Some(below) => {
                        let values = &self.outputs[below][place * width..];
                        rectify(&mut input[..width], values, dropout, random.bits());
                    }
                }
            }
            self.outputs[index].resize(units * columns.len(), T::zero());
            gemm(columns_of_mut(&mut self.outputs[index], units), view(layer), columns_of(input, width + 1));
        }
    }

    /// The last layer's output, which is not rectified.
    pub fn output(&self) -> &[T] {
        &self.outputs[self.outputs.len() - 1]
    }

    pub fn backward(&mut self, layers: &[DMatrix<T>], labels: impl Iterator<Item = usize>, dropout: f64) {
        let last = layers.len() - 1;
        let scores = self.outputs[last].chunks_exact_mut(layers[last].nrows());
        self.loss = scores.zip(labels).map(|(scores, label)| cross_entropy(scores, label)).sum();
        let gain = T::of(1.0 / (1.0 - dropout));
        for index in (1..=last).rev() {
            let (units, width) = (layers[index].nrows(), layers[index].ncols() - 1);
            let (below, above) = self.outputs.split_at_mut(index);
            let below = &mut below[index - 1];
            let weights = view(&layers[index]).subcols(0, width);
            gemm(columns_of_mut(below, width), weights.transpose(), columns_of(&above[0], units));
            // A unit that was dropped or not active passed on a 0, and passes nothing back.
            for (derivatives, inputs) in
                below.chunks_exact_mut(width).zip(self.inputs[index].chunks_exact(width + 1))
            {
                for (slope, &input) in derivatives.iter_mut().zip(inputs) {
                    *slope *= if input > T::zero() { gain } else { T::zero() };
                }
            }
        }
    }

    /// Adds `scale` times the loss's gradient in some columns of a layer's weights.
    pub fn add_gradient(&self, layer: usize, columns: Range<usize>, scale: T, gradient: &mut [T]) {
        let (derivatives, inputs) = (&self.outputs[layer], &self.inputs[layer]);
        let derivatives = columns_of(derivatives, derivatives.len() / self.columns);
        let inputs = columns_of(inputs, inputs.len() / self.columns);
        let gradient = columns_of_mut(gradient, derivatives.nrows());
        gemm_add(gradient, scale, derivatives, inputs.subrows(columns.start, columns.len()).transpose());
    }
}
