//! The kernel matrix of two classes, or as many of its columns as a budget allows.

use super::gaussian::Points;
use sonodict_core::{DMatrix, Real};

/// The training vectors of one class.
pub(super) struct Class<T> {
    pub points: Points<T>,
    /// The kernel among them, which all the class's pairs share, if it fits.
    pub kernel: Option<DMatrix<T>>,
    /// The inner fold of each, and the cost of its margin violation.
    pub folds: Vec<usize>,
    pub costs: Vec<f64>,
}

/// Columns of the kernel matrix of two classes' points, the first class's first.
pub(super) struct KernelCache<'a, T> {
    classes: [&'a Class<T>; 2],
    size: usize,
    /// The kernel between the two classes, if it fits: one product is far faster than column after column.
    across: Option<DMatrix<T>>,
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
        let shared = capacity == size && classes[0].kernel.is_some();
        let across = shared.then(|| classes[0].points.kernel(&classes[1].points));
        let (values, slots) = (Vec::with_capacity(capacity * size), vec![None; size]);
        Self { classes, size, across, values, slots, holders: Vec::new(), capacity, clock: 0 }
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
        let column = &mut self.values[slot * self.size..][..self.size];
        let rows = self.classes[0].points.len();
        let (side, place) = if index < rows { (0, index) } else { (1, index - rows) };
        let (top, bottom) = column.split_at_mut(rows);
        match (&self.classes[side].kernel, &self.across) {
            (Some(own), Some(across)) if side == 0 => {
                top.copy_from_slice(own.column(place).as_slice());
                bottom
                    .iter_mut()
                    .zip(across.as_slice().chunks_exact(rows))
                    .for_each(|(to, from)| *to = from[place]);
            }
            (Some(own), Some(across)) => {
                top.copy_from_slice(across.column(place).as_slice());
                bottom.copy_from_slice(own.column(place).as_slice());
            }
            _ => {
                self.classes[0].points.kernel_into(&self.classes[side].points, place, top);
                self.classes[1].points.kernel_into(&self.classes[side].points, place, bottom);
            }
        }
        column[index] = T::one();
        self.slots[index] = Some(slot);
        slot
    }

    pub fn columns<const N: usize>(&mut self, indices: [usize; N]) -> [&[T]; N] {
        indices.map(|index| self.fetch(index)).map(|slot| &self.values[slot * self.size..][..self.size])
    }
}
