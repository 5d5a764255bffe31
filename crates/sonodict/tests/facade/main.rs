//! The facade as a user sees it.

mod corpora;
mod detectors;
#[cfg(feature = "plot")]
mod explanations;
mod field;
mod front_ends;
mod models;
mod recipes;
#[cfg(feature = "plot")]
mod reports;
mod searches;
mod stored;
mod surveys;

use sonodict::synthetic::Sounds;
use sonodict::{Context, Corpus, Model, Observer, Recipe};
use std::path::Path;
use std::sync::{Arc, Mutex};

fn sounds(clips_per_class: usize) -> Sounds {
    Sounds::default().clips_per_class(clips_per_class).seconds(1.0).rate_hz(8000)
}

fn trained(recipe: &str) -> (Model, Corpus) {
    let corpus = sounds(8).corpus(0).unwrap();
    (Recipe::named(recipe).unwrap().train(&corpus, &Context::default()).unwrap(), corpus)
}

/// The recipe of detectors and searches, with a fraction of its features.
fn small_windows() -> Recipe {
    Recipe::named("windows")
        .and_then(|it| it.set("atoms", "12")?.set("patches", "2000")?.set("placed.regions", "8"))
        .unwrap()
}

/// Writes a WAV file of 32-bit floats.
fn wav<'p>(path: &'p Path, channels: &[Vec<f32>], rate_hz: u32) -> &'p Path {
    let frames = (0..channels[0].len()).flat_map(|frame| channels.iter().map(move |channel| channel[frame]));
    let (data, count) = (Vec::from_iter(frames.flat_map(f32::to_le_bytes)), channels.len() as u32);
    let tag = |text: &[u8; 4]| u32::from_le_bytes(*text);
    let riff = [tag(b"RIFF"), 36 + data.len() as u32, tag(b"WAVE")];
    let format = [tag(b"fmt "), 16, 3 | count << 16, rate_hz, 4 * count * rate_hz, (4 * count) | 32 << 16];
    let header = riff.into_iter().chain(format).chain([tag(b"data"), data.len() as u32]);
    std::fs::write(path, Vec::from_iter(header.flat_map(u32::to_le_bytes).chain(data))).unwrap();
    path
}

#[derive(Default)]
struct Warnings(Mutex<String>);

impl Observer for Warnings {
    fn warning(&self, message: &str) {
        self.0.lock().unwrap().push_str(message);
    }
}

fn listening() -> (Context, Arc<Warnings>) {
    let warnings = Arc::new(Warnings::default());
    (Context::default().with_observer(warnings.clone()), warnings)
}
