//! The active-set method for the usual code: few atoms, none of them near the span of the others.
//!
//! It takes the steps of [`ActiveSet`](super::active_set::ActiveSet) on an explicit inverse in the data's precision,
//! whose rounding drifts. But each sweep over the atoms also measures how far the members are from their optimum, so
//! the drift is mended as it goes, and a code is accepted only on the evidence of the Gram matrix itself.

use super::active_set::Member;
use super::gram::Gram;
use super::inverse::{Row, SLOTS, add_square, multiply, vectors};
use crate::layout::aligned::Aligned;
use crate::layout::largest::Largest;
use sonodict_core::Real;
use sonodict_kernels::{Simd, Vector};

/// More rounds than this mean that rounding has the upper hand.
const ROUNDS: usize = 48;
/// Pricing reads the most memory, so a sweep serves all the atoms that reach this share of its best offer, and then
/// still have this share of their own.
const NEAR: f64 = 0.3;

#[derive(Clone, Debug)]
pub(super) struct QuickSet<T: Real> {
    /// The dictionary's thresholds, and infinity for the members.
    thresholds: Aligned<T>,
    /// Each atom's correlation with the residual, as of the last sweep.
    pulls: Aligned<T>,
    /// A bit for each slot in use.
    used: u64,
    atoms: [usize; SLOTS],
    /// Where each slot's column of the Gram matrix starts.
    starts: [usize; SLOTS],
    inverse: [Row<T>; SLOTS],
    /// Zero for a free slot, as are the next two.
    signs: Row<T>,
    /// The current activations, which have their slots' signs.
    point: Row<T>,
    /// The best activations of the members, if signs are ignored.
    target: Row<T>,
    /// The products of the members with the atom that may enter.
    products: Row<T>,
    scratch: Row<T>,
    /// A one between zeros. A vector that is loaded across it picks out a slot.
    impulse: [T; 2 * SLOTS],
}

impl<T: Real> QuickSet<T> {
    pub fn new(gram: &Gram<T>) -> Self {
        Self {
            thresholds: gram.thresholds.clone(),
            pulls: Aligned::zeros(gram.width),
            used: 0,
            atoms: [0; SLOTS],
            starts: [0; SLOTS],
            inverse: [Row::zeros(); SLOTS],
            signs: Row::zeros(),
            point: Row::zeros(),
            target: Row::zeros(),
            products: Row::zeros(),
            scratch: Row::zeros(),
            impulse: std::array::from_fn(|at| if at == SLOTS { T::one() } else { T::zero() }),
        }
    }

    /// Finds the code of a column whose `correlations` reach `level`, trying the members of `start` first. Returns
    /// false if it cannot, and its members are then a good start for a method that can. A round whose best offer is
    /// under `slack` is the last.
    #[inline(always)]
    pub fn solve<S: Simd>(
        &mut self,
        simd: S,
        gram: &Gram<T>,
        correlations: &[T],
        [level, slack]: [T; 2],
        start: &[Member],
    ) -> bool {
        self.clear(gram);
        if level > T::max_value() * T::epsilon().powi(2) {
            // The target could overflow.
            return false;
        }
        for &member in start {
            let (atom, sign) = (member as usize / 2, if member % 2 == 1 { -T::one() } else { T::one() });
            if self.thresholds.get(atom).is_some_and(|own| own.is_finite())
                && (gram.signed || member % 2 == 0)
            {
                let pull = correlations[atom] - self.fitted(gram, atom);
                self.push(simd, gram, atom, sign, pull);
            }
        }
        // From a point that is level, the most negative members leave first.
        for at in vectors::<T, S>(self.size()) {
            self.point.set(at, self.signs.get(simd, at) * Vector::splat(simd, level));
        }
        self.walk_to_target(simd, gram);
        for _ in 0..ROUNDS {
            let mut offers = self.price(simd, gram, correlations);
            let tolerance = T::of(gram.precision) * level.max(self.largest(simd, &self.target));
            let mut next = offers.take(simd);
            if self.measure_drift(simd, gram) > T::of(4.0) * tolerance {
                let rows = &self.inverse[..self.size()];
                multiply(simd, rows, &self.products, &mut self.scratch);
                for at in vectors::<T, S>(rows.len()) {
                    let counted = self.signs.get(simd, at).abs();
                    self.target
                        .set(at, self.scratch.get(simd, at).mul_add(counted, self.target.get(simd, at)));
                }
            } else if T::of(next.1) <= T::of(2.0) * tolerance {
                return true;
            }
            let (floor, is_last) = (tolerance.max(T::of(NEAR) * T::of(next.1)), T::of(next.1) < slack);
            for _ in 0..Vector::<T, S>::LANES {
                let (atom, offer) = (next.0, T::of(next.1));
                if offer <= floor || atom >= gram.gains.len() {
                    break;
                }
                // Finding it is a long chain of steps, which can run beside this atom's entry.
                next = offers.take(simd);
                let pull = correlations[atom] - self.fitted(gram, atom);
                let sign = if gram.signed { pull.signum() } else { T::one() };
                // An excess that has shrunk was met by an atom that has just entered.
                let is_wanted = sign * pull - gram.thresholds[atom] > tolerance.max(T::of(NEAR) * offer);
                if is_wanted && !self.push(simd, gram, atom, sign, pull) {
                    return false;
                }
            }
            self.walk_to_target(simd, gram);
            if is_last {
                return true;
            }
        }
        false
    }

