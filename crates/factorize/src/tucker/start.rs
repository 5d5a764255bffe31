//! The first dictionaries: NMF of the stack's two unfoldings.

use super::dictionaries::{Moments, SPECTRAL, TEMPORAL, hals};
use super::stack::{LANES, Stack};
use sonodict_core::kernels::{product, view};
use sonodict_core::{Context, DMatrix, Real, Result};

/// Columns drawn from each unfolding, at least, and for each atom.
const FIBRES: (usize, usize) = (256, 8);
const ITERATIONS: usize = 10;

/// Unit-norm atoms for each mode, `counts` of them.
pub(super) fn atoms<T: Real>(stack: &Stack<T>, counts: [usize; 2], ctx: &Context) -> Result<[DMatrix<T>; 2]> {
    let learn = |mode: usize| {
        let ctx = ctx.fork(mode as u64);
        factor(&fibres(stack, mode, FIBRES.0.max(FIBRES.1 * counts[mode]), &ctx), counts[mode], &ctx)
    };
    let (spectral, temporal) = rayon::join(|| learn(SPECTRAL), || learn(TEMPORAL));
    Ok([spectral?.map(T::of), temporal?.map(T::of)])
}

/// Some frames (for the spectral mode) or bands of the clips, as columns of unit norm.
fn fibres<T: Real>(stack: &Stack<T>, mode: usize, most: usize, ctx: &Context) -> DMatrix<f64> {
    let (bands, frames) = stack.shape();
    let (length, each) = if mode == SPECTRAL { (bands, frames) } else { (frames, bands) };
    let chosen = ctx.random(0).sample(stack.clips * each, most);
    let mut fibres = DMatrix::from_fn(length, chosen.len(), |along, column| {
        let (clip, across) = (chosen[column] / each, chosen[column] % each);
        let entry = if mode == SPECTRAL { across * bands + along } else { along * bands + across };
        stack.blocks[clip / LANES].entries()[entry][clip % LANES].as_f64()
    });
    fibres /= fibres.max().max(f64::MIN_POSITIVE);
    fibres
}

fn factor(data: &DMatrix<f64>, count: usize, ctx: &Context) -> Result<DMatrix<f64>> {
    let mut random = ctx.random(1);
    let mut atoms = DMatrix::from_fn(data.nrows(), count, |_, _| random.uniform::<f64>());
    let mut codes = DMatrix::from_fn(data.ncols(), count, |_, _| random.uniform::<f64>());
    codes *= data.mean() / (0.25 * count as f64);
    let moments = |data, other: &DMatrix<f64>| Moments {
        gram: product(view(other).transpose(), view(other)),
        cross: product(data, view(other)),
    };
    for _ in 0..ITERATIONS {
        ctx.check_cancelled()?;
        hals(&mut atoms, &moments(view(data), &codes), 0.0, 2);
        hals(&mut codes, &moments(view(data).transpose(), &atoms), 0.0, 1);
    }
    for mut atom in atoms.column_iter_mut() {
        if atom.max() <= 0.0 {
            atom.apply(|value| *value = 0.01 + random.uniform::<f64>());
        }
        atom /= atom.max();
        atom.normalize_mut();
    }
    Ok(atoms)
}
