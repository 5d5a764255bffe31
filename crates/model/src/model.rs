//! A trained system.

use crate::detector::Boundaries;
use crate::input::{Input, Reading};
use crate::input_spec::InputSpec;
use crate::scorer::{Scorer, stream::ScoreStream};
use crate::training::TrainingData;
use crate::windows::{Average, Windowing};
use crate::{front_end::FrontEnd, gallery::Gallery, monitor::Monitor, reader::Reader};
use serde::Serialize;
use sonodict_core::most_probable;
use sonodict_core::{Clips, Context, DMatrix, Error, Featurizer, Result, Source, check};
use sonodict_pipeline::safeguards::{HIGHEST_NOVELTY, Safeguards};
use sonodict_pipeline::{Classification, FittedPipeline};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

type See<'a> = &'a mut dyn FnMut(&[f32]) -> Result<()>;
/// The mean of a vector over a recording's sounds, or the recording's opening if it has no sound.
type MeanOrOpening = Result<Vec<f32>, Clips>;

/// Labels recordings: a front end, a fitted pipeline and the names of the classes.
///
/// A recording of twice the longest training clip or more is cut into windows of that clip's length, and their
/// results are averaged. Hours of audio therefore take no more memory than a clip. Silence does not vote, and
/// each sound between silences counts the same.
///
/// With its pipeline's [safeguards](sonodict_pipeline::Safeguard), it also classifies on just the bands that its
/// input has, and tells how novel the input is.
///
/// A model from tags, marks or examples has a [`Scorer`] in place of a classifier, which scores each class along time.
///
/// The [crate](crate) has an example.
#[derive(Clone)]
pub struct Model {
    pub(crate) pipeline: FittedPipeline,
    /// With one, the pipeline is that of its encoder.
    pub(crate) scorer: Option<Arc<Scorer>>,
    /// A detector or a search of model format 2. Its pipeline has no steps.
    pub(crate) stored_detector: Option<Arc<Boundaries>>,
    /// That of the boundaries of either.
    pub(crate) boundary_reader: Reader,
    pub(crate) thresholds: Vec<f32>,
    pub(crate) training: Option<TrainingData>,
    pub(crate) spec: InputSpec,
    pub(crate) classes: Vec<String>,
    pub(crate) recipe: Option<String>,
    pub(crate) reader: Reader,
    pub(crate) warnings: Vec<String>,
    pub(crate) gallery: Option<Arc<Gallery>>,
    pub(crate) warned_of_bandwidth: Arc<AtomicBool>,
}

/// A model's verdict on one recording.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// The most probable class. For a [detector](Model::is_detector) or a model of tags, it is every class whose
    /// probability reaches a half or its threshold, joined by `;`.
    pub label: String,
    /// The probability that it is right.
    pub confidence: f32,
    /// The probability of each of [`Model::classes`].
    pub probabilities: Vec<f32>,
    /// How unlike the training clips the recording is, if the model [can tell](Model::has_novelty). Of new clips
    /// like them, 95 % stay at or under 1. From about there on, the probabilities move towards chance.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub novelty: Option<f32>,
    /// What is suspect about the recording, such as silence or missing bands. A live prediction has none.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

impl PartialEq for Prediction {
    /// Leaves out the warnings, which name the recording's file.
    fn eq(&self, other: &Self) -> bool {
        (&self.label, self.confidence, &self.probabilities, self.novelty)
            == (&other.label, other.confidence, &other.probabilities, other.novelty)
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model")
            .field("classes", &self.classes)
            .field("pipeline", &self.pipeline)
            .finish_non_exhaustive()
    }
}

impl Model {
    /// A model of a fitted `pipeline`, whose probabilities are those of `classes` in order.
    ///
    /// ```
    /// use sonodict_core::{Context, Fit, Pool, conformance};
    /// use sonodict_model::{Input, InputSpec, Model};
    /// use sonodict_pipeline::Pipeline;
    ///
    /// let (data, ctx) = (conformance::sample(8, 12, 2), Context::default());
    /// let steps = Pipeline::new().featurizer(Pool::default()).classifier(sonodict_linear::Logistic::default());
    /// let classes = vec!["even".into(), "odd".into()];
    /// let model = Model::new(steps.fit(&data, &ctx)?.model, classes, InputSpec::of(data.clips()))?;
    /// assert_eq!(model.predict(&Input::Spectrogram(data.clips().clip(1).into()), &ctx)?.label, "odd");
    /// # Ok::<(), sonodict_core::Error>(())
    /// ```
    pub fn new(pipeline: FittedPipeline, classes: Vec<String>, spec: InputSpec) -> Result<Self> {
        let model = Self::of_parts(pipeline, classes, spec)?;
        // One window shows whether the three belong together.
        check::size(model.spec.bands, model.spec.window_frames)?;
        model.classify(&model.spec.clip(&vec![1.0; model.spec.bands * model.spec.window_frames])?)?;
        Ok(model)
    }

