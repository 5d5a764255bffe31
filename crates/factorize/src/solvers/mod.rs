//! The parts of alternating minimisation that several learners share.

pub(crate) mod budget;
pub(crate) mod descent;
pub(crate) mod divergence;
pub(crate) mod hals;
pub(crate) mod multiplicative;