    /// Each member with its activation.
    #[inline(always)]
    pub fn entries(&self) -> impl Iterator<Item = (Member, T)> {
        self.slots().map(|slot| {
            (
                2 * self.atoms[slot] as Member + Member::from(self.signs.0[slot] < T::zero()),
                self.point.0[slot],
            )
        })
    }

    /// Writes the inverse Gram matrix of the members, with each row and column times its entry in `gains`.
    #[inline(always)]
    pub fn write_inverse(&self, gains: &[f64], out: &mut [T]) {
        let (mut members, count) = ([(0, T::zero()); SLOTS], self.used.count_ones() as usize);
        members
            .iter_mut()
            .zip(self.slots())
            .for_each(|(own, slot)| *own = (slot, T::of(gains[self.atoms[slot]])));
        for (out, &(column, scale)) in out.chunks_exact_mut(count.max(1)).zip(&members) {
            for (out, &(row, gain)) in out.iter_mut().zip(&members) {
                *out = self.inverse[column].0[row % SLOTS] * gain * scale;
            }
        }
    }

    #[inline(always)]
    fn slots(&self) -> impl Iterator<Item = usize> + use<T> {
        let mut left = self.used;
        std::iter::from_fn(move || {
            let slot = left.trailing_zeros() as usize;
            left &= left.wrapping_sub(1);
            (slot < SLOTS).then_some(slot)
        })
    }

    /// The slots up to the last in use, rounded up so that the loops over them change their length less often.
    #[inline(always)]
    fn size(&self) -> usize {
        (SLOTS - self.used.leading_zeros() as usize).next_multiple_of(4)
    }

    #[inline(always)]
    fn clear(&mut self, gram: &Gram<T>) {
        for slot in self.slots() {
            self.thresholds[self.atoms[slot]] = gram.thresholds[self.atoms[slot]];
            self.inverse[slot] = Row::zeros();
        }
        [self.signs, self.point, self.target, self.products, self.scratch] = [Row::zeros(); 5];
        self.used = 0;
    }

    #[inline(always)]
    fn largest<S: Simd>(&self, simd: S, values: &Row<T>) -> T {
        let mut largest = Vector::splat(simd, T::zero());
        for at in vectors::<T, S>(self.size()) {
            largest = largest.max((values.get(simd, at) * self.signs.get(simd, at)).abs());
        }
        largest.largest()
    }

    #[inline(always)]
    fn price<S: Simd>(&mut self, simd: S, gram: &Gram<T>, correlations: &[T]) -> Largest<T, S> {
        let (mut starts, mut count) = ([0; SLOTS], 0);
        for slot in self.slots() {
            (starts[count % SLOTS], self.scratch.0[count % SLOTS]) = (self.starts[slot], self.point.0[slot]);
            count += 1;
        }
        gram.price(simd, correlations, &self.thresholds, (&starts[..count], &self.scratch.0), &mut self.pulls)
    }

    /// Puts into `products` how far each member's pull is from its threshold, and gives the farthest.
    #[inline(always)]
    fn measure_drift<S: Simd>(&mut self, simd: S, gram: &Gram<T>) -> T {
        for slot in self.slots() {
            let atom = self.atoms[slot];
            self.products.0[slot] = self.pulls[atom] - self.signs.0[slot] * gram.thresholds[atom];
        }
        self.largest(simd, &self.products)
    }

