//! Compiles the Rust code in the README, the guide and the pages on events and search as documentation tests.

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("guide.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("events.md")]
struct Events;

#[cfg(doctest)]
#[doc = include_str!("search.md")]
struct Search;
