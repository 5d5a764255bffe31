//! Web pages that run no script and load nothing, so they can be mailed. All text is escaped.

mod atoms;
mod calendar;
mod clip;
#[cfg(feature = "audio")]
mod closeup;
#[cfg(feature = "audio")]
mod events;
#[cfg(feature = "audio")]
mod excerpt;
#[cfg(feature = "audio")]
mod hits;
mod layout;
mod mistakes;
mod player;
mod tables;

pub use calendar::Calendar;
pub use clip::TestClip;
pub use layout::{Page, Section};
pub use tables::ScoreRow;
#[cfg(feature = "audio")]
pub use {closeup::Closeup, events::TestRecording, hits::ListedHit};
