//! What a search is told: examples of sounds, and verdicts on earlier hits.

use crate::data::marks::{Mark, Presence};
use sonodict_core::{Context, Error, Result, Span};
use sonodict_io::{AnnotationOptions, Annotations, Dataset, HitRow, HitTable, Verdict, expand_inputs};
use sonodict_model::Input;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// What the reader of annotations makes of an empty label.
const EMPTY: &str = "event";

/// An example, or a hit with its verdict.
#[derive(Clone, Debug)]
pub(super) struct Known {
    pub mark: Mark,
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Debug)]
pub(super) struct Marked {
    pub input: Input,
    pub known: Vec<Known>,
}

/// Examples of the sounds that a [`Search`](crate::Search) looks for, and verdicts on its earlier hits.
///
/// ```
/// use sonodict::Examples;
///
/// // From a folder, a manifest or annotations, this is `Examples::open(..)?`.
/// let examples = Examples::new("owl").with_clip("owl.wav".into());
/// let examples = examples.with_ranges("night.wav".into(), &[(61.5, 63.0)], &[(10.0, 11.5)])?;
/// assert_eq!(examples.files().count(), 2);
/// # Ok::<(), sonodict::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Examples {
    /// The label of the examples that are added without one.
    label: String,
    /// If only that label is sought: the others that the data had.
    passed_over: Option<Vec<String>>,
    pub(super) recordings: Vec<Marked>,
    /// The place among those of each file, by one spelling of its path.
    places: HashMap<PathBuf, usize>,
    /// The annotation files that were read.
    sources: Vec<PathBuf>,
    /// Where else the recordings of verdicts may be.
    folders: Vec<PathBuf>,
}

impl Examples {
    /// No examples yet. Clips and ranges that are added will bear this label.
    pub fn new(label: impl Into<String>) -> Self {
        let (recordings, places, sources, folders) = Default::default();
        Self { label: label.into(), passed_over: None, recordings, places, sources, folders }
    }

    /// Opens one clip, a folder or manifest of clips, or ranges that are marked as for a
    /// [`Detector`](crate::Detector).
    ///
    /// Where the data has several labels, `label` chooses one, and without it all are sought. Where it has none,
    /// `label` names the sound, and the default is the name of the file or folder. Hits with a column `verdict` are
    /// read as [`with_verdicts`](Self::with_verdicts) reads them.
    pub fn open(
        path: impl AsRef<Path>,
        label: Option<&str>,
        options: &AnnotationOptions,
        ctx: &Context,
    ) -> Result<Self> {
        let path = path.as_ref();
        let Some(annotations) = Annotations::open(path, options)? else {
            return Self::of_clips(path, label, options);
        };
        let hits =
            (path.is_file() && options.tier.is_none()).then(|| HitTable::open(path, &[]).ok()).flatten();
        if let Some(rows) =
            hits.as_ref().map(HitTable::rows).filter(|rows| rows.iter().any(|row| row.verdict.is_some()))
        {
            let named = rows.iter().filter_map(|row| {
                if let Some(Verdict::Label(own)) = &row.verdict { Some(own) } else { None }
            });
            let mut labels = Vec::from_iter(annotations.classes().iter().chain(named).cloned());
            labels.dedup();
            return Self::choosing(path, &labels, label)?.with_verdicts(path);
        }
        let mut examples = Self::choosing(path, annotations.classes(), label)?;
        annotations.warnings().iter().for_each(|warning| ctx.warn(warning));
        for recording in annotations.recordings() {
            let events =
                recording.events.iter().map(|it| Mark::event(it.span, &it.label).with_band_hz(it.band_hz));
            let tags = recording.tags.iter().map(|tag| Mark::event(Mark::WHOLE, &tag.label));
            for mark in events.chain(tags) {
                examples.add_chosen(recording.path.clone().into(), mark);
            }
            examples.sources.push(recording.source.clone());
        }
        Ok(examples)
    }

    fn of_clips(path: &Path, label: Option<&str>, options: &AnnotationOptions) -> Result<Self> {
        if let Some(data) = Dataset::open_if_labelled(path, &options.columns)? {
            let mut examples = Self::choosing(path, data.classes(), label)?;
            for clip in data.entries() {
                examples.add_chosen(
                    clip.path.clone().into(),
                    Mark::event(Mark::WHOLE, &data.classes()[clip.class]),
                );
            }
            return Ok(examples);
        }
        let real = path.canonicalize().map_err(|cause| Error::io(path, cause))?;
        let name = path.file_stem().or(real.file_stem()).unwrap_or_default().to_string_lossy();
        let empty = Self { passed_over: label.map(|_| Vec::new()), ..Self::new(label.unwrap_or(&name)) };
        let clips = expand_inputs(&[path.into()], &options.columns)?.into_iter();
        Ok(clips.fold(empty, |all, clip| all.with_clip(clip.path.into())))
    }

