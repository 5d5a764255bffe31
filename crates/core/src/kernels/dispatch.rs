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

/// Runs `test` once for each instruction set that this processor has, in a pool whose threads use it.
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
