//! Recordings with marked events.

use rayon::prelude::*;
use sonodict_core::labels::numbered;
use sonodict_core::{Context, Error, Result, Span, Split, Targets};
use sonodict_io::{Annotation, AnnotationOptions, Annotations};
use sonodict_model::{FrontEnd, Input, Reader, Reading};
use sonodict_pipeline::stratified_folds;
use sonodict_tfr::Mel;
use std::path::Path;

/// A marked event and its label.
type Mark = (Span, String);

#[derive(Clone, Debug)]
pub(crate) struct Recording {
    pub input: Input,
    pub name: String,
    /// By onset.
    pub marks: Vec<Mark>,
    pub group: usize,
    /// What its annotation file marks on any channel. It is empty for marks that were given in memory.
    annotations: Vec<Annotation>,
}

/// What a [`Detector`](crate::Detector) is trained and scored on. Unmarked time is background.
///
/// ```
/// use sonodict::{EventCorpus, Input};
///
/// // With annotation files, this is `EventCorpus::open("folder")?`.
/// let night = (Input::samples(vec![0.0; 80_000], 8000), vec![(1.5, 2.0, "owl".into()), (0.2, 1.0, "fox".into())]);
/// assert_eq!(EventCorpus::new(vec![night])?.classes(), ["fox", "owl"]);
/// # Ok::<(), sonodict::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct EventCorpus {
    pub(crate) recordings: Vec<Recording>,
    pub(crate) partial: bool,
    pub(crate) reading: Reading,
    splits: Vec<Split>,
    folds: usize,
}

impl EventCorpus {
    /// Opens a manifest of events, or recordings with Raven, Audacity or Praat files beside them. To see the
    /// warnings or give options, open the [`Annotations`] yourself.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::from_annotations(&Annotations::require(path, &AnnotationOptions::default())?))
    }

    /// The recordings, groups and official splits of `annotations`.
    pub fn from_annotations(annotations: &Annotations) -> Self {
        let recordings = annotations.recordings().iter().map(|recording| {
            let (input, name) = (recording.path.clone().into(), recording.name.clone());
            Recording {
                input,
                name,
                marks: Vec::new(),
                group: recording.group,
                annotations: recording.events.clone(),
            }
        });
        let corpus = Self { splits: annotations.splits().to_vec(), ..Self::of(recordings.collect()) };
        corpus.with_partial(annotations.is_partial()).with_reading(Reading::default())
    }

    /// From audio, each with the onset and offset in seconds and the label of its events.
    #[allow(clippy::type_complexity)]
    pub fn new(recordings: Vec<(Input, Vec<(f64, f64, String)>)>) -> Result<Self> {
        let mark = |(onset, offset, label)| (Span::new(onset, offset), label);
        let recording = |(group, (input, marks)): (_, (_, Vec<_>))| {
            Recording::new(input, marks.into_iter().map(mark).collect(), group)
        };
        recordings.into_iter().enumerate().map(recording).collect::<Result<_>>().map(Self::of)
    }

    fn of(recordings: Vec<Recording>) -> Self {
        Self { recordings, partial: false, reading: Reading::default(), splits: Vec::new(), folds: 5 }
    }

    /// Gives each recording a group, which no split divides.
    pub fn with_groups(mut self, groups: &[usize]) -> Result<Self> {
        if groups.len() != self.recordings.len() {
            let problem =
                format!("there are {} groups for {} recordings", groups.len(), self.recordings.len());
            return Err(Error::shape(problem, "give one for each"));
        }
        self.recordings.iter_mut().zip(groups).for_each(|(recording, &group)| recording.group = group);
        Ok(self)
    }

    /// Says whether only some of the events are marked, so that unmarked time may hold more.
    #[must_use]
    pub fn with_partial(self, partial: bool) -> Self {
        Self { partial, ..self }
    }

    /// Sets how the recordings are read. If that is one channel, events that are marked only on others are left out.
    #[must_use]
    pub fn with_reading(mut self, reading: Reading) -> Self {
        self.recordings.iter_mut().for_each(|recording| recording.listen_to(reading.channel));
        Self { reading, ..self }
    }

    /// Replaces the official splits by this many folds.
    #[must_use]
    pub fn with_folds(self, folds: usize) -> Self {
        Self { folds, splits: Vec::new(), ..self }
    }

    /// Replaces the splits by one, which trains on these recordings and tests on those of `test`.
    pub fn with_test(mut self, test: Self) -> Result<Self> {
        let place = |recording: &Recording| match &recording.input {
            Input::File(path) => path.canonicalize().ok(),
            _ => None,
        };
        let trained: std::collections::HashSet<_> = self.recordings.iter().filter_map(place).collect();
        if let Some(path) = test.recordings.iter().filter_map(place).find(|path| trained.contains(path)) {
            return Err(Error::file(
                path,
                "it is among the recordings to train on and to test on",
                "keep it in one",
            ));
        }
        let count = self.recordings.len();
        self.recordings.extend(test.with_reading(self.reading.clone()).recordings);
        self.splits =
            vec![Split::new("test", (0..count).collect(), (count..self.recordings.len()).collect())];
        Ok(self)
    }

    /// The labels: whole numbers by value, then other text by code point.
    pub fn classes(&self) -> Vec<String> {
        classes(&self.recordings.iter().collect::<Vec<_>>())
    }

    /// Leaves out the recordings that cannot be read to their end, and returns what is wrong with each.
    pub fn skip_unreadable(&mut self, ctx: &Context) -> Result<Vec<Error>> {
        let reader = Reader::new(FrontEnd::from(Mel::default().bands(1)), self.reading.clone().cache(None))?;
        let read =
            |recording: &Recording| reader.for_each_block(&recording.input, ctx, &mut |_| Ok(())).err();
        let faults: Vec<Option<Error>> = self.recordings.par_iter().map(read).collect();
        ctx.check_cancelled()?;
        let kept: Vec<usize> = (0..faults.len()).filter(|&index| faults[index].is_none()).collect();
        self.recordings = kept.iter().map(|&index| self.recordings[index].clone()).collect();
        for side in self.splits.iter_mut().flat_map(|split| [&mut split.train, &mut split.test]) {
            *side = side.iter().filter_map(|index| kept.binary_search(index).ok()).collect();
        }
        Ok(faults.into_iter().flatten().collect())
    }

    /// The official splits, or folds that spread the recordings by the rarest class that each holds.
    pub(crate) fn splits(&self, ctx: &Context) -> Result<Vec<Split>> {
        if !self.splits.is_empty() {
            return Ok(self.splits.clone());
        }
        let groups: Vec<usize> = self.recordings.iter().map(|recording| recording.group).collect();
        if groups.iter().min() == groups.iter().max() {
            let problem = "there is only one recording or group, so none can be held out";
            return Err(Error::data(
                problem,
                "mark events in another recording, or give a separate test set",
            ));
        }
        let classes = self.classes();
        let holds =
            |recording: &Recording, class: usize| recording.marks.iter().any(|mark| mark.1 == classes[class]);
        let mut by_rarity: Vec<usize> = (0..classes.len()).collect();
        by_rarity.sort_by_cached_key(|&class| {
            self.recordings.iter().filter(|recording| holds(recording, class)).count()
        });
        let rarest =
            |recording| by_rarity.iter().position(|&class| holds(recording, class)).unwrap_or(classes.len());
        let targets = Targets::new(self.recordings.iter().map(rarest).collect(), classes.len() + 1)?;
        stratified_folds(&targets.with_groups(groups)?, self.folds, ctx)
    }
}

