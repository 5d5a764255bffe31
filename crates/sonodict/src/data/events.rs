//! Recordings with marked events or tags.

use super::marks::{Mark, Presence};
use rayon::prelude::*;
use sonodict_core::labels::numbered;
use sonodict_core::{Context, Error, Result, Span, Split, Targets};
use sonodict_io::{Annotation, AnnotationOptions, Annotations};
use sonodict_model::{FrontEnd, Input, Reader, Reading};
use sonodict_pipeline::stratified_folds;
use sonodict_tfr::Mel;
use std::path::Path;

#[derive(Clone, Debug)]
pub(crate) struct Recording {
    pub input: Input,
    pub name: String,
    /// By onset.
    pub marks: Vec<Mark>,
    pub group: usize,
    /// What its annotation file says on any channel. It is empty for marks that were given in memory.
    annotations: Vec<(Annotation, Presence)>,
}

/// What a [`Detector`](crate::Detector) is trained and scored on: recordings with marked events, with tags, or
/// with both. A class is absent wherever it is not marked, unless it is a tag of the recording.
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
    /// Recordings without any of the classes, which are never tested on.
    pub(crate) backgrounds: Vec<Input>,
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
                annotations: [
                    (&recording.events, Presence::Present),
                    (&recording.tags, Presence::Somewhere),
                    (&recording.unknown, Presence::Unknown),
                ]
                .into_iter()
                .flat_map(|(all, presence)| all.iter().map(move |own| (own.clone(), presence)))
                .collect(),
            }
        });
        let corpus = Self { splits: annotations.splits().to_vec(), ..Self::of(recordings.collect()) };
        corpus.with_partial(annotations.is_partial()).with_reading(Reading::default())
    }

    /// From audio, each with the onset and offset in seconds and the label of its events.
    #[allow(clippy::type_complexity)]
    pub fn new(recordings: Vec<(Input, Vec<(f64, f64, String)>)>) -> Result<Self> {
        let mark = |(onset, offset, label): (_, _, String)| Mark::event(Span::new(onset, offset), label);
        let marked = |(input, marks): (_, Vec<_>)| (input, marks.into_iter().map(mark).collect());
        Self::from_marks(recordings.into_iter().map(marked).collect())
    }

    /// From recordings, each with what is known of it.
    pub fn from_marks(recordings: Vec<(Input, Vec<Mark>)>) -> Result<Self> {
        let recording = |(group, (input, marks))| Recording::new(input, marks, group);
        recordings.into_iter().enumerate().map(recording).collect::<Result<_>>().map(Self::of)
    }

    fn of(recordings: Vec<Recording>) -> Self {
        let (backgrounds, reading, splits) = Default::default();
        Self { recordings, backgrounds, partial: false, reading, splits, folds: 5 }
    }

    /// Adds recordings that hold none of the classes, to train on.
    #[must_use]
    pub fn with_backgrounds(self, backgrounds: Vec<Input>) -> Self {
        Self { backgrounds, ..self }
    }

    /// Whether any event is marked. If none is, the recordings have only tags.
    pub fn has_events(&self) -> bool {
        self.recordings.iter().any(|recording| recording.events().next().is_some())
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
        let reader = Reader::new(FrontEnd::from(Mel::default().bands(1)), self.reading.clone().cache(None))?
            .signed(true);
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
        stratified_folds(&self.targets()?, self.folds, ctx)
    }

    /// The group of each recording, and the rarest class that it holds.
    pub(crate) fn targets(&self) -> Result<Targets> {
        let (classes, groups) =
            (self.classes(), self.recordings.iter().map(|recording| recording.group).collect());
        let holds = |recording: &Recording, class: usize| recording.holds(&classes[class]);
        let mut by_rarity: Vec<usize> = (0..classes.len()).collect();
        by_rarity.sort_by_cached_key(|&class| {
            self.recordings.iter().filter(|recording| holds(recording, class)).count()
        });
        let rarest =
            |recording| by_rarity.iter().position(|&class| holds(recording, class)).unwrap_or(classes.len());
        Targets::new(self.recordings.iter().map(rarest).collect(), classes.len() + 1)?.with_groups(groups)
    }
}

pub(crate) fn classes(recordings: &[&Recording]) -> Vec<String> {
    let marks = recordings.iter().flat_map(|recording| &recording.marks).filter(|mark| mark.is_positive());
    numbered(marks.map(|mark| mark.label.as_str())).0
}

fn quoted(Mark { span, label, .. }: &Mark) -> String {
    format!("{:?}", (span.onset_seconds, span.offset_seconds, label))
}

impl Recording {
    /// Checks and sorts the marks. A recording in memory is named by its `group`.
    pub fn new(input: Input, mut marks: Vec<Mark>, group: usize) -> Result<Self> {
        let name = match &input {
            Input::File(path) => path.display().to_string(),
            _ => format!("recording {group}"),
        };
        let is_bad = |mark: &&Mark| {
            let Span { onset_seconds: onset, offset_seconds: offset } = mark.span;
            let is_endless = offset.is_infinite() && mark.presence == Presence::Present;
            !(0.0..=offset).contains(&onset) || is_endless || mark.label.is_empty()
        };
        if let Some(mark) = marks.iter().find(is_bad) {
            let remedy = "give an onset from 0, an offset that is not before it, and a label";
            return Err(Error::file(name, format!("{} is no event", quoted(mark)), remedy));
        }
        marks.sort_by(|one, other| one.span.onset_seconds.total_cmp(&other.span.onset_seconds));
        Ok(Self { input, name, marks, group, annotations: Vec::new() })
    }

    /// Takes as its marks the annotations that can be heard in `channel`.
    fn listen_to(&mut self, channel: Option<usize>) {
        if !self.annotations.is_empty() {
            let heard = self.annotations.iter().filter(|(event, _)| event.is_on(channel));
            let mark = |(own, presence): &(Annotation, Presence)| match presence {
                Presence::Somewhere => Mark::tag(&own.label),
                _ => Mark::event(own.span, &own.label).with_presence(*presence).with_band_hz(own.band_hz),
            };
            self.marks = heard.map(mark).collect();
        }
    }

    /// The marked events, by onset.
    pub fn events(&self) -> impl Iterator<Item = &Mark> {
        self.marks.iter().filter(|mark| mark.presence == Presence::Present)
    }

    /// Whether it has an event or a tag of this class.
    pub fn holds(&self, label: &str) -> bool {
        self.marks.iter().any(|mark| mark.is_positive() && mark.label == label)
    }

    /// Its length in seconds, and the sample rate of audio.
    pub fn measure(&self, reading: &Reading, ctx: &Context) -> Result<(f64, Option<u32>)> {
        /// Times are rounded in annotation files, and lossy codecs change a length a little.
        const SLACK_SECONDS: f64 = 0.1;
        let Some((seconds, rate_hz)) = self.input.measure(reading) else {
            Reader::new(FrontEnd::default(), reading.clone())?.for_each_block(
                &self.input,
                ctx,
                &mut |_| Ok(()),
            )?;
            return Err(Error::file(&self.name, "it has no length", "give a recording or an array"));
        };
        match self.events().find(|mark| mark.span.offset_seconds > seconds + SLACK_SECONDS) {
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
