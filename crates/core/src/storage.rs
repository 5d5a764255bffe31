//! The values of [`Clips`](crate::Clips), which a [`ClipsView`](crate::ClipsView) borrows.
#![allow(unsafe_code)]

use std::ops::Deref;

/// A `Cow<[T]>` without a lifetime, so that `Clips` has none either. A clone always owns its values.
pub(crate) struct Storage<T>(Place<T>);

enum Place<T> {
    Owned(Vec<T>),
    Borrowed(*const [T]),
}

// SAFETY: it is a `Vec<T>` or a `&[T]`.
unsafe impl<T: Send + Sync> Send for Storage<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Storage<T> {}

impl<T: Clone> Storage<T> {
    pub(crate) fn owned(values: Vec<T>) -> Self {
        Self(Place::Owned(values))
    }

    /// # Safety
    /// The result must not be read once the borrow of `values` has ended.
    pub(crate) unsafe fn borrowed(values: &[T]) -> Self {
        Self(Place::Borrowed(values))
    }

    pub(crate) fn into_vec(self) -> Vec<T> {
        match self.0 {
            Place::Owned(values) => values,
            Place::Borrowed(_) => self.to_vec(),
        }
    }

    /// Changes the values as a vector.
    pub(crate) fn edit(&mut self, change: impl FnOnce(&mut Vec<T>)) {
        let mut values = std::mem::replace(self, Self::owned(Vec::new())).into_vec();
        change(&mut values);
        *self = Self::owned(values);
    }
}

impl<T> Deref for Storage<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Place::Owned(values) => values,
            // SAFETY: the caller of `borrowed` keeps the values borrowed.
            Place::Borrowed(values) => unsafe { &**values },
        }
    }
}

impl<T: Clone> Clone for Storage<T> {
    fn clone(&self) -> Self {
        Self::owned(self.to_vec())
    }
}

impl<T: PartialEq> PartialEq for Storage<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: std::fmt::Debug> std::fmt::Debug for Storage<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (**self).fmt(f)
    }
}
