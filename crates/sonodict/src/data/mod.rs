//! Corpora, their inspection, and generated sets. It imports no other folder.

pub(crate) mod confounds;
pub(crate) mod corpus;
pub(crate) mod events;
pub(crate) mod inspect;
pub(crate) mod marks;
pub mod synthetic;
