use crate::kernels::Element;
use std::fmt::{Debug, Display};
use std::iter::Sum;

/// The scalar of all data and models: `f32`, which is the tuned one, or `f64`.
///
/// ```
/// # use sonodict_core::Real;
/// fn half<T: Real>(x: T) -> T { x * T::of(0.5) }
/// assert_eq!(half(3.0f32).as_f64(), 1.5);
/// ```
pub trait Real:
    Element + num_traits::Float + num_traits::NumAssign + Sum + Default + Debug + Display + Send + Sync
{
    /// The nearest value to `value`.
    fn of(value: f64) -> Self;
    /// This value in double precision.
    fn as_f64(self) -> f64;
}

impl Real for f32 {
    #[inline(always)]
    fn of(value: f64) -> Self {
        value as f32
    }
    #[inline(always)]
    fn as_f64(self) -> f64 {
        self.into()
    }
}

impl Real for f64 {
    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }
    #[inline(always)]
    fn as_f64(self) -> f64 {
        self
    }
}

/// Whether `T` is `f32`. A generic function that branches on this in a `const` block, and calls a plain
/// function for `f32`, is not compiled again by each crate that uses it.
#[doc(hidden)]
pub const fn is_single<T: Real>() -> bool {
    size_of::<T>() == size_of::<f32>()
}

/// Gives the result of such a plain function its generic type.
#[doc(hidden)]
pub fn same_type<A: 'static, B: 'static>(value: A) -> B {
    *(Box::new(value) as Box<dyn std::any::Any>).downcast().expect("`T` is `f32` in this branch")
}
