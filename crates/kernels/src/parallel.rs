//! Rayon's parallel iterators with the feature `threads`, and plain iterators under the same names without it.

pub use p3_maybe_rayon::prelude::*;
use std::ops::Range;

/// Maps the blocks of `0..count` in parallel, and adds the results in a tree that only `count` and
/// `block` decide. When `count` is 0, `map` sees one empty block.
pub fn sum_blocks<V: Send>(
    count: usize,
    block: usize,
    map: impl Fn(Range<usize>) -> V + Sync,
    add: impl Fn(V, V) -> V + Sync,
) -> V {
    type Map<'a, V> = &'a (dyn Fn(Range<usize>) -> V + Sync);
    fn sum<V: Send>(range: Range<usize>, block: usize, map: Map<V>, add: &(dyn Fn(V, V) -> V + Sync)) -> V {
        if range.len() <= block {
            return map(range);
        }
        let middle = range.start + range.len().div_ceil(block) / 2 * block;
        let (left, right) =
            join(|| sum(range.start..middle, block, map, add), || sum(middle..range.end, block, map, add));
        add(left, right)
    }
    sum(0..count, block.max(1), &map, &add)
}
