//! Lawson and Hanson's active-set method on the Gram matrix, for one column.
//!
//! A signed code is a nonnegative code on atoms that enter with a sign, so both forms are one method.

use super::factor::{FIRST_CAPACITY, Factor};
use super::gram::Gram;
use super::largest::Largest;
use crate::layout::aligned::Aligned;
use sonodict_core::Real;
use sonodict_core::kernels::{Simd, Vector};

/// An atom with its sign: twice the atom's index, plus one if its activation is negative.
pub(super) type Member = u32;

/// The solver's state. Its vectors of `f64` have an entry for each member, and then zeros.
pub(super) struct ActiveSet<'a, T> {
    gram: &'a Gram<T>,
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
}

impl<'a, T: Real> ActiveSet<'a, T> {
    pub fn new(gram: &'a Gram<T>) -> Self {
        let zeros = || Aligned::zeros(FIRST_CAPACITY);
        Self {
            gram,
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
        }
    }

    /// Finds the code of a column from its `correlations`, trying the members of `start` first.
    /// Returns false if the correlations overflowed.
    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S, correlations: &[T], start: &[Member]) -> bool {
        self.clear();
        let Some(level) = largest_magnitude(simd, correlations) else { return false };
        self.resume(simd, correlations, start);
        // Each round lowers the objective, so only rounding could make the method cycle.
        for _ in 0..100 + 20 * self.gram.gains.len() {
            let tolerance = self.tolerance(simd, level);
            // Pricing reads the most memory, so each sweep serves all the atoms that come near its best.
            let (mut offers, mut entered, mut floor) = (self.price(simd, correlations), false, tolerance);
            for _ in 0..Vector::<T, S>::LANES {
                let (atom, offer) = offers.take(simd);
                if offer <= floor || atom >= self.gram.gains.len() {
                    break;
                }
                floor = floor.max(0.5 * offer);
                // An excess that has shrunk was rounding, or was met by an atom that has just entered.
                let (member, excess) = self.excess(simd, correlations, atom, None);
                if excess > tolerance.max(0.3 * offer) {
                    entered |= self.enter(simd, correlations, member, excess, tolerance);
                }
            }
            if !entered {
                break;
            }
        }
        true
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
        self.point.fill(0.0);
        self.target.fill(0.0);
        self.products.fill(0.0);
    }

    /// Takes in the members of `start`, and drops the most negative until none is.
    #[inline(always)]
    fn resume<S: Simd>(&mut self, simd: S, correlations: &[T], start: &[Member]) {
        for &member in start {
            let (atom, negative) = (member as usize / 2, member % 2 == 1);
            let open = self.thresholds.get(atom).is_some_and(|threshold| threshold.is_finite());
            if open && (self.gram.signed || !negative) {
                let excess = self.excess(simd, correlations, atom, Some(negative)).1;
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
        let padded = self.members.len().next_multiple_of(8);
        let signed = self.point[..padded].chunks_exact(8).zip(self.signs.chunks_exact(8));
        for (weights, (point, signs)) in self.weights.chunks_exact_mut(8).zip(signed) {
            for i in 0..8 {
                weights[i] = T::of(point[i] * signs[i]);
            }
        }
        self.gram.price(simd, correlations, &self.thresholds, (&self.starts, &self.weights))
    }

    /// The rounding error of a correlation with the residual, where those with the column reach `level`.
    #[inline(always)]
    fn tolerance<S: Simd>(&self, simd: S, level: f64) -> f64 {
        let (lanes, mut largest) = (Vector::<f64, S>::LANES, Vector::splat(simd, level));
        for point in self.point[..self.members.len().next_multiple_of(lanes)].chunks_exact(lanes) {
            largest = largest.max(Vector::load(simd, point));
        }
        self.gram.precision * largest.largest()
    }

    /// Gathers `products` for an atom, and measures its excess at the target with the given sign, or
    /// else with the better one.
    #[inline(always)]
    fn excess<S: Simd>(
        &mut self,
        simd: S,
        correlations: &[T],
        atom: usize,
        negative: Option<bool>,
    ) -> (Member, f64) {
        let (lanes, mut fitted) = (Vector::<f64, S>::LANES, Vector::splat(simd, 0.0));
        // By symmetry the atom's column is also a row, across columns that pricing has just read.
        let row = &self.gram.products[atom..];
        for (product, &start) in self.products.iter_mut().zip(&self.starts) {
            *product = row[start].as_f64();
        }
        let products = self.products[..self.members.len().next_multiple_of(lanes)].chunks_exact_mut(lanes);
        for ((products, signs), target) in
            products.zip(self.signs.chunks_exact(lanes)).zip(self.target.chunks_exact(lanes))
        {
            let signed = Vector::load(simd, products) * Vector::load(simd, signs);
            fitted = signed.mul_add(Vector::load(simd, target), fitted);
            signed.store(products);
        }
        let pull = correlations[atom].as_f64() - fitted.sum();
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
        let (size, lanes) = (self.members.len(), Vector::<f64, S>::LANES);
        if size == self.factor.capacity {
            self.grow();
        }
        let distance = 1.0 - self.factor.solve(simd, &self.products, &mut self.scratch);
        let mix = &mut self.scratch[..size.next_multiple_of(lanes)];
        let sign = if member % 2 == 1 { -1.0 } else { 1.0 };
        let mut square = Vector::splat(simd, 0.0);
        for mix in mix.chunks_exact_mut(lanes) {
            let signed = Vector::load(simd, mix) * Vector::splat(simd, sign);
            square = signed.mul_add(signed, square);
            signed.store(mix);
        }
        let spread = 1.0 + square.sum();
        let noise = self.gram.precision * spread;
        let independent = distance > noise;
        if !independent && excess.abs() < tolerance * spread.sqrt() {
            return false;
        }
        let distance = if independent { distance } else { noise };
        let step = Vector::splat(simd, excess / distance);
        for (target, mix) in self.target.chunks_exact_mut(lanes).zip(mix.chunks_exact(lanes)) {
            step.neg_mul_add(Vector::load(simd, mix), Vector::load(simd, target)).store(target);
        }
        self.factor.push(simd, mix, distance);
        (self.target[size], self.signs[size]) = (excess / distance, sign);
        self.members.push(member);
        self.starts.push(member as usize / 2 * self.gram.width);
        self.thresholds[member as usize / 2] = T::infinity();
        independent
    }

    /// Walks to the target, dropping each member that reaches zero on the way.
    #[inline(always)]
    fn walk_to_target<S: Simd>(&mut self, simd: S) {
        let lanes = Vector::<f64, S>::LANES;
        let (zero, never) = (Vector::splat(simd, 0.0), Vector::splat(simd, -2.0));
        while self.lowest_target(simd) < 0.0 {
            let padded = self.members.len().next_multiple_of(lanes);
            let (points, targets) = (&mut self.point[..padded], &self.target[..padded]);
            let mut nearest = Largest::new(simd);
            for (point, target) in points.chunks_exact(lanes).zip(targets.chunks_exact(lanes)) {
                let (point, target) = (Vector::load(simd, point), Vector::load(simd, target));
                nearest.see(simd, zero.if_greater(target, point / (target - point), never));
            }
            let (place, reach) = nearest.take(simd);
            let reach = Vector::splat(simd, -reach);
            for (points, target) in points.chunks_exact_mut(lanes).zip(targets.chunks_exact(lanes)) {
                let point = Vector::load(simd, points);
                reach.mul_add(Vector::load(simd, target) - point, point).max(zero).store(points);
            }
            self.remove(simd, place.min(self.members.len() - 1));
        }
        self.arrive(simd);
    }

    #[inline(always)]
    fn lowest_target<S: Simd>(&self, simd: S) -> f64 {
        let (lanes, mut lowest) = (Vector::<f64, S>::LANES, Vector::splat(simd, 0.0));
        for target in self.target[..self.members.len().next_multiple_of(lanes)].chunks_exact(lanes) {
            lowest = lowest.min(Vector::load(simd, target));
        }
        lowest.smallest()
    }

    #[inline(always)]
    fn arrive<S: Simd>(&mut self, simd: S) {
        let (lanes, zero) = (Vector::<f64, S>::LANES, Vector::splat(simd, 0.0));
        let targets = self.target[..self.members.len().next_multiple_of(lanes)].chunks_exact(lanes);
        for (point, target) in self.point.chunks_exact_mut(lanes).zip(targets) {
            Vector::load(simd, target).max(zero).store(point);
        }
    }

    /// Drops a member, and moves the target to the best point without it.
    #[inline(always)]
    fn remove<S: Simd>(&mut self, simd: S, place: usize) {
        let (last, lanes) = (self.members.len() - 1, Vector::<f64, S>::LANES);
        self.factor.swap_remove(simd, place, &mut self.scratch);
        let step = Vector::splat(simd, self.target[place] / self.scratch[place]);
        let column = self.scratch[..(last + 1).next_multiple_of(lanes)].chunks_exact(lanes);
        for (target, column) in self.target.chunks_exact_mut(lanes).zip(column) {
            step.neg_mul_add(Vector::load(simd, column), Vector::load(simd, target)).store(target);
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
                let excess = self.excess(simd, correlations, member as usize / 2, Some(member % 2 == 1)).1;
                self.push(simd, member, excess, 0.0);
                self.point[self.members.len() - 1] = value;
                self.walk_to_target(simd);
            },
        );
    }

    #[cold]
    fn grow(&mut self) {
        let capacity = 2 * self.factor.capacity;
        self.factor = self.factor.with_capacity(capacity);
        for values in
            [&mut self.signs, &mut self.point, &mut self.target, &mut self.products, &mut self.scratch]
        {
            *values = Aligned::resized(values, capacity);
        }
        self.weights = Aligned::zeros(capacity);
    }
}

/// The largest magnitude, if all are finite.
#[inline(always)]
fn largest_magnitude<T: Real, S: Simd>(simd: S, values: &[T]) -> Option<f64> {
    let zero = Vector::splat(simd, T::zero());
    let (mut largest, mut poison) = (zero, zero);
    for values in values.chunks_exact(Vector::<T, S>::LANES) {
        let values = Vector::load(simd, values);
        (largest, poison) = (largest.max(values.abs()), values.mul_add(zero, poison));
    }
    poison.sum().is_finite().then_some(largest.largest().as_f64())
}
