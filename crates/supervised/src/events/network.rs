//! A residual network of dilated convolutions along time (van den Oord et al., 2016).
//!
//! ```text
//! h(t)  = A x(t) + a
//! h(t) += W₋ r(t - d) + W₀ r(t) + W₊ r(t + d) + w,  with r = max(h, 0), for each dilation d
//! y(t)  = B r(t) + b
//! ```
//!
//! Beyond the ends `r` is 0. Each column is computed once, and serves every output within 31 of it.

use crate::dropout::rectify;
use sonodict_core::Random;
use sonodict_kernels::parallel::*;
use sonodict_kernels::{MatMut, MatRef, gemm_add, vectorized};

const DILATIONS: [usize; 5] = [1, 2, 4, 8, 16];
/// The columns of zeros on each side of a layer's input.
const MARGIN: usize = DILATIONS[DILATIONS.len() - 1];

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Network {
    pub inputs: usize,
    pub channels: usize,
    pub outputs: usize,
    /// For each layer a column-major matrix for each tap, and then the biases.
    pub weights: Vec<f32>,
}

/// A convolution, and where its weights start.
struct Layer {
    start: usize,
    rows: usize,
    width: usize,
    /// For each tap, the column of the input that the first output takes.
    taps: Vec<usize>,
}

impl Layer {
    fn tap(&self, index: usize) -> std::ops::Range<usize> {
        let size = self.rows * self.width;
        self.start + index * size..self.start + (index + 1) * size
    }

    fn biases(&self) -> std::ops::Range<usize> {
        let start = self.tap(self.taps.len()).start;
        start..start + self.rows
    }

    fn matrix<'a>(&self, weights: &'a [f32], tap: usize) -> MatRef<'a, f32> {
        MatRef::from_column_major_slice(&weights[self.tap(tap)], self.rows, self.width)
    }

    fn shifted<'a>(&self, input: &'a [f32], first: usize, columns: usize) -> MatRef<'a, f32> {
        MatRef::from_column_major_slice(
            &input[first * self.width..][..columns * self.width],
            self.width,
            columns,
        )
    }

    /// Adds the convolution of `input` to `out`.
    fn apply(&self, weights: &[f32], input: &[f32], out: &mut [f32]) {
        let (columns, biases) = (out.len() / self.rows, &weights[self.biases()]);
        vectorized!(|| out.chunks_exact_mut(self.rows).for_each(|column| add(column, biases)));
        for (tap, &first) in self.taps.iter().enumerate() {
            let out = MatMut::from_column_major_slice_mut(out, self.rows, columns);
            gemm_add(out, 1.0, self.matrix(weights, tap), self.shifted(input, first, columns));
        }
    }

    /// As [`apply`](Self::apply), on all threads and with products of one shape. A product's order of summing depends on
    /// its shape, and a stream's result must not depend on the sizes of its pieces.
    fn apply_in_tiles(&self, weights: &[f32], input: &[f32], out: &mut [f32]) {
        const TILE: usize = 24;
        let padded = |values: &[f32], length: usize| {
            Vec::from_iter(values.iter().copied().chain(std::iter::repeat(0.0)).take(length))
        };
        out.par_chunks_mut(TILE * self.rows).with_min_len(8).enumerate().for_each(|(tile, out)| {
            let input = &input[tile * TILE * self.width..];
            if out.len() == TILE * self.rows {
                return self.apply(weights, input, out);
            }
            let mut whole = padded(out, TILE * self.rows);
            self.apply(
                weights,
                &padded(input, (TILE + self.taps[self.taps.len() - 1]) * self.width),
                &mut whole,
            );
            out.copy_from_slice(&whole[..out.len()]);
        });
    }

    /// Adds the gradient in this layer's weights, given the `derivatives` of the loss in its output.
    fn add_gradient(&self, input: &[f32], derivatives: &[f32], gradient: &mut [f32]) {
        let (columns, biases) = (derivatives.len() / self.rows, &mut gradient[self.biases()]);
        vectorized!(|| derivatives.chunks_exact(self.rows).for_each(|column| add(biases, column)));
        let derivatives = MatRef::from_column_major_slice(derivatives, self.rows, columns);
        for (tap, &first) in self.taps.iter().enumerate() {
            let out =
                MatMut::from_column_major_slice_mut(&mut gradient[self.tap(tap)], self.rows, self.width);
            gemm_add(out, 1.0, derivatives, self.shifted(input, first, columns).transpose());
        }
    }

    /// The derivatives of the loss in this layer's input, margins included.
    fn pass_back(&self, weights: &[f32], derivatives: &[f32], below: &mut Vec<f32>) {
        let columns = derivatives.len() / self.rows;
        zeros(below, (columns + 2 * MARGIN) * self.width);
        let derivatives = MatRef::from_column_major_slice(derivatives, self.rows, columns);
        for (tap, &first) in self.taps.iter().enumerate() {
            let out = &mut below[first * self.width..][..columns * self.width];
            let out = MatMut::from_column_major_slice_mut(out, self.width, columns);
            gemm_add(out, 1.0, self.matrix(weights, tap).transpose(), derivatives);
        }
    }
}

#[inline(always)]
pub(super) fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

fn zeros(buffer: &mut Vec<f32>, length: usize) {
    buffer.clear();
    buffer.resize(length, 0.0);
}

