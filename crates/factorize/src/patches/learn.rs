//! Sampling, whitening and clustering patches.

use super::{Grid, PatchAtoms, PatchDictionary};
use rayon::prelude::*;
use sonodict_core::kernels::{
    Budget, Stopping, gemm, normalize_columns, product, symmetric_eigen, view, view_mut,
};
use sonodict_core::{Context, DMatrix, Fitted, Real, Result, Source, Subset, Trace, check};

/// The most clips that patches are drawn from.
const CLIPS: usize = 1024;
/// So many patches are drawn even from clips that hold fewer.
const PATCHES_ON_ANY_DATA: usize = 1 << 17;
/// Patches compared with the atoms at a time.
const BLOCK: usize = 256;

pub(super) fn fit<T: Real>(
    settings: &PatchDictionary,
    data: &dyn Source<T>,
    ctx: &Context,
) -> Result<Fitted<PatchAtoms<T>>> {
    let clips = Subset::new(data, ctx.random(0).sample(data.len(), CLIPS))?;
    let (band_means, frames) = band_means(&clips)?;
    let grid = Grid::new(settings, band_means.len());
    let count = settings.patches.min((grid.positions * grid.columns(frames)).max(PATCHES_ON_ANY_DATA));
    if count < settings.patches {
        ctx.warn(format!(
            "`patches` = {} is lowered to {count}, since the clips hold no more",
            settings.patches
        ));
    }
    // The sample and its whitened copy, the covariance with its decomposition, and the atoms in four forms.
    let size = grid.patch_values();
    check::memory::<T>("patches", &[&[2, size, count], &[10, size, size], &[4, size, settings.atoms]])?;
    let mut patches = draw(settings, count, &clips, &band_means, ctx)?;
    let mean_patch = center(&mut patches);
    let [whiten, color] = whitening::<T>(&patches, settings.whitening_floor)?;
    let (atoms, trace) = cluster(settings, &product(view(&whiten), view(&patches)), ctx)?;
    let (settings, biases) = (settings.clone(), DMatrix::zeros(settings.atoms, 1));
    Ok(Fitted::new(PatchAtoms { settings, band_means, mean_patch, whiten, color, atoms, biases }, trace))
}

/// Each band's mean, with every clip counting the same, and the number of frames.
fn band_means<T: Real>(data: &dyn Source<T>) -> Result<(Vec<T>, usize)> {
    check::some_clips(data.len())?;
    let (mut means, mut total) = (vec![0.0; data.read(&[0])?.rows()], 0);
    data.for_each_batch(|_, clips| {
        check::rows(clips.rows(), means.len())?;
        total += clips.columns();
        for (index, frames) in clips.lengths().enumerate() {
            let weight = 1.0 / (frames as f64 * data.len() as f64);
            for frame in clips.clip_slice(index).chunks_exact(clips.rows()) {
                means.iter_mut().zip(frame).for_each(|(mean, value)| *mean += weight * value.as_f64());
            }
        }
        Ok(())
    })?;
    Ok((means.into_iter().map(T::of).collect(), total))
}

/// As many patches from each clip, with their contrast normalised, one a column.
fn draw<T: Real>(
    settings: &PatchDictionary,
    count: usize,
    data: &dyn Source<T>,
    means: &[T],
    ctx: &Context,
) -> Result<DMatrix<T>> {
    let (grid, each) = (Grid::new(settings, means.len()), count.div_ceil(data.len()));
    let size = grid.patch_values();
    check::size(size, each * data.len())?;
    let mut patches = DMatrix::zeros(size, each * data.len());
    data.for_each_batch(|ids, clips| {
        let own = patches.as_mut_slice()[ids[0] * each * size..].par_chunks_exact_mut(each * size);
        own.zip(ids).enumerate().for_each(|(index, (own, &id))| {
            let (mut random, columns) = (ctx.random(2 + id as u64), grid.columns(clips.span(index).len()));
            for patch in own.chunks_exact_mut(size) {
                grid.cut(
                    clips.clip_slice(index),
                    means,
                    random.below(grid.positions),
                    random.below(columns),
                    patch,
                );
                remove_mean(patch);
                let scale = T::of((energy(patch) / size as f64 + settings.contrast_floor).sqrt().recip());
                patch.iter_mut().for_each(|value| *value *= scale);
            }
        });
        ctx.check_cancelled()
    })?;
    check::finite(patches.as_slice(), size)?;
    Ok(patches)
}

