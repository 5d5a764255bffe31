use crate::element::Element;
use std::fmt::{Debug, Display};
use std::iter::Sum;

/// The scalar of all data and models: `f32`, which is the tuned one, or `f64`.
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
pub const fn is_single<T: Real>() -> bool {
    size_of::<T>() == size_of::<f32>()
}

/// Turns a value of `f32` back into one of `T`, in a branch on [`is_single`]. It panics if the types differ.
pub fn same_type<A: 'static, B: 'static>(value: A) -> B {
    *(Box::new(value) as Box<dyn std::any::Any>).downcast().expect("`T` is `f32` in this branch")
}
