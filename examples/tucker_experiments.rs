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
    Classifier, Clips, Context, Corpus, DMatrix, Featurizer, Fit, FrontEnd, Labelled, Pool, Pooling, Result,
    Source, Stage, Subset, Targets, stratified_folds,
};
use std::path::Path;

const SEEDS: u64 = 5;
const TRAINING_CLIPS: [usize; 4] = [24, 48, 96, 192];
const NOISE: [f64; 3] = [1.0, 4.0, 6.0];
const ATOMS: usize = 8;
const METHODS: [&str; 5] = ["supervised Tucker-2", "Tucker-2", "NMF, flattened", "NMF, mean", "NMF, max"];

const LABEL_WEIGHTS: [f64; 3] = [0.01, 0.1, 1.0];
const COSTS: [f64; 3] = [10.0, 1.0, 100.0];
/// Multiples of the SVM's own `gamma`, which is the inverse of the features' summed variance.
const GAMMAS: [f64; 4] = [1.0, 0.25, 4.0, 0.0625];
/// Tuning takes no further inner fold once it has held out this many clips.
const ENOUGH_HELD_OUT: usize = 200;

/// The methods by name, with the mean and the deviation of their score at each point of a curve.
type Curves = Vec<(&'static str, Vec<(f64, f64, f64)>)>;

#[derive(Clone, Copy)]
struct Score {
    mean_average_precision: f64,
    balanced_accuracy: f64,
}

/// The feature vectors of the two sides of a split.
struct Features {
    train: Labelled<Clips>,
    test: Labelled<Clips>,
}

#[derive(Clone, Copy, PartialEq)]
enum Dictionary {
    SupervisedTucker,
    Tucker,
    Nmf,
}

struct Experiment<'a> {
    data: &'a dyn Source<f32>,
    atoms: usize,
    time_atoms: usize,
    ctx: Context,
}

impl Experiment<'_> {
    /// The score of each of [`METHODS`] on the clips `test`, with its label weight and its SVM chosen on inner
    /// folds of the clips `train`.
    fn scores(&self, train: &[usize], test: &[usize]) -> Result<Vec<Score>> {
        let mut folds = stratified_folds(&self.data.require_targets()?.select(train)?, 3, &self.ctx)?;
        folds.truncate(ENOUGH_HELD_OUT.div_ceil(folds[0].test.len()));
        let within = |side: &[usize]| Vec::from_iter(side.iter().map(|&clip| train[clip]));
        let mut scores = Vec::new();
        for dictionary in [Dictionary::SupervisedTucker, Dictionary::Tucker, Dictionary::Nmf] {
            let weights = if dictionary == Dictionary::Tucker { &[0.0][..] } else { &LABEL_WEIGHTS };
            let mut inner = Vec::new();
            for &weight in weights {
                let by_fold = folds
                    .iter()
                    .map(|fold| self.features(dictionary, weight, &within(&fold.train), &within(&fold.test)));
                inner.push(by_fold.collect::<Result<Vec<_>>>()?);
            }
            // The poolings of NMF share a dictionary wherever they choose the same weight.
            let mut outer = Vec::from_iter(weights.iter().map(|_| Vec::new()));
            for pooling in 0..inner[0][0].len() {
                let held_out = |weight: usize, svm: (f64, f64)| {
                    let scores = inner[weight].iter().map(|fold| self.classify(&fold[pooling], svm));
                    scores.map(|score| Ok(score?.mean_average_precision)).sum()
                };
                let weight = best(0..weights.len(), |weight| held_out(weight, (COSTS[0], GAMMAS[0])))?;
                let grid = COSTS.into_iter().flat_map(|cost| GAMMAS.map(|gamma| (cost, gamma)));
                let svm = best(grid, |svm| held_out(weight, svm))?;
                if outer[weight].is_empty() {
                    outer[weight] = self.features(dictionary, weights[weight], train, test)?;
                }
                scores.push(self.classify(&outer[weight][pooling], svm)?);
            }
        }
        Ok(scores)
    }

    /// The features of each method that uses `dictionary`, which is learned on the clips `train`.
    fn features(
        &self,
        dictionary: Dictionary,
        label_weight: f64,
        train: &[usize],
        test: &[usize],
    ) -> Result<Vec<Features>> {
        let Self { data, atoms, time_atoms, ref ctx } = *self;
        let (training, clips) = (Subset::new(data, train.to_vec())?, [data.read(train)?, data.read(test)?]);
        let labelled = |vectors: DMatrix<f32>, side: &[usize]| {
            Labelled::new(Clips::from_columns(vectors)?, data.require_targets()?.select(side)?)
        };
        let sides = |featurizer: &dyn Featurizer<f32>, clips: [&Clips; 2]| {
            Ok(Features {
                train: labelled(featurizer.features(clips[0])?, train)?,
                test: labelled(featurizer.features(clips[1])?, test)?,
            })
        };
        let tucker = match dictionary {
            Dictionary::SupervisedTucker => {
                let settings = SupervisedTucker2::default().atoms(atoms).time_atoms(time_atoms);
                settings.label_weight(label_weight).fit(&training, ctx)?
            }
            Dictionary::Tucker => {
                Tucker2::default().atoms(atoms).time_atoms(time_atoms).fit(&training, ctx)?
            }
            Dictionary::Nmf => {
                let nmf =
                    SupervisedNmf::default().atoms(atoms).label_weight(label_weight).fit(&training, ctx)?;
                let codes = [nmf.model.transform(&clips[0])?, nmf.model.transform(&clips[1])?];
                let pooled = |pooling| sides(&Pool::default().pooling(vec![pooling]), codes.each_ref());
                return [Pooling::Flatten, Pooling::Mean, Pooling::Max].into_iter().map(pooled).collect();
            }
        };
        Ok(vec![sides(&tucker.model, [&clips[0], &clips[1]])?])
    }

    fn classify(&self, Features { train, test }: &Features, (cost, gamma): (f64, f64)) -> Result<Score> {
        let variance = f64::from(train.clips().matrix().column_variance().sum()).max(1e-12);
        let svm = Svm::default().c(cost).svm_gamma(Some(gamma / variance)).fit(train, &self.ctx)?.model;
        let probabilities = svm.probabilities(test.clips().matrix())?;
        let truth = (test as &dyn Source<f32>).require_targets()?;
        let predicted = Vec::from_iter(probabilities.column_iter().map(|column| column.imax()));
        Ok(Score {
            mean_average_precision: mean_average_precision(&probabilities, truth),
            balanced_accuracy: Scores::new(truth.labels(), &predicted, truth.classes())?.balanced_accuracy,
        })
    }
}

