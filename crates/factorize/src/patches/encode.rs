//! Activations of all patches, with no copy of any.
//!
//! In a strip of the spectrogram that is one patch high, a patch is a run of consecutive values. A few
//! patches at a time are filtered, scaled, rectified and added to the output without leaving the registers.

use super::{Grid, PatchDictionaryModel};
use crate::layout::packed::STRIP;
use crate::layout::panel::{Panel, Row, WIDTH};
use rayon::prelude::*;
use sonodict_core::kernels::{Simd, Vector, WithSimd, dispatch};
use sonodict_core::{Axes, Clips, DMatrix, Real, Result, check};

/// Output columns computed at a time, so that they stay in cache.
const BLOCK: usize = 16 * STRIP;

/// What a column has gathered for a panel of atoms: their sums over a region, then their maxima over the
/// spectrum. Each is a row for the atoms and a row for their negatives.
type Totals<T> = [Row<T>; 4];
const SUMS: usize = 0;
const MAXIMA: usize = 2;

pub(super) fn activations<T: Real>(model: &PatchDictionaryModel<T>, clips: &Clips<T>) -> Result<Clips<T>> {
    let grid = model.grid();
    let lengths: Vec<usize> = clips.lengths().map(|frames| grid.columns(frames)).collect();
    let (rows, columns) = (grid.rows(model.thresholds.len()), lengths.iter().sum());
    check::size(rows, columns)?;
    let mut values = vec![T::zero(); rows * columns];
    let (mut blocks, mut rest) = (Vec::new(), &mut values[..]);
    for (index, length) in lengths.iter().enumerate() {
        let own;
        (own, rest) = rest.split_at_mut(rows * length);
        blocks
            .extend(own.chunks_mut(rows * BLOCK).enumerate().map(|(block, out)| (index, block * BLOCK, out)));
    }
    let filters = &panels(model);
    blocks.into_par_iter().for_each(|(index, first, out)| {
        dispatch(Encode { model, filters, grid: &grid, clip: clips.clip_slice(index), first, out })
    });
    let axes = Axes::new(clips.axes().hop_seconds * grid.stride_frames as f64);
    Clips::new(DMatrix::from_vec(rows, columns, values), lengths, axes)
}

/// The filters with an atom in each lane: a row for each value of a patch, then one of thresholds.
fn panels<T: Real>(model: &PatchDictionaryModel<T>) -> Vec<Panel<T>> {
    let (atoms, size) = model.filters.shape();
    let panel = |first: usize| {
        let (mut panel, count) = (Panel::zeros(size + 1), WIDTH.min(atoms - first));
        let sources = model.filters.as_slice().chunks_exact(atoms).chain([&model.thresholds[..]]);
        panel
            .iter_mut()
            .zip(sources)
            .for_each(|(row, all)| row[..count].copy_from_slice(&all[first..][..count]));
        panel
    };
    (0..atoms).step_by(WIDTH).map(panel).collect()
}

/// Writes to `out` the activations of the columns from `first` on.
struct Encode<'a, T> {
    model: &'a PatchDictionaryModel<T>,
    filters: &'a [Panel<T>],
    grid: &'a Grid,
    clip: &'a [T],
    first: usize,
    out: &'a mut [T],
}

impl<T: Real> WithSimd for Encode<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { model, filters, grid, clip, first, out } = self;
        let (atoms, size) = model.filters.shape();
        let (rows, step) = (grid.rows(atoms), grid.stride_frames * grid.height);
        let (columns, floor) =
            ((out.len() / rows).next_multiple_of(STRIP), T::of(model.settings.contrast_floor));
        let (mut strip, mut scales) =
            (vec![T::zero(); (columns - 1) * step + size], vec![T::zero(); columns]);
        let mut totals: Vec<_> = filters.iter().map(|_| Panel::zeros(4 * columns)).collect();
        for region in 0..grid.regions {
            for position in grid.region(region) {
                grid.cut(clip, &model.band_means, position, first, &mut strip);
                for (column, scale) in scales.iter_mut().enumerate() {
                    *scale = variance(simd, &strip[column * step..][..size]);
                }
                scales.iter_mut().for_each(|scale| *scale = (*scale + floor).sqrt().recip());
                for (panel, (filters, totals)) in filters.iter().zip(&mut totals).enumerate() {
                    let filters = (&filters[..], WIDTH.min(atoms - panel * WIDTH));
                    let tiles = scales.as_chunks().0.iter().zip(totals.as_chunks_mut().0.as_chunks_mut().0);
                    for (tile, (scales, totals)) in tiles.enumerate() {
                        let patches = (&strip[tile * STRIP * step..], step);
                        if const { S::REGISTER_COUNT >= 32 } && filters.1 > WIDTH / 2 {
                            rectify::<T, S, 4>(simd, grid, filters, patches, scales, totals);
                        } else {
                            rectify::<T, S, 2>(simd, grid, filters, patches, scales, totals);
                        }
                    }
                }
            }
            for (column, out) in out.chunks_exact_mut(rows).enumerate() {
                close_region(grid, region, &mut totals, column, out);
            }
        }
    }
}

