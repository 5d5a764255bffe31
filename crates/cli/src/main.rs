//! The `sonodict` command line.

fn main() {}
