//! Trains detectors on marked events and on tags, and scores them.

pub(crate) mod evaluation;
mod excerpts;
mod networks;
mod scales;
mod stretches;
pub(crate) mod tags;

use super::classes::{marked_band_hz, novelty, sound_class};
use super::frames::{Choice, Frames, Measure};
use super::thresholds;
use crate::data::events::{EventCorpus, Recording, all_of, classes};
use crate::recipe::Recipe;
use rayon::prelude::*;
use sonodict_core::{Context, Error, Result, Settings, check};
use sonodict_model::scorer::{Decoding, Scorer, SoundClass};
use sonodict_model::{Input, Model, TrainingData};
use sonodict_supervised::windows::{HeadFit, Stretch, Window};
use stretches::Lessons;

sonodict_core::parameters! {
    /// Trains a [`Model`] that finds events and gives tags, from recordings in which they are marked or tagged.
    ///
    /// A recipe gives features for each second, and a linear head scores each class in it. Where events are marked, a
    /// small convolutional network on a fine spectrogram says when each starts and ends. Confidences come from
    /// recordings that were held out.
    ///
    /// ```
    /// use sonodict::{Context, Detection, Detector, EventCorpus, Input};
    ///
    /// // A beep in the first tenth of every half second.
    /// let beeps = (0..32_000).map(|n| if n % 4000 < 800 { (n as f32).sin() } else { 0.0 });
    /// let sound = Input::samples(beeps.collect(), 8000);
    /// let marks = (0..8).map(|n| (0.5 * n as f64, 0.5 * n as f64 + 0.1, "beep".into())).collect();
    /// let (corpus, ctx) = (EventCorpus::new(vec![(sound.clone(), marks)])?, Context::default());
    /// let model = Detector::default().channels(16).updates(Some(100)).train(&corpus, &ctx)?;
    /// assert_eq!(model.detect(&sound, &Detection::default(), &ctx)?.len(), 8);
    /// # Ok::<(), sonodict::Error>(())
    /// ```
    pub struct Detector {
        /// The recipe whose steps before the classifier give a window's features. By default it is `windows`.
        #[serde(skip)]
        #[builder(into)]
        recipe: Option<Recipe> = None,
        /// The length of a window, by default 48 frames of the recipe's front end.
        window_seconds: Option<f64> = None,
        /// How far the head's weights are held back, in windows' worth.
        ridge: f64 = 0.8,
        /// The share of each class's events that should be right. It sets the model's thresholds.
        #[builder(into)]
        precision: Option<f64> = None,
        /// The network's frame for the classes with the shortest events. A score depends on 140 frames on each side.
        /// By default it is about a 32nd of those events, from 2 to 512 ms.
        hop_seconds: Option<f64> = None,
        /// The number of the network's mel bands.
        bands: usize = 64,
        /// The lower edge of the lowest band. Its key is `fmin`.
        #[serde(rename = "fmin")]
        fmin_hz: f64 = 0.0,
        /// The upper edge of the highest band, by default half the sample rate. Its key is `fmax`.
        #[serde(rename = "fmax")]
        fmax_hz: Option<f64> = None,
        /// The width of the network's layers.
        channels: usize = 64,
        /// The steps of training for each time scale. By default they grow with the amount of sound.
        updates: Option<usize> = None,
    }
}

impl Settings for Detector {
    fn check(&self) -> Result<()> {
        self.hop_seconds.map_or(Ok(()), |hop| check::within("hop-seconds", hop, 0.0005..=10.0))?;
        self.window_seconds
            .map_or(Ok(()), |seconds| check::within("window-seconds", seconds, 0.001..=600.0))?;
        check::within("ridge", self.ridge, 1e-3..=1e6).and(thresholds::check_precision(self.precision))?;
        check::within("bands", self.bands, 1..=512)?;
        check::within("channels", self.channels, 1..=1024)?;
        self.updates.map_or(Ok(()), |updates| check::within("updates", updates, 1..=10_000_000))
    }
}

impl Detector {
    /// Changes the setting `key`, as `--set` does. Any key that is not its own is its recipe's.
    pub fn set(self, key: &str, value: &str) -> Result<Self> {
        let mut settings = serde_json::json!(self);
        if settings.get(key).is_none() {
            let recipe = self.recipe_in_use()?.set(key, value)?;
            return recipe.pipeline::<f32>().map(|_| self.recipe(recipe));
        }
        let changed = serde_json::from_str(value).and_then(|value| {
            settings[key] = value;
            serde_json::from_value::<Self>(settings)
        });
        let changed = changed
            .map_err(|_| Error::setting(key, format!("it cannot be set to `{value}`"), "give a number"))?;
        changed.check().map(|()| changed.recipe(self.recipe))
    }

    fn recipe_in_use(&self) -> Result<Recipe> {
        self.recipe.clone().map_or_else(|| Recipe::named("windows"), Ok)
    }

    /// Trains on all of `corpus`. Memory does not grow with the length of its recordings.
    pub fn train(&self, corpus: &EventCorpus, ctx: &Context) -> Result<Model> {
        let everything = Vec::from_iter(0..corpus.recordings.len());
        let (model, warnings) = ctx.recording(|ctx| self.train_on(corpus, &everything, false, ctx))?;
        Ok(model.with_warnings(warnings))
    }

