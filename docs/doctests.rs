//! Compiles the Rust code in the README and the docs as documentation tests.

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("guide.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("transforms.md")]
struct Transforms;

#[cfg(doctest)]
#[doc = include_str!("events.md")]
struct Events;

#[cfg(doctest)]
#[doc = include_str!("search.md")]
struct Search;

#[cfg(doctest)]
#[doc = include_str!("walkthroughs/rust.md")]
struct Walkthrough;

#[cfg(doctest)]
#[doc = include_str!("methods/nmf.md")]
struct Nmf;

#[cfg(doctest)]
#[doc = include_str!("methods/classifiers.md")]
struct Classifiers;

#[cfg(doctest)]
#[doc = include_str!("methods/tdl.md")]
struct TaskDriven;

#[cfg(doctest)]
#[doc = include_str!("surveys.md")]
struct Surveys;
