//! An evaluation, the hits of a search, or the activity in a survey, as one web page.
//!
//! A page runs no script, loads nothing, and holds under 10 MB of sound. It calls a recording by its
//! [short name](sonodict_model::short_names), and so does not reveal the folders above the data. For a page of
//! your own, use [`Page`].

#[cfg(feature = "audio")]
mod activity;
mod clips;
#[cfg(feature = "audio")]
mod events;
#[cfg(feature = "audio")]
mod hits;
mod tags;

pub use clips::html;
pub use sonodict_report::page::*;
pub use tags::tags_html;
#[cfg(feature = "audio")]
pub use {activity::activity_html, events::events_html, hits::hits_html};
