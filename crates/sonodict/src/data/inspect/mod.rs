//! What a data set holds, and what is wrong with it, before any training.

pub(crate) mod annotations;
mod examination;
mod leaks;

#[cfg(test)]
mod tests;

use super::confounds;
use examination::{Examination, Form};
use rayon::prelude::*;
use serde::Serialize;
use sonodict_core::{Context, Error, Result};
use sonodict_io::Dataset;
use sonodict_model::{FrontEnd, Reader, Reading};
use sonodict_pipeline::stratified_folds;
use std::collections::{BTreeMap, BTreeSet};

/// The counts, bad files and hazards of a data set. Every clip is decoded to its end, in constant memory.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Inspection {
    /// The number of clips, good or bad.
    pub clips: usize,
    /// The number of classes.
    pub classes: usize,
    /// The number of folds that an evaluation would use.
    pub folds: usize,
    /// Whether the data states these folds. If not, they are made from its groups and the seed.
    pub official_folds: bool,
    /// The number of source recordings, stated or inferred.
    pub groups: usize,
    /// The number of clips whose file is not there.
    pub missing: usize,
    /// The number of clips whose file is there but cannot be used.
    pub unreadable: usize,
    /// The number of further clips that are in no official split or no class folder.
    pub unlisted: usize,
    /// The number of clips that are zero throughout.
    pub silent: usize,
    /// The number of clips with each label.
    pub clips_by_class: BTreeMap<String, usize>,
    /// The number of audio files at each sample rate.
    pub clips_by_rate_hz: BTreeMap<u32, usize>,
    /// The number of audio files with each number of channels.
    pub clips_by_channels: BTreeMap<usize, usize>,
    /// The number of arrays with each number of bands.
    pub clips_by_bands: BTreeMap<usize, usize>,
    /// The length of the shortest readable clip.
    pub shortest_seconds: Option<f64>,
    /// The median length of the readable clips.
    pub median_seconds: Option<f64>,
    /// The length of the longest readable clip.
    pub longest_seconds: Option<f64>,
    /// The length of all readable clips together.
    pub total_seconds: f64,
    /// For each missing or unreadable clip, a message with its file and the cause.
    pub bad_files: Vec<String>,
    /// What would make a score misleading, and what is suspect in files that can be read.
    pub warnings: Vec<String>,
}

impl Inspection {
    /// Reads every clip. Bad files are part of the result, not an error.
    pub fn of(dataset: &Dataset, reading: &Reading, ctx: &Context) -> Result<Self> {
        let entries = dataset.entries();
        let splits = match dataset.splits() {
            [] => stratified_folds(dataset.targets(), 5, ctx),
            official => Ok(official.to_vec()),
        };
        let mut inspection = Self {
            clips: entries.len(),
            classes: dataset.classes().len(),
            folds: splits.as_ref().map_or(0, Vec::len),
            official_folds: !dataset.splits().is_empty(),
            groups: BTreeSet::from_iter(dataset.targets().groups()).len(),
            unlisted: dataset.unlisted(),
            clips_by_class: dataset.classes().iter().cloned().zip(dataset.targets().counts()).collect(),
            warnings: dataset.warnings().to_vec(),
            ..Self::default()
        };

        let reader = Reader::new(FrontEnd::default(), reading.clone())?;
        let mut examinations = Vec::with_capacity(entries.len());
        for batch in entries.chunks(16 * rayon::current_num_threads()) {
            let outcomes: Vec<_> =
                batch.par_iter().map(|entry| Examination::of(&entry.path, &reader, ctx)).collect();
            examinations.extend(outcomes.into_iter().map(|outcome| inspection.count(outcome)));
            ctx.progress("clips", examinations.len(), entries.len())?;
        }
        inspection.measure(examinations.iter().flatten().map(|examination| examination.seconds).collect());

        let forms = inspection.clips_by_bands.len() + usize::from(!inspection.clips_by_rate_hz.is_empty());
        if forms > 1 {
            let warning = "the clips mix audio and arrays, or numbers of bands; training needs one form";
            inspection.warnings.push(warning.into());
        }
        if let [only] = dataset.classes() {
            inspection.warnings.push(format!("there is a single class, `{only}`; training needs two"));
        }
        let splits = splits.unwrap_or_else(|error| {
            inspection.warnings.push(error.to_string());
            Vec::new()
        });
        let surveyed = entries
            .iter()
            .zip(&examinations)
            .filter_map(|(entry, examination)| Some((entry.class, examination.as_ref()?.properties())));
        inspection.warnings.extend(confounds::warnings(&Vec::from_iter(surveyed), dataset.classes()));
        let contents: Vec<_> = examinations.iter().map(|examination| examination.as_ref()?.content).collect();
        inspection.warnings.extend(leaks::warnings(dataset, &splits, &contents));
        Ok(inspection)
    }

    fn count(&mut self, outcome: Result<Examination>) -> Option<Examination> {
        let mut examination = match outcome {
            Ok(examination) => examination,
            Err(error) => {
                match &error {
                    Error::Io { cause, .. } if cause.kind() == std::io::ErrorKind::NotFound => {
                        self.missing += 1
                    }
                    _ => self.unreadable += 1,
                }
                self.bad_files.push(error.to_string());
                return None;
            }
        };
        match examination.form {
            Form::Array { bands } => *self.clips_by_bands.entry(bands).or_default() += 1,
            #[cfg(feature = "audio")]
            Form::Audio { rate_hz, channels } => {
                *self.clips_by_rate_hz.entry(rate_hz).or_default() += 1;
                *self.clips_by_channels.entry(channels).or_default() += 1;
            }
        }
        self.silent += usize::from(examination.content.is_none());
        self.warnings.append(&mut examination.warnings);
        Some(examination)
    }

    fn measure(&mut self, mut seconds: Vec<f64>) {
        seconds.sort_by(f64::total_cmp);
        self.shortest_seconds = seconds.first().copied();
        self.median_seconds = seconds.get(seconds.len() / 2).copied();
        self.longest_seconds = seconds.last().copied();
        self.total_seconds = seconds.iter().fold(0.0, |total, length| total + length);
    }
}
