//! Activations of all patches, with an atom in each vector lane.

use super::grid::Grid;
use super::model::PatchDictionaryModel;
use super::sheet::Sheet;
use super::tiles::{MOST_COLUMNS, PANEL, TileKernel, for_each_tile};
use crate::layout::aligned::Aligned;
use sonodict_core::{Axes, Clips, DMatrix, Real, Result, check};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{Simd, Vector};

/// Output columns computed at a time, so that their sheet stays in cache. They make whole tiles of any width.
const BLOCK: usize = 168;

pub(super) fn activations<T: Real>(model: &PatchDictionaryModel<T>, clips: &Clips<T>) -> Result<Clips<T>> {
    let grid = &model.grid();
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
    let (filters, largest_region) = (&Filters::new(model), grid.positions.div_ceil(grid.regions));
    let scratch = || Aligned::zeros(largest_region * MOST_COLUMNS * PANEL);
    blocks.into_par_iter().for_each_init(scratch, |excess, (index, first, out)| {
        let sheet = &Sheet::new(model, grid, clips.clip_slice(index), first..first + out.len() / rows);
        Encode { filters, grid, sheet, excess, keeps: false, out }.run();
    });
    let axes = Axes::new(clips.axes().hop_seconds * grid.stride_frames as f64);
    Clips::new(DMatrix::from_vec(rows, columns, values), lengths, axes)
}

/// For each [`PANEL`] of atoms, a row for each value of a patch and then one of thresholds.
pub(super) struct Filters<T> {
    values: Aligned<T>,
    atoms: usize,
}

impl<T: Real> Filters<T> {
    pub fn new(model: &PatchDictionaryModel<T>) -> Self {
        let (atoms, size) = model.filters.shape();
        let mut values = Aligned::zeros(atoms.next_multiple_of(PANEL) * (size + 1));
        for (row, all) in
            model.filters.as_slice().chunks_exact(atoms).chain([&model.thresholds[..]]).enumerate()
        {
            for (panel, own) in all.chunks(PANEL).enumerate() {
                values[(panel * (size + 1) + row) * PANEL..][..own.len()].copy_from_slice(own);
            }
        }
        Self { values, atoms }
    }
}

/// Writes the activations of a sheet to `out`.
pub(super) struct Encode<'a, T> {
    pub filters: &'a Filters<T>,
    pub grid: &'a Grid,
    pub sheet: &'a Sheet<T>,
    /// How far each response lies above its threshold: by tile, position, column and atom.
    pub excess: &'a mut [T],
    /// Whether `excess` keeps all of that, or has room for one region of one tile.
    pub keeps: bool,
    pub out: &'a mut [T],
}

impl<T: Real> Encode<'_, T> {
    pub fn run(mut self) {
        let (atoms, values) = (self.filters.atoms, self.out.len());
        let columns = values / self.grid.rows(atoms);
        for_each_tile(&mut self, atoms, columns);
    }
}