    /// A model whose `scorer` scores these `classes` along input of this `spec`.
    pub fn of_scorer(scorer: Scorer, classes: Vec<String>, spec: InputSpec) -> Result<Self> {
        let (mut model, encoder) =
            (Self::of_parts(scorer.encoder.pipeline.clone(), classes, spec)?, &scorer.encoder);
        check::rows(scorer.classes.len(), model.classes.len())?;
        check::rows(scorer.head.calibrations.len(), model.classes.len())?;
        if (encoder.bands, &encoder.axes) != (model.spec.bands, &model.spec.axes) {
            return Err(Error::shape(
                "the scorer takes other frames",
                "give the input that it was trained on",
            ));
        }
        // One window shows whether its parts belong together, and whether its steps take values below zero.
        check::size(encoder.bands, encoder.block_frames())?;
        let window = |value: f32| encoder.encode(&vec![value; 2 * encoder.step_frames * encoder.bands], 0, 1);
        window(1.0)?.iter().try_for_each(|window| scorer.head.scores(window).map(drop))?;
        model.reader = model.reader.signed(model.spec.front_end.is_none() && window(-1.0).is_ok());
        if let Some((boundaries, _)) = &scorer.boundaries {
            model.boundary_reader = Reader::new(boundaries.front_end.clone(), Reading::default())?;
        }
        Ok(Self { scorer: Some(Arc::new(scorer)), ..model })
    }

    pub(crate) fn of_parts(pipeline: FittedPipeline, classes: Vec<String>, spec: InputSpec) -> Result<Self> {
        spec.check().and(check::within("classes", classes.len(), 1..=usize::MAX))?;
        let reader = Reader::new(spec.front_end.clone().unwrap_or_default(), Reading::default())?;
        #[cfg(feature = "audio")]
        let reader = reader.preferring(spec.channel);
        Ok(Self {
            pipeline,
            scorer: None,
            stored_detector: None,
            boundary_reader: reader.clone(),
            thresholds: Vec::new(),
            training: None,
            spec,
            classes,
            recipe: None,
            reader,
            warnings: Vec::new(),
            gallery: None,
            warned_of_bandwidth: Arc::default(),
        })
    }

    /// Keeps the text of the recipe or the settings that built the model.
    #[must_use]
    pub fn with_recipe(self, recipe: Option<String>) -> Self {
        Self { recipe, ..self }
    }

    /// Keeps the [warnings](Self::warnings) of its training.
    #[must_use]
    pub fn with_warnings(self, warnings: Vec<String>) -> Self {
        Self { warnings, ..self }
    }

    /// Keeps a name and a thumbnail of each training clip that novelty compares with, for explanations to show.
    /// `spectrograms` is the source that the pipeline was fitted on, and `names` has one for each of its clips.
    pub fn with_gallery(
        self,
        spectrograms: &dyn Source<f32>,
        names: &[String],
        ctx: &Context,
    ) -> Result<Self> {
        let exemplars = self.pipeline.safeguards().map_or(&[][..], Safeguards::exemplars);
        Ok(Self { gallery: Gallery::new(exemplars, spectrograms, names, ctx)?.map(Arc::new), ..self })
    }

    /// The model without the names, labels and thumbnails of training clips. Its answers stay the same, and its
    /// explanations show no neighbours.
    #[must_use]
    pub fn without_gallery(self) -> Self {
        Self { gallery: None, ..self }
    }

    /// The names of the training clips that it holds a label and a thumbnail of.
    pub fn gallery_names(&self) -> &[String] {
        self.gallery.as_ref().map_or(&[], |gallery| &gallery.names)
    }

