//! A trained system.

use crate::detector::TimeScale;
use crate::input::{Input, Reading};
use crate::{front_end::FrontEnd, gallery::Gallery, reader::Reader, windows::Average};
use serde::{Deserialize, Serialize};
use sonodict_core::{Axes, Clips, Context, DMatrix, Error, Featurizer, Result, check};
use sonodict_pipeline::safeguards::survey::clip_bandwidth_hz;
use sonodict_pipeline::safeguards::{HIGHEST_NOVELTY, Safeguards, Verdicts, is_narrow};
use sonodict_pipeline::{Evidence, FittedPipeline, most_probable};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

type See<'a> = &'a mut dyn FnMut(&[f32]) -> Result<()>;

/// Labels recordings: a front end, a fitted pipeline and the names of the classes.
///
/// A recording of twice the longest training clip or more is cut into windows of that clip's length, and their
/// results are averaged. Hours of audio therefore take no more memory than a clip. Silence does not vote, and
/// each sound between silences counts the same.
///
/// A model from a recipe or a `System` also classifies on just the bands that its input has, and tells how
/// novel the input is. One from [`new`](Self::new), or from a file of format version 1, cannot.
///
/// The [crate](crate) has an example.
#[derive(Clone)]
pub struct Model {
    pub(crate) pipeline: FittedPipeline,
    /// A detector has these, and no steps in its pipeline.
    pub(crate) scales: Arc<[TimeScale]>,
    pub(crate) footprint: Footprint,
    pub(crate) classes: Vec<String>,
    pub(crate) recipe: Option<String>,
    pub(crate) reader: Reader,
    pub(crate) safeguards: Option<Arc<Safeguards>>,
    pub(crate) gallery: Option<Arc<Gallery>>,
    pub(crate) warned_of_bandwidth: Arc<AtomicBool>,
}

/// What a model was trained on, and so what it can take.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub struct Footprint {
    /// Absent when the clips were arrays.
    pub front_end: Option<FrontEnd>,
    pub bands: usize,
    pub axes: Axes,
    /// The length of the longest training clip.
    pub window_frames: usize,
    /// The channel that training took, if it took one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub channel: Option<usize>,
    /// The sample rates of the training clips, lowest first.
    pub rates_hz: Vec<u32>,
}

/// A model's verdict on one recording.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// The most probable class.
    pub label: String,
    /// Its probability.
    pub confidence: f32,
    /// The probability of each of [`Model::classes`].
    pub probabilities: Vec<f32>,
    /// How unlike the training clips the recording is, if the model [can tell](Model::has_novelty). Of new clips
    /// like them, 95 % stay at or under 1. From about there on, the probabilities move towards chance.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub novelty: Option<f32>,
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model").field("classes", &self.classes).finish_non_exhaustive()
    }
}

impl Model {
    #[doc(hidden)]
    pub fn assemble(
        pipeline: FittedPipeline,
        footprint: Footprint,
        classes: Vec<String>,
        recipe: Option<String>,
    ) -> Result<Self> {
        pipeline.require_classifier()?;
        Self::of_parts(pipeline, footprint, classes, recipe)
    }

    pub(crate) fn of_parts(
        pipeline: FittedPipeline,
        footprint: Footprint,
        classes: Vec<String>,
        recipe: Option<String>,
    ) -> Result<Self> {
        let reader = Reader::new(footprint.front_end.clone().unwrap_or_default(), Reading::default())?
            .preferring(footprint.channel);
        Ok(Self {
            pipeline,
            scales: [].into(),
            footprint,
            classes,
            recipe,
            reader,
            safeguards: None,
            gallery: None,
            warned_of_bandwidth: Arc::default(),
        })
    }

    /// Adds the safeguards that were fitted with the pipeline.
    #[doc(hidden)]
    pub fn guarded(self, safeguards: Safeguards) -> Self {
        Self { safeguards: Some(Arc::new(safeguards)), ..self }
    }