/// The first of the `candidates` with the highest score.
fn best<C: Copy + Default>(
    candidates: impl Iterator<Item = C>,
    score: impl Fn(C) -> Result<f64>,
) -> Result<C> {
    let mut best = (f64::MIN, C::default());
    for candidate in candidates {
        let score = score(candidate)?;
        if score > best.0 {
            best = (score, candidate);
        }
    }
    Ok(best.1)
}

/// For each clip, the share of its class among the clips that are at least as probable for that class;
/// averaged within each class, and then over the classes.
fn mean_average_precision(probabilities: &DMatrix<f32>, truth: &Targets) -> f64 {
    let (labels, counts) = (truth.labels(), truth.counts());
    let precision = |(clip, &class): (usize, &usize)| {
        let row = probabilities.row(class);
        let retrieved = (0..labels.len()).filter(|&other| row[other] >= row[clip]);
        let right = retrieved.clone().filter(|&other| labels[other] == class).count();
        right as f64 / (retrieved.count() * counts[class]) as f64
    };
    labels.iter().enumerate().map(precision).sum::<f64>()
        / counts.iter().filter(|&&count| count > 0).count() as f64
}

/// Prints both scores against `points`, and draws the mean average precision. `trials` gives, for one point,
/// the scores of all methods in each trial.
fn compare(
    place: &str,
    x_label: &str,
    points: &[usize],
    trials: impl Fn(usize) -> Result<Vec<Vec<Score>>>,
) -> Result<Chart> {
    let results = points.iter().map(|&point| trials(point)).collect::<Result<Vec<_>>>()?;
    let curves = |measure: fn(Score) -> f64| -> Curves {
        let summary = |method: usize, point: usize, trials: &[Vec<Score>]| {
            let scores = Vec::from_iter(trials.iter().map(|trial| measure(trial[method])));
            let mean = scores.iter().sum::<f64>() / scores.len() as f64;
            let squares: f64 = scores.iter().map(|score| (score - mean).powi(2)).sum();
            (point as f64, mean, (squares / (scores.len() - 1).max(1) as f64).sqrt())
        };
        let curve = |method| points.iter().zip(&results).map(|(&at, all)| summary(method, at, all)).collect();
        METHODS.into_iter().enumerate().map(|(method, name)| (name, curve(method))).collect()
    };
    show(&format!("Balanced accuracy {place}"), x_label, curves(|score| score.balanced_accuracy));
    Ok(show(
        &format!("Mean average precision {place}"),
        x_label,
        curves(|score| score.mean_average_precision),
    ))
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

/// The score against the number of training clips. The last 200 clips of each set are the test set.
fn synthetic() -> Result<[String; 2]> {
    let (test, mut charts) = (Vec::from_iter(200..400), Vec::new());
    for noise in NOISE {
        let sets = (0..SEEDS).map(|seed| bursts(noise, seed)).collect::<Result<Vec<_>>>()?;
        let chart = compare(&format!("at noise {noise}"), "training clips", &TRAINING_CLIPS, |clips| {
            let trial = |(data, seed): (&Labelled<Clips>, u64)| {
                let ctx = Context::default().with_seed(seed);
                Experiment { data, atoms: ATOMS, time_atoms: ATOMS, ctx }
                    .scores(&Vec::from_iter(0..clips), &test)
            };
            sets.iter().zip(0..).map(trial).collect()
        })?;
        charts.push(chart.including(0.0).including(1.0));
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
    let chart = compare("on scenes", "spectral atoms", &[8, 16, 32, 64], |atoms| {
        let experiment = Experiment { data: &data, atoms, time_atoms: 10, ctx: ctx.clone() };
        splits.iter().map(|split| experiment.scores(&split.train, &split.test)).collect()
    })?;
    let model = SupervisedTucker2::default().time_atoms(10).fit(&data, &ctx)?.model;
    Ok([chart.svg(), atoms(&model, data.clips())])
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
