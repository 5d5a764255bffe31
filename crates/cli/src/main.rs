//! The `sonodict` command line.
#![forbid(unsafe_code)]

mod commands;
mod options;
mod output;
mod progress;
mod round;
mod samples;
mod survey;
mod tables;

use clap::{Parser, Subcommand};
use commands::*;
use sonodict::{Error, Result};
use std::process::ExitCode;

/// The system allocator hands freed pages back at once, and fetching them again takes up to a fifth of a job.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Learns to tell sounds apart from a few labelled recordings.
#[derive(Parser)]
#[command(name = "sonodict", version, arg_required_else_help = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: options::Common,
}

#[derive(Subcommand)]
enum Command {
    /// Generate a small set of sounds, train on it and print the scores
    Demo(demo::Arguments),
    /// Count the clips or events of a data set, list its bad files, and warn of what would inflate a score
    Inspect(inspect::Arguments),
    /// Cross-validate on labels, tags or marked events, or score a saved model
    Evaluate(evaluate::Arguments),
    /// Learn from all labels, tags or marked events, and save the model
    Train(train::Arguments),
    /// Label or tag clips, as CSV with the columns path, label and confidence
    Predict(predict::Arguments),
    /// Describe a model: its classes, data, bands, thresholds and recipe, and what it holds of its training clips
    Info(info::Arguments),
    /// Paint the evidence for a label onto the spectrogram of a recording, and write its sound
    Explain(explain::Arguments),
    /// Find the events in long recordings, as a timeline, CSV, Raven tables, counts or excerpts
    Detect(detect::Arguments),
    /// Read bare samples from standard input, and print each event as it ends
    Listen(listen::Arguments),
    /// Rank the occurrences of some sounds in long recordings, from a few examples of each
    Search(search::Arguments),
    /// Group the sounds in recordings that have no labels
    Discover(discover::Arguments),
    /// Judge the hits in a CSV one by one, on a page that is served on this computer
    Review(review::Arguments),
    /// Cross-validate several recipes on the same folds, and test them against the best
    Compare(compare::Arguments),
    /// Choose settings by inner cross-validation, and print the recipe file
    Tune(tune::Arguments),
    /// Write a model's feature vectors, a row for each clip
    Features(features::Arguments),
    /// Write the magnitude spectrogram of each audio file
    Spectrogram(spectrogram::Arguments),
    /// Factorise a matrix into a dictionary and activations, or audio into a sound for each atom
    Factorize(factorize::Arguments),
    /// List the recipes, or print one with all its keys
    Recipes(recipes::Arguments),
}

fn run(Arguments { command, common }: Arguments) -> Result<()> {
    let ctx = common.start()?;
    match command {
        Command::Demo(arguments) => arguments.run(&common, &ctx),
        Command::Inspect(arguments) => arguments.run(&common, &ctx),
        Command::Evaluate(arguments) => arguments.run(&common, &ctx),
        Command::Train(arguments) => arguments.run(&common, &ctx),
        Command::Predict(arguments) => arguments.run(&common, &ctx),
        Command::Info(arguments) => arguments.run(&common),
        Command::Explain(arguments) => arguments.run(&common, &ctx),
        Command::Detect(arguments) => arguments.run(&common, &ctx),
        Command::Listen(arguments) => arguments.run(&common, &ctx),
        Command::Search(arguments) => arguments.run(&common, &ctx),
        Command::Discover(arguments) => arguments.run(&common, &ctx),
        Command::Review(arguments) => arguments.run(&common),
        Command::Compare(arguments) => arguments.run(&common, &ctx),
        Command::Tune(arguments) => arguments.run(&common, &ctx),
        Command::Features(arguments) => arguments.run(&common, &ctx),
        Command::Spectrogram(arguments) => arguments.run(&common, &ctx),
        Command::Factorize(arguments) => arguments.run(&common, &ctx),
        Command::Recipes(arguments) => arguments.run(),
    }
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            progress::note(&format!("error: {error}"));
            ExitCode::from(if matches!(error, Error::Setting { .. }) { 2 } else { 1 })
        }
    }
}
