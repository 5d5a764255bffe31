//! The place of the largest value, with no branch.

use sonodict_core::Real;
use sonodict_kernels::{Simd, Vector};

/// For each lane, the largest value seen and its index.
pub(crate) struct Largest<T: Real, S: Simd> {
    values: Vector<T, S>,
    indices: Vector<T, S>,
    next: Vector<T, S>,
}

impl<T: Real, S: Simd> Largest<T, S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let next = Vector::ramp(simd);
        Self { values: Vector::splat(simd, T::neg_infinity()), indices: next, next }
    }

    #[inline(always)]
    pub fn see(&mut self, simd: S, values: Vector<T, S>) {
        self.indices = values.if_greater(self.values, self.next, self.indices);
        self.values = values.max(self.values);
        self.next = self.next + Vector::splat(simd, T::of(Vector::<T, S>::LANES as f64));
    }

    /// The first index that holds the largest value, and that value. Its lane is then spent, so each
    /// further call gives the best of the other lanes.
    #[inline(always)]
    pub fn take(&mut self, simd: S) -> (usize, f64) {
        let (largest, never) = (self.values.largest(), Vector::splat(simd, T::infinity()));
        let indices = Vector::splat(simd, largest).if_greater(self.values, never, self.indices);
        let index = indices.smallest();
        let spent = Vector::splat(simd, T::neg_infinity());
        self.values = indices.if_greater(Vector::splat(simd, index), self.values, spent);
        (index.as_f64() as u32 as usize, largest.as_f64())
    }
}
