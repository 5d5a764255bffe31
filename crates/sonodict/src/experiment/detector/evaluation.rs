//! Cross-validates a detector, with each recording on one side.

use super::Detector;
use crate::data::events::{EventCorpus, Recording, all_of};
use rayon::prelude::*;
use serde::Serialize;
use sonodict_core::{Context, Error, Result, Span};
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
        let (evaluation, warnings) = ctx.recording(|ctx| self.cross_validate(corpus, tolerances, ctx))?;
        Ok(EventEvaluation { warnings, ..evaluation })
    }

    fn cross_validate(
        &self,
        corpus: &EventCorpus,
        tolerances: &Tolerances,
        ctx: &Context,
    ) -> Result<EventEvaluation> {
        let (classes, splits) = (corpus.classes(), corpus.splits(ctx)?);
        // These fail now, and not after a fold's training.
        EventScores::new(&[], classes.len(), tolerances)?;
        let measures = all_of(
            corpus.recordings.par_iter().map(|recording| recording.measure(&corpus.reading, ctx)).collect(),
        )?;
        if corpus.partial {
            ctx.warn("only some events are marked, and the others count as false alarms when they are found: trust only the recall");
        }
        let numbered = |span: Span, label: &String, confidence: f32| {
            let class = classes.iter().position(|class| class == label).unwrap_or(classes.len());
            ClassEvent { span, class, confidence }
        };

        let (mut folds, mut pooled, mut first) = (Vec::new(), Vec::new(), None);
        for split in splits.iter().filter(|split| !split.test.is_empty()) {
            ctx.progress("folds", folds.len(), splits.len())?;
            let [train, test] = [&split.train, &split.test]
                .map(|side| side.iter().map(|&index| &corpus.recordings[index]).collect::<Vec<_>>());
            let model = self.train_on(&train, corpus, ctx)?;
            let marks = test.iter().flat_map(|recording| &recording.marks);
            if let Some((.., label)) = marks.into_iter().find(|mark| !model.classes().contains(&mark.1)) {
                ctx.warn(format!(
                    "fold {} has no `{label}` to train on, so it misses all that it is tested on",
                    split.name
                ));
            }
            let detect = |recording: &&Recording| model.detect(&recording.input, &Detection::default(), ctx);
            let found = all_of(test.par_iter().map(detect).collect())?;
            let timelines = split.test.iter().zip(&found).map(|(&index, found)| Timelines {
                seconds: measures[index].0,
                truth: corpus.recordings[index]
                    .marks
                    .iter()
                    .map(|(span, label)| numbered(*span, label, 1.0))
                    .collect(),
                detected: found
                    .iter()
                    .map(|event| numbered(event.span, &event.label, event.confidence))
                    .collect(),
            });
            let timelines: Vec<Timelines> = timelines.collect();
            folds.push(EventFold {
                fold: split.name.clone(),
                train_recordings: train.len(),
                scores: EventScores::new(&timelines, classes.len(), tolerances)?,
                detected: test.iter().map(|recording| recording.name.clone()).zip(found).collect(),
                test: split.test.clone(),
            });
            pooled.extend(timelines);
            first.get_or_insert(model);
        }
        ctx.progress("folds", splits.len(), splits.len())?;
        let model = first.ok_or_else(|| Error::data("there is no recording to test on", "add some"))?;
        let pooled = EventScores::new(&pooled, classes.len(), tolerances)?;
        Ok(EventEvaluation {
            warnings: Vec::new(),
            classes,
            tolerances: tolerances.clone(),
            pooled,
            folds,
            model,
        })
    }
}