    /// What was suspect in its training. The observer was told the same, and a model file does not keep it.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether it comes from marks, tags or a search, so that a recording may have any number of its classes.
    pub fn is_detector(&self) -> bool {
        self.stored_detector.is_some() || self.scorer().is_some_and(|scorer| !scorer.is_exclusive)
    }

    /// What scores its classes along time, unless it has a classifier of clips.
    pub fn scorer(&self) -> Option<&Scorer> {
        self.scorer.as_deref()
    }

    /// Fails, with the remedy, for a detector or search of model format 2, which finds only events.
    pub fn require_clips(&self) -> Result<()> {
        let remedy = "use `detect`, or train it again";
        let fault =
            || Error::setting("model", "it finds events, and does not label whole recordings", remedy);
        if self.stored_detector.is_some() { Err(fault()) } else { Ok(()) }
    }

    /// The lowest and highest frequency of class number `class`, if the model knows them.
    pub fn band_hz(&self, class: usize) -> Option<(f64, f64)> {
        self.scorer()?.classes.get(class)?.band_hz
    }

    /// The least confidence of each class's events and tags, or none.
    pub fn thresholds(&self) -> &[f32] {
        &self.thresholds
    }

    /// Replaces its [`thresholds`](Self::thresholds) by one for each class, or by none.
    pub fn with_thresholds(self, thresholds: Vec<f32>) -> Result<Self> {
        if !thresholds.is_empty() {
            check::rows(thresholds.len(), self.classes.len())?;
        }
        thresholds.iter().try_for_each(|&threshold| check::within("threshold", threshold, 0.0..=1.0))?;
        Ok(Self { thresholds, ..self })
    }

    /// The amounts that it was trained on. Model formats 1 and 2 do not have them.
    pub fn training_data(&self) -> Option<&TrainingData> {
        self.training.as_ref()
    }

    /// Keeps the amounts that it was trained on.
    #[must_use]
    pub fn with_training_data(self, training: TrainingData) -> Self {
        Self { training: Some(training), ..self }
    }

    /// Sets how this model reads its inputs. That is not saved with it. Unless `reading` names a channel, a
    /// file with several is read on the one that training took.
    #[must_use]
    pub fn with_reading(self, reading: Reading) -> Self {
        Self { reader: self.reader.with_reading(reading), ..self }
    }

    /// How this model reads its inputs.
    pub fn reading(&self) -> &Reading {
        self.reader.reading()
    }

    /// The labels, in the order of the probabilities.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The fitted steps.
    pub fn pipeline(&self) -> &FittedPipeline {
        &self.pipeline
    }

    /// The front end, unless the model was trained on arrays.
    pub fn front_end(&self) -> Option<&FrontEnd> {
        self.spec.front_end.as_ref()
    }

    /// The channel that training took, if it took one. Samples in memory should come from the same.
    pub fn channel(&self) -> Option<usize> {
        self.spec.channel
    }

    /// The recipe that built the model, as TOML with every setting resolved.
    pub fn recipe(&self) -> Option<&str> {
        self.recipe.as_deref()
    }

    /// The sample rates of the training clips, lowest first. Arrays have none, nor has format version 1.
    pub fn training_rates_hz(&self) -> &[u32] {
        &self.spec.rates_hz
    }

    /// The narrower bandwidths that the model has a classifier for, highest first.
    pub fn bandwidths_hz(&self) -> Vec<f64> {
        self.pipeline.safeguards().map_or_else(Vec::new, |safeguards| safeguards.cutoffs_hz())
    }

    /// Whether predictions have a [novelty](Prediction::novelty).
    pub fn has_novelty(&self) -> bool {
        self.pipeline.safeguards().is_some_and(|safeguards| safeguards.has_novelty())
            || self.scorer().is_some_and(|scorer| scorer.novelty.is_some())
    }

    /// Fails, with the remedy, unless predictions have a novelty.
    pub fn require_novelty(&self) -> Result<()> {
        let lacking = || {
            Error::data(
                "the model cannot tell novelty",
                "train it again on three clips or more, with the step `novelty` in its recipe",
            )
        };
        self.has_novelty().then_some(()).ok_or_else(lacking)
    }

    /// Labels one recording. One with no sound gets a warning, and the same probability for every class.
    pub fn predict(&self, input: &Input, ctx: &Context) -> Result<Prediction> {
        self.predict_showing(input, ctx, &mut |_| Ok(()))
    }