    /// Gathers `products` for an atom, and gives its correlation with the fit at the target.
    #[inline(always)]
    fn fitted(&mut self, gram: &Gram<T>, atom: usize) -> T {
        // By symmetry the atom's column is also a row, across columns that pricing has just read.
        let (row, mut sums) = (&gram.products[atom..], [T::zero(); 4]);
        let (starts, targets) =
            (self.starts[..self.size()].as_chunks::<4>().0, self.target.0.as_chunks::<4>().0);
        for ((starts, targets), products) in
            starts.iter().zip(targets).zip(self.products.0.as_chunks_mut::<4>().0)
        {
            for lane in 0..4 {
                products[lane] = row[starts[lane]];
                sums[lane] += products[lane] * targets[lane];
            }
        }
        (sums[0] + sums[2]) + (sums[1] + sums[3])
    }

    /// Adds the atom whose `products` were just gathered, and moves the target. Returns false if no slot is free, or
    /// if the atom lies too near the members' span for this precision.
    #[inline(always)]
    fn push<S: Simd>(&mut self, simd: S, gram: &Gram<T>, atom: usize, sign: T, pull: T) -> bool {
        let (slot, size) = (self.used.trailing_ones() as usize, self.size());
        if slot == SLOTS {
            return false;
        }
        multiply(simd, &self.inverse[..size], &self.products, &mut self.scratch);
        let (mut explained, wider) =
            (Vector::splat(simd, T::zero()), size.max((slot + 1).next_multiple_of(4)));
        for at in vectors::<T, S>(wider) {
            let mix = self.scratch.get(simd, at) * self.signs.get(simd, at).abs();
            explained = mix.mul_add(self.products.get(simd, at), explained);
            self.scratch.set(at, mix - self.unit(simd, slot, at));
        }
        let distance = T::one() - explained.sum();
        if distance < T::epsilon().sqrt() {
            return false;
        }
        let scale = distance.recip();
        let step = Vector::splat(simd, scale * (pull - sign * gram.thresholds[atom]));
        for at in vectors::<T, S>(wider) {
            self.target.set(at, step.neg_mul_add(self.scratch.get(simd, at), self.target.get(simd, at)));
            self.signs.set(
                at,
                Vector::splat(simd, sign).mul_add(self.unit(simd, slot, at), self.signs.get(simd, at)),
            );
        }
        add_square(simd, &mut self.inverse[..wider], scale, &self.scratch);
        (self.atoms[slot], self.starts[slot], self.thresholds[atom]) =
            (atom, atom * gram.stride, T::infinity());
        self.used |= 1 << slot;
        true
    }

    /// The vector from slot `at` on, of a row that is one at `slot`.
    #[inline(always)]
    fn unit<S: Simd>(&self, simd: S, slot: usize, at: usize) -> Vector<T, S> {
        Vector::load(simd, &self.impulse[SLOTS + at - slot..])
    }

    /// Walks to the target, dropping each member that reaches zero on the way.
    #[inline(always)]
    fn walk_to_target<S: Simd>(&mut self, simd: S, gram: &Gram<T>) {
        let (zero, never) = (Vector::splat(simd, T::zero()), Vector::splat(simd, T::of(-2.0)));
        loop {
            let (size, mut nearest) = (self.size(), Largest::new(simd));
            for at in vectors::<T, S>(size) {
                let signs = self.signs.get(simd, at);
                let (point, target) =
                    ((self.point.get(simd, at) * signs).max(zero), self.target.get(simd, at) * signs);
                nearest.see(simd, zero.if_greater(target, point / (target - point), never));
            }
            let (slot, reach) = nearest.take(simd);
            if !(reach >= -1.0 && slot < size) {
                self.point = self.target;
                return;
            }
            let scale = -self.inverse[slot].0[slot].recip();
            let (reach, step) =
                (Vector::splat(simd, T::of(-reach)), Vector::splat(simd, scale * self.target.0[slot]));
            for at in vectors::<T, S>(size) {
                let (point, target, signs) =
                    (self.point.get(simd, at), self.target.get(simd, at), self.signs.get(simd, at));
                let kept = signs.abs() - self.unit(simd, slot, at);
                let along = self.inverse[slot].get(simd, at) * signs.abs();
                self.point.set(at, reach.mul_add(target - point, point) * kept);
                self.target.set(at, step.mul_add(along, target) * kept);
                self.signs.set(at, signs * kept);
                self.scratch.set(at, along);
            }
            add_square(simd, &mut self.inverse[..size], scale, &self.scratch);
            self.inverse[slot] = Row::zeros();
            self.thresholds[self.atoms[slot]] = gram.thresholds[self.atoms[slot]];
            self.used &= !(1 << slot);
        }
    }
}
