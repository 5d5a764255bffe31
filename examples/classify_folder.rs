//! Scores the default recipe on a folder of labelled recordings, then trains and saves a model.
//!
//! `cargo run --release --example classify_folder -- FOLDER [MODEL]`. With no folder it generates sounds.

use sonodict::{Context, Corpus, Recipe, Result, synthetic::Sounds};

fn main() -> Result<()> {
    let mut arguments = std::env::args_os().skip(1);
    let corpus = arguments.next().map_or_else(|| Sounds::default().corpus(0), Corpus::open)?;
    let (recipe, ctx) = (Recipe::named("default")?, Context::default());

    let evaluation = recipe.evaluate(&corpus, &ctx)?;
    println!("accuracy {:.3}, macro-F1 {:.3}", evaluation.accuracy, evaluation.macro_f1);

    let model = recipe.train(&corpus, &ctx)?;
    let prediction = model.predict(&corpus.inputs()[0], &ctx)?;
    println!("{} is {} ({:.2})", corpus.names()[0], prediction.label, prediction.confidence);
    arguments.next().map_or(Ok(()), |path| model.save(path))
}