    /// As [`predict`](Self::predict), which also shows each block of frames to `see`.
    pub(crate) fn predict_showing(&self, input: &Input, ctx: &Context, see: See) -> Result<Prediction> {
        let ((verdict, narrow), mut warnings) = ctx.recording(|ctx| {
            let Some(scorer) = self.scorer() else {
                let (mean, narrow) =
                    self.average(input, ctx, see, self.windowing(), |window| self.classify(window))?;
                return Ok((self.verdict(mean.ok()), narrow));
            };
            let (mut stream, mut monitor) = (ScoreStream::new(scorer, 1.0), self.monitor());
            self.for_each_block(input, ctx, &mut |block| {
                monitor.push(&self.spec, block);
                see(block).and_then(|()| stream.push(scorer, block, false)).map(drop)
            })?;
            let decoder = stream.finish(scorer, &[]).map_err(|error| input.blame(error))?;
            Ok((
                self.verdict_of_scores(scorer, decoder.highest(), decoder.novelty()),
                self.warn_of(monitor, input, ctx),
            ))
        })?;
        let unsent = narrow.filter(|warning| !warnings.contains(warning));
        warnings.extend(unsent);
        Ok(Prediction { warnings, ..verdict })
    }

    /// The vector that the classifier is given for one recording.
    pub fn features(&self, input: &Input, ctx: &Context) -> Result<Vec<f32>> {
        let windowing = Windowing { ends_in_anomaly: false, ..self.windowing() };
        let features = |window: &Clips| self.pipeline.features(window);
        let (mean, _) = self.average(input, ctx, &mut |_| Ok(()), windowing, features)?;
        mean.or_else(|opening| Ok(self.pipeline.features(&opening)?.data.into()))
    }

    /// The whole spectrogram of `input`, as the pipeline sees it.
    pub fn spectrogram(&self, input: &Input, ctx: &Context) -> Result<Clips> {
        let mut values = Vec::new();
        self.for_each_block(input, ctx, &mut |block| {
            values.extend_from_slice(block);
            Ok(())
        })?;
        self.spec.clip(&values)
    }

    /// The samples of `input`, on the channel that the model listens to.
    #[cfg(feature = "audio")]
    pub fn audio(&self, input: &Input) -> Result<sonodict_io::Audio> {
        let everything = sonodict_core::Span::new(0.0, f64::INFINITY);
        Ok(self.reader.excerpts(input, &[everything])?.remove(0))
    }

    /// What reads the model's inputs.
    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    /// The length of the windows that a long recording is cut into.
    pub fn window_frames(&self) -> usize {
        self.spec.window_frames
    }

    /// Labels all columns of `spectrogram` as one recording, with no copy and no warning.
    pub fn predict_spectrogram(&self, spectrogram: &Clips) -> Result<Prediction> {
        self.require_clips().and(check::rows(spectrogram.rows(), self.spec.bands))?;
        if let Some(scorer) = self.scorer() {
            let decoder = ScoreStream::new(scorer, 1.0).finish(scorer, spectrogram.as_slice())?;
            return Ok(self.verdict_of_scores(scorer, decoder.highest(), decoder.novelty()));
        }
        let (mut average, classify) = (Average::default(), |window: &Clips| self.classify(window));
        average.push(self.windowing(), spectrogram.as_slice(), &classify)?;
        Ok(self.verdict(average.result(self.windowing(), &classify)?.ok()))
    }

    /// Whether the model's answer for `spectrogram` is just its pipeline's: it cuts no windows and trims no silence.
    pub fn takes_whole(&self, spectrogram: &Clips) -> bool {
        self.scorer.is_none()
            && spectrogram.rows() == self.spec.bands
            && self.windowing().takes_whole(spectrogram.as_slice())
    }

