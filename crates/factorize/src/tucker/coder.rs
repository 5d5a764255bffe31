//! The cores of a block of clips on fixed dictionaries, by coordinate descent with a clip in each lane.
//!
//! A core `H` minimises `sum over terms of 1/2 <H, Gf H Gt> - <P, H> + sparsity sum(H) + ridge/2 |H|^2`
//! over `H >= 0`, where `Gf` and `Gt` are a term's two Gram matrices and `P` is the projected clip.
//! The Kronecker product of `Gt` and `Gf` is never formed: for column `q` of the core, the gradient is
//! `Gf u` with `u = H Gt[:, q]`, and a change to one entry changes one entry of `u`. A sweep therefore
//! costs as much as one gradient.

use super::dictionaries::Dictionaries;
use super::stack::{Block, LANES};
use sonodict_core::{DMatrix, Real};
use sonodict_kernels::{Simd, Vector, dispatched};

/// Spectral atoms whose gradients stay in registers together.
const TILE: usize = 8;
/// The sweeps after which a core counts as solved, whatever the tolerance.
const MOST_SWEEPS: usize = 1000;

/// How long to work on a core.
#[derive(Clone, Copy)]
pub(super) enum Effort {
    /// This many plain sweeps, none of which raises the objective.
    Sweeps(usize),
    /// Sweeps with momentum, until one moves no entry by more than this share of the largest.
    Tolerance(f64),
}

/// The Gram matrices, laid out for the sweep. Spectral atoms are padded to whole tiles.
pub(super) struct Coder<T> {
    height: usize,
    width: usize,
    /// By tile, term and atom: the atom's inner products with the tile's atoms.
    spectral: Vec<[T; TILE]>,
    temporal: Vec<DMatrix<T>>,
    /// By column and tile.
    tiles: Vec<Tile<T>>,
    sparsity: T,
    ridge: T,
}

/// The Hessian within one tile of a core's column.
struct Tile<T> {
    /// One over each entry's curvature.
    step: [T; TILE],
    /// `[j][k]`: how far a unit move of entry `j` shifts the best move of entry `k`.
    coupling: [[T; TILE]; TILE],
}

impl<T: Real> Coder<T> {
    pub fn new(terms: &[Dictionaries<T>], sparsity: f64, ridge: f64) -> Self {
        let [spectral, temporal] =
            [0, 1].map(|mode| terms.iter().map(|term| term.gram(mode)).collect::<Vec<_>>());
        let (height, width) = (spectral[0].nrows().next_multiple_of(TILE), temporal[0].nrows());
        let spectral: Vec<_> =
            spectral.into_iter().map(|gram| gram.resize(height, height, T::zero())).collect();
        let hessian = |q: usize, j: usize, k: usize| -> T {
            spectral.iter().zip(&temporal).map(|(gf, gt)| gf[(j, k)] * gt[(q, q)]).sum()
        };
        // A larger curvature only shortens the step, so the floor is safe for atoms that have vanished.
        let largest = (0..width * height).map(|at| hessian(at / height, at % height, at % height));
        let floor = (largest.fold(T::zero(), T::max) * T::epsilon()).max(T::min_positive_value().sqrt());
        let tile = |q: usize, top: usize| {
            let step =
                std::array::from_fn(|k| (hessian(q, top + k, top + k) + T::of(ridge)).max(floor).recip());
            let coupling =
                std::array::from_fn(|j| std::array::from_fn(|k| hessian(q, top + j, top + k) * step[k]));
            Tile { step, coupling }
        };
        let tiles = (0..width * height).step_by(TILE).map(|at| tile(at / height, at % height)).collect();
        let mut rows = Vec::with_capacity(terms.len() * height * height / TILE);
        for top in (0..height).step_by(TILE) {
            for gram in &spectral {
                rows.extend((0..height).map(|atom| std::array::from_fn(|k| gram[(top + k, atom)])));
            }
        }
        Self {
            height,
            width,
            spectral: rows,
            temporal,
            tiles,
            sparsity: T::of(sparsity),
            ridge: T::of(ridge),
        }
    }

    /// Improves `cores`, given the `projected` clips. Both are time atoms x spectral atoms.
    pub fn improve(&self, cores: &mut Block<T>, projected: &Block<T>, effort: Effort) {
        improve(self, cores, projected, effort);
    }

    /// Cores from a cold start.
    pub fn encode(&self, projected: &Block<T>, effort: Effort) -> Block<T> {
        let (rows, columns) = projected.shape();
        let mut cores = Block::zeros(rows, columns);
        self.improve(&mut cores, projected, effort);
        cores
    }

