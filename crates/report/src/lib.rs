//! Plots, pictures of explanations, and web pages that hold their own pictures and sound.
//!
//! The reports of an evaluation or a search are put together from these parts in `sonodict::report`.
//!
//! ```
//! use sonodict_report::page::{Page, Section};
//! use sonodict_report::plot::Chart;
//!
//! let curve = Chart::new("Accuracy", "training clips").line("owls & bats", [(8.0, 0.7), (16.0, 0.9)]);
//! let section = Section::new("Learning curve", "More clips still help.").charts(&[curve]);
//! let html = Page::new("Night survey", "Two runs.").sections([section]).html();
//! assert!(html.contains("owls &amp; bats"));
//! ```
#![forbid(unsafe_code)]

pub mod explain;
pub mod page;
pub mod plot;
mod text;