    /// No examples yet, of the `labels` at `path` or of the `wanted` one. That names the sound if it has no label.
    fn choosing(path: &Path, labels: &[String], wanted: Option<&str>) -> Result<Self> {
        match (labels, wanted) {
            ([], _) => Err(Error::file(path, "nothing is marked in it", "mark an example")),
            ([first, ..], None) => Ok(Self::new(first)),
            (_, Some(wanted)) if labels == [EMPTY] || labels.iter().any(|label| label == wanted) => {
                let others =
                    labels.iter().filter(|label| labels.len() > 1 && *label != wanted).cloned().collect();
                Ok(Self { passed_over: Some(others), ..Self::new(wanted) })
            }
            (_, Some(wanted)) => {
                let listed =
                    Vec::from_iter(labels.iter().take(20).map(|label| format!("`{label}`"))).join(", ");
                let problem = format!("{} has no examples of `{wanted}`", path.display());
                Err(Error::setting("label", problem, format!("choose one of its labels, such as {listed}")))
            }
        }
    }

    fn add_chosen(&mut self, input: Input, mark: Mark) {
        match &self.passed_over {
            Some(others) if others.contains(&mark.label) => {}
            Some(_) => self.add(input, Mark { label: self.label.clone(), ..mark }, None),
            None => self.add(input, mark, None),
        }
    }

    /// Adds a clip that holds the sound and little else.
    #[must_use]
    pub fn with_clip(self, clip: Input) -> Self {
        let label = self.label.clone();
        self.with_clip_of(label, clip)
    }

    /// Adds a clip of the sound `label`, which is then sought too.
    #[must_use]
    pub fn with_clip_of(mut self, label: impl Into<String>, clip: Input) -> Self {
        self.add(clip, Mark::event(Mark::WHOLE, label), None);
        self
    }

    /// Adds onsets and offsets in seconds: the `right` ones hold the sound, and the `wrong` ones do not. A
    /// verdict replaces an earlier one on the same range.
    pub fn with_ranges(
        mut self,
        recording: Input,
        right: &[(f64, f64)],
        wrong: &[(f64, f64)],
    ) -> Result<Self> {
        for (ranges, verdict) in [(right, None), (wrong, Some(Verdict::Wrong))] {
            for &(onset, offset) in ranges {
                let mark = Mark::event(Span::new(onset, offset), &self.label);
                self = self.with_mark(recording.clone(), mark, verdict.clone())?;
            }
        }
        Ok(self)
    }

    /// Adds an occurrence of any label as an example or, with a `verdict`, a hit that was judged.
    pub fn with_mark(mut self, recording: Input, mark: Mark, verdict: Option<Verdict>) -> Result<Self> {
        let range = (mark.span.onset_seconds, mark.span.offset_seconds);
        if !(0.0..=range.1).contains(&range.0) || range.1.is_infinite() {
            let remedy = "give an onset from 0, and an offset that is not before it";
            return Err(recording.blame(Error::data(format!("{range:?} is no range of time"), remedy)));
        }
        if let Some(Verdict::Label(label)) = &verdict {
            let known = self.labels().into_iter().find(|known| known.to_lowercase() == label.to_lowercase());
            self.add(
                recording.clone(),
                Mark::event(mark.span, known.unwrap_or(label.clone())),
                Some(Verdict::Right),
            );
        }
        let presence = match verdict {
            None => mark.presence,
            Some(Verdict::Right) => Presence::Present,
            Some(Verdict::Unsure) => Presence::Unknown,
            Some(Verdict::Wrong | Verdict::Label(_)) => Presence::Absent,
        };
        self.add(recording, mark.with_presence(presence), verdict);
        Ok(self)
    }

    /// Names folders that the paths of [verdicts](Self::with_verdicts) may start from, beside their file's own.
    #[must_use]
    pub fn with_folders(self, folders: Vec<PathBuf>) -> Self {
        Self { folders, ..self }
    }

