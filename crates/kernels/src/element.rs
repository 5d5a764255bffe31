//! What differs between `f32` and `f64` below the generic code.

use crate::elementary;
#[cfg(feature = "linalg")]
use faer::{Accum, MatMut, MatRef, Par};
use pulp::Simd;

mod sealed {
    pub trait Sealed {}
    impl Sealed for f32 {}
    impl Sealed for f64 {}
}

/// The kernel side of [`Real`](crate::Real). Kernels use the `lanes_` methods through [`Vector`](crate::Vector).
#[allow(missing_docs)]
pub trait Element: sealed::Sealed + bytemuck::Pod {
    type Lanes<S: Simd>: bytemuck::Pod;

    /// `exp` with no branch, which vectorises. For `f32` it is within 2 ulp, and 0 below -87.
    fn exp_fast(self) -> Self;
    /// `ln` of a positive, normal number with no branch, which vectorises. For `f32` it is within 2 ulp.
    fn ln_fast(self) -> Self;
    /// `out = scale a b`, plus what `out` held if `add` is set.
    #[cfg(feature = "linalg")]
    fn matmul(out: MatMut<'_, Self>, add: bool, a: MatRef<'_, Self>, b: MatRef<'_, Self>, scale: Self);

    fn lanes_splat<S: Simd>(simd: S, value: Self) -> Self::Lanes<S>;
    fn lanes_load_partial<S: Simd>(simd: S, values: &[Self]) -> Self::Lanes<S>;
    fn lanes_store_partial<S: Simd>(simd: S, out: &mut [Self], a: Self::Lanes<S>);
    fn lanes_add<S: Simd>(simd: S, a: Self::Lanes<S>, b: Self::Lanes<S>) -> Self::Lanes<S>;
    fn lanes_sub<S: Simd>(simd: S, a: Self::Lanes<S>, b: Self::Lanes<S>) -> Self::Lanes<S>;
    fn lanes_mul<S: Simd>(simd: S, a: Self::Lanes<S>, b: Self::Lanes<S>) -> Self::Lanes<S>;
    fn lanes_div<S: Simd>(simd: S, a: Self::Lanes<S>, b: Self::Lanes<S>) -> Self::Lanes<S>;
    fn lanes_max<S: Simd>(simd: S, a: Self::Lanes<S>, b: Self::Lanes<S>) -> Self::Lanes<S>;
    fn lanes_min<S: Simd>(simd: S, a: Self::Lanes<S>, b: Self::Lanes<S>) -> Self::Lanes<S>;
    fn lanes_sqrt<S: Simd>(simd: S, a: Self::Lanes<S>) -> Self::Lanes<S>;
    fn lanes_mul_add<S: Simd>(simd: S, abc: [Self::Lanes<S>; 3]) -> Self::Lanes<S>;
    fn lanes_neg_mul_add<S: Simd>(simd: S, abc: [Self::Lanes<S>; 3]) -> Self::Lanes<S>;
    fn lanes_if_greater<S: Simd>(simd: S, a_b_yes_no: [Self::Lanes<S>; 4]) -> Self::Lanes<S>;
    fn lanes_sum<S: Simd>(simd: S, a: Self::Lanes<S>) -> Self;
    fn lanes_largest<S: Simd>(simd: S, a: Self::Lanes<S>) -> Self;
    fn lanes_smallest<S: Simd>(simd: S, a: Self::Lanes<S>) -> Self;
}

macro_rules! element {
    (
        $type:ident $lanes:ident, $exp:path, $ln:path,
        $splat:ident $load:ident $store:ident $fma:ident $fnma:ident $greater:ident $select:ident,
        binary { $($binary:ident $pulp_binary:ident)* }
        unary { $($unary:ident $pulp_unary:ident)* }
        reduce { $($reduce:ident $pulp_reduce:ident)* }
    ) => {
        impl Element for $type {
            type Lanes<S: Simd> = S::$lanes;

            #[inline(always)]
            fn exp_fast(self) -> Self { $exp(self) }
            #[inline(always)]
            fn ln_fast(self) -> Self { $ln(self) }
            // Not generic and never inlined, so that the product is compiled here and nowhere else.
            #[cfg(feature = "linalg")]
            #[inline(never)]
            fn matmul(out: MatMut<'_, Self>, add: bool, a: MatRef<'_, Self>, b: MatRef<'_, Self>, scale: Self) {
                faer::linalg::matmul::matmul(out, if add { Accum::Add } else { Accum::Replace }, a, b, scale, Par::Seq);
            }

            #[inline(always)]
            fn lanes_splat<S: Simd>(simd: S, value: Self) -> S::$lanes { simd.$splat(value) }
            #[inline(always)]
            fn lanes_load_partial<S: Simd>(simd: S, values: &[Self]) -> S::$lanes { simd.$load(values) }
            #[inline(always)]
            fn lanes_store_partial<S: Simd>(simd: S, out: &mut [Self], a: S::$lanes) { simd.$store(out, a) }
            #[inline(always)]
            fn lanes_mul_add<S: Simd>(simd: S, [a, b, c]: [S::$lanes; 3]) -> S::$lanes { simd.$fma(a, b, c) }
            #[inline(always)]
            fn lanes_neg_mul_add<S: Simd>(simd: S, [a, b, c]: [S::$lanes; 3]) -> S::$lanes { simd.$fnma(a, b, c) }
            #[inline(always)]
            fn lanes_if_greater<S: Simd>(simd: S, [a, b, yes, no]: [S::$lanes; 4]) -> S::$lanes {
                simd.$select(simd.$greater(a, b), yes, no)
            }
            $(
                #[inline(always)]
                fn $binary<S: Simd>(simd: S, a: S::$lanes, b: S::$lanes) -> S::$lanes { simd.$pulp_binary(a, b) }
            )*
            $(
                #[inline(always)]
                fn $unary<S: Simd>(simd: S, a: S::$lanes) -> S::$lanes { simd.$pulp_unary(a) }
            )*
            $(
                #[inline(always)]
                fn $reduce<S: Simd>(simd: S, a: S::$lanes) -> Self { simd.$pulp_reduce(a) }
            )*
        }
    };
}

element! {
    f32 f32s, elementary::exp, elementary::ln,
    splat_f32s partial_load_f32s partial_store_f32s mul_add_e_f32s negate_mul_add_e_f32s greater_than_f32s
    select_f32s,
    binary {
        lanes_add add_f32s lanes_sub sub_f32s lanes_mul mul_f32s lanes_div div_f32s
        lanes_max max_f32s lanes_min min_f32s
    }
    unary { lanes_sqrt sqrt_f32s }
    reduce { lanes_sum reduce_sum_f32s lanes_largest reduce_max_f32s lanes_smallest reduce_min_f32s }
}

element! {
    f64 f64s, f64::exp, f64::ln,
    splat_f64s partial_load_f64s partial_store_f64s mul_add_e_f64s negate_mul_add_e_f64s greater_than_f64s
    select_f64s,
    binary {
        lanes_add add_f64s lanes_sub sub_f64s lanes_mul mul_f64s lanes_div div_f64s
        lanes_max max_f64s lanes_min min_f64s
    }
    unary { lanes_sqrt sqrt_f64s }
    reduce { lanes_sum reduce_sum_f64s lanes_largest reduce_max_f64s lanes_smallest reduce_min_f64s }
}
