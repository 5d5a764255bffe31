//! Detection over an archive.

mod journal;
#[cfg(test)]
mod tests;

use journal::Journal;
use rayon::prelude::*;
use sonodict_core::{Context, Error, Result};
use sonodict_model::{Detection, Event, Model};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

/// The files that may be in hand for each thread, so that none idles while results wait for their turn.
const FILES_A_THREAD: usize = 4;

/// Runs [`Model::detect`] on many files in parallel. It holds the events of only a few files at a time, goes on
/// past bad files, and with a journal resumes where it was stopped.
///
/// ```
/// # use sonodict::{Context, Detection, Recipe, Scan, synthetic::Sounds};
/// # let ctx = Context::default();
/// # let model = Recipe::named("statistics")?.train(&Sounds::default().clips_per_class(2).corpus(0)?, &ctx)?;
/// let files = ["lost.wav".into()];
/// let bad = Scan::new(&model, Detection::default()).run(&files, &ctx, &mut |file, events| {
///     println!("{}: {} events", files[file].display(), events.len());
///     Ok(())
/// })?;
/// assert!(bad[0].to_string().starts_with("lost.wav"));
/// # Ok::<(), sonodict::Error>(())
/// ```
#[derive(Debug)]
pub struct Scan<'a> {
    model: &'a Model,
    settings: Detection,
    journal: Option<PathBuf>,
}

impl<'a> Scan<'a> {
    /// A scan without a journal.
    pub fn new(model: &'a Model, settings: Detection) -> Self {
        Self { model, settings, journal: None }
    }

    /// Notes each finished file's events at `path`, and takes them from there as long as the model, the settings
    /// and the file's length and time of modification are the same. Remove it once the results are safe.
    #[must_use]
    pub fn with_journal(self, path: impl Into<PathBuf>) -> Self {
        Self { journal: Some(path.into()), ..self }
    }

    /// Gives `take` the index and the events of each good file, in order, and returns the errors of the bad ones.
    /// A bad setting, cancellation or an error from `take` ends the run.
    pub fn run(
        &self,
        files: &[PathBuf],
        ctx: &Context,
        take: &mut dyn FnMut(usize, Vec<Event>) -> Result<()>,
    ) -> Result<Vec<Error>> {
        let journal = self.journal.as_ref().map(|path| Journal::open(path, self.model, &self.settings));
        let (journal, done, mut faults) = (journal.transpose()?, AtomicUsize::new(0), Vec::new());
        let visit = |file: &PathBuf| {
            ctx.check_cancelled()?;
            let outcome = self.visit(file, journal.as_ref(), ctx)?;
            ctx.progress("files", done.fetch_add(1, Ordering::Relaxed) + 1, files.len()).map(|()| outcome)
        };
        ctx.progress("files", 0, files.len())?;
        let size = FILES_A_THREAD * rayon::current_num_threads();
        for (batch, first) in files.chunks(size).zip((0..).step_by(size)) {
            let outcomes: Vec<Result<_>> = batch.par_iter().with_max_len(1).map(visit).collect();
            for (outcome, index) in outcomes.into_iter().zip(first..) {
                match outcome? {
                    Ok(events) => take(index, events)?,
                    Err(fault) => faults.push(fault),
                }
            }
        }
        Ok(faults)
    }

    /// The inner error is that of a bad file, and the outer one ends the run.
    fn visit(&self, file: &Path, journal: Option<&Journal>, ctx: &Context) -> Result<Result<Vec<Event>>> {
        // The key comes first, so that a file which grows while it is read is read again next time.
        let entry = journal.and_then(|journal| Some((journal, journal.key(file)?)));
        if let Some(events) = entry.and_then(|(journal, key)| journal.recall(key)) {
            return Ok(Ok(events));
        }
        match (self.model.detect(&file.into(), &self.settings, ctx), entry) {
            (Err(fault @ (Error::Setting { .. } | Error::Cancelled)), _) => Err(fault),
            (Ok(events), Some((journal, key))) => journal.note(key, &events).map(|()| Ok(events)),
            (outcome, _) => Ok(outcome.map_err(|fault| fault.in_file(file))),
        }
    }
}
