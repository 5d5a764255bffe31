//! The facade as a user sees it.

mod corpora;
mod models;
mod recipes;

use sonodict::synthetic::Sounds;
use sonodict::{Context, Corpus, Model, Observer, Recipe};
use std::sync::{Arc, Mutex};

fn sounds(clips_per_class: usize) -> Sounds {
    Sounds::default().clips_per_class(clips_per_class).seconds(1.0).rate_hz(8000)
}

fn trained(recipe: &str) -> (Model, Corpus) {
    let corpus = sounds(8).corpus(0).unwrap();
    (Recipe::named(recipe).unwrap().train(&corpus, &Context::default()).unwrap(), corpus)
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
