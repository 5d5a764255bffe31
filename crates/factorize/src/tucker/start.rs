//! The first dictionaries: NMF of the stack's two unfoldings.

use super::dictionaries::{SPECTRAL, TEMPORAL};
use super::stack::{LANES, Stack};
use crate::nmf::{settings::Nmf, start::NmfStart};
use sonodict_core::{Clips, Context, DMatrix, Fit, Real, Result};
use sonodict_kernels::normalize_columns;
use sonodict_kernels::parallel::*;

/// Columns drawn from each unfolding, at least, and for each atom.
const FIBRES: (usize, usize) = (256, 8);
const ITERATIONS: usize = 10;

/// Unit-norm atoms for each mode, `counts` of them.
pub(super) fn atoms<T: Real>(stack: &Stack<T>, counts: [usize; 2], ctx: &Context) -> Result<[DMatrix<T>; 2]> {
    let learn = |mode: usize| {
        let ctx = ctx.fork(mode as u64);
        factor(fibres(stack, mode, FIBRES.0.max(FIBRES.1 * counts[mode]), &ctx), counts[mode], &ctx)
    };
    let (spectral, temporal) = join(|| learn(SPECTRAL), || learn(TEMPORAL));
    Ok([spectral?, temporal?])
}

/// Some frames (for the spectral mode) or bands of the clips, as columns.
fn fibres<T: Real>(stack: &Stack<T>, mode: usize, most: usize, ctx: &Context) -> DMatrix<T> {
    let (bands, frames) = stack.shape();
    let (length, each) = if mode == SPECTRAL { (bands, frames) } else { (frames, bands) };
    let chosen = ctx.random(0).sample(stack.clips * each, most);
    DMatrix::from_fn(length, chosen.len(), |along, column| {
        let (clip, across) = (chosen[column] / each, chosen[column] % each);
        let entry = if mode == SPECTRAL { across * bands + along } else { along * bands + across };
        stack.blocks[clip / LANES].entries()[entry][clip % LANES]
    })
}

fn factor<T: Real>(fibres: DMatrix<T>, count: usize, ctx: &Context) -> Result<DMatrix<T>> {
    let nmf = Nmf::default().atoms(count).iterations(ITERATIONS).start(NmfStart::Random);
    let mut atoms = nmf.fit(&Clips::from_columns(fibres)?, ctx)?.model.dictionary().clone();
    // A few columns may not need every atom that the whole stack does.
    let mut random = ctx.random(1);
    for mut atom in atoms.column_iter_mut().filter(|atom| atom.iter().all(T::is_zero)) {
        atom.apply(|value| *value = random.uniform());
    }
    normalize_columns(&mut atoms);
    Ok(atoms)
}