    /// A model from a pipeline that was fitted by hand. `longest` is the longest training clip, and
    /// `front_end` what made the clips from audio, if anything did.
    pub fn new(
        pipeline: FittedPipeline,
        classes: Vec<String>,
        longest: &Clips,
        front_end: Option<FrontEnd>,
    ) -> Result<Self> {
        check::rows(pipeline.probabilities(longest)?.nrows(), classes.len())?;
        let window_frames = longest.lengths().max().unwrap_or(1);
        let footprint = Footprint {
            front_end,
            bands: longest.rows(),
            axes: longest.axes().clone(),
            window_frames,
            channel: None,
            rates_hz: Vec::new(),
        };
        Self::assemble(pipeline, footprint, classes, None)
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
        self.footprint.front_end.as_ref()
    }

    /// The channel that training took, if it took one. Samples in memory should come from the same.
    pub fn channel(&self) -> Option<usize> {
        self.footprint.channel
    }

    /// The recipe that built the model, as TOML with every setting resolved.
    pub fn recipe(&self) -> Option<&str> {
        self.recipe.as_deref()
    }

    /// The sample rates of the training clips, lowest first. Arrays have none, nor has format version 1.
    pub fn training_rates_hz(&self) -> &[u32] {
        &self.footprint.rates_hz
    }

    /// The narrower bandwidths that the model has a classifier for, highest first.
    pub fn bandwidths_hz(&self) -> Vec<f64> {
        self.safeguards.as_ref().map_or_else(Vec::new, |safeguards| safeguards.cutoffs_hz())
    }

    /// Whether predictions have a [novelty](Prediction::novelty).
    pub fn has_novelty(&self) -> bool {
        self.safeguards.as_ref().is_some_and(|safeguards| safeguards.has_novelty())
    }

