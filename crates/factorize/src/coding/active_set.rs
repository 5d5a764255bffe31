//! Lawson and Hanson's active-set method on the Gram matrix, for one column. This careful form takes codes of any size,
//! and dependent atoms.
//!
//! A signed code is a nonnegative code on atoms that enter with a sign, so both forms are one method.

use super::factor::{FIRST_CAPACITY, Factor, vectors};
use super::gram::Gram;
use crate::layout::aligned::Aligned;
use crate::layout::largest::Largest;
use sonodict_core::Real;
use sonodict_kernels::{Simd, Vector};
use std::sync::Arc;

/// An atom with its sign: twice the atom's index, plus one if its activation is negative.
pub(super) type Member = u32;

/// The solver's state. Its vectors of `f64` have an entry for each member, and then zeros.
#[derive(Debug)]
pub(super) struct ActiveSet<T: Real> {
    pub gram: Arc<Gram<T>>,
    /// The dictionary's thresholds, and infinity for the members.
    thresholds: Aligned<T>,
    pub members: Vec<Member>,
    /// Where each member's column of the Gram matrix starts.
    starts: Vec<usize>,
    pub factor: Factor,
    pub signs: Aligned<f64>,
    /// The current point, which is never negative.
    pub point: Aligned<f64>,
    /// The best point on the members, if signs are ignored.
    target: Aligned<f64>,
    /// The products of the members with the atom that may enter.
    products: Aligned<f64>,
    scratch: Aligned<f64>,
    weights: Aligned<T>,
    pulls: Aligned<T>,
}

/// Nothing carries over from one solve to the next, so a clone is a new solver with the same room.
impl<T: Real> Clone for ActiveSet<T> {
    fn clone(&self) -> Self {
        let mut clone = Self::new(&self.gram);
        clone.grow(self.factor.capacity);
        clone
    }
}

impl<T: Real> ActiveSet<T> {
    pub fn new(gram: &Arc<Gram<T>>) -> Self {
        let zeros = || Aligned::zeros(FIRST_CAPACITY);
        Self {
            gram: gram.clone(),
            thresholds: Aligned::resized(&gram.thresholds, gram.width),
            members: Vec::with_capacity(FIRST_CAPACITY),
            starts: Vec::with_capacity(FIRST_CAPACITY),
            factor: Factor::new(FIRST_CAPACITY),
            signs: zeros(),
            point: zeros(),
            target: zeros(),
            products: zeros(),
            scratch: zeros(),
            weights: Aligned::zeros(FIRST_CAPACITY),
            pulls: Aligned::zeros(gram.width),
        }
    }

