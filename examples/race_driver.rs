//! sonodict's side of the races in `benches/race` that the command line has no command for.
//!
//! It reads `.npy` arrays from a folder, writes its results there, and prints the seconds that the library
//! took. `RAYON_NUM_THREADS` sets the number of threads.

use sonodict::factorize::Tucker2;
use sonodict::io::npy;
use sonodict::linear::{Logistic, Svm};
use sonodict::{Axes, Clips, Context, DMatrix, Error, Fit, Labelled, Result, Targets};
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

const USAGE: &str = "run race_driver logistic FOLDER ITERATIONS, race_driver svm FOLDER C GAMMA, \
                     or race_driver tucker FOLDER CLIPS ATOMS TIME_ATOMS ITERATIONS";

fn main() -> ExitCode {
    match run(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(seconds) => println!("{seconds}"),
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn run(words: &[String]) -> Result<f64> {
    let usage = || Error::data("the arguments name no job", USAGE);
    let [job, folder, numbers @ ..] = words else { return Err(usage()) };
    let numbers =
        numbers.iter().map(|word| word.parse().map_err(|_| usage())).collect::<Result<Vec<f64>>>()?;
    let (folder, ctx) = (Path::new(folder), Context::default());
    let write = |name: &str, matrix: &DMatrix<f32>| npy::write(folder.join(name), matrix.as_view());
    match (job.as_str(), numbers.as_slice()) {
        ("logistic", &[iterations]) => {
            let settings =
                Logistic::default().classifier_iterations(iterations as usize).classifier_tolerance(0.0);
            let data = labelled(folder)?;
            let (seconds, model) = timed(|| Ok(settings.fit(&data, &ctx)?.model))?;
            write("weights.npy", model.weights())?;
            write(
                "intercepts.npy",
                &DMatrix::from_row_slice(model.intercepts().len(), 1, model.intercepts()),
            )?;
            Ok(seconds)
        }
        ("svm", &[c, gamma]) => {
            let settings = Svm::default().c(c).svm_gamma(Some(gamma));
            let (data, test) = (labelled(folder)?, npy::read(folder.join("test.npy"))?);
            let (seconds, decisions) =
                timed(|| settings.fit(&data, &ctx)?.model.decision_values(test.as_view()))?;
            write("decisions.npy", &decisions)?;
            Ok(seconds)
        }
        ("tucker", &[clips, atoms, time_atoms, iterations]) if (1.0..=1e6).contains(&clips) => {
            let settings = Tucker2::default().atoms(atoms as usize).time_atoms(time_atoms as usize);
            let settings = settings.sparsity(Some(0.0)).iterations(iterations as usize).tolerance(0.0);
            let vectors = npy::read(folder.join("vectors.npy"))?;
            let lengths = vec![vectors.ncols() / clips as usize; clips as usize];
            let clips = Clips::new(vectors, lengths, Axes::default())?;
            let (seconds, (cores, model)) = timed(|| {
                let model = settings.fit(&clips, &ctx)?.model;
                Ok((model.cores(&clips)?, model))
            })?;
            write("spectral.npy", model.spectral_atoms())?;
            write("temporal.npy", model.temporal_atoms())?;
            write("cores.npy", &Clips::from_matrices(&cores, Axes::default())?.into_matrix())?;
            Ok(seconds)
        }
        _ => Err(usage()),
    }
}

fn timed<V>(work: impl FnOnce() -> Result<V>) -> Result<(f64, V)> {
    let start = Instant::now();
    work().map(|value| (start.elapsed().as_secs_f64(), value))
}

fn labelled(folder: &Path) -> Result<Labelled<Clips>> {
    let labels: Vec<_> =
        npy::read::<f32>(folder.join("labels.npy"))?.iter().map(|&label| label as usize).collect();
    let classes = labels.iter().max().map_or(0, |last| last.saturating_add(1));
    Labelled::new(
        Clips::from_columns(npy::read(folder.join("vectors.npy"))?)?,
        Targets::new(labels, classes)?,
    )
}
