//! What a search is told: examples of a sound, and verdicts on earlier hits.

use sonodict_core::{Context, Error, Result, Span};
use sonodict_io::{AnnotationOptions, Annotations, Dataset, expand_inputs};
use sonodict_model::Input;
use std::path::{Path, PathBuf};

const VERDICT_COLUMN: &str = "verdict";
const RIGHT: [&str; 5] = ["right", "yes", "y", "true", "1"];
const WRONG: [&str; 5] = ["wrong", "no", "n", "false", "0"];
/// What the reader of annotations makes of an empty cell.
const EMPTY: &str = "event";

/// A stretch of a recording that is known to be the sound, or known not to be. A whole clip never ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Mark {
    pub span: Span,
    pub right: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Marked {
    pub input: Input,
    /// One spelling of its path.
    place: Option<PathBuf>,
    pub marks: Vec<Mark>,
}

/// Examples of the sound that a [`Search`](crate::Search) looks for, and what is known not to be it.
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
    pub(super) label: String,
    pub(super) recordings: Vec<Marked>,
    /// The annotation files that were read.
    sources: Vec<PathBuf>,
}

impl Examples {
    /// No examples yet. Hits will bear this label.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), recordings: Vec::new(), sources: Vec::new() }
    }

    /// Opens one clip, a folder or manifest of clips, or ranges that are marked as for a
    /// [`Detector`](crate::Detector).
    ///
    /// Where the data has several labels, `label` chooses one. Where it has none, `label` names the sound,
    /// and the default is the name of the file or folder. Hits with a column `verdict` are read as
    /// [`with_verdicts`](Self::with_verdicts) reads them.
    pub fn open(
        path: impl AsRef<Path>,
        label: Option<&str>,
        options: &AnnotationOptions,
        ctx: &Context,
    ) -> Result<Self> {
        let path = path.as_ref();
        if let Some(annotations) = Annotations::open(path, options)? {
            let mut examples = Self::new(choose(path, annotations.classes(), label)?);
            // Formats without columns pass over the name, and give their own labels again.
            let has_verdicts = |hits: Annotations| hits.recordings() != annotations.recordings();
            if path.is_file()
                && open_by(path, VERDICT_COLUMN).is_ok_and(has_verdicts)
                && options.tier.is_none()
            {
                return examples.with_verdicts(path);
            }
            annotations.warnings().iter().for_each(|warning| ctx.warn(warning));
            for recording in annotations.recordings() {
                let events = recording.events.iter();
                let wanted =
                    events.filter(|it| annotations.classes().len() == 1 || it.label == examples.label);
                let ranges: Vec<_> =
                    wanted.map(|event| (event.span.onset_seconds, event.span.offset_seconds)).collect();
                examples = examples.with_ranges(recording.path.clone().into(), &ranges, &[])?;
                examples.sources.push(recording.source.clone());
            }
            return Ok(examples);
        }
        if let Some(data) = Dataset::open_if_labelled(path, &options.columns)? {
            let (classes, label) = (data.classes(), choose(path, data.classes(), label)?);
            let wanted = data.entries().iter().filter(|it| classes.len() == 1 || classes[it.class] == label);
            return Ok(wanted.fold(Self::new(&label), |all, clip| all.with_clip(clip.path.clone().into())));
        }
        let real = path.canonicalize().map_err(|cause| Error::io(path, cause))?;
        let name = path.file_stem().or(real.file_stem()).unwrap_or_default().to_string_lossy();
        let clips = expand_inputs(&[path.into()], &options.columns)?.into_iter();
        Ok(clips.fold(Self::new(label.unwrap_or(&name)), |all, clip| all.with_clip(clip.path.into())))
    }

    /// Adds a clip that holds the sound and little else.
    #[must_use]
    pub fn with_clip(mut self, clip: Input) -> Self {
        self.add(clip, &[Mark { span: Span::new(0.0, f64::INFINITY), right: true }]);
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
        let is_bad = |(onset, offset): &&(f64, f64)| !(0.0..=*offset).contains(onset) || offset.is_infinite();
        if let Some(range) = right.iter().chain(wrong).find(is_bad) {
            let remedy = "give an onset from 0, and an offset that is not before it";
            return Err(recording.blame(Error::data(format!("{range:?} is no range of time"), remedy)));
        }
        let marks = |ranges: &[(f64, f64)], right| {
            ranges
                .iter()
                .map(|&(onset, offset)| Mark { span: Span::new(onset, offset), right })
                .collect::<Vec<_>>()
        };
        self.add(recording, &[marks(right, true), marks(wrong, false)].concat());
        Ok(self)
    }

    /// Adds the hits of an earlier search, from its CSV with a column `verdict` added. A cell there says
    /// `right` or `wrong` (or yes or no, y or n, true or false, 1 or 0), or is empty.
    pub fn with_verdicts(mut self, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if let Ok(hits) = open_by(path, "label")
            && let [one, other, ..] = hits.classes()
        {
            let problem = format!("it has hits of `{one}` and of `{other}`");
            return Err(Error::file(path, problem, "keep the rows of the sound that you search for"));
        }
        let mut judged = 0;
        for recording in open_by(path, VERDICT_COLUMN)?.recordings() {
            let mut marks = Vec::new();
            for hit in recording.events.iter().filter(|hit| hit.label != EMPTY) {
                let is_among =
                    |words: [&str; 5]| words.iter().any(|word| word.eq_ignore_ascii_case(&hit.label));
                if !is_among(RIGHT) && !is_among(WRONG) {
                    let problem = format!("line {}: the verdict is `{}`", hit.line, hit.label);
                    return Err(Error::file(path, problem, "write `right` or `wrong`, or leave it empty"));
                }
                marks.push(Mark { span: hit.span, right: is_among(RIGHT) });
            }
            judged += marks.len();
            self.add(recording.path.clone().into(), &marks);
        }
        if judged == 0 {
            let remedy = format!("write `right` or `wrong` in a column `{VERDICT_COLUMN}`");
            return Err(Error::file(path, "no hit in it has a verdict", remedy));
        }
        self.sources.push(path.into());
        Ok(self)
    }

    /// The label of the hits.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The recordings and annotation files that the examples come from.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let recordings = self.recordings.iter().filter_map(|recording| match &recording.input {
            Input::File(path) => Some(path),
            _ => None,
        });
        recordings.chain(&self.sources).map(PathBuf::as_path)
    }

    /// What is known of `input`.
    pub(super) fn marks_in(&self, input: &Input) -> &[Mark] {
        self.position(input).map_or(&[], |index| &self.recordings[index].marks)
    }

    /// Which of the recordings `input` is, however its path is spelled.
    fn position(&self, input: &Input) -> Option<usize> {
        let place = place(input);
        self.recordings
            .iter()
            .position(|known| known.place == place && (place.is_some() || known.input == *input))
    }

    fn add(&mut self, input: Input, marks: &[Mark]) {
        if marks.is_empty() {
            return;
        }
        let index = self.position(&input).unwrap_or_else(|| {
            self.recordings.push(Marked { place: place(&input), input, marks: Vec::new() });
            self.recordings.len() - 1
        });
        let known = &mut self.recordings[index].marks;
        for mark in marks {
            known.retain(|earlier| !earlier.is_same_range(mark));
            known.push(*mark);
        }
    }
}

