//! Unit-length atoms: their start, their projection and their update from running sums.

use crate::atoms::project_atom;
use sonodict_core::{DMatrix, Random, Real, Result, Source, check};
use sonodict_kernels::{columns_of_mut, gemm_add, vectorized, view};

/// A first dictionary of columns from at most `atoms` clips, and the mean length of those clips.
pub(super) fn draw<T: Real>(
    data: &dyn Source<T>,
    atoms: usize,
    signed: bool,
    random: &mut Random,
) -> Result<(DMatrix<T>, f64)> {
    const CLIPS_AT_ONCE: usize = 16;
    let sample = random.sample(data.len(), atoms);
    let (mut rows, mut columns, mut drawn) = (None, 0, Vec::new());
    for (chunk, ids) in sample.chunks(CLIPS_AT_ONCE).enumerate() {
        let clips = data.read(ids)?;
        let rows = *rows.get_or_insert(clips.rows());
        check::rows(clips.rows(), rows)?;
        check::size(rows, atoms)?;
        columns += clips.columns();
        for index in 0..clips.len() {
            let due = (chunk * CLIPS_AT_ONCE + index + 1) * atoms / sample.len();
            let audible = |column: &&[T]| column.iter().any(|&value| value != T::zero());
            let choice: Vec<_> = clips.clip_slice(index).chunks_exact(rows).filter(audible).collect();
            for place in random.sample(choice.len(), due.saturating_sub(drawn.len() / rows)) {
                drawn.extend_from_slice(choice[place]);
            }
        }
    }
    let rows = rows.unwrap_or(1);
    let mut dictionary = DMatrix::from_element(rows, atoms, T::of((rows as f64).sqrt().recip()));
    let mut drawn = drawn.chunks_exact_mut(rows);
    for atom in dictionary.as_mut_slice().chunks_exact_mut(rows) {
        if !drawn.next().is_some_and(|column| project_atom(atom, column, signed)) {
            let mut noise: Vec<T> = atom.iter().map(|_| random.normal()).collect();
            project_atom(atom, &mut noise, signed);
        }
    }
    Ok((dictionary, columns as f64 / sample.len().max(1) as f64))
}

/// The usage, as a share of the mean, under which an atom is dead.
const DEAD: f64 = 1e-8;

/// Whether each atom has gone out of use, given `gram = HH'`.
pub(super) fn dead(gram: &DMatrix<f64>) -> Vec<bool> {
    let usage = gram.diagonal();
    let floor = DEAD * usage.mean();
    usage.iter().map(|&usage| usage <= floor).collect()
}

/// One sweep of block coordinate descent on `|V - WH|^2`, from `gram = HH'` and `cross = VH'`. Each
/// atom after the first `fixed` in turn moves to the best unit vector given the others.
pub(super) fn sweep<T: Real>(
    dictionary: &mut DMatrix<T>,
    gram: &DMatrix<f64>,
    cross: &DMatrix<f64>,
    signed: bool,
    fixed: usize,
) {
    // One product serves a block of atoms, and is corrected as they move.
    const BLOCK: usize = 16;
    let ((rows, atoms), dead) = (dictionary.shape(), dead(gram));
    let (mut mixes, mut wanted) = (DMatrix::zeros(atoms, BLOCK), vec![T::zero(); rows * BLOCK]);
    let mut moved = vec![T::zero(); rows];
    for first in (fixed..atoms).step_by(BLOCK) {
        let count = BLOCK.min(atoms - first);
        for (place, atom) in (first..first + count).enumerate() {
            let gain = if dead[atom] { 0.0 } else { gram[(atom, atom)].recip() };
            scale_into(&mut mixes.as_mut_slice()[place * atoms..], gram.column(atom).as_slice(), gain);
            scale_into(&mut wanted[place * rows..], cross.column(atom).as_slice(), gain);
            mixes[(atom, place)] = T::zero();
        }
        let wanted = &mut wanted[..count * rows];
        gemm_add(columns_of_mut(wanted, rows), -T::one(), view(dictionary), view(&mixes).subcols(0, count));
        for place in 0..count {
            let atom = &mut dictionary.as_mut_slice()[(first + place) * rows..][..rows];
            let (own, later) = wanted[place * rows..].split_at_mut(rows);
            moved.copy_from_slice(atom);
            project_atom(atom, own, signed);
            vectorized!(|| {
                moved.iter_mut().zip(&*atom).for_each(|(old, &new)| *old = new - *old);
                for (other, wanted) in (place + 1..).zip(later.chunks_exact_mut(rows)) {
                    let mix = mixes[(first + place, other)];
                    wanted.iter_mut().zip(&moved).for_each(|(wanted, &moved)| *wanted -= mix * moved);
                }
            });
        }
    }
}

/// Values that would make slow subnormal products become zero.
fn scale_into<T: Real>(out: &mut [T], values: &[f64], gain: f64) {
    vectorized!(|| {
        for (out, value) in out.iter_mut().zip(values) {
            let value = value * gain;
            *out = T::of(if value.abs() > 1e-18 { value } else { 0.0 });
        }
    });
}
