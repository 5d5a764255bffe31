//! The kernel matrix of two classes, or as many of its columns as a budget allows.

use super::Class;
use sonodict_core::Real;

/// Columns of the kernel matrix of two classes' points, the first class's first.
pub(super) struct KernelCache<'a, T> {
    classes: [&'a Class<T>; 2],
    size: usize,
    values: Vec<T>,
    /// Where each column is, if it is held.
    slots: Vec<Option<usize>>,
    /// The column in each slot, and when it was last used.
    holders: Vec<(usize, u64)>,
    capacity: usize,
    clock: u64,
}

impl<'a, T: Real> KernelCache<'a, T> {
    /// A cache of about `budget` values at most.
    pub fn new(classes: [&'a Class<T>; 2], budget: usize) -> Self {
        let size = classes[0].points.len() + classes[1].points.len();
        let capacity = (budget / size).clamp(2, size);
        let (values, holders) = (Vec::with_capacity(capacity * size), Vec::new());
        let mut cache = Self { classes, size, values, slots: vec![None; size], holders, capacity, clock: 0 };
        if capacity == size {
            cache.fill();
        }
        cache
    }

    /// One matrix product is many times faster than the columns that the solver would ask for one by one.
    fn fill(&mut self) {
        let [first, second] = self.classes;
        let (Some(first_kernel), Some(second_kernel)) = (&first.kernel, &second.kernel) else { return };
        let (rows, columns) = (first.points.len(), second.points.len());
        let across = first.points.kernel(&second.points);
        for (index, own) in first_kernel.as_slice().chunks_exact(rows).enumerate() {
            self.values.extend_from_slice(own);
            self.values.extend(across.as_slice().chunks_exact(rows).map(|column| column[index]));
        }
        for (other, own) in
            across.as_slice().chunks_exact(rows).zip(second_kernel.as_slice().chunks_exact(columns))
        {
            self.values.extend_from_slice(other);
            self.values.extend_from_slice(own);
        }
        for index in 0..self.size {
            self.values[index * self.size + index] = T::one();
            self.slots[index] = Some(index);
            self.holders.push((index, 0));
        }
    }

    /// The slot of a column, which replaces the least recently used one if the cache is full.
    fn fetch(&mut self, index: usize) -> usize {
        let slot = self.slots[index].unwrap_or_else(|| self.compute(index));
        self.clock += 1;
        self.holders[slot] = (index, self.clock);
        slot
    }

    fn compute(&mut self, index: usize) -> usize {
        let mut slot = self.holders.len();
        if slot < self.capacity {
            self.holders.push((index, 0));
            self.values.resize((slot + 1) * self.size, T::zero());
        } else {
            slot = (0..slot).min_by_key(|&slot| self.holders[slot].1).unwrap_or(0);
            self.slots[self.holders[slot].0] = None;
        }
        let [first, second] = self.classes.map(|class| &class.points);
        let (owner, place) = if index < first.len() { (first, index) } else { (second, index - first.len()) };
        let column = &mut self.values[slot * self.size..][..self.size];
        first.kernel_into(owner, place, &mut column[..first.len()]);
        second.kernel_into(owner, place, &mut column[first.len()..]);
        column[index] = T::one();
        self.slots[index] = Some(slot);
        slot
    }

    pub fn columns<const N: usize>(&mut self, indices: [usize; N]) -> [&[T]; N] {
        indices.map(|index| self.fetch(index)).map(|slot| &self.values[slot * self.size..][..self.size])
    }
}
