//! Matrices laid out for vector code.

pub(crate) mod aligned;
pub(crate) mod largest;
pub(crate) mod packed;
pub(crate) mod panel;
