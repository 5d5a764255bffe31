//! What annotated recordings hold.

use super::examination::Examination;
use rayon::prelude::*;
use serde::Serialize;
use sonodict_core::{Context, Error, Result};
use sonodict_io::{AnnotatedRecording, Annotations};
use sonodict_model::{FrontEnd, Reader, Reading};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};

/// The counts and faults of [`Annotations`]. Their recordings need not exist.
///
/// ```
/// # use sonodict::{AnnotationInspection, Context, Reading, io::Annotations};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("night.txt");
/// std::fs::write(&path, "1.5\t2.0\towl\n")?;
/// let labels = Annotations::open(&path, &Default::default())?.expect("a label track");
/// let found = AnnotationInspection::of(&labels, &Reading::default(), &Context::default())?;
/// assert_eq!((found.events, found.missing), (1, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AnnotationInspection {
    /// The number of files that mark the events.
    pub annotation_files: usize,
    /// The number of recordings.
    pub recordings: usize,
    /// The number of events.
    pub events: usize,
    /// The number of events that have no length.
    pub points: usize,
    /// The number of classes.
    pub classes: usize,
    /// The events of each class.
    pub by_class: BTreeMap<String, MarkedClass>,
    /// The number of recordings that have each tag.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub by_tag: BTreeMap<String, usize>,
    /// The number of splits that the data states.
    pub folds: usize,
    /// The number of groups.
    pub groups: usize,
    /// The length of the readable recordings together.
    pub total_seconds: f64,
    /// The number of recordings that cannot be found.
    pub missing: usize,
    /// The number of recordings that cannot be read, or that end before their events do.
    pub unreadable: usize,
    /// The error of each missing or unreadable recording.
    pub bad_files: Vec<String>,
    /// What was left out, looks suspect or would inflate a score.
    pub warnings: Vec<String>,
}

/// The marked events of one class.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MarkedClass {
    /// Their number.
    pub events: usize,
    /// The length of the shortest.
    pub shortest_seconds: f64,
    /// Their median length.
    pub median_seconds: f64,
    /// The length of the longest.
    pub longest_seconds: f64,
    /// Their lengths together.
    pub total_seconds: f64,
}

impl AnnotationInspection {
    /// Counts the events of the channel that is read, and decodes every recording.
    pub fn of(data: &Annotations, reading: &Reading, ctx: &Context) -> Result<Self> {
        let recordings = data.recordings();
        let mut lengths: BTreeMap<String, Vec<f64>> = BTreeMap::new();
        let events = recordings.iter().flat_map(|recording| &recording.events);
        for event in events.filter(|event| event.is_on(reading.channel)) {
            lengths.entry(event.label.clone()).or_default().push(event.span.seconds());
        }
        let (mut by_tag, tags) = (BTreeMap::new(), recordings.iter().flat_map(|recording| &recording.tags));
        tags.for_each(|tag| *by_tag.entry(tag.label.clone()).or_default() += 1);
        let mut found = Self {
            annotation_files: recordings
                .iter()
                .map(|recording| &recording.source)
                .collect::<HashSet<_>>()
                .len(),
            recordings: recordings.len(),
            events: lengths.values().map(Vec::len).sum(),
            points: lengths.values().flatten().filter(|&&seconds| seconds == 0.0).count(),
            classes: lengths.len() + by_tag.keys().filter(|tag| !lengths.contains_key(*tag)).count(),
            by_tag,
            by_class: lengths.into_iter().map(|(label, lengths)| (label, MarkedClass::of(lengths))).collect(),
            folds: data.splits().len(),
            groups: recordings.iter().map(|recording| recording.group + 1).max().unwrap_or(0),
            warnings: data.warnings().to_vec(),
            ..Self::default()
        };

        let (reader, done) = (Reader::new(FrontEnd::default(), reading.clone())?, AtomicUsize::new(0));
        let examination = |recording: &AnnotatedRecording| {
            let examination = Examination::of(&recording.path, &reader, ctx);
            ctx.progress("inspecting", done.fetch_add(1, Ordering::Relaxed) + 1, recordings.len())?;
            examination
                .and_then(|examination| recording.check_length(examination.seconds).map(|()| examination))
        };
        let mut by_content = HashMap::new();
        for (recording, examination) in
            recordings.iter().zip(recordings.par_iter().map(examination).collect::<Vec<_>>())
        {
            match examination {
                Ok(Examination { seconds, content, warnings, .. }) => {
                    found.total_seconds += seconds;
                    found.warnings.extend(warnings);
                    let twin = content.and_then(|content| by_content.insert(content, recording));
                    found.warnings.extend(twin.filter(|twin| twin.group != recording.group).map(|twin| {
                        let (first, second) = (&twin.name, &recording.name);
                        format!(
                            "`{first}` and `{second}` are identical audio, which inflates a score; remove one"
                        )
                    }));
                }
                Err(fault @ (Error::Cancelled | Error::Setting { .. })) => return Err(fault),
                Err(fault) => {
                    *if recording.path.exists() { &mut found.unreadable } else { &mut found.missing } += 1;
                    found.bad_files.push(fault.to_string());
                }
            }
        }
        for split in data.splits() {
            let trained: HashSet<_> = split.train.iter().map(|&index| recordings[index].group).collect();
            let leak = split
                .test
                .iter()
                .map(|&index| &recordings[index])
                .find(|tested| trained.contains(&tested.group));
            found.warnings.extend(leak.map(|AnnotatedRecording { name, .. }| {
                format!(
                    "fold {} trains and tests on the group of `{name}`, which inflates its score",
                    split.name
                )
            }));
        }
        Ok(found)
    }
}

impl MarkedClass {
    fn of(mut lengths: Vec<f64>) -> Self {
        lengths.sort_by(f64::total_cmp);
        let events = lengths.len();
        Self {
            events,
            shortest_seconds: lengths[0],
            median_seconds: lengths[(events - 1) / 2].midpoint(lengths[events / 2]),
            longest_seconds: lengths[events - 1],
            total_seconds: lengths.iter().sum(),
        }
    }
}
