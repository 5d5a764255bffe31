//! The atoms of kernel NMF, and their update.

use crate::coding::coder::SparseCoder;
use sonodict_core::{DMatrix, Real, Result};
use sonodict_kernels::{length, product, view};

/// Atoms, as mixtures of landmarks and in whitened coordinates.
pub(super) struct Atoms<T: Real> {
    pub mixtures: DMatrix<T>,
    pub images: DMatrix<T>,
}

impl<T: Real> Atoms<T> {
    /// One landmark for each atom, while they last. `cone` codes on the landmarks' images.
    pub fn from_landmarks(cone: &SparseCoder<T>, count: usize) -> Self {
        let images = cone.dictionary().clone().resize_horizontally(count, T::zero());
        Self { mixtures: DMatrix::identity(images.nrows(), count), images }
    }

    /// Replaces each atom by the best one given the others, from `cross = V H'` and `usage = H H'`.
    pub fn update(&mut self, cone: &SparseCoder<T>, cross: &DMatrix<T>, usage: &DMatrix<T>) -> Result<()> {
        for group in independent_groups(usage) {
            // What the other atoms leave unexplained where each of these is active.
            let mut others = usage.select_columns(&group);
            group.iter().for_each(|&atom| others.row_mut(atom).fill(T::zero()));
            let targets = cross.select_columns(&group) - product(view(&self.images), view(&others));

            // The unit vector of a cone that is most aligned with a target is its scaled projection.
            let mixtures = cone.encode(targets.as_view())?;
            let images = product(view(cone.dictionary()), view(&mixtures));
            for (index, &atom) in group.iter().enumerate() {
                let length = T::of(length(images.column(index).as_slice()));
                if length.is_normal() {
                    self.images.set_column(atom, &(images.column(index) / length));
                    self.mixtures.set_column(atom, &(mixtures.column(index) / length));
                }
            }
        }
        Ok(())
    }
}

/// Sorts the atoms in use into groups whose members are never active together. Their updates do not
/// affect each other, so a group takes matrix products where single atoms would be bound by memory.
fn independent_groups<T: Real>(usage: &DMatrix<T>) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for atom in (0..usage.nrows()).filter(|&atom| usage[(atom, atom)] > T::zero()) {
        match groups.iter_mut().find(|group| group.iter().all(|&other| usage[(other, atom)].is_zero())) {
            Some(group) => group.push(atom),
            None => groups.push(vec![atom]),
        }
    }
    groups
}
