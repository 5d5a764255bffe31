//! One thread's access to the solver, for trainers: sparse codes, warm starts and derivatives.

use super::active_set::{ActiveSet, Member};
use super::gram::Gram;
use super::quick::QuickSet;
use super::supports::Supports;
use crate::atoms::check_whole_columns;
use crate::layout::aligned::Aligned;
use sonodict_core::{Error, Real, Result};
use sonodict_kernels::{Simd, Vector, dispatched, vectorized};
use std::sync::Arc;

/// The columns whose correlations are formed at once.
const BLOCK: usize = 18;

/// The workspace of a [`SparseCoder`](crate::SparseCoder) on one thread, for those who train a dictionary. It
/// allocates only when a code has over 64 active atoms or nearly dependent ones, and more than any such code before it.
///
/// ```
/// # use sonodict_factorize::{DMatrix, ElasticNet, Supports};
/// let coder = ElasticNet::default().sparsity(0.5).coder(DMatrix::<f32>::identity(3, 3))?;
/// let (mut entries, mut supports) = (Vec::new(), Supports::default());
/// coder.solver().solve(&[0.25, 2.0, 0.0], &Supports::default(), &mut |_, code| {
///     entries.extend(code.entries());
///     code.push_support(&mut supports);
/// })?;
/// assert_eq!(entries, [(1, 1.5)]);
/// # Ok::<(), sonodict_factorize::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SparseSolver<T: Real = f32> {
    correlations: Aligned<T>,
    methods: Methods<T>,
}

/// The quick method, the careful one that takes over where it gives up, and the latest code.
#[derive(Debug)]
struct Methods<T: Real> {
    quick: Box<QuickSet<T>>,
    careful: ActiveSet<T>,
    slack: T,
    is_quick: bool,
    members: Vec<Member>,
    activations: Vec<T>,
}

/// A derived copy would lose the vectors' room.
impl<T: Real> Clone for Methods<T> {
    fn clone(&self) -> Self {
        Self { slack: self.slack, ..Self::new(self.careful.clone()) }
    }
}

impl<T: Real> Methods<T> {
    fn new(careful: ActiveSet<T>) -> Self {
        let (quick, atoms) = (Box::new(QuickSet::new(&careful.gram)), careful.gram.gains.len());
        Self {
            quick,
            careful,
            slack: T::zero(),
            is_quick: true,
            members: Vec::with_capacity(atoms),
            activations: Vec::with_capacity(atoms),
        }
    }

    #[inline(always)]
    fn keep(&mut self, is_quick: bool) {
        let Self { quick, careful, members, activations, .. } = self;
        members.clear();
        activations.clear();
        let mut keep = |member: Member, value: f64| {
            members.push(member);
            activations.push(T::of(value * careful.gram.gains[member as usize / 2]));
        };
        if is_quick {
            quick.entries().for_each(|(member, value)| keep(member, value.as_f64()));
        } else {
            let values = careful.point.iter().zip(careful.signs.iter());
            careful
                .members
                .iter()
                .zip(values)
                .for_each(|(&member, (value, sign))| keep(member, value * sign));
        }
        self.is_quick = is_quick;
    }
}

/// The code of one column, as a [`SparseSolver`] holds it.
#[derive(Debug)]
pub struct SparseCode<'a, T: Real = f32> {
    methods: &'a Methods<T>,
}

impl<T: Real> SparseSolver<T> {
    pub(super) fn new(gram: &Arc<Gram<T>>) -> Self {
        Self {
            correlations: Aligned::zeros(BLOCK * gram.stride),
            methods: Methods::new(ActiveSet::new(gram)),
        }
    }

    /// Lets a solve end early: once no atom passes the `sparsity` by more than this `share` of it, those that do enter,
    /// and no others are looked for. The code is then exact on its own atoms, which is enough for a step of training.
    #[must_use]
    pub fn with_slack(mut self, share: f64) -> Self {
        self.methods.slack = T::of(share * self.methods.careful.gram.sparsity);
        self
    }

    /// Makes room for the largest code, so that no later solve allocates.
    pub(crate) fn reserve(&mut self) {
        self.methods.careful.reserve();
    }

    /// Writes the active entries of each column's code into `codes`, which holds zeros.
    pub(crate) fn solve_dense(&mut self, columns: &[T], codes: &mut [T]) -> Result<()> {
        let atoms = self.methods.careful.gram.gains.len();
        self.solve(columns, &Supports::default(), &mut |column, code| {
            code.entries().for_each(|(atom, value)| codes[column * atoms + atom] = value);
        })
    }

