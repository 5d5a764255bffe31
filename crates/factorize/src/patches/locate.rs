//! The cells of a spectrogram that the evidence of its activations comes from.
//!
//! A mean over positions shares its evidence among them by their activations, and a maximum gives all of it to
//! the position that reached it. A patch passes what it has gathered to its cells that lie above its mean.

use super::grid::Grid;
use super::model::PatchDictionaryModel;
use super::sheet::{QUAD, Sheet};
use sonodict_core::{DMatrix, Real};
use sonodict_kernels::{MatRef, Simd, Vector, WithSimd, dispatch, gemm, view, view_mut};

/// Columns taken at a time, so that they stay in cache.
const BLOCK: usize = 64;
/// An activation is the maximum if it comes this close to it. The encoder rounds in another order.
const REACHED: f64 = 0.999;

pub(super) fn evidence<T: Real>(
    model: &PatchDictionaryModel<T>,
    clip: &[T],
    output: &[T],
    evidence: &[T],
) -> DMatrix<T> {
    let grid = &model.grid();
    let (mut cells, values) = (vec![T::zero(); clip.len()], BLOCK * grid.rows(model.thresholds.len()));
    for (block, (output, evidence)) in output.chunks(values).zip(evidence.chunks(values)).enumerate() {
        dispatch(Locate { model, grid, clip, first: block * BLOCK, output, evidence, cells: &mut cells });
    }
    DMatrix::from_vec(grid.bands, clip.len() / grid.bands, cells)
}

/// Adds to `cells` the evidence of the columns from `first` on.
struct Locate<'a, T> {
    model: &'a PatchDictionaryModel<T>,
    grid: &'a Grid,
    clip: &'a [T],
    first: usize,
    output: &'a [T],
    evidence: &'a [T],
    cells: &'a mut [T],
}

impl<T: Real> WithSimd for Locate<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { model, grid, clip, first, output, evidence, cells } = self;
        let (atoms, size) = model.filters.shape();
        let (rows, step) = (grid.rows(atoms), grid.stride_frames * grid.height);
        let (columns, frames) = (output.len() / rows, clip.len() / grid.bands);
        let sheet = Sheet::new(model, grid, clip, first..first + columns);
        let mut rates = rates(grid, rows, output, evidence);
        let (mut gathered, mut patches) =
            (vec![T::zero(); (columns - 1) * step + size], vec![T::zero(); size * columns]);
        let mut responses = DMatrix::zeros(atoms, columns);
        for region in 0..grid.regions {
            for position in grid.region(region) {
                for (column, patch) in patches.chunks_exact_mut(size).enumerate() {
                    let values = sheet.band(grid.lowest_bands[position], column / QUAD);
                    patch
                        .iter_mut()
                        .zip(&sheet.offsets[column % QUAD])
                        .for_each(|(value, &offset)| *value = values[offset]);
                }
                let all = MatRef::from_column_major_slice(&patches, size, columns);
                gemm(view_mut(&mut responses), view(&model.filters), all);
                gathered.fill(T::zero());
                for (column, patch) in patches.chunks_exact(size).enumerate() {
                    let filtered = Filtered {
                        responses: &responses.as_slice()[column * atoms..][..atoms],
                        scale: sheet.scales(position, column)[0],
                        thresholds: &model.thresholds,
                    };
                    let own = column * rows..(column + 1) * rows;
                    let amount = filtered.claim(simd, grid, region, &output[own.clone()], &mut rates[own]);
                    share(simd, amount, patch, &mut gathered[column * step..][..size]);
                }
                for (values, own) in
                    gathered.chunks_exact(grid.height).zip(grid.cells(position, first, frames))
                {
                    cells[own].iter_mut().zip(values).for_each(|(cell, &value)| *cell += value);
                }
            }
        }
    }
}

