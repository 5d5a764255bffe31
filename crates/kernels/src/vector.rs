//! One vector register of either precision, with operators.

use crate::real::Real;
use pulp::Simd;

/// [`Vector::LANES`] values of `T` in a register of instruction set `S`.
pub struct Vector<T: Real, S: Simd> {
    simd: S,
    lanes: T::Lanes<S>,
}

impl<T: Real, S: Simd> Clone for Vector<T, S> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}
impl<T: Real, S: Simd> Copy for Vector<T, S> {}

impl<T: Real, S: Simd> Vector<T, S> {
    /// The number of values: a power of two, at most 16.
    pub const LANES: usize = size_of::<T::Lanes<S>>() / size_of::<T>();

    #[inline(always)]
    fn with(self, lanes: T::Lanes<S>) -> Self {
        Self { simd: self.simd, lanes }
    }

    /// `value` in every lane.
    #[inline(always)]
    pub fn splat(simd: S, value: T) -> Self {
        Self { simd, lanes: T::lanes_splat(simd, value) }
    }

    /// Each lane's index.
    #[inline(always)]
    pub fn ramp(simd: S) -> Self {
        let mut ramp = [T::zero(); 16];
        for (index, value) in ramp.iter_mut().enumerate() {
            *value = T::of(index as f64);
        }
        Self::load(simd, &ramp)
    }

    /// The first `LANES` of `values`.
    #[inline(always)]
    pub fn load(simd: S, values: &[T]) -> Self {
        Self { simd, lanes: bytemuck::pod_read_unaligned(bytemuck::cast_slice(&values[..Self::LANES])) }
    }

    /// Up to `LANES` of `values`, then zeros.
    #[inline(always)]
    pub fn load_partial(simd: S, values: &[T]) -> Self {
        Self { simd, lanes: T::lanes_load_partial(simd, values) }
    }

    /// Writes the first `LANES` of `out`.
    #[inline(always)]
    pub fn store(self, out: &mut [T]) {
        bytemuck::cast_slice_mut(&mut out[..Self::LANES]).copy_from_slice(bytemuck::bytes_of(&self.lanes));
    }

    /// Writes as many lanes as `out` holds.
    #[inline(always)]
    pub fn store_partial(self, out: &mut [T]) {
        T::lanes_store_partial(self.simd, out, self.lanes);
    }

    /// [`load`](Self::load) if `values` fill a vector, and else [`load_partial`](Self::load_partial).
    #[inline(always)]
    pub fn load_within(simd: S, values: &[T]) -> Self {
        if values.len() >= Self::LANES { Self::load(simd, values) } else { Self::load_partial(simd, values) }
    }

    /// The same choice between [`store`](Self::store) and [`store_partial`](Self::store_partial).
    #[inline(always)]
    pub fn store_within(self, out: &mut [T]) {
        if out.len() >= Self::LANES { self.store(out) } else { self.store_partial(out) }
    }

    /// `self * b + c`, fused where the processor can.
    #[inline(always)]
    pub fn mul_add(self, b: Self, c: Self) -> Self {
        self.with(T::lanes_mul_add(self.simd, [self.lanes, b.lanes, c.lanes]))
    }

    /// `c - self * b`, fused where the processor can.
    #[inline(always)]
    pub fn neg_mul_add(self, b: Self, c: Self) -> Self {
        self.with(T::lanes_neg_mul_add(self.simd, [self.lanes, b.lanes, c.lanes]))
    }

    /// The larger of each pair.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.with(T::lanes_max(self.simd, self.lanes, other.lanes))
    }

    /// The smaller of each pair.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        self.with(T::lanes_min(self.simd, self.lanes, other.lanes))
    }

    /// Square roots.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        self.with(T::lanes_sqrt(self.simd, self.lanes))
    }

    /// Absolute values.
    #[inline(always)]
    pub fn abs(self) -> Self {
        // The compiler may leave pulp's own as a call, without the vector instructions.
        self.max(Self::splat(self.simd, T::zero()) - self)
    }

    /// `yes` in the lanes where `self > other`, and `no` elsewhere.
    #[inline(always)]
    pub fn if_greater(self, other: Self, yes: Self, no: Self) -> Self {
        self.with(T::lanes_if_greater(self.simd, [self.lanes, other.lanes, yes.lanes, no.lanes]))
    }

    /// The sum of the lanes.
    #[inline(always)]
    pub fn sum(self) -> T {
        T::lanes_sum(self.simd, self.lanes)
    }

    /// The largest lane.
    #[inline(always)]
    pub fn largest(self) -> T {
        T::lanes_largest(self.simd, self.lanes)
    }

    /// The smallest lane.
    #[inline(always)]
    pub fn smallest(self) -> T {
        T::lanes_smallest(self.simd, self.lanes)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $lanes:ident),*) => {$(
        impl<T: Real, S: Simd> std::ops::$trait for Vector<T, S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.with(T::$lanes(self.simd, self.lanes, other.lanes))
            }
        }
    )*};
}
operators!(Add add lanes_add, Sub sub lanes_sub, Mul mul lanes_mul, Div div lanes_div);

/// The inner product of two slices of one length, for use inside a kernel.
#[inline(always)]
pub fn dot<T: Real, S: Simd>(simd: S, a: &[T], b: &[T]) -> T {
    let lanes = Vector::<T, S>::LANES;
    let mut sums = [Vector::splat(simd, T::zero()); 4];
    let (a, b) = (a.chunks_exact(4 * lanes), b[..a.len()].chunks_exact(4 * lanes));
    let tails = a.remainder().chunks(lanes).zip(b.remainder().chunks(lanes));
    for (a, b) in a.zip(b) {
        for (i, sum) in sums.iter_mut().enumerate() {
            *sum = Vector::load(simd, &a[i * lanes..]).mul_add(Vector::load(simd, &b[i * lanes..]), *sum);
        }
    }
    for (a, b) in tails {
        sums[0] = Vector::load_partial(simd, a).mul_add(Vector::load_partial(simd, b), sums[0]);
    }
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).sum()
}

/// `y += scale * x` on two slices of one length, for use inside a kernel.
#[inline(always)]
pub fn axpy<T: Real, S: Simd>(simd: S, y: &mut [T], scale: T, x: &[T]) {
    let (lanes, scale) = (Vector::<T, S>::LANES, Vector::splat(simd, scale));
    let mut x = x[..y.len()].chunks_exact(lanes);
    let mut y = y.chunks_exact_mut(lanes);
    for (y, x) in (&mut y).zip(&mut x) {
        scale.mul_add(Vector::load(simd, x), Vector::load(simd, y)).store(y);
    }
    let (y, x) = (y.into_remainder(), x.remainder());
    if !y.is_empty() {
        scale.mul_add(Vector::load_partial(simd, x), Vector::load_partial(simd, y)).store_partial(y);
    }
}
