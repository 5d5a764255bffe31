//! What a survey makes of events: where and when they were, their counts, their excerpts, and verdicts on them.
//!
//! ```
//! use sonodict::survey::{Activity, Recording};
//! use sonodict::{Event, Reading, io::Audio, io::Span};
//!
//! # let folder = tempfile::tempdir()?;
//! let path = folder.path().join("POND_20240531_215959.wav");
//! Audio::new(vec![0.0; 24_000], 8000).write(&path)?;
//! let mut activity = Activity::new(&["frog".into()]);
//! // With a model, these events come from `model.detect(..)` or a `Scan`.
//! activity.add(&Recording::open(&path, &Reading::default()), &[Event::new(Span::new(2.0, 2.5), "frog".into(), 0.9)]);
//! assert!(activity.csv().ends_with("POND,2024-05-31T21:00:00,frog,0,1.000\nPOND,2024-05-31T22:00:00,frog,1,2.000\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod activity;
mod excerpts;
mod recording;
mod review;
mod tables;

pub use activity::{Activity, Hour};
pub use excerpts::Excerpts;
pub use recording::Recording;
pub use review::{Review, Ruling};
pub use tables::{EventTable, RavenTable};
