//! A Gaussian mixture for each class.

mod em;
mod kernel;
mod settings;
#[cfg(test)]
mod tests;

pub use settings::GaussianMixtures;

use crate::standardize::{Standardize, StandardizeModel};
use crate::tiles::{self, TILE};
use em::{Frames, Mixture};
use kernel::{Densities, expectation};
#[cfg(feature = "serde")]
use sonodict_core::State;
use sonodict_core::{
    Classifier, Clips, Context, DMatrix, DMatrixView, Error, Fit, Fitted, Real, Restore, Result, Save,
    Settings, Source, Subset, Trace, check,
};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{copied, softmax_columns};

impl<T: Real> Fit<T> for GaussianMixtures {
    type Model = GaussianMixturesModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>> {
        self.check()?;
        let (targets, scaling) =
            (data.require_targets()?, Standardize::default().floor(0.0).fit(data, ctx)?.model);
        let features = scaling.means().len();
        check::size(2 * features, targets.classes() * tiles::padded(self.components))?;

        let fit_class = |class: usize| {
            let own = (0..data.len()).filter(|&clip| targets.labels()[clip] == class).collect();
            let values = thinned(&Subset::new(data, own)?, self.class_frames.unwrap_or(usize::MAX))?;
            let frames = Frames { tiles: pack(&values, &scaling), features, count: values.len() / features };
            drop(values);
            Mixture::fit(self, &frames, &ctx.fork(class as u64)).map(|fit| (fit, frames.count))
        };
        let fits = (0..targets.classes()).into_par_iter().map(fit_class).collect::<Result<Vec<_>>>()?;
        let (fits, counts): (Vec<_>, Vec<usize>) = fits.into_iter().unzip();
        let trace = mean_trace(&fits, counts.iter().sum());
        let mixtures = fits.into_iter().map(|fit| fit.model).collect();
        Ok(Fitted::new(GaussianMixturesModel::new(scaling, mixtures), trace))
    }
}

/// Every frame of `data`, or every second, fourth and so on: whichever first leaves at `most` so many.
fn thinned<T: Real>(data: &dyn Source<T>, most: usize) -> Result<Vec<T>> {
    let (mut kept, mut stride, mut seen) = (Vec::new(), 1, 0usize);
    data.for_each_batch(|_, clips| {
        for frame in clips.as_slice().chunks_exact(clips.rows()) {
            if seen.is_multiple_of(stride) {
                kept.extend_from_slice(frame);
            }
            if kept.len() > most.saturating_mul(frame.len()) {
                kept = kept.chunks_exact(frame.len()).step_by(2).collect::<Vec<_>>().concat();
                stride *= 2;
            }
            seen += 1;
        }
        Ok(())
    })?;
    Ok(kept)
}

/// Standardised frames keep the expanded squares of the kernel from cancelling.
fn pack<T: Real>(values: &[T], scaling: &StandardizeModel<T>) -> Vec<[T; TILE]> {
    let scales: Vec<T> = scaling.deviations().iter().map(|deviation| deviation.recip()).collect();
    tiles::pack(values, scaling.means(), &scales)
}

/// Adds the classes' traces up. A class that has stopped keeps its last value.
fn mean_trace(fits: &[Fitted<Mixture>], frames: usize) -> Trace {
    let traces = || fits.iter().map(|fit| &fit.trace.objective);
    let total = |step: usize| traces().filter_map(|trace| trace.get(step).or(trace.last())).sum::<f64>();
    let steps = traces().map(Vec::len).max().unwrap_or(0);
    let converged = fits.iter().all(|fit| fit.trace.converged);
    Trace::new((0..steps).map(|step| total(step) / frames as f64).collect(), converged)
}

/// Fitted [`GaussianMixtures`]. All classes are equally likely beforehand, and a clip's log-likelihood is
/// the sum of its frames'. Frames are not really independent, so a clip's probabilities are overconfident.
#[derive(Clone, Debug, PartialEq)]
pub struct GaussianMixturesModel<T = f32> {
    scaling: StandardizeModel<T>,
    mixtures: Vec<Mixture>,
    densities: Vec<Densities<T>>,
}

impl<T: Real> GaussianMixturesModel<T> {
    fn new(scaling: StandardizeModel<T>, mixtures: Vec<Mixture>) -> Self {
        Self { scaling, densities: mixtures.iter().map(Mixture::densities).collect(), mixtures }
    }

    /// Classes x vectors: the log-density of each class's mixture, or -1e30 for a class with no frame.
    pub fn log_likelihoods(&self, vectors: DMatrixView<'_, T>) -> Result<DMatrix<T>> {
        const BLOCK: usize = 20 * TILE;
        let classes = self.mixtures.len();
        check::rows(vectors.nrows(), self.scaling.means().len())?;
        check::size(classes, vectors.ncols())?;
        let volume: T = self.scaling.deviations().iter().map(|deviation| deviation.ln()).sum();
        let mut all = DMatrix::zeros(classes, vectors.ncols());
        all.as_mut_slice().par_chunks_mut(classes * BLOCK).enumerate().for_each(|(block, out)| {
            let mut likelihoods = vec![T::zero(); out.len() / classes];
            let tiles =
                pack(copied(vectors.columns(block * BLOCK, likelihoods.len())).as_slice(), &self.scaling);
            for (class, densities) in self.densities.iter().enumerate() {
                expectation(densities, &tiles, &mut likelihoods, &mut []);
                for (column, &likelihood) in out.chunks_exact_mut(classes).zip(&likelihoods) {
                    column[class] = likelihood - volume;
                }
            }
        });
        check::finite(all.as_slice(), classes)?;
        Ok(all)
    }
}

impl<T: Real> Classifier<T> for GaussianMixturesModel<T> {
    fn probabilities(&self, vectors: DMatrixView<'_, T>) -> Result<DMatrix<T>> {
        softmax_columns(self.log_likelihoods(vectors)?).map_err(Error::numerical)
    }

    fn clip_probabilities(&self, clips: &Clips<T>) -> Result<DMatrix<T>> {
        let by_frame = self.log_likelihoods(clips.matrix())?;
        let sums = DMatrix::from_fn(by_frame.nrows(), clips.len(), |class, clip| {
            clips.span(clip).map(|frame| by_frame[(class, frame)].as_f64()).sum::<f64>()
        });
        Ok(softmax_columns(sums).map_err(Error::numerical)?.map(T::of))
    }
}

impl<T: Real> Save for GaussianMixturesModel<T> {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        let state = State::new(Self::KIND).with_part(self.scaling.save()?);
        self.mixtures.iter().try_fold(state, |state, mixture| Ok(state.with_part(mixture.save()?)))
    }
}

impl<T: Real> Restore for GaussianMixturesModel<T> {
    const KIND: &'static str = "gaussian-mixtures";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let scaling = StandardizeModel::restore(state.part(0)?)?;
        let mixtures = state.parts[1..].iter().map(Mixture::restore).collect::<Result<Vec<_>>>()?;
        let features = scaling.means().len();
        let alike = mixtures.iter().all(|mixture| mixture.means.nrows() == features);
        state.check_shapes(alike && features > 0 && !mixtures.is_empty())?;
        Ok(Self::new(scaling, mixtures))
    }
}

sonodict_core::serialized_as_state!(GaussianMixturesModel<T>);
