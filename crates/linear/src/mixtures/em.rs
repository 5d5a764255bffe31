//! One diagonal mixture, fitted to standardised vectors by expectation-maximisation.

use super::kernel::{Densities, expectation};
use super::settings::GaussianMixtures;
use crate::tiles::{self, ABSENT, TILE, padded};
#[cfg(feature = "serde")]
use sonodict_core::State;
use sonodict_core::{Context, DMatrix, Fitted, Real, Restore, Result, Save, Stopping, Trace};
use sonodict_kernels::{kmeans_plus_plus, sum_blocks};

/// Weighted Gaussians with diagonal covariances. One with no component finds everything impossible.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Mixture {
    pub weights: Vec<f64>,
    /// Features x components, as are the variances.
    pub means: DMatrix<f64>,
    pub variances: DMatrix<f64>,
}

/// The training vectors of one class.
pub(super) struct Frames<T> {
    pub tiles: Vec<[T; TILE]>,
    pub features: usize,
    pub count: usize,
}

impl Mixture {
    pub fn fit<T: Real>(
        settings: &GaussianMixtures,
        frames: &Frames<T>,
        ctx: &Context,
    ) -> Result<Fitted<Self>> {
        let mut mixture = Self::seeded(settings, frames, ctx)?;
        let mut trace = Trace::new(Vec::new(), frames.count == 0);
        while !trace.converged && trace.objective.len() < settings.classifier_iterations {
            let (likelihood, sums) = mixture.expect(frames);
            mixture.maximise(&sums, frames.count, settings.variance_floor);
            trace.objective.push(-likelihood);
            let tolerance = settings.classifier_tolerance * frames.count as f64;
            trace.converged = Stopping::AbsoluteChange.is_met(&trace.objective, tolerance);
            ctx.check_cancelled()?;
        }
        Ok(Fitted::new(mixture, trace))
    }

    /// Components at k-means++ seeds, drawn from a sample of the frames.
    fn seeded<T: Real>(settings: &GaussianMixtures, frames: &Frames<T>, ctx: &Context) -> Result<Self> {
        let (components, mut random) = (settings.components.min(frames.count), ctx.random(0));
        let (features, chosen) = (frames.features, random.sample(frames.count, 64 * components));
        let sample = DMatrix::from_fn(features, chosen.len(), |feature, index| {
            frames.tiles[chosen[index] / TILE * (features + 1) + feature][chosen[index] % TILE].as_f64()
        });
        let points: Vec<_> = sample.as_slice().chunks_exact(features).collect();
        let first = (random.uniform::<f64>() * points.len() as f64) as usize;
        let (seeds, squares) =
            kmeans_plus_plus(&points, components, first, &mut random, || ctx.check_cancelled())?;
        let means = DMatrix::from_vec(features, components, seeds);
        // Wider components would all claim every frame, and stall as copies of one another.
        let variance = squares / (2 * sample.len()).max(1) as f64;
        let variances = DMatrix::from_element(features, components, variance.max(settings.variance_floor));
        Ok(Self { weights: vec![1.0 / components as f64; components], means, variances })
    }

    pub fn densities<T: Real>(&self) -> Densities<T> {
        let (features, width) = (self.means.nrows(), padded(self.weights.len().max(1)));
        let mut weights = vec![T::zero(); width * (2 * features + 1)];
        let mut offsets = vec![T::of(ABSENT); width];
        for (component, weight) in self.weights.iter().enumerate() {
            let mut offset = weight.ln();
            for feature in 0..features {
                let (mean, variance) =
                    (self.means[(feature, component)], self.variances[(feature, component)]);
                weights[feature * width + component] = T::of(mean / variance);
                weights[(features + 1 + feature) * width + component] = T::of(-0.5 / variance);
                offset -= 0.5 * (mean * mean / variance + (std::f64::consts::TAU * variance).ln());
            }
            offsets[component] = T::of(offset.max(ABSENT));
        }
        Densities { weights, offsets }
    }

    /// The log-likelihood of the frames, and each component's sums of `(x, 1, x^2)`.
    fn expect<T: Real>(&self, frames: &Frames<T>) -> (f64, Vec<T>) {
        let densities = self.densities();
        let block = |vectors: std::ops::Range<usize>| {
            let mut likelihoods = vec![T::zero(); vectors.len()];
            let mut sums = vec![T::zero(); densities.weights.len()];
            let tiles = &frames.tiles[vectors.start / TILE * (frames.features + 1)..];
            expectation(&densities, tiles, &mut likelihoods, &mut sums);
            (likelihoods.iter().map(|likelihood| likelihood.as_f64()).sum(), sums)
        };
        sum_blocks(frames.count, 64 * TILE, block, tiles::add)
    }

    fn maximise<T: Real>(&mut self, sums: &[T], count: usize, variance_floor: f64) {
        let (features, width) = (self.means.nrows(), padded(self.weights.len()));
        for component in 0..self.weights.len() {
            let sum = |index: usize| sums[index * width + component].as_f64();
            let mass = sum(features);
            self.weights[component] = mass / count as f64;
            // A component that explains nothing has no statistics to move by.
            for feature in (0..features).filter(|_| mass > 1e-12) {
                let mean = sum(feature) / mass;
                self.means[(feature, component)] = mean;
                self.variances[(feature, component)] =
                    (sum(features + 1 + feature) / mass - mean * mean).max(variance_floor);
            }
        }
    }
}

impl Save for Mixture {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        let state = State::new(Self::KIND).with_vector("weights", &self.weights);
        Ok(state.with_matrix("means", &self.means).with_matrix("variances", &self.variances))
    }
}

impl Restore for Mixture {
    const KIND: &'static str = "gaussian-mixture";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let (means, variances) = (state.matrix("means")?, state.matrix("variances")?);
        let weights = state.vector("weights")?;
        state.check_shapes(means.shape() == variances.shape() && means.ncols() == weights.len())?;
        if variances.iter().any(|&variance| variance <= 0.0) || weights.iter().any(|&weight| weight < 0.0) {
            return Err(state.damaged("a variance or a weight is out of range"));
        }
        Ok(Self { weights, means, variances })
    }
}
