//! The active atoms of the codes of some columns.

use super::Code;
use super::active_set::Member;
use sonodict_core::Real;

/// Ends the members of a column.
const END: Member = Member::MAX;

/// The supports of consecutive codes, from which a later encoding of their columns can start.
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
pub struct Supports(Vec<Member>);

impl Supports {
    /// Adds the support of the next column.
    pub fn push<T: Real>(&mut self, code: &Code<'_, T>) {
        self.0.extend(code.support().iter().chain([&END]));
    }

    /// Each column's active atoms, in the order of [`Code::entries`].
    pub fn atoms(&self) -> impl Iterator<Item = impl ExactSizeIterator<Item = usize> + Clone> {
        self.columns().map(|members| members.iter().map(|&member| member as usize / 2))
    }

    /// The supports as opaque numbers, to save or to send. [`from_words`](Self::from_words) takes them back.
    pub fn words(&self) -> impl ExactSizeIterator<Item = usize> {
        self.0.iter().map(|&word| word as usize)
    }

    /// Any words are a valid start, if a useless one.
    pub fn from_words(words: &[usize]) -> Self {
        Self(words.iter().map(|&word| word as Member).collect())
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = &[Member]> {
        self.0.split(|&member| member == END)
    }
}
