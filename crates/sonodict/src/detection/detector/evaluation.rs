//! Cross-validates a detector, with each recording on one side.

use super::Detector;
use crate::data::events::{EventCorpus, Recording, all_of};
use crate::data::marks::{Mark, Presence};
use rayon::prelude::*;
use serde::Serialize;
use sonodict_core::{Context, Error, Result, Span, Split};
use sonodict_linear::{ClassEvent, EventScores, Timelines, Tolerances};
use sonodict_model::{Detection, Event, Model};

/// The scores of a [`Detector`] on recordings that it was not trained on.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EventEvaluation {
    /// The labels, in the order of the scores by class.
    pub classes: Vec<String>,
    /// What counts as a hit.
    pub tolerances: Tolerances,
    /// The scores of all folds' test recordings together.
    pub pooled: EventScores,
    /// If the models have thresholds: the pooled scores that they would get without them.
    #[serde(skip)]
    pub without_thresholds: Option<EventScores>,
    /// Each fold.
    pub folds: Vec<EventFold>,
    /// What was suspect in the data or the fits. The observer was told the same.
    #[serde(skip)]
    pub warnings: Vec<String>,
    #[serde(skip)]
    model: Model,
}

/// One fold of an [`EventEvaluation`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EventFold {
    /// Its name.
    pub fold: String,
    /// The number of recordings that it trained on.
    pub train_recordings: usize,
    /// The scores of its test recordings.
    pub scores: EventScores,
    /// The name of each test recording, and the events that were found in it.
    pub detected: Vec<(String, Vec<Event>)>,
    /// The place of each of those in the corpus.
    #[serde(skip)]
    pub test: Vec<usize>,
}

impl EventEvaluation {
    /// Scores a trained `model` of any kind on all of `corpus`, as one fold. It cannot tell which recordings the model
    /// was trained on.
    pub fn of_model(
        model: &Model,
        corpus: &EventCorpus,
        tolerances: &Tolerances,
        ctx: &Context,
    ) -> Result<Self> {
        let given = |_: &Split, _: &Context| Ok(model.clone());
        let (evaluation, warnings) =
            ctx.recording(|ctx| score(corpus, &all_tested(corpus), tolerances, &given, ctx))?;
        Ok(Self { warnings, ..evaluation })
    }

    /// The model of the first fold.
    pub fn model(&self) -> &Model {
        &self.model
    }
}

impl Detector {
    /// Trains and scores on each split of `corpus`: the official ones, or else five folds of recordings.
    pub fn evaluate(
        &self,
        corpus: &EventCorpus,
        tolerances: &Tolerances,
        ctx: &Context,
    ) -> Result<EventEvaluation> {
        let train = |split: &Split, ctx: &Context| self.train_on(corpus, &split.train, false, ctx);
        let (evaluation, warnings) =
            ctx.recording(|ctx| score(corpus, &corpus.splits(ctx)?, tolerances, &train, ctx))?;
        Ok(EventEvaluation { warnings, ..evaluation })
    }
}

/// Gives the model to test on a split.
pub(super) type ModelOf<'a> = &'a dyn Fn(&Split, &Context) -> Result<Model>;

/// One split that tests on all of `corpus`.
pub(super) fn all_tested(corpus: &EventCorpus) -> [Split; 1] {
    [Split::new("test", Vec::new(), (0..corpus.recordings.len()).collect())]
}

fn score(
    corpus: &EventCorpus,
    splits: &[Split],
    tolerances: &Tolerances,
    model_of: ModelOf,
    ctx: &Context,
) -> Result<EventEvaluation> {
    let mut classes = corpus.classes();
    // These fail now, and not after a fold's training.
    EventScores::new(&[], classes.len(), tolerances)?;
    let measures = all_of(
        corpus.recordings.par_iter().map(|recording| recording.measure(&corpus.reading, ctx)).collect(),
    )?;
    if corpus.partial {
        ctx.warn("only some events are marked, and the others count as false alarms when they are found: trust only the recall");
    }
    let (mut folds, mut pooled, mut unfiltered, mut first) = (Vec::new(), Vec::new(), Vec::new(), None);
    for split in splits.iter().filter(|split| !split.test.is_empty()) {
        ctx.progress("folds", folds.len(), splits.len())?;
        let (model, test) =
            (model_of(split, ctx)?, Vec::from_iter(split.test.iter().map(|&at| &corpus.recordings[at])));
        if let Some(mark) =
            test.iter().flat_map(|it| it.events()).find(|mark| !model.classes().contains(&mark.label))
        {
            ctx.warn(format!(
                "fold {} has no `{}` to train on, so it misses all that it is tested on",
                split.name, mark.label
            ));
        }
        classes.extend(Vec::from_iter(model.classes().iter().filter(|own| !classes.contains(own)).cloned()));
        let plain = model.clone().with_thresholds(Vec::new())?;
        let detect = |recording: &&Recording| plain.detect(&recording.input, &Detection::default(), ctx);
        let mut found = all_of(test.par_iter().map(detect).collect())?;
        let timelines = |found: &[Vec<Event>]| {
            let of_recording = |(&at, found): (&usize, &Vec<Event>)| {
                timelines(&corpus.recordings[at], measures[at].0, found, &classes)
            };
            Vec::from_iter(split.test.iter().zip(found).map(of_recording))
        };
        unfiltered.extend(timelines(&found));
        found.iter_mut().for_each(|events| model.keep_confident(events, 0.0));
        let timelines = timelines(&found);
        folds.push(EventFold {
            fold: split.name.clone(),
            train_recordings: split.train.len(),
            scores: EventScores::new(&timelines, classes.len(), tolerances)?,
            detected: test.iter().map(|recording| recording.name.clone()).zip(found).collect(),
            test: split.test.clone(),
        });
        pooled.extend(timelines);
        first.get_or_insert(model);
    }
    ctx.progress("folds", splits.len(), splits.len())?;
    let model = first.ok_or_else(|| Error::data("there is no recording to test on", "add some"))?;
    let scores = |timelines: &[Timelines]| EventScores::new(timelines, classes.len(), tolerances);
    let without_thresholds = (!model.thresholds().is_empty()).then(|| scores(&unfiltered)).transpose()?;
    let (pooled, tolerances) = (scores(&pooled)?, tolerances.clone());
    Ok(EventEvaluation {
        warnings: Vec::new(),
        classes,
        tolerances,
        pooled,
        without_thresholds,
        folds,
        model,
    })
}

/// An event that was found where its class may or may not be counts for nothing.
fn timelines(recording: &Recording, seconds: f64, found: &[Event], classes: &[String]) -> Timelines {
    let numbered = |span: Span, label: &String, confidence: f32| ClassEvent {
        span,
        class: classes.iter().position(|class| class == label).unwrap_or(classes.len()),
        confidence,
    };
    let is_open = |mark: &&Mark| match mark.presence {
        Presence::Somewhere => !recording.events().any(|event| event.label == mark.label),
        presence => presence == Presence::Unknown,
    };
    let open = Vec::from_iter(recording.marks.iter().filter(is_open));
    let counted = found
        .iter()
        .filter(|event| !open.iter().any(|mark| mark.label == event.label && mark.meets(event.span)));
    Timelines {
        seconds,
        truth: recording.events().map(|mark| numbered(mark.span, &mark.label, 1.0)).collect(),
        detected: counted.map(|event| numbered(event.span, &event.label, event.confidence)).collect(),
    }
}
