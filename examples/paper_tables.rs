//! Prints the result tables of Bisot et al. (2016) for a data set, as Markdown.
//!
//! `cargo run --release --example paper_tables -- DATA [ATOMS...]`. The paper's sizes are 128 256 512 1024,
//! which takes hours on a set of its size. With no data it runs small sizes on generated sounds.

use sonodict::{Context, Corpus, Recipe, Result, synthetic::Sounds};

/// The mean macro-F1 over folds and its deviation, in per cent, or why the setting cannot run.
fn cell(corpus: &Corpus, name: &str, settings: &[(&str, &str)]) -> Result<String> {
    let recipe =
        settings.iter().try_fold(Recipe::named(name)?, |recipe, (key, value)| recipe.set(key, value))?;
    let evaluation = match recipe.evaluate(corpus, &Context::default()) {
        // As in the paper, PCA has no more components than there are bands.
        Err(error @ sonodict::Error::Setting { .. }) => {
            eprintln!("{name}: {error}");
            return Ok("-".into());
        }
        other => other?,
    };
    let squares = evaluation.folds.iter().map(|fold| (fold.macro_f1 - evaluation.macro_f1).powi(2));
    let deviation = (squares.sum::<f64>() / evaluation.folds.len() as f64).sqrt();
    Ok(format!("{:.1} ± {:.1}", 100.0 * evaluation.macro_f1, 100.0 * deviation))
}

fn table(
    title: &str,
    rows: &[&str],
    columns: &[&str],
    cell: impl Fn(&str, &str) -> Result<String>,
) -> Result<()> {
    println!("| {title} | {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len() + 1));
    for row in rows {
        let cells = columns.iter().map(|column| cell(row, column)).collect::<Result<Vec<_>>>()?;
        println!("| {row} | {} |", cells.join(" | "));
    }
    println!();
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (corpus, usual) = match arguments.first() {
        Some(path) => (Corpus::open(path)?, ["128", "256"]),
        None => (Sounds::default().clips_per_class(6).noise(0.5).corpus(0)?.with_folds(3), ["8", "16"]),
    };
    let given: Vec<&str> = arguments.iter().skip(1).map(String::as_str).collect();
    let sizes = if given.is_empty() { &usual[..] } else { &given };

    let methods = [
        "pca",
        "sparse-pca",
        "nmf",
        "sparse-nmf",
        "kernel-pca",
        "kernel-nmf",
        "nmf-clusters",
        "conv-nmf",
        "tdl",
        "nonneg-tdl",
    ];
    table("method \\ atoms", &methods, sizes, |name, atoms| cell(&corpus, name, &[("atoms", atoms)]))?;
    table("beta \\ sparsity", &["2", "1", "0"], &["0", "0.1", "0.25", "0.5", "1"], |beta, sparsity| {
        cell(&corpus, "sparse-nmf", &[("atoms", sizes[0]), ("beta", beta), ("sparsity", sparsity)])
    })?;
    table("rival", &["mlp", "mfcc-gmm", "hog-spd", "statistics"], &["macro-F1"], |name, _| {
        cell(&corpus, name, &[])
    })
}
