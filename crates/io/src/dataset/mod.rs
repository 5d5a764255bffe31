//! Labelled clips on disk: class folders, manifests and published sets.

pub(crate) mod classes;
pub(crate) mod clips;
pub(crate) mod inputs;
pub(crate) mod manifest;

#[cfg(test)]
mod tests;
