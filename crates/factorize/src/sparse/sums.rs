//! What a batch of columns contributes to the dictionary's update.

use crate::coding::{coder::SparseCoder, solver::SparseSolver, supports::Supports};
use sonodict_core::{DMatrix, Real, Result, Statistics};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{Simd, Vector, axpy, dispatched, length};
use std::ops::Range;

/// The columns that one task encodes.
const BLOCK: usize = 18;

/// The sparse codes of a block of columns.
#[derive(Default)]
struct Codes<T> {
    entries: Vec<(usize, T)>,
    ends: Vec<usize>,
    objective: f64,
}

/// Encodes `columns` with this `slack`, and sums `gram = HH'`, `cross = VH'` and the `objective`.
pub(super) fn of<T: Real>(coder: &SparseCoder<T>, columns: &[T], slack: f64) -> Result<Statistics> {
    let (rows, atoms) = coder.dictionary().shape();
    let encode = |solver: &mut SparseSolver<T>, columns: &[T]| {
        let (mut codes, mut residual) = (Codes::default(), vec![T::zero(); rows]);
        solver.solve(columns, &Supports::default(), &mut |index, code| {
            let start = codes.entries.len();
            codes.entries.extend(code.entries());
            codes.ends.push(codes.entries.len());
            residual.copy_from_slice(&columns[index * rows..][..rows]);
            codes.objective += objective(coder, &mut residual, &codes.entries[start..]);
        })?;
        Ok(codes)
    };
    let blocks = columns.par_chunks(BLOCK * rows).map_init(|| coder.solver().with_slack(slack), encode);
    let blocks: Vec<Codes<T>> = blocks.collect::<Result<_>>()?;
    let codes = || {
        blocks.iter().flat_map(|block| {
            let starts = std::iter::once(&0).chain(&block.ends);
            starts.zip(&block.ends).map(|(&start, &end)| &block.entries[start..end])
        })
    };
    // Each sum is in the order of the columns, however the atoms are shared out.
    let (mut gram, mut cross) = (vec![0.0; atoms * atoms], vec![0.0; rows * atoms]);
    let share = atoms.div_ceil(current_num_threads());
    let shares = gram.par_chunks_mut(share * atoms).zip(cross.par_chunks_mut(share * rows));
    shares.enumerate().for_each(|(index, (gram, cross))| {
        let (own, mut double) = (index * share..(index + 1) * share, vec![0.0; rows]);
        for (code, column) in codes().zip(columns.chunks_exact(rows)) {
            add_products(code, column, &mut double, &own, gram, cross);
        }
    });
    let (gram, cross) = (DMatrix::from_vec(atoms, atoms, gram), DMatrix::from_vec(rows, atoms, cross));
    let objective = DMatrix::from_element(1, 1, blocks.iter().map(|block| block.objective).sum());
    Ok(Statistics::default().with_sum("gram", gram).with_sum("cross", cross).with_sum("objective", objective))
}

dispatched! {
    /// Adds one column and its code to the sums of the atoms `own`. `double` is room for the column.
    fn add_products<T: Real, S: Simd>(
        simd: S,
        code: &[(usize, T)],
        column: &[T],
        double: &mut [f64],
        own: &Range<usize>,
        gram: &mut [f64],
        cross: &mut [f64],
    ) {
        let (rows, atoms) = (column.len(), gram.len() / (cross.len() / column.len()));
        double.iter_mut().zip(column).for_each(|(double, value)| *double = value.as_f64());
        for &(atom, value) in code.iter().filter(|(atom, _)| own.contains(atom)) {
            let sums = &mut gram[(atom - own.start) * atoms..][..atoms];
            code.iter().for_each(|&(other, by)| sums[other] += value.as_f64() * by.as_f64());
            axpy(simd, &mut cross[(atom - own.start) * rows..][..rows], value.as_f64(), double);
        }
    }
}

/// The elastic net's objective for one column, which becomes its residual.
pub(super) fn objective<T: Real>(coder: &SparseCoder<T>, column: &mut [T], code: &[(usize, T)]) -> f64 {
    dispatched!(
        fn subtract<T: Real, S: Simd>(simd: S, atoms: &[T], column: &mut [T], code: &[(usize, T)]) {
            let (rows, lanes) = (column.len(), Vector::<T, S>::LANES);
            for (part, values) in column.chunks_mut(lanes).enumerate() {
                let mut residual = Vector::load_within(simd, values);
                for &(atom, value) in code {
                    let atom = Vector::load_within(simd, &atoms[atom * rows + part * lanes..]);
                    residual = Vector::splat(simd, value).neg_mul_add(atom, residual);
                }
                residual.store_within(values);
            }
        }
    );
    subtract(coder.dictionary().as_slice(), column, code);
    let settings = coder.settings();
    let penalty = |size: f64| size * (settings.sparsity + 0.5 * settings.ridge * size);
    0.5 * length(column).powi(2) + code.iter().map(|(_, value)| penalty(value.as_f64().abs())).sum::<f64>()
}