impl Mark {
    /// Whether it shares half of the shorter one with `other`. A point must lie within the other.
    pub fn is_about(&self, other: Span) -> bool {
        let meet = self.span.onset_seconds <= other.offset_seconds
            && other.onset_seconds <= self.span.offset_seconds;
        meet && self.span.overlap_seconds(other) >= 0.5 * self.span.seconds().min(other.seconds())
    }

    /// Spreadsheets round what they save.
    fn is_same_range(&self, other: &Self) -> bool {
        let is_close = |one: f64, other: f64| one == other || (one - other).abs() < 0.006;
        is_close(self.span.onset_seconds, other.span.onset_seconds)
            && is_close(self.span.offset_seconds, other.span.offset_seconds)
    }
}

/// The events of a table, with the cells of `column` as their labels.
fn open_by(path: &Path, column: &str) -> Result<Annotations> {
    let mut options = AnnotationOptions::default();
    options.columns.label = Some(column.into());
    Annotations::require(path, &options)
}

fn place(input: &Input) -> Option<PathBuf> {
    match input {
        Input::File(path) => path.canonicalize().ok(),
        _ => None,
    }
}

/// The label to search for. `wanted` renames the only one that there is, unless it is a label of the user's.
fn choose(path: &Path, labels: &[String], wanted: Option<&str>) -> Result<String> {
    let listed = || labels.iter().take(20).map(|label| format!("`{label}`")).collect::<Vec<_>>().join(", ");
    match (labels, wanted) {
        ([], _) => Err(Error::file(path, "nothing is marked in it", "mark an example")),
        ([only], None) => Ok(only.clone()),
        (_, Some(wanted)) if labels == [EMPTY] || labels.iter().any(|label| label == wanted) => {
            Ok(wanted.into())
        }
        (_, Some(wanted)) => {
            let problem = format!("{} has no examples of `{wanted}`", path.display());
            Err(Error::setting("label", problem, format!("choose one of its labels, such as {}", listed())))
        }
        (_, None) => {
            let problem = format!("{} has examples of {} sounds", path.display(), labels.len());
            Err(Error::setting("label", problem, format!("choose one, such as {}", listed())))
        }
    }
}
