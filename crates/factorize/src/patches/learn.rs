//! Sampling, whitening and clustering patches.

use super::grid::Grid;
use super::model::PatchDictionaryModel;
use super::sample::PatchSampler;
use super::settings::PatchDictionary;
use super::trainable::TrainablePatches;
use crate::layout::largest::Largest;
use sonodict_core::{
    Budget, Context, DMatrix, Error, Fit, Fitted, Real, Result, Settings, Source, Stopping, Subset, Trace,
    check,
};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{
    Simd, Vector, axpy, columns_of, columns_of_mut, dispatched, dot, gemm, length, normalize_columns,
    product, sum_blocks, symmetric_eigen, vectorized, view,
};
use std::ops::Range;

/// So many patches are drawn even from clips that hold fewer.
const PATCHES_ON_ANY_DATA: usize = 1 << 17;
/// Patches compared with the atoms at a time.
const BLOCK: usize = 768;

impl<T: Real> Fit<T> for PatchDictionary {
    type Model = PatchDictionaryModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>> {
        Ok(TrainablePatches::learn(self, data, ctx)?.map(|patches| patches.model()))
    }

    fn uses_labels(&self) -> bool {
        false
    }
}

impl<T: Real> TrainablePatches<T> {
    /// Learns atoms from `data` without labels, as [`PatchDictionary`] does.
    pub fn learn(settings: &PatchDictionary, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self>> {
        settings.check()?;
        Fitted::recording(ctx, |ctx| Self::from_sample(settings, data, ctx))
    }

    fn from_sample(settings: &PatchDictionary, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self>> {
        let clips = Subset::new(data, ctx.random(0).sample(data.len(), settings.patch_clips))?;
        let mut count = settings.patches;
        if count > PATCHES_ON_ANY_DATA {
            let survey = PatchSampler::draw(settings, 0, &clips, ctx)?;
            let grid = Grid::new(settings, survey.band_means.len());
            count = count.min((grid.positions * grid.columns(survey.frames)).max(PATCHES_ON_ANY_DATA));
        }
        if count < settings.patches {
            ctx.warn(format!(
                "`patches` = {} is lowered to {count}, since the clips hold no more",
                settings.patches
            ));
        }
        // The sample and its whitened copy, the covariance with its decomposition, and the atoms in four forms.
        let size = settings.patch_bands * settings.patch_frames;
        check::memory::<T>("patches", &[&[2, size, count], &[10, size, size], &[4, size, settings.atoms]])?;
        let sample = PatchSampler::draw(settings, count, &clips, ctx)?;
        let band_means = Vec::from_iter(sample.band_means.iter().map(|&mean| T::of(mean)));
        let mut patches = normalised(settings, sample, &band_means)?;
        let mean_patch = center(&mut patches);
        let [whiten, color] = whitening::<T>(&patches, settings.whitening_floor)?;
        let (atoms, trace) = cluster(settings, &product(view(&whiten), view(&patches)), ctx)?;
        let (settings, biases) = (settings.clone(), DMatrix::zeros(settings.atoms, 1));
        Ok(Fitted::new(Self { settings, band_means, mean_patch, whiten, color, atoms, biases }, trace))
    }
}

/// The patches less their bands' `means`, with their contrast normalised, one a column.
fn normalised<T: Real>(
    settings: &PatchDictionary,
    sample: PatchSampler<T>,
    means: &[T],
) -> Result<DMatrix<T>> {
    let (grid, PatchSampler { mut values, lowest_bands, .. }) = (Grid::new(settings, means.len()), sample);
    let size = grid.patch_values();
    check::rows(values.len(), size * lowest_bands.len())?;
    let by_position = |lowest: usize| means[lowest..lowest + grid.height].repeat(grid.frames);
    let means = Vec::from_iter((0..=grid.bands - grid.height).map(by_position));
    values.par_chunks_mut(BLOCK * size).zip(lowest_bands.par_chunks(BLOCK)).for_each(
        |(patches, lowest_bands)| {
            normalise(patches, lowest_bands, &means, settings.contrast_floor);
        },
    );
    check::finite(&values, size)?;
    Ok(DMatrix::from_vec(size, lowest_bands.len(), values))
}

dispatched! {
    fn normalise<T: Real, S: Simd>(simd: S, patches: &mut [T], lowest_bands: &[usize], means: &[Vec<T>], floor: f64) {
        let ones = vec![T::one(); means[0].len()];
        let share = T::of(1.0 / ones.len() as f64);
        for (patch, &lowest) in patches.chunks_exact_mut(ones.len()).zip(lowest_bands) {
            axpy(simd, patch, -T::one(), &means[lowest]);
            axpy(simd, patch, -share * dot(simd, patch, &ones), &ones);
            let scale = (share * dot(simd, patch, patch) + T::of(floor)).sqrt().recip();
            patch.iter_mut().for_each(|value| *value *= scale);
        }
    }
}

/// Removes the mean column, and returns it.
fn center<T: Real>(patches: &mut DMatrix<T>) -> DMatrix<T> {
    let (size, count) = patches.shape();
    let mean = product(view(patches), view(&DMatrix::from_element(count, 1, T::of(1.0 / count as f64))));
    vectorized!(|| {
        for patch in patches.as_mut_slice().chunks_exact_mut(size) {
            patch.iter_mut().zip(mean.as_slice()).for_each(|(value, &mean)| *value -= mean);
        }
    });
    mean
}

/// The symmetric matrix that whitens centred `patches`, and its inverse.
fn whitening<T: Real>(patches: &DMatrix<T>, floor: f64) -> Result<[DMatrix<T>; 2]> {
    let covariance =
        product(view(patches), view(patches).transpose()).map(T::as_f64) / patches.ncols() as f64;
    let (values, vectors) = symmetric_eigen(&covariance).map_err(Error::numerical)?;
    // Patches have at most unit variance, so rounding error is on the scale of epsilon.
    let floor = (floor * covariance.trace() / values.len() as f64).max(T::epsilon().as_f64());
    Ok([-0.5, 0.5].map(|power| {
        let mut scaled = vectors.clone();
        for (mut vector, value) in scaled.column_iter_mut().zip(&values) {
            vector *= (value.max(0.0) + floor).powf(power);
        }
        product(view(&scaled), view(&vectors).transpose()).map(T::of)
    }))
}

/// Gain-shape k-means. It is spherical, but a patch pulls on its atom as hard as it responds, where
/// [`KMeans`](crate::KMeans) weighs all directions alike. The objective is the mean squared error of a
/// patch's best atom, at its best gain.
fn cluster<T: Real>(
    settings: &PatchDictionary,
    patches: &DMatrix<T>,
    ctx: &Context,
) -> Result<(DMatrix<T>, Trace)> {
    let ((size, count), total) = (patches.shape(), length(patches.as_slice()).powi(2));
    let order = ctx.random(1).permutation(count);
    let mut atoms =
        patches.select_columns(&Vec::from_iter((0..settings.atoms).map(|atom| order[atom % count])));
    normalize_columns(&mut atoms);
    let budget = Budget { iterations: settings.iterations, tolerance: settings.tolerance };
    let trace = Stopping::Fall.iterate(budget, "patch dictionary", ctx, &mut |_| {
        let block = |own: Range<usize>| {
            let (mut sums, patches) =
                (DMatrix::zeros(size, settings.atoms), &patches.as_slice()[own.start * size..own.end * size]);
            let mut responses = vec![T::zero(); settings.atoms * own.len()];
            gemm(
                columns_of_mut(&mut responses, settings.atoms),
                view(&atoms).transpose(),
                columns_of(patches, size),
            );
            let explained = pull(&responses, patches, settings.both_signs, &mut sums);
            (sums, explained)
        };
        let (sums, explained) = sum_blocks(count, BLOCK, block, |a, b| (a.0 + b.0, a.1 + b.1));
        // The sums start from the old atoms, so that one which wins no patch stays as it is.
        atoms += sums;
        normalize_columns(&mut atoms);
        Ok((total - explained).max(0.0) / count as f64)
    })?;
    Ok((atoms, trace))
}

dispatched! {
    /// Adds each patch, times its strongest response, to the sum of that atom. A response is negative only with
    /// `both_signs`. Gives the sum of their squares.
    fn pull<T: Real, S: Simd>(simd: S, responses: &[T], patches: &[T], both_signs: bool, sums: &mut DMatrix<T>) -> f64 {
        let ((size, atoms), mut explained) = (sums.shape(), 0.0);
        for (responses, patch) in responses.chunks_exact(atoms).zip(patches.chunks_exact(size)) {
            let mut strongest = Largest::<T, S>::new(simd);
            for atom in (0..atoms).step_by(Vector::<T, S>::LANES) {
                let responses = Vector::load_within(simd, &responses[atom..]);
                strongest.see(simd, if both_signs { responses.abs() } else { responses });
            }
            let (atom, strength) = strongest.take(simd);
            if let Some(&gain) = responses.get(atom).filter(|_| strength > 0.0) {
                axpy(simd, &mut sums.as_mut_slice()[atom * size..][..size], gain, patch);
                explained += strength * strength;
            }
        }
        explained
    }
}