    /// Adds the hits of an earlier search, from its CSV with a column `verdict`. A cell there says `right` or `wrong`
    /// (or yes or no, y or n, true or false, 1 or 0), `unsure`, or the label that the hit should have; or it is empty.
    pub fn with_verdicts(mut self, path: impl AsRef<Path>) -> Result<Self> {
        let (path, known) = (path.as_ref(), self.labels());
        let table = HitTable::open(path, &self.folders)?;
        let judged = Vec::from_iter(table.rows().iter().filter(|row| row.verdict.is_some()));
        let Some(HitRow { label: first, .. }) = judged.first() else {
            return Err(Error::file(
                path,
                "no hit in it has a verdict",
                "write `right` or `wrong` in a column `verdict`",
            ));
        };
        // The one sound of a file may have had another name in the last round.
        let is_renamed = known.len() <= 1
            && table.rows().iter().all(|row| row.label == *first)
            && !self.passed_over.iter().flatten().any(|other| other == first);
        for HitRow { path: recording, span, label, verdict, .. } in judged {
            let label = if is_renamed || label.is_empty() { self.label.clone() } else { label.clone() };
            self = self.with_mark(recording.clone().into(), Mark::event(*span, label), verdict.clone())?;
        }
        self.sources.push(path.into());
        Ok(self)
    }

    /// The first of its [`labels`](Self::labels).
    pub fn label(&self) -> &str {
        let mut sought =
            self.known().filter(|(_, known)| known.mark.is_positive() && self.is_sought(&known.mark.label));
        let is_own = sought.clone().any(|(_, known)| known.mark.label == self.label);
        sought.next().filter(|_| !is_own).map_or(&self.label, |(_, known)| &known.mark.label)
    }

    /// The sounds that are sought: those with an example or a right hit.
    pub fn labels(&self) -> Vec<String> {
        let marks = self
            .known()
            .map(|(_, known)| &known.mark)
            .filter(|it| it.is_positive() && self.is_sought(&it.label));
        sonodict_core::labels::numbered(marks.map(|mark| mark.label.as_str())).0
    }

    fn is_sought(&self, label: &str) -> bool {
        self.passed_over.is_none() || label == self.label
    }

    /// The examples that were given, as against hits that were judged. A whole clip's span never ends.
    pub fn given(&self) -> impl Iterator<Item = (&Input, &Mark)> {
        let given = self.known().filter(|(_, known)| known.verdict.is_none());
        given.map(|(recording, known)| (&self.recordings[recording].input, &known.mark))
    }

    /// Whether any hit has a verdict.
    pub fn has_verdicts(&self) -> bool {
        self.known().any(|(_, known)| known.verdict.is_some())
    }

    /// The recordings and annotation files that the examples come from.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let recordings = self.recordings.iter().filter_map(|recording| match &recording.input {
            Input::File(path) => Some(path),
            _ => None,
        });
        recordings.chain(&self.sources).map(PathBuf::as_path)
    }

    /// All that is known, each with the place of its recording.
    pub(super) fn known(&self) -> impl Iterator<Item = (usize, &Known)> + Clone {
        self.recordings
            .iter()
            .enumerate()
            .flat_map(|(at, own)| own.known.iter().map(move |known| (at, known)))
    }

    /// Which of the recordings `input` is, however its path is spelled.
    pub(super) fn position(&self, input: &Input) -> Option<usize> {
        match place(input) {
            Some(place) => self.places.get(&place).copied(),
            None => self.recordings.iter().position(|known| known.input == *input),
        }
    }

    fn add(&mut self, input: Input, mark: Mark, verdict: Option<Verdict>) {
        let index = self.position(&input).unwrap_or_else(|| {
            self.places.extend(place(&input).map(|place| (place, self.recordings.len())));
            self.recordings.push(Marked { input, known: Vec::new() });
            self.recordings.len() - 1
        });
        // Spreadsheets round what they save.
        let is_close = |one: f64, other: f64| one == other || (one - other).abs() < 0.006;
        let known = &mut self.recordings[index].known;
        known.retain(|Known { mark: earlier, .. }| {
            let (own, its) = (mark.span, earlier.span);
            earlier.label != mark.label
                || !is_close(own.onset_seconds, its.onset_seconds)
                || !is_close(own.offset_seconds, its.offset_seconds)
        });
        known.push(Known { mark, verdict });
    }
}

impl Known {
    pub fn is_confirmed(&self) -> bool {
        self.verdict == Some(Verdict::Right)
    }
}

fn place(input: &Input) -> Option<PathBuf> {
    match input {
        Input::File(path) => path.canonicalize().ok(),
        _ => None,
    }
}
