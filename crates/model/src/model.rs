//! A trained system.

use crate::input::{Input, Reading};
use crate::{front_end::FrontEnd, reader::Reader, windows::Average};
use serde::{Deserialize, Serialize};
use sonodict_core::{Axes, Clips, Context, DMatrix, Error, Featurizer, Result, check};
use sonodict_pipeline::{Evidence, FittedPipeline, most_probable};

/// Labels recordings: a front end, a fitted pipeline and the names of the classes.
///
/// A recording of twice the longest training clip or more is cut into windows of that clip's length,
/// and their results are averaged. Hours of audio therefore take no more memory than a clip.
///
/// The [crate](crate) has an example.
#[derive(Clone)]
pub struct Model {
    pub(crate) pipeline: FittedPipeline,
    pub(crate) footprint: Footprint,
    pub(crate) classes: Vec<String>,
    pub(crate) recipe: Option<String>,
    pub(crate) reader: Reader,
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
        let reader = Reader::new(footprint.front_end.clone().unwrap_or_default(), Reading::default())?
            .preferring(footprint.channel);
        Ok(Self { pipeline, footprint, classes, recipe, reader })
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
        };
        Self::assemble(pipeline, footprint, classes, None)
    }

    /// Sets how this model reads its inputs. That is not saved with it. Unless `reading` names a channel, a
    /// file with several is read on the one that training took.
    #[must_use]
    pub fn with_reading(self, reading: Reading) -> Self {
        Self { reader: self.reader.with_reading(reading), ..self }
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

    /// Labels one recording.
    pub fn predict(&self, input: &Input, ctx: &Context) -> Result<Prediction> {
        let average = self.average(input, ctx, |window| self.classify(window))?;
        Ok(self.verdict(average))
    }

    /// The vector that the classifier is given for one recording.
    pub fn features(&self, input: &Input, ctx: &Context) -> Result<Vec<f32>> {
        self.average(input, ctx, |window| self.pipeline.features(window))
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

    /// What each atom of each dictionary adds to the decision on `spectrogram`.
    pub fn evidence(&self, spectrogram: &Clips) -> Result<Vec<Evidence>> {
        check::rows(spectrogram.rows(), self.footprint.bands)?;
        self.pipeline.evidence(spectrogram, 0)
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

    #[doc(hidden)]
    pub fn probabilities_of(&self, frames: &[f32]) -> Result<Vec<f32>> {
        let (mut average, classify) = (Average::default(), |window: &Clips| self.classify(window));
        average.push(self, frames, &classify)?;
        average.result(self, &classify)
    }

    pub(crate) fn classify(&self, windows: &Clips) -> Result<DMatrix<f32>> {
        let probabilities = self.pipeline.probabilities(windows)?;
        check::rows(probabilities.nrows(), self.classes.len())?;
        Ok(probabilities)
    }

    pub(crate) fn verdict(&self, probabilities: Vec<f32>) -> Prediction {
        let best = most_probable(&probabilities);
        Prediction { label: self.classes[best].clone(), confidence: probabilities[best], probabilities }
    }

    pub(crate) fn clip(&self, frames: &[f32]) -> Result<Clips> {
        let Footprint { bands, axes, .. } = &self.footprint;
        Clips::single(DMatrix::from_column_slice(*bands, frames.len() / bands, frames), axes.clone())
    }

    fn average(
        &self,
        input: &Input,
        ctx: &Context,
        of: impl Fn(&Clips) -> Result<DMatrix<f32>>,
    ) -> Result<Vec<f32>> {
        let mut average = Average::default();
        self.for_each_block(input, ctx, &mut |block| average.push(self, block, &of))?;
        average.result(self, &of).map_err(|error| input.blame(error))
    }

    /// Streams the frames of `input`, and refuses any that come from another front end.
    pub(crate) fn for_each_block(
        &self,
        input: &Input,
        ctx: &Context,
        visit: &mut dyn FnMut(&[f32]) -> Result<()>,
    ) -> Result<()> {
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