pub(crate) fn classes(recordings: &[&Recording]) -> Vec<String> {
    numbered(recordings.iter().flat_map(|recording| &recording.marks).map(|mark| mark.1.as_str())).0
}

fn quoted((span, label): &Mark) -> String {
    format!("{:?}", (span.onset_seconds, span.offset_seconds, label))
}

impl Recording {
    /// Checks and sorts the marks. A recording in memory is named by its `group`.
    pub fn new(input: Input, mut marks: Vec<Mark>, group: usize) -> Result<Self> {
        let name = match &input {
            Input::File(path) => path.display().to_string(),
            _ => format!("recording {group}"),
        };
        let is_bad = |(Span { onset_seconds: onset, offset_seconds: offset }, label): &&Mark| {
            !(0.0..=*offset).contains(onset) || offset.is_infinite() || label.is_empty()
        };
        if let Some(mark) = marks.iter().find(is_bad) {
            let remedy = "give an onset from 0, an offset that is not before it, and a label";
            return Err(Error::file(name, format!("{} is no event", quoted(mark)), remedy));
        }
        marks.sort_by(|one, other| one.0.onset_seconds.total_cmp(&other.0.onset_seconds));
        Ok(Self { input, name, marks, group, annotations: Vec::new() })
    }

    /// Takes as its marks the annotations that can be heard in `channel`.
    fn listen_to(&mut self, channel: Option<usize>) {
        if !self.annotations.is_empty() {
            let heard = self.annotations.iter().filter(|event| event.is_on(channel));
            self.marks = heard.map(|it| (it.span, it.label.clone())).collect();
        }
    }

    /// Its length in seconds and its sample rate.
    pub fn measure(&self, reading: &Reading, ctx: &Context) -> Result<(f64, u32)> {
        /// Times are rounded in annotation files, and lossy codecs change a length a little.
        const SLACK_SECONDS: f64 = 0.1;
        let Some((seconds, Some(rate_hz))) = self.input.measure(reading) else {
            if !self.input.is_array()? {
                Reader::new(FrontEnd::default(), reading.clone())?.for_each_block(
                    &self.input,
                    ctx,
                    &mut |_| Ok(()),
                )?;
            }
            return Err(Error::file(&self.name, "it is not audio", "give recordings, not arrays"));
        };
        match self.marks.iter().find(|mark| mark.0.offset_seconds > seconds + SLACK_SECONDS) {
            Some(mark) => {
                let problem = format!("it ends at {seconds:.3} s, before the event {} does", quoted(mark));
                Err(Error::file(&self.name, problem, "give times in seconds from its start"))
            }
            None => Ok((seconds, rate_hz)),
        }
    }
}

/// The results for all recordings, or one error that names all that failed.
pub(crate) fn all_of<V>(results: Vec<Result<V>>) -> Result<Vec<V>> {
    let (mut values, mut faults) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(fault @ (Error::Cancelled | Error::Setting { .. })) => return Err(fault),
            Err(fault) => faults.push(fault),
        }
    }
    Error::all(faults).map(|()| values)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_one_channel_keeps_the_events_of_that_channel() {
        let folder = tempfile::tempdir().unwrap();
        let open = |name: &str| {
            let rows = "Selection\tChannel\tBegin Time (s)\tEnd Time (s)\tSpecies\n1\t1\t1\t2\towl\n2\t2\t3\t4\tfox\n";
            std::fs::write(folder.path().join(name), rows).unwrap();
            EventCorpus::open(folder.path().join(name)).unwrap()
        };
        let on = |channel| open("a.txt").with_reading(Reading::default().channel(channel));
        assert_eq!(on(None).classes(), ["fox", "owl"]);
        assert_eq!(on(Some(0)).classes(), ["owl"]);
        assert_eq!(on(Some(1)).with_test(open("b.txt")).unwrap().classes(), ["fox"]);
    }
}