impl Network {
    /// Small random weights, and outputs that start by saying that events are rare.
    pub fn new(inputs: usize, channels: usize, outputs: usize, random: &mut Random) -> Self {
        let mut network = Self { inputs, channels, outputs, weights: Vec::new() };
        for layer in network.layers() {
            let deviation = 0.5 / ((layer.width * layer.taps.len()) as f32).sqrt();
            network.weights.resize_with(layer.biases().start, || deviation * random.normal::<f32>());
            network.weights.resize(layer.biases().end, 0.0);
        }
        network.weights.iter_mut().rev().take(outputs).for_each(|bias| *bias = -3.0);
        network
    }

    fn layers(&self) -> Vec<Layer> {
        let Self { inputs, channels, outputs, .. } = *self;
        let mut layers = vec![Layer { start: 0, rows: channels, width: inputs, taps: vec![0] }];
        let dilated =
            DILATIONS.map(|dilation| (channels, vec![MARGIN - dilation, MARGIN, MARGIN + dilation]));
        for (rows, taps) in dilated.into_iter().chain([(outputs, vec![MARGIN])]) {
            layers.push(Layer { start: layers[layers.len() - 1].biases().end, rows, width: channels, taps });
        }
        layers
    }

    /// The number of weights.
    pub fn size(&self) -> usize {
        self.layers().last().map_or(0, |layer| layer.biases().end)
    }
}

/// The network along a recording. Each layer keeps the columns that later ones need, so none is computed twice.
#[derive(Clone, Default)]
pub(super) struct Cascade {
    /// For each dilated layer: `h` where the layer has no output yet, and `r` from a margin before that.
    waiting: [[Vec<f32>; 2]; DILATIONS.len()],
}

impl Cascade {
    /// The logits of the columns that `input` completes, or of all if it is the `last`.
    pub fn push(&mut self, network: &Network, input: &[f32], last: bool) -> Vec<f32> {
        let (layers, channels) = (network.layers(), network.channels);
        let apply = |layer: &Layer, input: &[f32], out: &mut [f32]| {
            layer.apply_in_tiles(&network.weights, input, out)
        };
        let rectified = |before: &mut Vec<f32>, hidden: &[f32]| {
            before.resize(before.len().max(MARGIN * channels), 0.0);
            vectorized!(|| before.extend(hidden.iter().map(|value| value.max(0.0))));
        };
        let mut hidden = vec![0.0; input.len() / network.inputs * channels];
        apply(&layers[0], input, &mut hidden);
        for ((layer, dilation), [queue, inputs]) in layers[1..].iter().zip(DILATIONS).zip(&mut self.waiting) {
            rectified(inputs, &hidden);
            queue.append(&mut hidden);
            inputs.resize(inputs.len() + if last { dilation * channels } else { 0 }, 0.0);
            hidden.extend(queue.drain(..inputs.len().saturating_sub((MARGIN + dilation) * channels)));
            apply(layer, inputs, &mut hidden);
            inputs.drain(..hidden.len());
        }
        let (mut inputs, mut logits) = (Vec::new(), vec![0.0; hidden.len() / channels * network.outputs]);
        rectified(&mut inputs, &hidden);
        apply(&layers[layers.len() - 1], &inputs, &mut logits);
        logits
    }
}

/// Some columns on their way through the network and back. The buffers are reused.
#[derive(Default)]
pub(super) struct Pass {
    pub input: Vec<f32>,
    /// The logits. The caller replaces them by the derivatives of its loss before the way back.
    pub output: Vec<f32>,
    pub gradient: Vec<f32>,
    /// `h`, and on the way back the derivatives in it.
    hidden: Vec<f32>,
    /// `r` for each layer but the first, between margins.
    rectified: [Vec<f32>; DILATIONS.len() + 1],
    below: Vec<f32>,
}

impl Pass {
    pub fn forward(&mut self, network: &Network, dropout: f64, random: &mut Random) {
        let (columns, layers) = (self.input.len() / network.inputs, network.layers());
        zeros(&mut self.hidden, columns * network.channels);
        zeros(&mut self.output, columns * network.outputs);
        layers[0].apply(&network.weights, &self.input, &mut self.hidden);
        for (index, (layer, rectified)) in layers[1..].iter().zip(&mut self.rectified).enumerate() {
            zeros(rectified, (columns + 2 * MARGIN) * network.channels);
            rectify(&mut rectified[MARGIN * network.channels..], &self.hidden, dropout, random.bits());
            let out = if index < DILATIONS.len() { &mut self.hidden } else { &mut self.output };
            layer.apply(&network.weights, rectified, out);
        }
    }

    pub fn backward(&mut self, network: &Network, dropout: f64) {
        let (layers, gain) = (network.layers(), (1.0 / (1.0 - dropout)) as f32);
        zeros(&mut self.gradient, network.weights.len());
        self.hidden.fill(0.0);
        for (index, (layer, rectified)) in layers[1..].iter().zip(&self.rectified).enumerate().rev() {
            let derivatives = if index < DILATIONS.len() { &self.hidden } else { &self.output };
            layer.add_gradient(rectified, derivatives, &mut self.gradient);
            layer.pass_back(&network.weights, derivatives, &mut self.below);
            let (below, rectified) =
                (&self.below[MARGIN * layer.width..], &rectified[MARGIN * layer.width..]);
            let hidden = &mut self.hidden[..];
            vectorized!(move || {
                for ((sum, slope), &passed) in hidden.iter_mut().zip(below).zip(rectified) {
                    *sum += slope * if passed > 0.0 { gain } else { 0.0 };
                }
            });
        }
        layers[0].add_gradient(&self.input, &self.hidden, &mut self.gradient);
    }
}
