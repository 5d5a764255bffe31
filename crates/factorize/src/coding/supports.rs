//! The active atoms of the codes of some columns.

use super::active_set::Member;

/// Ends the members of a column.
const END: Member = Member::MAX;

/// The active atoms of consecutive codes, from which a [`SparseSolver`](crate::SparseSolver) can start on their
/// columns again. [`SparseCode::push_support`](crate::SparseCode::push_support) adds a code.
#[derive(Clone, Debug, Default)]
pub struct Supports(Vec<Member>);

impl Supports {
    pub(super) fn push(&mut self, members: &[Member]) {
        self.0.extend(members.iter().chain([&END]));
    }

    /// Each column's active atoms, in the order of [`SparseCode::entries`](crate::SparseCode::entries).
    pub fn atoms(&self) -> impl Iterator<Item = impl ExactSizeIterator<Item = usize> + Clone> {
        self.columns().map(|members| members.iter().map(|&member| member as usize / 2))
    }

    /// The supports as opaque numbers, to save or to send. [`from_numbers`](Self::from_numbers) takes them back.
    pub fn to_numbers(&self) -> impl ExactSizeIterator<Item = usize> {
        self.0.iter().map(|&number| number as usize)
    }

    /// The inverse of [`to_numbers`](Self::to_numbers). Any numbers are a valid start, if a useless one.
    pub fn from_numbers(numbers: &[usize]) -> Self {
        Self(numbers.iter().map(|&number| number as Member).collect())
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = &[Member]> {
        self.0.split(|&member| member == END)
    }
}