/// Moves a region's `totals` for one column to that column of the output.
#[inline(always)]
fn close_region<T: Real>(grid: &Grid, region: usize, totals: &mut [Panel<T>], column: usize, out: &mut [T]) {
    let atoms = out.len() / grid.rows(1);
    let [own, whole] = [grid.region(region).len(), grid.positions].map(|count| T::of(1.0 / count as f64));
    for (panel, totals) in totals.iter_mut().enumerate() {
        let (totals, count) = (&mut totals[4 * column..], WIDTH.min(atoms - panel * WIDTH));
        for sign in 0..grid.signs {
            let rows = |block: usize| (block * grid.signs + sign) * atoms + panel * WIDTH;
            let sums = &totals[SUMS + sign][..count];
            out[rows(region)..].iter_mut().zip(sums).for_each(|(out, &sum)| *out = own * sum);
            if grid.whole_spectrum {
                out[rows(grid.regions)..].iter_mut().zip(sums).for_each(|(out, &sum)| *out += whole * sum);
                if region + 1 == grid.regions {
                    out[rows(grid.regions + 1)..][..count].copy_from_slice(&totals[MAXIMA + sign][..count]);
                }
            }
            totals[SUMS + sign] = [T::zero(); WIDTH];
        }
    }
}

/// Adds to `totals` the activations of [`STRIP`] patches that lie `step` apart, `N` vectors of atoms at a time.
#[inline(always)]
fn rectify<T: Real, S: Simd, const N: usize>(
    simd: S,
    grid: &Grid,
    (filters, atoms): (&[Row<T>], usize),
    (strip, step): (&[T], usize),
    scales: &[T; STRIP],
    totals: &mut [Totals<T>; STRIP],
) {
    let Some((thresholds, filters)) = filters.split_last() else { return };
    let (lanes, zero) = (Vector::<T, S>::LANES, Vector::splat(simd, T::zero()));
    let mut patches = [&strip[..filters.len()]; STRIP];
    for (index, patch) in patches.iter_mut().enumerate() {
        *patch = &strip[index * step..][..filters.len()];
    }
    for part in 0..atoms.div_ceil(N * lanes).min(WIDTH / (N * lanes)) {
        let mut responses = [[zero; N]; STRIP];
        for (at, row) in filters.iter().enumerate() {
            let mut weights = [zero; N];
            for (index, weights) in weights.iter_mut().enumerate() {
                *weights = Vector::load(simd, &row[(part * N + index) * lanes..]);
            }
            for (responses, patch) in responses.iter_mut().zip(patches) {
                let value = Vector::splat(simd, patch[at]);
                for (response, &weights) in responses.iter_mut().zip(&weights) {
                    *response = value.mul_add(weights, *response);
                }
            }
        }
        for ((responses, &scale), totals) in responses.iter().zip(scales).zip(&mut *totals) {
            for (index, &response) in responses.iter().enumerate() {
                let lane = (part * N + index) * lanes;
                let excess = Vector::splat(simd, scale) * response - Vector::load(simd, &thresholds[lane..]);
                gather(simd, grid, excess.max(zero), totals, 0, lane);
                if grid.signs == 2 {
                    gather(simd, grid, (zero - excess).max(zero), totals, 1, lane);
                }
            }
        }
    }
}

#[inline(always)]
fn gather<T: Real, S: Simd>(
    simd: S,
    grid: &Grid,
    activations: Vector<T, S>,
    totals: &mut Totals<T>,
    sign: usize,
    lane: usize,
) {
    let sums = &mut totals[SUMS + sign][lane..];
    (Vector::load(simd, sums) + activations).store(sums);
    if grid.whole_spectrum {
        let maxima = &mut totals[MAXIMA + sign][lane..];
        Vector::load(simd, maxima).max(activations).store(maxima);
    }
}

#[inline(always)]
pub(super) fn variance<T: Real, S: Simd>(simd: S, patch: &[T]) -> T {
    // Measuring from the first value keeps the two sums from cancelling, however loud the patch is.
    let (origin, chunks) = (patch[0], patch.chunks_exact(Vector::<T, S>::LANES));
    let (tail, zero) = (chunks.remainder(), Vector::splat(simd, T::zero()));
    let (mut sums, mut squares) = (zero, zero);
    for chunk in chunks {
        let offsets = Vector::load(simd, chunk) - Vector::splat(simd, origin);
        (sums, squares) = (sums + offsets, offsets.mul_add(offsets, squares));
    }
    let (mut sum, mut square) = (sums.sum(), squares.sum());
    for &value in tail {
        sum += value - origin;
        square += (value - origin) * (value - origin);
    }
    let share = T::of(1.0 / patch.len() as f64);
    (square * share - (sum * share).powi(2)).max(T::zero())
}