    /// Finds the code of a column whose `correlations` reach `level`, trying the members of `start` first.
    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S, correlations: &[T], level: f64, start: &[Member]) {
        self.clear();
        self.resume(simd, correlations, start);
        // Each round lowers the objective, so only rounding could make the method cycle.
        for _ in 0..100 + 20 * self.gram.gains.len() {
            let tolerance = self.tolerance(simd, level);
            // Pricing reads the most memory, so each sweep serves all the atoms that come near its best.
            let (mut offers, mut entered, mut floor) = (self.price(simd, correlations), false, tolerance);
            let mut next = offers.take(simd);
            for _ in 0..Vector::<T, S>::LANES {
                let (atom, offer) = next;
                if offer <= floor || atom >= self.gram.gains.len() {
                    break;
                }
                // Finding it is a long chain of steps, which can run beside this atom's entry.
                next = offers.take(simd);
                floor = floor.max(0.5 * offer);
                // An excess that has shrunk was rounding, or was met by an atom that has just entered.
                let (member, excess) = self.excess(correlations, atom, None);
                if excess > tolerance.max(0.3 * offer) {
                    entered |= self.enter(simd, correlations, member, excess, tolerance);
                }
            }
            if !entered {
                break;
            }
        }
    }

    /// Moves to the best point with the atom that `excess` has just measured. Returns whether it could.
    #[inline(always)]
    fn enter<S: Simd>(
        &mut self,
        simd: S,
        correlations: &[T],
        member: Member,
        excess: f64,
        tolerance: f64,
    ) -> bool {
        let size = self.members.len();
        let independent = self.push(simd, member, excess, tolerance);
        if self.members.len() == size {
            return false;
        }
        self.walk_to_target(simd);
        if !independent && self.members.len() <= size {
            self.reenter(simd, correlations, member);
        }
        true
    }

    #[inline(always)]
    fn clear(&mut self) {
        for member in self.members.drain(..) {
            self.thresholds[member as usize / 2] = self.gram.thresholds[member as usize / 2];
        }
        self.starts.clear();
        self.factor.size = 0;
        for values in [&mut self.point, &mut self.target, &mut self.products] {
            values.fill(0.0);
        }
    }

    /// Takes in the members of `start`, and drops the most negative until none is.
    #[inline(always)]
    fn resume<S: Simd>(&mut self, simd: S, correlations: &[T], start: &[Member]) {
        for &member in start {
            let (atom, negative) = (member as usize / 2, member % 2 == 1);
            let open = self.thresholds.get(atom).is_some_and(|threshold| threshold.is_finite());
            if open && (self.gram.signed || !negative) {
                let excess = self.excess(correlations, atom, Some(negative)).1;
                self.push(simd, member, excess, f64::INFINITY);
            }
        }
        loop {
            let lowest = self.lowest_target(simd);
            let Some(place) = self.target.iter().position(|&value| value == lowest).filter(|_| lowest < 0.0)
            else {
                break;
            };
            self.remove(simd, place);
        }
        self.arrive(simd);
    }

    /// The atoms that most want to enter, with the amounts by which they pass their thresholds.
    #[inline(always)]
    fn price<S: Simd>(&mut self, simd: S, correlations: &[T]) -> Largest<T, S> {
        let signed = self.point.as_chunks::<8>().0.iter().zip(self.signs.as_chunks::<8>().0);
        let weights = &mut self.weights.as_chunks_mut::<8>().0[..self.members.len().div_ceil(8)];
        for (weights, (&point, &signs)) in weights.iter_mut().zip(signed) {
            for i in 0..8 {
                weights[i] = T::of(point[i] * signs[i]);
            }
        }
        self.gram.price(simd, correlations, &self.thresholds, (&self.starts, &self.weights), &mut self.pulls)
    }

    /// The rounding error of a correlation with the residual, where those with the column reach `level`.
    #[inline(always)]
    fn tolerance<S: Simd>(&self, simd: S, level: f64) -> f64 {
        let (point, mut largest) = (&*self.point, Vector::splat(simd, level));
        for at in vectors::<S>(self.members.len()) {
            largest = largest.max(Vector::load(simd, &point[at]));
        }
        self.gram.precision * largest.largest()
    }

    /// Gathers `products` for an atom, and measures its excess at the target with the given sign, or
    /// else with the better one.
    #[inline(always)]
    fn excess(&mut self, correlations: &[T], atom: usize, negative: Option<bool>) -> (Member, f64) {
        // By symmetry the atom's column is also a row, across columns that pricing has just read.
        let (row, products) = (&self.gram.products[atom..], &mut *self.products);
        let members = self.starts.iter().zip(self.signs.iter().zip(self.target.iter()));
        let mut fitted = [0.0; 2];
        for (product, (&start, (sign, target))) in products.iter_mut().zip(members) {
            *product = sign * row[start].as_f64();
            fitted = [fitted[1], fitted[0] + *product * target];
        }
        let pull = correlations[atom].as_f64() - (fitted[0] + fitted[1]);
        let negative = negative.unwrap_or(self.gram.signed && pull < 0.0);
        let excess = if negative { -pull } else { pull } - self.gram.thresholds[atom].as_f64();
        (2 * atom as Member + Member::from(negative), excess)
    }

    /// Adds the atom that `excess` has just measured, and moves the target. Returns whether it is
    /// independent of the members. One that is not is added only if its excess is clear of the
    /// members' `tolerance`, and as if it lay just outside their span: the target then runs far along the
    /// dependence, and `walk_to_target` swaps a member out.
    #[inline(always)]
    fn push<S: Simd>(&mut self, simd: S, member: Member, excess: f64, tolerance: f64) -> bool {
        let size = self.members.len();
        if size == self.factor.capacity {
            self.grow(2 * size);
        }
        let distance = 1.0 - self.factor.solve(simd, &self.products, &mut self.scratch);
        let (mix, sign) = (&*self.scratch, if member % 2 == 1 { -1.0 } else { 1.0 });
        let mut square = Vector::splat(simd, 0.0);
        for at in vectors::<S>(size) {
            let mix = Vector::load(simd, &mix[at]);
            square = mix.mul_add(mix, square);
        }
        let spread = 1.0 + square.sum();
        let noise = self.gram.precision * spread;
        let independent = distance > noise;
        if !independent && excess.abs() < tolerance * spread.sqrt() {
            return false;
        }
        let distance = if independent { distance } else { noise };
        let (step, target) = (Vector::splat(simd, sign * excess / distance), &mut *self.target);
        for at in vectors::<S>(size) {
            let target = &mut target[at.clone()];
            step.neg_mul_add(Vector::load(simd, &mix[at]), Vector::load(simd, target)).store(target);
        }
        self.factor.push(simd, mix, sign, distance);
        (self.target[size], self.signs[size]) = (excess / distance, sign);
        self.members.push(member);
        self.starts.push(member as usize / 2 * self.gram.stride);
        self.thresholds[member as usize / 2] = T::infinity();
        independent
    }

    /// Walks to the target, dropping each member that reaches zero on the way.
    #[inline(always)]
    fn walk_to_target<S: Simd>(&mut self, simd: S) {
        let (zero, never) = (Vector::splat(simd, 0.0), Vector::splat(simd, -2.0));
        while self.lowest_target(simd) < 0.0 {
            let (size, points, targets) = (self.members.len(), &mut *self.point, &*self.target);
            let mut nearest = Largest::new(simd);
            for at in vectors::<S>(size) {
                let (point, target) =
                    (Vector::load(simd, &points[at.clone()]), Vector::load(simd, &targets[at]));
                nearest.see(simd, zero.if_greater(target, point / (target - point), never));
            }
            let (place, reach) = nearest.take(simd);
            let reach = Vector::splat(simd, -reach);
            for at in vectors::<S>(size) {
                let (point, target) =
                    (Vector::load(simd, &points[at.clone()]), Vector::load(simd, &targets[at.clone()]));
                reach.mul_add(target - point, point).max(zero).store(&mut points[at]);
            }
            self.remove(simd, place.min(size - 1));
        }
        self.arrive(simd);
    }

    #[inline(always)]
    fn lowest_target<S: Simd>(&self, simd: S) -> f64 {
        let (target, mut lowest) = (&*self.target, Vector::splat(simd, 0.0));
        for at in vectors::<S>(self.members.len()) {
            lowest = lowest.min(Vector::load(simd, &target[at]));
        }
        lowest.smallest()
    }

    #[inline(always)]
    fn arrive<S: Simd>(&mut self, simd: S) {
        let (point, target) = (&mut *self.point, &*self.target);
        for at in vectors::<S>(self.members.len()) {
            Vector::load(simd, &target[at.clone()]).max(Vector::splat(simd, 0.0)).store(&mut point[at]);
        }
    }

    /// Drops a member, and moves the target to the best point without it.
    #[inline(always)]
    fn remove<S: Simd>(&mut self, simd: S, place: usize) {
        let last = self.members.len() - 1;
        self.factor.swap_remove(simd, place, &mut self.scratch);
        let (column, target) = (&*self.scratch, &mut *self.target);
        let step = Vector::splat(simd, target[place] / column[place]);
        for at in vectors::<S>(last + 1) {
            let target = &mut target[at.clone()];
            step.neg_mul_add(Vector::load(simd, &column[at]), Vector::load(simd, target)).store(target);
        }
        for values in [&mut self.point, &mut self.target, &mut self.signs, &mut self.products] {
            values[place] = values[last];
            values[last] = 0.0;
        }
        self.starts.swap_remove(place);
        let atom = self.members.swap_remove(place) as usize / 2;
        self.thresholds[atom] = self.gram.thresholds[atom];
    }

    /// Takes a dependent atom out and in again once it has replaced a member, so that the distance
    /// that `push` made up for it leaves no trace.
    #[cold]
    fn reenter<S: Simd>(&mut self, simd: S, correlations: &[T], member: Member) {
        let Some(place) = self.members.iter().position(|&other| other == member) else { return };
        simd.vectorize(
            #[inline(always)]
            || {
                let value = self.point[place];
                self.remove(simd, place);
                // The target has been far away, and lost digits on its way back.
                for (place, &member) in self.members.iter().enumerate() {
                    let atom = member as usize / 2;
                    self.products[place] =
                        self.signs[place] * correlations[atom].as_f64() - self.gram.thresholds[atom].as_f64();
                }
                self.factor.solve(simd, &self.products, &mut self.target);
                let excess = self.excess(correlations, member as usize / 2, Some(member % 2 == 1)).1;
                self.push(simd, member, excess, 0.0);
                self.point[self.members.len() - 1] = value;
                self.walk_to_target(simd);
            },
        );
    }

    /// Makes room for a code that uses every atom, so that no solve allocates.
    pub fn reserve(&mut self) {
        self.grow(self.gram.gains.len().next_multiple_of(8).max(self.factor.capacity));
    }

    #[cold]
    fn grow(&mut self, capacity: usize) {
        self.members.reserve(capacity - self.members.len());
        self.starts.reserve(capacity - self.starts.len());
        self.factor = self.factor.with_capacity(capacity);
        for values in
            [&mut self.signs, &mut self.point, &mut self.target, &mut self.products, &mut self.scratch]
        {
            *values = Aligned::resized(values, capacity);
        }
        self.weights = Aligned::zeros(capacity);
    }
}