impl<T: Real> TileKernel<T> for Encode<'_, T> {
    #[inline(always)]
    fn tile<S: Simd, const N: usize, const W: usize>(&mut self, simd: S, atom: usize, column: usize) {
        let (grid, atoms, lanes) = (self.grid, self.filters.atoms, Vector::<T, S>::LANES);
        let (zero, rows, size) = (Vector::splat(simd, T::zero()), grid.rows(atoms), grid.patch_values() + 1);
        let filters = &self.filters.values.as_chunks().0[atom / PANEL * size..][..size];
        let out = &mut self.out[column * rows..];
        // For each column and vector: the sums above and below zero, and the highest and the lowest value.
        let mut whole = [[[zero; 4]; N]; W];
        for region in 0..grid.regions {
            let positions = grid.region(region);
            let count = positions.len() * W * N * lanes;
            let excess = match self.keeps {
                true => self.excess.split_off_mut(..count).unwrap_or_default(),
                false => &mut self.excess[..count],
            };
            for (position, excess) in positions.clone().zip(excess.chunks_exact_mut(W * N * lanes)) {
                let patches =
                    (self.sheet.patch(grid.lowest_bands[position], column), &self.sheet.offsets[..]);
                respond::<T, S, N, W>(
                    simd,
                    (filters, atom % PANEL),
                    patches,
                    self.sheet.scales(position, column),
                    excess,
                );
            }
            let share = Vector::splat(simd, T::of(1.0 / positions.len() as f64));
            for (at, (out, whole)) in out.chunks_exact_mut(rows).zip(&mut whole).enumerate() {
                let (mut sums, mut totals) = ([[zero; 2]; N], *whole);
                for excess in excess.chunks_exact(W * N * lanes) {
                    let excess = &excess[at * N * lanes..][..N * lanes];
                    for index in 0..N {
                        let excess = Vector::load(simd, &excess[index * lanes..]);
                        let [above, below] = sums[index];
                        sums[index] = [above + excess.max(zero), below - excess.min(zero)];
                        totals[index][2] = totals[index][2].max(excess);
                        totals[index][3] = totals[index][3].min(excess);
                    }
                }
                for index in 0..N {
                    let [above, below] = sums[index];
                    put(
                        grid.signs,
                        [share * above, share * below],
                        &mut out[grid.block(region, atoms)],
                        atom + index * lanes,
                    );
                    (totals[index][0], totals[index][1]) =
                        (totals[index][0] + above, totals[index][1] + below);
                }
                *whole = totals;
            }
        }
        if grid.whole_spectrum {
            let share = Vector::splat(simd, T::of(1.0 / grid.positions as f64));
            for (out, whole) in out.chunks_exact_mut(rows).zip(&whole) {
                for (index, &[above, below, highest, lowest]) in whole.iter().enumerate() {
                    let atom = atom + index * lanes;
                    put(
                        grid.signs,
                        [share * above, share * below],
                        &mut out[grid.block(grid.regions, atoms)],
                        atom,
                    );
                    put(
                        grid.signs,
                        [highest, zero - lowest],
                        &mut out[grid.block(grid.regions + 1, atoms)],
                        atom,
                    );
                }
            }
        }
    }
}

/// Writes the activations of some atoms, and of their negatives if those count, to their `block` of rows.
#[inline(always)]
fn put<T: Real, S: Simd>(signs: usize, activations: [Vector<T, S>; 2], block: &mut [T], atom: usize) {
    let (own, negatives) = block.split_at_mut(block.len() >> (signs - 1));
    activations[0].store_within(&mut own[atom..]);
    if signs == 2 {
        activations[1].store_within(&mut negatives[atom..]);
    }
}

/// Writes the `excess` of `W` neighbouring patches, for `N` vectors of the filters from `lane` on.
#[inline(always)]
fn respond<T: Real, S: Simd, const N: usize, const W: usize>(
    simd: S,
    (filters, lane): (&[[T; PANEL]], usize),
    (values, offsets): (&[T], &[usize]),
    scales: &[T],
    excess: &mut [T],
) {
    let (lanes, zero) = (Vector::<T, S>::LANES, Vector::splat(simd, T::zero()));
    let (mut responses, mut weights) = ([[zero; N]; W], [zero; N]);
    for (row, &offset) in filters.iter().zip(offsets) {
        let (row, values) = (&row[lane..][..N * lanes], &values[offset..offset + W]);
        for (index, weights) in weights.iter_mut().enumerate() {
            *weights = Vector::load(simd, &row[index * lanes..]);
        }
        for column in 0..W {
            let value = Vector::splat(simd, values[column]);
            for index in 0..N {
                responses[column][index] = value.mul_add(weights[index], responses[column][index]);
            }
        }
    }
    let (thresholds, scales) = (&filters[offsets.len()][lane..][..N * lanes], &scales[..W]);
    for (index, weights) in weights.iter_mut().enumerate() {
        *weights = zero - Vector::load(simd, &thresholds[index * lanes..]);
    }
    let excess = &mut excess[..W * N * lanes];
    for column in 0..W {
        let scale = Vector::splat(simd, scales[column]);
        for index in 0..N {
            scale
                .mul_add(responses[column][index], weights[index])
                .store(&mut excess[(column * N + index) * lanes..]);
        }
    }
}