/// Removes the mean column, and returns it.
fn center<T: Real>(patches: &mut DMatrix<T>) -> DMatrix<T> {
    let (size, count) = patches.shape();
    let mean = product(view(patches), view(&DMatrix::from_element(count, 1, T::of(1.0 / count as f64))));
    for patch in patches.as_mut_slice().chunks_exact_mut(size) {
        patch.iter_mut().zip(mean.as_slice()).for_each(|(value, &mean)| *value -= mean);
    }
    mean
}

/// The symmetric matrix that whitens centred `patches`, and its inverse.
fn whitening<T: Real>(patches: &DMatrix<T>, floor: f64) -> Result<[DMatrix<T>; 2]> {
    let covariance =
        product(view(patches), view(patches).transpose()).map(T::as_f64) / patches.ncols() as f64;
    let (values, vectors) = symmetric_eigen(&covariance)?;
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
    let ((size, count), total) = (patches.shape(), energy(patches.as_slice()));
    let order = ctx.random(1).permutation(count);
    let mut atoms =
        patches.select_columns(&Vec::from_iter((0..settings.atoms).map(|atom| order[atom % count])));
    normalize_columns(&mut atoms);
    let budget = Budget { iterations: settings.iterations, tolerance: settings.tolerance };
    let trace = Stopping::Fall.iterate(budget, "patch dictionary", ctx, &mut |_| {
        let matches = best_atoms(&atoms, patches, settings.both_signs);
        // The sums start from the old atoms, so that one which wins no patch stays as it is.
        for (&(atom, gain), patch) in matches.iter().zip(patches.as_slice().chunks_exact(size)) {
            let sums = &mut atoms.as_mut_slice()[atom * size..];
            sums.iter_mut().zip(patch).for_each(|(sum, &value)| *sum += gain * value);
        }
        normalize_columns(&mut atoms);
        let explained: f64 = matches.iter().map(|(_, gain)| gain.as_f64().powi(2)).sum();
        Ok((total - explained).max(0.0) / count as f64)
    })?;
    Ok((atoms, trace))
}

/// For each patch, the atom that responds most, and that response. It is negative only with `both_signs`.
fn best_atoms<T: Real>(atoms: &DMatrix<T>, patches: &DMatrix<T>, both_signs: bool) -> Vec<(usize, T)> {
    let strength = |response: T| if both_signs { response.abs() } else { response };
    let mut matches = vec![(0, T::zero()); patches.ncols()];
    matches.par_chunks_mut(BLOCK).enumerate().for_each(|(block, matches)| {
        let mut responses = DMatrix::zeros(atoms.ncols(), matches.len());
        gemm(
            view_mut(&mut responses),
            view(atoms).transpose(),
            view(patches).subcols(block * BLOCK, matches.len()),
        );
        for (best, responses) in matches.iter_mut().zip(responses.as_slice().chunks_exact(atoms.ncols())) {
            let better = |best: (usize, T), next: (usize, T)| {
                if strength(next.1) > best.1.abs() { next } else { best }
            };
            *best = responses.iter().copied().enumerate().fold(*best, better);
        }
    });
    matches
}

fn energy<T: Real>(values: &[T]) -> f64 {
    values.iter().map(|value| value.as_f64().powi(2)).sum()
}

pub(super) fn remove_mean<T: Real>(values: &mut [T]) {
    let mean = T::of(values.iter().map(|value| value.as_f64()).sum::<f64>() / values.len() as f64);
    values.iter_mut().for_each(|value| *value -= mean);
}