/// For each mean, its evidence for one unit of activation at one position. For each maximum, its evidence.
#[inline(always)]
fn rates<T: Real>(grid: &Grid, rows: usize, output: &[T], evidence: &[T]) -> Vec<T> {
    let (mut rates, each) = (evidence.to_vec(), rows / grid.rows(1) * grid.signs);
    for (rates, output) in rates.chunks_exact_mut(rows).zip(output.chunks_exact(rows)) {
        let means = rates.chunks_exact_mut(each).zip(output.chunks_exact(each)).take(grid.regions + 1);
        for (block, (rates, means)) in means.enumerate() {
            let positions =
                T::of(if block < grid.regions { grid.region(block).len() } else { grid.positions } as f64);
            for (rate, &mean) in rates.iter_mut().zip(means) {
                *rate = if mean > T::epsilon() { *rate / (mean * positions) } else { T::zero() };
            }
        }
    }
    rates
}

/// What the filters give for one patch.
struct Filtered<'a, T> {
    responses: &'a [T],
    scale: T,
    thresholds: &'a [T],
}

impl<T: Real> Filtered<'_, T> {
    /// The patch's evidence in one column. The `rates` of the maxima that it reaches are cleared, so that a tie
    /// counts once.
    #[inline(always)]
    fn claim<S: Simd>(&self, simd: S, grid: &Grid, region: usize, output: &[T], rates: &mut [T]) -> T {
        let (atoms, zero) = (self.responses.len(), Vector::splat(simd, T::zero()));
        let mut sum = zero;
        for atom in (0..atoms).step_by(Vector::<T, S>::LANES) {
            let count = Vector::<T, S>::LANES.min(atoms - atom);
            let excess = Vector::splat(simd, self.scale)
                * Vector::load_within(simd, &self.responses[atom..][..count])
                - Vector::load_within(simd, &self.thresholds[atom..][..count]);
            for sign in 0..grid.signs {
                let activations = if sign == 0 { excess } else { zero - excess }.max(zero);
                let [own, mean, maximum] = [region, grid.regions, grid.regions + 1]
                    .map(|block| (block * grid.signs + sign) * atoms + atom);
                sum = activations.mul_add(Vector::load_within(simd, &rates[own..][..count]), sum);
                if grid.whole_spectrum {
                    let least = Vector::load_within(simd, &output[maximum..][..count])
                        * Vector::splat(simd, T::of(REACHED));
                    let unclaimed = Vector::load_within(simd, &rates[maximum..][..count]);
                    let claimed = activations.if_greater(least, unclaimed, zero);
                    (unclaimed - claimed).store_partial(&mut rates[maximum..][..count]);
                    sum = activations
                        .mul_add(Vector::load_within(simd, &rates[mean..][..count]), sum + claimed);
                }
            }
        }
        sum.sum()
    }
}

/// Adds `amount` to `out`, in proportion to how far each value of `patch` lies above its mean. A flat patch has no
/// such value, and its evidence no place.
#[inline(always)]
fn share<T: Real, S: Simd>(simd: S, amount: T, patch: &[T], out: &mut [T]) {
    let (lanes, zero) = (Vector::<T, S>::LANES, Vector::splat(simd, T::zero()));
    let (mut sums, mut rises) = (zero, zero);
    for values in patch.chunks(lanes) {
        sums = sums + Vector::load_within(simd, values);
    }
    let mean = sums.sum() / T::of(patch.len() as f64);
    let (whole, means) = (patch.len() / lanes * lanes, Vector::splat(simd, mean));
    for values in patch.chunks_exact(lanes) {
        rises = rises + (Vector::load(simd, values) - means).max(zero);
    }
    let rise = patch[whole..].iter().fold(rises.sum(), |rise, &value| rise + (value - mean).max(T::zero()));
    if rise > T::epsilon() {
        let rate = amount / rise;
        for (out, &value) in out.iter_mut().zip(patch) {
            *out += if value > mean { rate * (value - mean) } else { T::zero() };
        }
    }
}
