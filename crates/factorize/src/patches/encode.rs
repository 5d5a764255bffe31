//! Activations of all patches, with no copy of any.
//!
//! In a strip of the spectrogram that is one patch high, a patch is a run of consecutive values. The
//! strip's patches are then the overlapping columns of a strided view, and one product filters them all.

use super::{Grid, PatchDictionaryModel};
use rayon::prelude::*;
use sonodict_core::kernels::{MatMut, gemm, vectorized, view};
use sonodict_core::{Axes, Clips, DMatrix, DMatrixView, Real, Result, check};

/// Output columns computed at a time, so that their responses stay in cache.
const BLOCK: usize = 128;

pub(super) fn activations<T: Real>(model: &PatchDictionaryModel<T>, clips: &Clips<T>) -> Result<Clips<T>> {
    let grid = model.grid();
    let lengths: Vec<usize> = clips.lengths().map(|frames| grid.columns(frames)).collect();
    let (rows, columns) = (grid.regions * model.thresholds.len(), lengths.iter().sum());
    check::size(rows, columns)?;
    let mut values = vec![T::zero(); rows * columns];
    let (mut blocks, mut rest) = (Vec::new(), &mut values[..]);
    for (index, length) in lengths.iter().enumerate() {
        let own;
        (own, rest) = rest.split_at_mut(rows * length);
        blocks
            .extend(own.chunks_mut(rows * BLOCK).enumerate().map(|(block, out)| (index, block * BLOCK, out)));
    }
    blocks.into_par_iter().for_each(|(index, first, out)| {
        vectorized(
            #[inline(always)]
            || encode_block(model, &grid, clips.clip_slice(index), first, out),
        )
    });
    let axes = Axes::new(clips.axes().hop_seconds * grid.stride_frames as f64);
    Clips::new(DMatrix::from_vec(rows, columns, values), lengths, axes)
}

/// Adds to `out` the activations of the columns from `first` on.
#[inline(always)]
fn encode_block<T: Real>(
    model: &PatchDictionaryModel<T>,
    grid: &Grid,
    clip: &[T],
    first: usize,
    out: &mut [T],
) {
    let (atoms, size, step) = (model.thresholds.len(), grid.patch_values(), grid.stride_frames * grid.height);
    let (rows, floor) = (grid.regions * atoms, T::of(model.settings.contrast_floor));
    let columns = out.len() / rows;
    let mut strip = vec![T::zero(); (columns - 1) * step + size];
    let mut responses = vec![T::zero(); atoms * columns];
    for region in 0..grid.regions {
        let weight = T::of(1.0 / grid.region(region).len() as f64);
        for position in grid.region(region) {
            grid.cut(clip, &model.band_means, position, first, &mut strip);
            let patches = DMatrixView::<T, _, _>::from_slice_with_strides(&strip, size, columns, 1, step);
            let target = MatMut::from_column_major_slice_mut(&mut responses, atoms, columns);
            gemm(target, view(&model.filters), view(&patches));
            for (column, (out, responses)) in
                out.chunks_exact_mut(rows).zip(responses.chunks_exact(atoms)).enumerate()
            {
                let scale = (variance(&strip[column * step..][..size]) + floor).sqrt().recip();
                for ((out, &response), &threshold) in
                    out[region * atoms..].iter_mut().zip(responses).zip(&model.thresholds)
                {
                    let excess = scale * response - threshold;
                    *out += weight * if excess > T::zero() { excess } else { T::zero() };
                }
            }
        }
    }
}

#[inline(always)]
fn variance<T: Real>(patch: &[T]) -> T {
    const LANES: usize = 8;
    // Measuring from the first value keeps the two sums from cancelling, however loud the patch is.
    let (origin, (chunks, tail)) = (patch[0], patch.as_chunks::<LANES>());
    let (mut sums, mut squares) = ([T::zero(); LANES], [T::zero(); LANES]);
    for chunk in chunks {
        for lane in 0..LANES {
            sums[lane] += chunk[lane] - origin;
            squares[lane] += (chunk[lane] - origin) * (chunk[lane] - origin);
        }
    }
    let sum: T = sums.into_iter().chain(tail.iter().map(|&value| value - origin)).sum();
    let square: T = squares.into_iter().chain(tail.iter().map(|&value| (value - origin).powi(2))).sum();
    let share = T::of(1.0 / patch.len() as f64);
    (square * share - (sum * share).powi(2)).max(T::zero())
}
