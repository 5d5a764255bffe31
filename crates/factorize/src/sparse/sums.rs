//! What a batch of columns contributes to the dictionary's update.

use crate::coding::{SparseCoder, Supports};
use rayon::prelude::*;
use sonodict_core::kernels::{Simd, axpy, dispatched, length, vectorized};
use sonodict_core::{DMatrix, Real, Result, Statistics};

/// The columns that one task encodes.
const BLOCK: usize = 32;

/// The sparse codes of a block of columns.
#[derive(Default)]
struct Codes<T> {
    entries: Vec<(usize, T)>,
    ends: Vec<usize>,
    objective: f64,
}

/// Encodes `columns`, and sums `gram = HH'`, `cross = VH'` and the `objective`.
pub(super) fn of<T: Real>(coder: &SparseCoder<T>, columns: &[T]) -> Result<Statistics> {
    let (rows, atoms) = coder.dictionary().shape();
    let encode = |encoder: &mut crate::Encoder<T>, columns: &[T]| {
        let (mut codes, mut residual) = (Codes::default(), vec![T::zero(); rows]);
        encoder.encode(columns, &Supports::default(), &mut |index, code| {
            let start = codes.entries.len();
            codes.entries.extend(code.entries());
            codes.ends.push(codes.entries.len());
            residual.copy_from_slice(&columns[index * rows..][..rows]);
            codes.objective += objective(coder, &mut residual, &codes.entries[start..]);
        })?;
        Ok(codes)
    };
    let blocks = columns.par_chunks(BLOCK * rows).map_init(|| coder.encoder(), encode);
    let blocks: Vec<Codes<T>> = blocks.collect::<Result<_>>()?;
    let codes = || {
        blocks.iter().flat_map(|block| {
            let starts = std::iter::once(&0).chain(&block.ends);
            starts.zip(&block.ends).map(|(&start, &end)| &block.entries[start..end])
        })
    };
    let gram = || {
        let mut gram = vec![0.0; atoms * atoms];
        for code in codes() {
            for &(atom, value) in code {
                let column = &mut gram[atom * atoms..][..atoms];
                code.iter().for_each(|&(other, by)| column[other] += value.as_f64() * by.as_f64());
            }
        }
        DMatrix::from_vec(atoms, atoms, gram)
    };
    let cross = || {
        let mut cross = vec![0.0; rows * atoms];
        for (code, column) in codes().zip(columns.chunks_exact(rows)) {
            vectorized!(|| {
                for &(atom, value) in code {
                    let sums = cross[atom * rows..][..rows].iter_mut().zip(column);
                    sums.for_each(|(sum, entry)| *sum += value.as_f64() * entry.as_f64());
                }
            });
        }
        DMatrix::from_vec(rows, atoms, cross)
    };
    let (gram, cross) = rayon::join(gram, cross);
    let objective = DMatrix::from_element(1, 1, blocks.iter().map(|block| block.objective).sum());
    Ok(Statistics::default().with_sum("gram", gram).with_sum("cross", cross).with_sum("objective", objective))
}

/// The elastic net's objective for one column, which becomes its residual.
pub(super) fn objective<T: Real>(coder: &SparseCoder<T>, column: &mut [T], code: &[(usize, T)]) -> f64 {
    dispatched!(
        fn subtract<T: Real, S: Simd>(simd: S, atoms: &[T], column: &mut [T], code: &[(usize, T)]) {
            for &(atom, value) in code {
                axpy(simd, column, -value, &atoms[atom * column.len()..]);
            }
        }
    );
    subtract(coder.dictionary().as_slice(), column, code);
    let settings = coder.settings();
    let penalty = |size: f64| size * (settings.sparsity + 0.5 * settings.ridge * size);
    0.5 * length(column).powi(2) + code.iter().map(|(_, value)| penalty(value.as_f64().abs())).sum::<f64>()
}
