//! Adam (Kingma and Ba, 2015), applied to each panel of weights while its gradient is still in the cache.

use super::pass::Pass;
use sonodict_core::{DMatrix, Real};
use sonodict_kernels::parallel::*;
use sonodict_kernels::vectorized;

const MEAN_DECAY: f64 = 0.9;
const SQUARE_DECAY: f64 = 0.999;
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
        let (rate, share) = (T::of(self.learning_rate * unbiasing(self.steps)), T::of(1.0 / columns as f64));
        layers.par_iter_mut().zip(&mut self.moments).enumerate().for_each(
            |(index, (layer, [means, squares]))| {
                let (units, size) = (layer.nrows(), layer.nrows() * PANEL);
                let panels = (
                    layer.as_mut_slice().par_chunks_mut(size),
                    means.par_chunks_mut(size),
                    squares.par_chunks_mut(size),
                );
                panels.into_par_iter().enumerate().for_each(|(panel, (weights, means, squares))| {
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

/// The factor on the rate that makes up for moments which started at zero, `steps` steps ago.
pub(crate) fn unbiasing(steps: f64) -> f64 {
    (1.0 - SQUARE_DECAY.powf(steps)).sqrt() / (1.0 - MEAN_DECAY.powf(steps))
}

pub(crate) fn update<T: Real>(
    weights: &mut [T],
    means: &mut [T],
    squares: &mut [T],
    gradient: &[T],
    rate: T,
) {
    vectorized(
        #[inline(always)]
        move || {
            // The moments of a silent unit would otherwise decay into denormals, which are slow.
            let flushed = |value: T| if value.abs() < T::of(1e-18) { T::zero() } else { value };
            for (((weight, mean), square), &slope) in weights.iter_mut().zip(means).zip(squares).zip(gradient)
            {
                let slope = flushed(slope);
                *mean = flushed(T::of(MEAN_DECAY) * *mean + T::of(1.0 - MEAN_DECAY) * slope);
                *square = T::of(SQUARE_DECAY) * *square
                    + T::of(1.0 - SQUARE_DECAY) * (slope * slope + T::of(1e-30));
                *weight -= rate * *mean / (square.sqrt() + T::of(1e-8));
            }
        },
    );
}
