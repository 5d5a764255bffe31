//! Storage that starts on a cache line, so that no vector load straddles two.

use std::ops::{Deref, DerefMut};

const LINE_BYTES: usize = 64;

#[derive(Debug)]
pub(crate) struct Aligned<T> {
    storage: Vec<T>,
    start: usize,
}

impl<T: Copy + Default> Aligned<T> {
    pub(crate) fn zeros(count: usize) -> Self {
        let mut storage = vec![T::default(); count + LINE_BYTES / size_of::<T>()];
        let start = storage.as_ptr().addr().wrapping_neg() % LINE_BYTES / size_of::<T>();
        storage.truncate(start + count);
        Self { storage, start }
    }

    /// A copy that is cut, or extended with zeros, to `count` values.
    pub(crate) fn resized(values: &[T], count: usize) -> Self {
        let (mut copy, kept) = (Self::zeros(count), count.min(values.len()));
        copy[..kept].copy_from_slice(&values[..kept]);
        copy
    }
}

/// A derived copy would keep `start`, and lose the alignment.
impl<T: Copy + Default> Clone for Aligned<T> {
    fn clone(&self) -> Self {
        Self::resized(self, self.len())
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];
    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.storage[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.start..]
    }
}

/// The same for an array.
#[repr(align(64))]
pub(crate) struct OnLine<A>(pub A);
