//! A sample of bounded size from a stream of any length.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

/// The values of the lowest keys among those offered, in whatever order threads offer them.
pub(super) struct Lowest<K, V> {
    room: usize,
    kept: Mutex<Kept<K, V>>,
}

struct Kept<K, V> {
    values: BTreeMap<K, (V, usize)>,
    size: usize,
    /// The lowest key that has found no room.
    bar: Option<K>,
}

impl<K: Ord, V> Lowest<K, V> {
    /// One whose values have sizes that add up to at most `room`.
    pub fn new(room: usize) -> Self {
        Self { room, kept: Mutex::new(Kept { values: BTreeMap::new(), size: 0, bar: None }) }
    }

    pub fn offer(&self, key: K, size: usize, value: impl FnOnce() -> V) {
        let kept = &mut *self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.bar.as_ref().is_none_or(|bar| key < *bar) {
            kept.values.insert(key, (value(), size));
            kept.size += size;
        }
        while kept.size > self.room
            && let Some((key, (_, size))) = kept.values.pop_last()
        {
            (kept.size, kept.bar) = (kept.size - size, Some(key));
        }
    }

    /// The values, from the lowest key up.
    pub fn into_values(self) -> Vec<V> {
        let kept = self.kept.into_inner().unwrap_or_else(PoisonError::into_inner);
        kept.values.into_values().map(|(value, _)| value).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_same_values_are_kept_in_any_order() {
        for seed in 0..20 {
            let lowest = Lowest::new(10);
            let sizes = [3, 3, 3, 5, 1, 1];
            sonodict_core::Random::new(seed, 0)
                .permutation(6)
                .into_iter()
                .for_each(|at| lowest.offer(at, sizes[at], || at));
            assert_eq!(lowest.into_values(), [0, 1, 2]);
        }
    }
}
