//! Uses every public item of the release. To compile is to pass, and an error here is one that a user's
//! program would have: mend the library, never this.
#![allow(unused, deprecated, non_snake_case, clippy::all)]
#![deny(ambiguous_glob_imports)]

include!("released/api.rs");