    pub(crate) fn windowing(&self) -> Windowing<'_> {
        let levels = self.pipeline.safeguards().and_then(Safeguards::silence);
        Windowing { spec: &self.spec, levels, ends_in_anomaly: self.classes.len() == 1 }
    }

    /// One column for one clip: the probability of each class, and then the novelty.
    pub(crate) fn classify(&self, clip: &Clips) -> Result<DMatrix<f32>> {
        self.classify_windows(clip, &clip.spans())
    }

    /// A column for each of `windows`, which have nearly the peak of their clip: its probabilities, and then its novelty.
    pub(crate) fn classify_windows(&self, clip: &Clips, windows: &[Range<usize>]) -> Result<DMatrix<f32>> {
        let Classification { probabilities, novelty, .. } = self.pipeline.classify_windows(clip, windows)?;
        let classes = self.classes.len();
        check::rows(probabilities.nrows(), classes)?;
        let mut columns = probabilities.insert_row(classes, 0.0);
        novelty.iter().for_each(|novelty| columns.row_mut(classes).copy_from_slice(novelty));
        Ok(columns)
    }

    /// The verdict for a column of [`classify`](Self::classify), or for no sound at all.
    pub(crate) fn verdict(&self, column: Option<Vec<f32>>) -> Prediction {
        let classes = self.classes.len();
        let mut probabilities =
            column.unwrap_or_else(|| [vec![1.0 / classes as f32; classes], vec![HIGHEST_NOVELTY]].concat());
        let novelty = probabilities.pop().filter(|_| self.has_novelty());
        let best = most_probable(&probabilities);
        Prediction {
            label: self.classes[best].clone(),
            confidence: probabilities[best],
            probabilities,
            novelty,
            warnings: Vec::new(),
        }
    }

    pub(crate) fn monitor(&self) -> Monitor {
        Monitor::new(&self.spec, self.windowing().levels.map(|levels| levels.threshold(0.0)))
    }

    /// Warns of what `monitor` saw in the whole of `input`, and gives the warning of missing bands. The observer
    /// of a clip model, which may label thousands of such clips, gets that only for the first.
    pub(crate) fn warn_of(&self, mut monitor: Monitor, input: &Input, ctx: &Context) -> Option<String> {
        if let Some(dead) = monitor.dead(&self.spec, true) {
            ctx.warn(input.blame(dead).to_string());
        }
        let warning = input.blame(monitor.missing_bands(&self.spec, self.pipeline.safeguards())?).to_string();
        if self.is_detector() || !self.warned_of_bandwidth.swap(true, Ordering::Relaxed) {
            ctx.warn(&warning);
        }
        Some(warning)
    }

    /// The mean over the sounds of `input`, and the warning of missing bands if it has one.
    fn average(
        &self,
        input: &Input,
        ctx: &Context,
        see: See,
        windowing: Windowing,
        of: impl Fn(&Clips) -> Result<DMatrix<f32>>,
    ) -> Result<(MeanOrOpening, Option<String>)> {
        self.require_clips()?;
        let (mut average, mut monitor) = (Average::default(), self.monitor());
        self.for_each_block(input, ctx, &mut |block| {
            monitor.push(&self.spec, block);
            see(block).and_then(|()| average.push(windowing, block, &of))
        })?;
        let mean = average.result(windowing, &of).map_err(|error| input.blame(error))?;
        if mean.is_err() {
            let silent = Error::data(
                "it is silent, or far quieter than the training clips, so no label fits it",
                "check the recording and its gain",
            );
            ctx.warn(input.blame(silent).to_string());
            return Ok((mean, None));
        }
        Ok((mean, self.warn_of(monitor, input, ctx)))
    }

    /// Streams the frames of `input`, and refuses any that come from another front end.
    pub(crate) fn for_each_block(&self, input: &Input, ctx: &Context, visit: See) -> Result<()> {
        let (hop, stated) = (self.spec.axes.hop_seconds, self.reader.reading().frame_seconds);
        let fault = match (input.is_array()?, stated) {
            (false, _) if self.front_end().is_none() => Some(Error::data(
                "it is not an array, and the model was trained on arrays",
                "give a .npy spectrogram made as the training ones were",
            )),
            (true, Some(stated)) if (stated / hop - 1.0).abs() > 1e-3 => Some(Error::data(
                format!("its hop is given as {stated} s, and the model's is {hop} s"),
                "make it with the model's hop",
            )),
            _ => None,
        };
        fault.map_or(Ok(()), |fault| Err(input.blame(fault)))?;
        self.reader.for_each_block(input, ctx, &mut |block| {
            check::rows(block.nrows(), self.spec.bands)?;
            // An array arrives whole, however long it is.
            block
                .as_slice()
                .chunks(block.nrows() << 12)
                .try_for_each(|frames| ctx.check_cancelled().and_then(|()| visit(frames)))
        })
    }
}
