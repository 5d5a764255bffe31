//! An evaluation, or the hits of a search, as one web page.
//!
//! A page runs no script, loads nothing, and holds under 10 MB of sound. It calls a recording by its
//! [short name](sonodict_model::short_names), and so does not reveal the folders above the data. For a page of
//! your own, use [`Page`].

mod clips;
#[cfg(feature = "audio")]
mod events;
#[cfg(feature = "audio")]
mod hits;

pub use clips::html;
pub use sonodict_report::page::*;
#[cfg(feature = "audio")]
pub use {events::events_html, hits::hits_html};