    /// Encodes the column-major `columns` in order, and shows `visit` each one's index and code.
    ///
    /// Each column starts from its entry in `start`, or cold if it has none. Any start gives the same objective.
    pub fn solve(
        &mut self,
        columns: &[T],
        start: &Supports,
        visit: &mut dyn FnMut(usize, SparseCode<'_, T>),
    ) -> Result<()> {
        let Gram { rows, width, stride, .. } = *self.methods.careful.gram;
        let mut guesses = start.columns();
        check_whole_columns(columns.len(), rows)?;
        for (block, columns) in columns.chunks(BLOCK * rows).enumerate() {
            self.methods.careful.gram.correlate(columns, &mut self.correlations);
            let correlations = self.correlations.chunks_exact(stride).take(columns.len() / rows);
            for (index, correlations) in (block * BLOCK..).zip(correlations) {
                let solved =
                    solve(&mut self.methods, &correlations[..width], guesses.next().unwrap_or_default());
                let code = SparseCode { methods: &self.methods };
                if !solved || !code.entries().all(|(_, value)| value.is_finite()) {
                    return Err(Error::data(
                        "the activations are too large for this precision, or the input is not finite",
                        "scale the input down or the atoms up",
                    ));
                }
                visit(index, code);
            }
        }
        Ok(())
    }
}

dispatched! {
    /// Returns false if the correlations overflowed.
    fn solve<T: Real, S: Simd>(simd: S, methods: &mut Methods<T>, correlations: &[T], start: &[Member]) -> bool {
        let Some(level) = largest_magnitude(simd, correlations) else { return false };
        let is_solved = methods.quick.solve(simd, &methods.careful.gram, correlations, [level, methods.slack], start);
        methods.keep(true);
        if !is_solved {
            solve_carefully(methods, correlations, level);
        }
        true
    }
}

dispatched! {
    #[inline(never)]
    fn solve_carefully<T: Real, S: Simd>(simd: S, methods: &mut Methods<T>, correlations: &[T], level: T) {
        methods.careful.solve(simd, correlations, level.as_f64(), &methods.members);
        methods.keep(false);
    }
}

/// The largest magnitude, if all are finite.
#[inline(always)]
fn largest_magnitude<T: Real, S: Simd>(simd: S, values: &[T]) -> Option<T> {
    let zero = Vector::splat(simd, T::zero());
    let (mut largest, mut poison) = (zero, zero);
    for values in values.chunks_exact(Vector::<T, S>::LANES) {
        let values = Vector::load(simd, values);
        (largest, poison) = (largest.max(values.abs()), values.mul_add(zero, poison));
    }
    poison.sum().is_finite().then_some(largest.largest())
}

impl<T: Real> SparseCode<'_, T> {
    /// Appends the active atoms to `supports`, for a later solve to start from.
    pub fn push_support(&self, supports: &mut Supports) {
        supports.push(self.support());
    }

    fn support(&self) -> &[Member] {
        &self.methods.members
    }

    /// Each active atom and its activation.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = (usize, T)> {
        self.support()
            .iter()
            .zip(&self.methods.activations)
            .map(|(&member, &value)| (member as usize / 2, value))
    }

    /// Appends the square matrix `(W'W + ridge I)^-1` on the active atoms, in the order of [`entries`](Self::entries).
    /// The code's derivatives all go through it.
    pub fn extend_with_inverse(&self, out: &mut Vec<T>) {
        let (Methods { quick, careful, is_quick, members, .. }, first) = (self.methods, out.len());
        out.resize(first + members.len().pow(2), T::zero());
        if *is_quick {
            return quick.write_inverse(&careful.gram.gains, &mut out[first..]);
        }
        let signs = members.iter().zip(careful.signs.iter());
        let scales =
            Vec::from_iter(signs.map(|(&member, sign)| sign * careful.gram.gains[member as usize / 2]));
        for root in careful.factor.columns() {
            let root = Vec::from_iter(root.iter().zip(&scales).map(|(value, scale)| T::of(value * scale)));
            vectorized!(|| for (out, &weight) in out[first..].chunks_exact_mut(root.len()).zip(&root) {
                out.iter_mut().zip(&root).for_each(|(out, &value)| *out += weight * value);
            });
        }
    }
}
