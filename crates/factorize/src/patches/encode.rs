//! Activations of all patches, with an atom in each vector lane.

use super::grid::Grid;
use super::model::PatchDictionaryModel;
use super::sheet::{LANES, QUAD, Sheet};
use super::tiles::{COLUMNS, HALF, PANEL, QUADS, TileKernel, for_each_tile};
use super::winograd::{Filters, POINTS, Points, responses};
use crate::layout::aligned::{Aligned, OnLine};
use sonodict_core::{Axes, Clips, DMatrix, Real, Result, check};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{Simd, Vector};

/// Output columns computed at a time, so that their sheet stays in cache. They make whole vectors of quads.
const BLOCK: usize = 128;

/// A tile's sums at one point: by quad, and by vector of atoms.
type TileSums<T, S, const N: usize> = [[Vector<T, S>; N]; QUADS];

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
    let (filters, largest_region) = (model.prepared(), grid.positions.div_ceil(grid.regions));
    let scratch = || (Points::default(), Aligned::zeros(largest_region * COLUMNS * PANEL));
    blocks.into_par_iter().for_each_init(scratch, |(points, excess), (index, first, out)| {
        let sheet = &Sheet::new(model, grid, clips.clip_slice(index), first..first + out.len() / rows);
        Encode { filters, grid, sheet, points, excess, keeps: false, out }.run();
    });
    let axes = Axes::new(clips.axes().hop_seconds * grid.stride_frames as f64);
    Clips::new(DMatrix::from_vec(rows, columns, values), lengths, axes)
}

/// Writes the activations of a sheet to `out`.
pub(super) struct Encode<'a, T> {
    pub filters: &'a Filters<T>,
    pub grid: &'a Grid,
    pub sheet: &'a Sheet<T>,
    pub points: &'a mut Points<T>,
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
        self.points.load(self.filters, self.grid, self.sheet);
        for_each_tile(&mut self, atoms, columns);
    }
}

impl<T: Real> TileKernel<T> for Encode<'_, T> {
    #[inline(always)]
    fn tile<S: Simd, const N: usize>(&mut self, simd: S, atom: usize, column: usize) {
        let (grid, atoms, lanes) = (self.grid, self.filters.atoms, Vector::<T, S>::LANES);
        let (zero, rows) = (Vector::splat(simd, T::zero()), grid.rows(atoms));
        let OnLine(at_points) = &mut OnLine([[[zero; N]; QUADS]; POINTS]);
        let (filters, thresholds) = self.filters.panel(atom);
        let (depth, runs, points) = (self.filters.depth, self.filters.runs.len(), self.filters.points);
        let out = &mut self.out[column * rows..];
        let quads = (out.len() / rows).div_ceil(QUAD).min(QUADS);
        // For each column and vector: the sums above and below zero, and the highest and the lowest value.
        let OnLine(whole) = &mut OnLine([[[zero; 4]; N]; COLUMNS]);
        for region in 0..grid.regions {
            let positions = grid.region(region);
            let count = positions.len() * COLUMNS * N * lanes;
            let excess = match self.keeps {
                true => self.excess.split_off_mut(..count).unwrap_or_default(),
                false => &mut self.excess[..count],
            };
            for (position, excess) in positions.clone().zip(excess.chunks_exact_mut(COLUMNS * N * lanes)) {
                let (mut filters, first) =
                    (filters, (column / QUAD / LANES * grid.bands + grid.lowest_bands[position]) * runs);
                for (sums, rows) in at_points[..points].iter_mut().zip(self.points.rows()) {
                    let own;
                    (own, filters) = filters.split_at(depth);
                    let (frames, quad) = (&rows[first..][..depth], column / COLUMNS * QUADS % LANES);
                    if S::REGISTER_COUNT >= 32 && quads > HALF {
                        multiply::<T, S, N, QUADS>(simd, (own, atom), (frames, quad), sums);
                    } else {
                        multiply::<T, S, N, HALF>(simd, (own, atom), (frames, quad), sums);
                        if quads > HALF {
                            multiply::<T, S, N, HALF>(
                                simd,
                                (own, atom),
                                (frames, quad + HALF),
                                &mut sums[HALF..],
                            );
                        }
                    }
                }
                exceed(
                    simd,
                    (at_points, quads),
                    &thresholds[atom % PANEL..],
                    (self.sheet, position, column),
                    excess,
                );
            }
            let share = Vector::splat(simd, T::of(1.0 / positions.len() as f64));
            for (at, (out, whole)) in out.chunks_exact_mut(rows).zip(&mut *whole).enumerate() {
                let (mut sums, mut totals) = ([[zero; 2]; N], *whole);
                for excess in excess.chunks_exact(COLUMNS * N * lanes) {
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
            for (out, whole) in out.chunks_exact_mut(rows).zip(&*whole) {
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

/// Writes the sums at one point for `Q` quads, from the rows of a panel of `filters` and of a block of `frames`.
#[inline(always)]
fn multiply<T: Real, S: Simd, const N: usize, const Q: usize>(
    simd: S,
    (filters, atom): (&[[T; PANEL]], usize),
    (frames, quad): (&[OnLine<[T; LANES]>], usize),
    out: &mut [[Vector<T, S>; N]],
) {
    let (lanes, zero) = (Vector::<T, S>::LANES, Vector::splat(simd, T::zero()));
    let (lane, mut sums, mut weights) = (atom % PANEL / (2 * lanes) * 2 * lanes, [[zero; N]; Q], [zero; N]);
    for (row, OnLine(frames)) in filters.iter().zip(frames) {
        for (index, weights) in weights.iter_mut().enumerate() {
            *weights = Vector::load(simd, &row[lane + index * lanes..]);
        }
        for (at, sums) in sums.iter_mut().enumerate() {
            let value = Vector::splat(simd, frames[quad + at]);
            for index in 0..N {
                sums[index] = value.mul_add(weights[index], sums[index]);
            }
        }
    }
    out[..Q].copy_from_slice(&sums);
}

/// Writes the `excess` of a tile's first `quads` at one position, from their sums at each point.
#[inline(always)]
fn exceed<T: Real, S: Simd, const N: usize>(
    simd: S,
    (at_points, quads): (&[TileSums<T, S, N>; POINTS], usize),
    thresholds: &[T],
    (sheet, position, column): (&Sheet<T>, usize, usize),
    excess: &mut [T],
) {
    let (lanes, zero) = (Vector::<T, S>::LANES, Vector::splat(simd, T::zero()));
    let (excess, mut scales) = (&mut excess[..COLUMNS * N * lanes], [&[][..]; QUAD]);
    for (at, scales) in scales.iter_mut().enumerate() {
        *scales = &sheet.scales(position, column / QUAD * QUAD + at)[..QUADS];
    }
    for index in 0..N {
        let threshold = zero - Vector::load(simd, &thresholds[index * lanes..]);
        for quad in 0..quads.min(QUADS) {
            let mut sums = [zero; POINTS];
            for point in 0..POINTS {
                sums[point] = at_points[point][quad][index];
            }
            let responses = responses(simd, sums);
            for at in 0..QUAD {
                let out = &mut excess[((quad * QUAD + at) * N + index) * lanes..];
                Vector::splat(simd, scales[at][quad]).mul_add(responses[at], threshold).store(out);
            }
        }
    }
}