    /// Minimises over each entry of `core` in turn. `mixed` is room for each term's `u`.
    #[inline(always)]
    fn sweep<S: Simd>(
        &self,
        simd: S,
        core: &mut [Vector<T, S>],
        target: &[Vector<T, S>],
        mixed: &mut [Vector<T, S>],
    ) {
        let (zero, ridge) = (Vector::splat(simd, T::zero()), Vector::splat(simd, self.ridge));
        let (core, target) = (core.as_chunks_mut::<TILE>().0, target.as_chunks::<TILE>().0);
        let tiles = self.height / TILE;
        for q in 0..self.width {
            for (gram, mixed) in self.temporal.iter().zip(mixed.chunks_exact_mut(self.height)) {
                let weights = &gram.as_slice()[q * self.width..][..self.width];
                for (tile, out) in mixed.as_chunks_mut::<TILE>().0.iter_mut().enumerate() {
                    let mut sums = [zero; TILE];
                    for (column, &weight) in weights.iter().enumerate() {
                        let (entries, weight) = (&core[column * tiles + tile], Vector::splat(simd, weight));
                        for k in 0..TILE {
                            sums[k] = entries[k].mul_add(weight, sums[k]);
                        }
                    }
                    *out = sums;
                }
            }
            for (tile, rows) in self.spectral.chunks_exact(mixed.len()).enumerate() {
                let at = q * tiles + tile;
                let (entries, Tile { step, coupling }) = (&mut core[at], &self.tiles[at]);
                let mut moves = target[at];
                for k in 0..TILE {
                    moves[k] = ridge.neg_mul_add(entries[k], moves[k]);
                }
                for (row, &u) in rows.iter().zip(mixed.iter()) {
                    for k in 0..TILE {
                        moves[k] = u.neg_mul_add(Vector::splat(simd, row[k]), moves[k]);
                    }
                }
                for k in 0..TILE {
                    moves[k] = moves[k] * Vector::splat(simd, step[k]);
                }
                for j in 0..TILE {
                    moves[j] = moves[j].max(zero - entries[j]);
                    entries[j] = entries[j] + moves[j];
                    for k in j + 1..TILE {
                        moves[k] = moves[j].neg_mul_add(Vector::splat(simd, coupling[j][k]), moves[k]);
                    }
                }
                for (gram, mixed) in self.temporal.iter().zip(mixed.chunks_exact_mut(self.height)) {
                    let weight = Vector::splat(simd, gram[(q, q)]);
                    let mixed = &mut mixed.as_chunks_mut::<TILE>().0[tile];
                    for k in 0..TILE {
                        mixed[k] = moves[k].mul_add(weight, mixed[k]);
                    }
                }
            }
        }
    }

    /// Sweeps with Nesterov's momentum. It restarts when a sweep turns against it, and when the moves
    /// grow: a sweep is not a symmetric map, so momentum alone can spiral outwards. Each lane keeps the
    /// core that it had when it met the tolerance, so no clip's result depends on its neighbours.
    #[inline(always)]
    fn converge<S: Simd>(
        &self,
        simd: S,
        result: &mut [Vector<T, S>],
        target: &[Vector<T, S>],
        mixed: &mut [Vector<T, S>],
        tolerance: f64,
    ) {
        let (zero, one) = (Vector::splat(simd, T::zero()), Vector::splat(simd, T::one()));
        let (tolerance, three) = (Vector::splat(simd, T::of(tolerance)), Vector::splat(simd, T::of(3.0)));
        let (mut start, mut core) = (result.to_vec(), result.to_vec());
        let (mut running, mut streak, mut least) = (one, zero, zero);
        for _ in 0..MOST_SWEEPS {
            self.sweep(simd, &mut core, target, mixed);
            let (mut moved, mut largest, mut agreement, mut squares) = (zero, zero, zero, zero);
            for ((&new, &start), &last) in core.iter().zip(&start).zip(result.iter()) {
                moved = moved.max((new - start).abs());
                largest = largest.max(new);
                squares = (new - start).mul_add(new - start, squares);
                agreement = (new - start).mul_add(new - last, agreement);
            }
            streak =
                (least + least).if_greater(squares, agreement.if_greater(zero, streak + one, zero), zero);
            least = streak.if_greater(zero, least.min(squares), squares);
            let momentum = streak / (streak + three);
            for ((new, start), last) in core.iter_mut().zip(&mut start).zip(result.iter_mut()) {
                let kept = running.if_greater(zero, *new, *last);
                *start = momentum.mul_add(kept - *last, kept).max(zero);
                (*new, *last) = (*start, kept);
            }
            running = moved.if_greater(tolerance * largest, running, zero);
            if running.largest() == T::zero() {
                break;
            }
        }
    }
}

dispatched!(
    fn improve<T: Real, S: Simd>(
        simd: S,
        coder: &Coder<T>,
        cores: &mut Block<T>,
        projected: &Block<T>,
        effort: Effort,
    ) {
        let (zero, sparsity) = (Vector::splat(simd, T::zero()), Vector::splat(simd, coder.sparsity));
        let mut core = vec![zero; coder.width * coder.height];
        let mut target = core.clone();
        let mut mixed = vec![zero; coder.temporal.len() * coder.height];
        for lane in (0..LANES).step_by(Vector::<T, S>::LANES) {
            let atoms =
                cores.entries().chunks_exact(coder.width).zip(projected.entries().chunks_exact(coder.width));
            for (p, (cores, projected)) in atoms.enumerate() {
                for q in 0..coder.width {
                    core[q * coder.height + p] = Vector::load(simd, &cores[q][lane..]);
                    target[q * coder.height + p] = Vector::load(simd, &projected[q][lane..]) - sparsity;
                }
            }
            match effort {
                Effort::Sweeps(sweeps) => {
                    for _ in 0..sweeps {
                        coder.sweep(simd, &mut core, &target, &mut mixed);
                    }
                }
                Effort::Tolerance(tolerance) => {
                    coder.converge(simd, &mut core, &target, &mut mixed, tolerance)
                }
            }
            for (p, cores) in cores.entries_mut().chunks_exact_mut(coder.width).enumerate() {
                for (q, entry) in cores.iter_mut().enumerate() {
                    core[q * coder.height + p].store(&mut entry[lane..]);
                }
            }
        }
    }
);