    /// Fails, with the remedy, unless predictions have a novelty.
    pub fn require_novelty(&self) -> Result<()> {
        let lacking = || {
            Error::data(
                "the model cannot tell novelty",
                "train it again with this release, on three clips or more",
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
        let average = self.average(input, ctx, see, |window| self.classify(window))?;
        Ok(self.verdict(average.ok()))
    }

    /// The vector that the classifier is given for one recording.
    pub fn features(&self, input: &Input, ctx: &Context) -> Result<Vec<f32>> {
        let mean = self.average(input, ctx, &mut |_| Ok(()), |window| self.pipeline.features(window))?;
        mean.or_else(|opening| Ok(self.pipeline.features(&opening)?.data.into()))
    }

    /// The whole spectrogram of `input`, as the pipeline sees it.
    pub fn spectrogram(&self, input: &Input, ctx: &Context) -> Result<Clips> {
        let mut values = Vec::new();
        self.for_each_block(input, ctx, &mut |block| {
            values.extend_from_slice(block);
            Ok(())
        })?;
        self.clip(&values)
    }

    /// The samples of `input`, on the channel that the model listens to.
    #[cfg(feature = "audio")]
    pub fn audio(&self, input: &Input) -> Result<sonodict_io::Audio> {
        let everything = 0.0..f64::INFINITY;
        Ok(self.reader.excerpts(input, &[everything])?.remove(0))
    }

    /// What each atom of each dictionary adds to the decision on `spectrogram`. It classifies once for each active
    /// atom, where [`explain`](Self::explain) takes one pass.
    pub fn evidence(&self, spectrogram: &Clips) -> Result<Vec<Evidence>> {
        self.require_clips()?;
        check::rows(spectrogram.rows(), self.footprint.bands)?;
        self.pipeline.evidence(spectrogram, 0)
    }

    /// What reads the model's inputs.
    #[doc(hidden)]
    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    /// The length of a window.
    #[doc(hidden)]
    pub fn window_frames(&self) -> usize {
        self.footprint.window_frames
    }

    /// Whether a clip of this length is taken a window at a time.
    #[doc(hidden)]
    pub fn cuts(&self, frames: usize) -> bool {
        frames / 2 >= self.footprint.window_frames
    }

    /// Labels the frames of one recording, with no warning.
    #[doc(hidden)]
    pub fn predict_frames(&self, frames: &[f32]) -> Result<Prediction> {
        let (mut average, classify) = (Average::default(), |window: &Clips| self.classify(window));
        average.push(self, frames, &classify)?;
        Ok(self.verdict(average.result(self, &classify)?.ok()))
    }

    /// The probability of each class for one clip, and then its novelty.
    pub(crate) fn classify(&self, clip: &Clips) -> Result<DMatrix<f32>> {
        self.classify_windows(clip, &clip.spans())
    }

    /// Such a column for each of some ranges of frames, which have nearly the peak of the clip.
    pub(crate) fn classify_windows(&self, clip: &Clips, windows: &[Range<usize>]) -> Result<DMatrix<f32>> {
        let Verdicts { probabilities, novelty } = match &self.safeguards {
            Some(safeguards) => safeguards.classify(clip, windows)?,
            None => Verdicts {
                probabilities: self.pipeline.transform_windows(clip, windows)?.into_matrix(),
                novelty: None,
            },
        };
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
        }
    }

    /// Warns of the first recording that lacks bands which training had.
    pub(crate) fn check_bandwidth(&self, windows: &Clips, input: &Input, ctx: &Context) {
        let top_hz = self.footprint.axes.frequencies_hz.as_ref().and_then(|bands| bands.last().copied());
        let usual_hz = self
            .safeguards
            .as_ref()
            .map_or(top_hz.unwrap_or(0.0), |safeguards| safeguards.usual.bandwidth_hz);
        if self.warned_of_bandwidth.load(Ordering::Relaxed) {
            return;
        }
        let hz = (0..windows.len()).map(|window| clip_bandwidth_hz(windows, window)).fold(0.0, f64::max);
        if !is_narrow(hz, usual_hz) || self.warned_of_bandwidth.swap(true, Ordering::Relaxed) {
            return;
        }
        let remedy = format!("train on such recordings, or with fmax={hz:.0}");
        let (against, remedy) = match &self.safeguards {
            Some(safeguards) if safeguards.adapts_to(hz) => (
                "the training clips reach",
                "it and others like it are classified on the bands that they have".into(),
            ),
            Some(_) => {
                ("the training clips reach", format!("this model cannot do without them, so {remedy}"))
            }
            None => (
                "the model's bands reach",
                format!("if its training clips did too, its labels are unsafe, so {remedy}"),
            ),
        };
        let problem = format!(
            "it has nothing above {hz:.0} Hz, from a lower sample rate or a codec, and {against} {usual_hz:.0} Hz"
        );
        ctx.warn(input.blame(Error::data(problem, remedy)).to_string());
    }

    pub(crate) fn clip(&self, frames: &[f32]) -> Result<Clips> {
        let Footprint { bands, axes, .. } = &self.footprint;
        Clips::single(DMatrix::from_column_slice(*bands, frames.len() / bands, frames), axes.clone())
    }

    /// The mean over the sounds of `input`. If it has none, a warning and its opening.
    fn average(
        &self,
        input: &Input,
        ctx: &Context,
        see: See,
        of: impl Fn(&Clips) -> Result<DMatrix<f32>>,
    ) -> Result<Result<Vec<f32>, Clips>> {
        self.require_clips()?;
        let of = |window: &Clips| {
            self.check_bandwidth(window, input, ctx);
            of(window)
        };
        let mut average = Average::default();
        self.for_each_block(input, ctx, &mut |block| {
            see(block).and_then(|()| average.push(self, block, &of))
        })?;
        let mean = average.result(self, &of).map_err(|error| input.blame(error))?;
        if mean.is_err() {
            let silent = Error::data(
                "it is silent, or far quieter than the training clips, so no label fits it",
                "check the recording and its gain",
            );
            ctx.warn(input.blame(silent).to_string());
        }
        Ok(mean)
    }

    /// Streams the frames of `input`, and refuses any that come from another front end.
    pub(crate) fn for_each_block(&self, input: &Input, ctx: &Context, visit: See) -> Result<()> {
        let (hop, stated) = (self.footprint.axes.hop_seconds, self.reader.reading().frame_seconds);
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
            check::rows(block.nrows(), self.footprint.bands)?;
            // An array arrives whole, however long it is.
            block
                .as_slice()
                .chunks(block.nrows() << 12)
                .try_for_each(|frames| ctx.check_cancelled().and_then(|()| visit(frames)))
        })
    }
}
