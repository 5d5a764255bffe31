//! Reruns the experiments of the second paper, prints their tables and draws them as SVG.
//!
//! ```text
//! cargo run --release --example tucker_experiments -- FOLDER [DATA]
//! ```
//!
//! The synthetic experiment always runs. With DATA, a folder of classes or a manifest, the paper's
//! experiment on acoustic scenes is run on it too.

use sonodict::factorize::{Tucker2, Tucker2Model};
use sonodict::linear::{Scores, Svm};
use sonodict::plot::Chart;
use sonodict::supervised::{SupervisedNmf, SupervisedTucker2};
use sonodict::synthetic::Bursts;
use sonodict::tfr::{Compress, Compression, Resize};
use sonodict::{
    Clips, Context, Corpus, DMatrix, Fit, FrontEnd, Labelled, Pipeline, Pool, Pooling, Result, Source, Stage,
    Subset,
};
use std::path::Path;

const SEEDS: u64 = 5;
const TRAINING_CLIPS: [usize; 4] = [24, 48, 96, 192];
const NOISE: [f64; 3] = [1.0, 4.0, 6.0];
const ATOMS: usize = 8;
const LABEL_WEIGHTS: [f64; 3] = [0.01, 0.1, 1.0];

/// The methods by name, with the mean and the deviation of their score at each point of a curve.
type Curves = Vec<(&'static str, Vec<(f64, f64, f64)>)>;

fn methods(atoms: usize, time_atoms: usize, label_weight: f64) -> [(&'static str, Pipeline); 5] {
    let nmf = |pooling| {
        let pool = Pool::default().pooling(vec![pooling]);
        Pipeline::new()
            .learned_stage(SupervisedNmf::default().atoms(atoms).label_weight(label_weight))
            .featurizer(pool)
    };
    let supervised =
        SupervisedTucker2::default().atoms(atoms).time_atoms(time_atoms).label_weight(label_weight);
    [
        ("supervised Tucker-2", Pipeline::new().learned_featurizer(supervised)),
        (
            "Tucker-2",
            Pipeline::new().learned_featurizer(Tucker2::default().atoms(atoms).time_atoms(time_atoms)),
        ),
        ("NMF, flattened", nmf(Pooling::Flatten)),
        ("NMF, mean", nmf(Pooling::Mean)),
        ("NMF, max", nmf(Pooling::Max)),
    ]
    .map(|(name, features)| (name, features.classifier(Svm::default())))
}

/// Balanced accuracy on the clips `test`, after training on the clips `train`.
fn score(
    pipeline: &Pipeline,
    data: &dyn Source<f32>,
    [train, test]: [&[usize]; 2],
    seed: u64,
) -> Result<f64> {
    let model = pipeline.fit(&Subset::new(data, train.to_vec())?, &Context::default().with_seed(seed))?.model;
    let truth = data.require_targets()?.select(test)?;
    let predicted = model.predict(&*data.read(test)?)?;
    Ok(Scores::new(truth.labels(), &predicted, truth.classes())?.balanced_accuracy)
}

/// Each method's curve over `points`, where `trials` gives a method's scores at one point.
fn curves(points: &[usize], trials: impl Fn(usize, usize) -> Result<Vec<f64>>) -> Result<Curves> {
    let summary = |method: usize, point: usize| {
        let scores = trials(method, point)?;
        let mean = scores.iter().sum::<f64>() / scores.len() as f64;
        let squares: f64 = scores.iter().map(|score| (score - mean).powi(2)).sum();
        Ok((point as f64, mean, (squares / (scores.len() - 1).max(1) as f64).sqrt()))
    };
    let curve = |(method, (name, _)): (usize, (&'static str, Pipeline))| {
        Ok((name, points.iter().map(|&point| summary(method, point)).collect::<Result<_>>()?))
    };
    methods(1, 1, 0.0).into_iter().enumerate().map(curve).collect()
}

/// Prints `curves` as a Markdown table, and draws them.
fn show(title: &str, x_label: &str, curves: Curves) -> Chart {
    let points = &curves[0].1;
    let headings: Vec<_> = points.iter().map(|point| point.0.to_string()).collect();
    println!(
        "\n{title}, by {x_label}\n\n| Method | {} |\n|---|{}",
        headings.join(" | "),
        "---|".repeat(points.len())
    );
    curves.into_iter().fold(
        Chart::new(title, x_label).logarithmic().size(400, 300),
        |chart, (name, points)| {
            let cells: Vec<_> =
                points.iter().map(|(_, mean, spread)| format!("{mean:.2} ± {spread:.2}")).collect();
            println!("| {name} | {} |", cells.join(" | "));
            chart.line_with_spread(name, points)
        },
    )
}

/// The spectral atoms in one chart, and the temporal ones in another.
fn atoms(model: &Tucker2Model, clips: &Clips) -> String {
    let draw = |chart: Chart, atoms: &DMatrix<f32>, place: &dyn Fn(usize) -> f64| {
        atoms.column_iter().fold(chart.size(600, 260), |chart, atom| {
            chart.line("", atom.iter().enumerate().map(|(row, &weight)| (place(row), weight.into())))
        })
    };
    let (hz, hop) = (clips.axes().frequencies_hz.as_ref(), clips.axes().hop_seconds);
    let spectral = Chart::new("Spectral atoms", if hz.is_some() { "Hz" } else { "band" });
    let charts = [
        draw(spectral, model.spectral_atoms(), &|band| hz.map_or(band as f64, |hz| hz[band])),
        draw(Chart::new("Temporal atoms", "time"), model.temporal_atoms(), &|frame| {
            (frame as f64 + 0.5) * hop
        }),
    ];
    Chart::panels(&charts, 2)
}

fn bursts(noise: f64, seed: u64) -> Result<Labelled<Clips>> {
    let source = Bursts::default().noise(noise).source(seed)?;
    let source: &dyn Source<f32> = &source;
    Labelled::new(source.read_all()?.into_owned(), source.require_targets()?.clone())
}

/// Each method with the label weight that serves it best on `data`, which no reported score comes from.
fn tuned(data: &dyn Source<f32>, test: &[usize]) -> Result<Vec<Pipeline>> {
    let candidates = LABEL_WEIGHTS.map(|weight| methods(ATOMS, ATOMS, weight));
    let best = |method: usize| {
        let mut best = (f64::MIN, Pipeline::new());
        for (_, pipeline) in candidates.iter().map(|methods| &methods[method]) {
            let mut total = 0.0;
            for first in [0, 24, 48] {
                total += score(pipeline, data, [&Vec::from_iter(first..first + 24), test], 0)?;
            }
            if total > best.0 {
                best = (total, pipeline.clone());
            }
        }
        Ok(best.1)
    };
    (0..candidates[0].len()).map(best).collect()
}

/// The score against the number of training clips. The last 200 clips of each set are the test set.
fn synthetic() -> Result<[String; 2]> {
    let (test, mut charts) = (Vec::from_iter(200..400), Vec::new());
    for noise in NOISE {
        let methods = tuned(&bursts(noise, SEEDS)?, &test)?;
        let sets = (0..SEEDS).map(|seed| bursts(noise, seed)).collect::<Result<Vec<_>>>()?;
        let curves = curves(&TRAINING_CLIPS, |method, clips| {
            let split = [&Vec::from_iter(0..clips)[..], &test];
            sets.iter().zip(0..).map(|(data, seed)| score(&methods[method], data, split, seed)).collect()
        })?;
        let title = format!("Balanced accuracy at noise {noise}");
        charts.push(show(&title, "training clips", curves).including(0.0).including(1.0));
    }
    let data = bursts(NOISE[0], 0)?;
    let model =
        SupervisedTucker2::default().atoms(ATOMS).time_atoms(ATOMS).fit(&data, &Context::default())?.model;
    Ok([Chart::panels(&charts, NOISE.len()), atoms(&model, data.clips())])
}

/// The score against the number of spectral atoms, on clips of 60 x 20 with 10 temporal atoms.
fn scenes(path: &str) -> Result<[String; 2]> {
    let (corpus, ctx) = (Corpus::open(path)?, Context::default());
    let spectrograms = corpus.clips(&FrontEnd::default(), &ctx)?;
    let clips =
        Compress::default().compression(Compression::LogAboveFloor).transform(&*spectrograms.read_all()?)?;
    let clips = Resize::default().resize_bands(Some(60)).resize_frames(20).transform(&clips)?;
    let (data, splits) = (Labelled::new(clips, corpus.targets().clone())?, corpus.splits(&ctx)?);
    let curves = curves(&[8, 16, 32, 64], |method, atoms| {
        let pipeline = &methods(atoms, 10, LABEL_WEIGHTS[1])[method].1;
        splits.iter().map(|split| score(pipeline, &data, [&split.train, &split.test], 0)).collect()
    })?;
    let model = SupervisedTucker2::default().time_atoms(10).fit(&data, &ctx)?.model;
    Ok([show("Balanced accuracy", "spectral atoms", curves).svg(), atoms(&model, data.clips())])
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let folder = arguments.next().unwrap_or_else(|| "target/tucker-experiments".into());
    std::fs::create_dir_all(&folder)?;
    let write = |name: &str, [curves, atoms]: [String; 2]| {
        std::fs::write(Path::new(&folder).join(format!("{name}-curves.svg")), curves)?;
        std::fs::write(Path::new(&folder).join(format!("{name}-atoms.svg")), atoms)
    };
    write("bursts", synthetic()?)?;
    if let Some(data) = arguments.next() {
        write("scenes", scenes(&data)?)?;
    }
    println!("\nThe pictures are in {folder}.");
    Ok(())
}