    /// Trains on the recordings `chosen`, each of which has exactly one class if `is_exclusive`.
    pub(super) fn train_on(
        &self,
        corpus: &EventCorpus,
        chosen: &[usize],
        is_exclusive: bool,
        ctx: &Context,
    ) -> Result<Model> {
        self.check()?;
        let first_free = corpus.recordings.iter().map(|recording| recording.group + 1).max().unwrap_or(0);
        let background = |(input, group): (&Input, usize)| Recording::new(input.clone(), Vec::new(), group);
        let backgrounds =
            corpus.backgrounds.iter().zip(first_free..).map(background).collect::<Result<Vec<_>>>()?;
        let recordings =
            Vec::from_iter(chosen.iter().map(|&index| &corpus.recordings[index]).chain(&backgrounds));
        let labels = classes(&recordings);
        if labels.is_empty() {
            return Err(Error::data("no event is marked in the recordings to train on", "mark or tag some"));
        }
        let measures =
            all_of(recordings.par_iter().map(|recording| recording.measure(&corpus.reading, ctx)).collect())?;
        let mut frames = self.frames(&recordings, &measures, corpus)?;
        if recordings.iter().any(|recording| recording.events().next().is_some()) {
            // A detector of events may listen live, where each event waits for the end of its block.
            frames.grid.block_windows = 2;
        }
        let partial = if corpus.partial { chosen.len() } else { 0 };
        let lessons = Lessons { recordings: &recordings, measures: &measures, labels: &labels, partial };
        let (encoder, spec, stretches) = lessons.read(&frames, ctx)?;

        let fit = HeadFit::new(&stretches, labels.len(), self.ridge, ctx)?;
        let real = stretches.iter().filter(|stretch| stretch.recording < recordings.len());
        let familiar =
            Vec::from_iter(real.flat_map(|stretch| &stretch.windows).zip(fit.folds.iter().copied()));
        let mut scorer = Scorer {
            classes: (0..labels.len())
                .map(|class| describe(class, &lessons, &frames, &stretches, &fit))
                .collect(),
            novelty: novelty(&fit.head.direction, &familiar, ctx),
            head: fit.head.clone(),
            encoder,
            boundaries: None,
            is_exclusive,
        };
        let (mut trials, histories) = (fit.trials.clone(), networks::histories(&scorer, stretches, &fit));
        let mut resolved = self.clone().window_seconds(Some(2.0 * scorer.encoder.step_seconds()));
        if spec.front_end.is_some() {
            resolved = networks::add(
                resolved,
                &mut scorer,
                &lessons,
                &histories,
                &mut trials,
                &corpus.reading,
                ctx,
            )?;
        }

        let count = |label: &String| {
            recordings
                .iter()
                .flat_map(|it| &it.marks)
                .filter(|it| it.is_positive() && it.label == *label)
                .count()
        };
        let mut training = TrainingData::new(recordings.len(), labels.iter().map(count).collect());
        training.seconds = Some(measures.iter().map(|measure| measure.0).sum());
        let model = Model::of_scorer(scorer, labels.clone(), spec)?.with_training_data(training);
        let model = model.with_recipe(frames.described(&resolved)).with_reading(corpus.reading.clone());
        thresholds::store(model, &trials, self.precision, ctx)
    }

    fn frames(
        &self,
        recordings: &[&Recording],
        measures: &[Measure],
        corpus: &EventCorpus,
    ) -> Result<Frames> {
        let (recipe, fmin_hz) = (self.recipe.as_ref(), Some(self.fmin_hz).filter(|&hz| hz != 0.0));
        let choice = Choice { recipe, fmin_hz, fmax_hz: self.fmax_hz, window_seconds: self.window_seconds };
        Frames::new(
            &choice,
            measures,
            measures[0].1.is_none().then_some(&recordings[0].input),
            &corpus.reading,
        )
    }
}

/// Where a class lies in frequency: in its marks, or else in the windows that held out score highest for it.
fn describe(
    class: usize,
    lessons: &Lessons,
    frames: &Frames,
    stretches: &[Stretch],
    fit: &HeadFit,
) -> SoundClass {
    let (label, grid) = (&lessons.labels[class], &frames.grid);
    let marks_of = |recording: usize| {
        let recording = lessons.recordings.get(recording).into_iter();
        recording.flat_map(|recording| recording.events()).filter(move |mark| mark.label == *label)
    };
    let mut foregrounds = Vec::new();
    for stretch in stretches.iter().filter(|stretch| stretch.present.iter().any(|own| own.1 == class)) {
        for mark in marks_of(stretch.recording) {
            let own = |index: usize| {
                let window = stretch.windows.get(index.checked_sub(stretch.first)?)?;
                Some(window.foreground(grid.cells(index, mark.span)))
            };
            foregrounds.extend(grid.windows_over(mark.span).take(8).filter_map(own));
        }
    }
    if foregrounds.is_empty() {
        let windows = stretches.iter().flat_map(|stretch| &stretch.windows).enumerate();
        let mut held = Vec::from_iter(windows.filter(|(at, _)| fit.targets[(class, *at)] >= 0.5));
        held.sort_by(|one, other| fit.held_out[(class, other.0)].total_cmp(&fit.held_out[(class, one.0)]));
        foregrounds
            .extend(held.iter().take(held.len().div_ceil(3)).map(|own| own.1.foreground(0..Window::CELLS)));
    }
    let marked = marked_band_hz((0..lessons.recordings.len()).flat_map(marks_of), &grid.axes);
    SoundClass {
        usual_score: fit.usual_scores[class],
        ..sound_class(Decoding::Runs, foregrounds.into_iter(), marked, &grid.axes)
    }
}
