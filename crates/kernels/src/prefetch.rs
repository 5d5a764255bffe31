//! A hint to the cache.
#![allow(unsafe_code)]

/// Asks for the memory `distance` values past `value`, which need not exist. It changes no result.
#[inline(always)]
pub fn prefetch<T>(value: &T, distance: usize) {
    let address = std::ptr::from_ref(value).wrapping_add(distance);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch faults on no address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast())
    };
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
