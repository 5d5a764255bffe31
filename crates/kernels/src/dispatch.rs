//! Picks the instruction set at run time.

use pulp::{Arch, Simd, WithSimd};
use std::cell::Cell;

thread_local! {
    static FORCED: Cell<Option<Arch>> = const { Cell::new(None) };
}

/// Runs `kernel` with the widest vectors that this processor has. Its `with_simd`, and all that it
/// calls, must be `#[inline(always)]` to be compiled for them.
#[inline]
pub fn dispatch<K: WithSimd>(kernel: K) -> K::Output {
    // WebAssembly decides when it is built, and a module is smaller without the other paths.
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    return Simd::vectorize(pulp::wasm::Simd128::try_new().expect("the target has it"), kernel);
    #[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
    FORCED.get().unwrap_or_default().dispatch(kernel)
}

/// Lets the compiler vectorise plain loops for this processor. Mark the closure `#[inline(always)]`.
#[inline]
pub fn vectorized<R>(body: impl FnOnce() -> R) -> R {
    struct Body<F>(F);
    impl<R, F: FnOnce() -> R> WithSimd for Body<F> {
        type Output = R;
        #[inline(always)]
        fn with_simd<S: Simd>(self, _: S) -> R {
            (self.0)()
        }
    }
    dispatch(Body(body))
}

/// Calls [`vectorized`](fn@vectorized) with a closure that it marks for inlining.
#[macro_export]
macro_rules! vectorized {
    (|| $body:expr) => {
        $crate::vectorized(
            #[inline(always)]
            || $body,
        )
    };
    (move || $body:expr) => {
        $crate::vectorized(
            #[inline(always)]
            move || $body,
        )
    };
}

/// Declares a kernel, written as `fn name<T: Real, S: Simd>(simd: S, ...)`. Callers leave out `S` and
/// `simd`, which [`dispatch`] supplies.
#[macro_export]
macro_rules! dispatched {
    (
        $(#[$meta:meta])* $vis:vis fn $name:ident<$t:ident: $real:ident, $s:ident: $set:ident>
        ($simd:ident: S, $($argument:ident: $type:ty),+ $(,)?) $(-> $output:ty)? $body:block
    ) => {
        $(#[$meta])*
        $vis fn $name<$t: $real>($($argument: $type),+) $(-> $output)? {
            struct Kernel<A>(A);
            impl<$t: $real> $crate::WithSimd for Kernel<($($type,)+)> {
                type Output = ($($output)?);
                #[inline(always)]
                fn with_simd<$s: $set>(self, $simd: $s) -> Self::Output {
                    let ($($argument,)+) = self.0;
                    $body
                }
            }
            $crate::dispatch(Kernel(($($argument,)+)))
        }
    };
}

/// Runs `test` once for each instruction set that this processor has, in a pool whose threads use it.
#[cfg(feature = "threads")]
pub fn for_each_instruction_set(test: impl Fn() + Sync) {
    let mut sets = vec![Arch::Scalar];
    #[cfg(target_arch = "x86_64")]
    sets.extend(
        pulp::x86::V3::try_new().map(Arch::V3).into_iter().chain(pulp::x86::V4::try_new().map(Arch::V4)),
    );
    #[cfg(not(target_arch = "x86_64"))]
    sets.push(Arch::new());
    for set in sets {
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(2).start_handler(move |_| FORCED.set(Some(set)));
        pool.build().expect("a test can start two threads").install(&test);
    }
}
