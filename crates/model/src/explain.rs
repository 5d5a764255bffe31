//! Why a model gives a label: the evidence in each cell of the spectrogram, and the sound of that evidence.

use crate::gallery::Neighbour;
use crate::input::Input;
use crate::model::{Model, Prediction};
use crate::{tags::best_windows, windows::windows};
use sonodict_core::most_probable;
use sonodict_core::{Clips, Context, DMatrix, Error, Result};
use sonodict_pipeline::attribution::Pass;
use sonodict_tfr::Stft;
use std::ops::Range;

/// The evidence for one label in one recording. [`Model::explain`] makes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// The model's verdict, as [`Model::predict`] gives it.
    pub prediction: Prediction,
    /// The labels, in the order of the verdict's probabilities.
    pub classes: Vec<String>,
    /// The label that the evidence is for.
    pub label: String,
    /// The whole recording, as the model sees it.
    pub spectrogram: Clips,
    /// Bands x frames: what each cell adds to the log odds of the label in its window. Negative values speak for
    /// the label's rivals.
    pub evidence: DMatrix<f32>,
    /// The frames of the window that has the most evidence.
    pub window: Range<usize>,
    /// The training clips most like that window, nearest first. If none of the first three has the label, the
    /// nearest that does follows them. A model that keeps no training clips gives none.
    pub neighbours: Vec<Neighbour>,
}

impl Model {
    /// The evidence for `label` in `input`, or for the predicted label. Beside one prediction, it takes one pass
    /// through the steps and one back.
    ///
    /// ```
    /// use sonodict_model::{Context, Input, Model};
    ///
    /// # let bytes = std::fs::read("../sonodict/tests/fixtures/format-1.sonodict").unwrap();
    /// let model = Model::from_bytes(&bytes)?;
    /// let hum: Vec<f32> = (0..8000).map(|n| (0.1 * n as f32).sin()).collect();
    /// let explanation = model.explain(&Input::samples(hum.clone(), 8000), None, &Context::default())?;
    /// assert_eq!(explanation.evidence.shape(), explanation.spectrogram.matrix().shape());
    /// assert_eq!(explanation.isolate(&hum, 8000)?.len(), hum.len());
    /// # Ok::<(), sonodict_model::Error>(())
    /// ```
    pub fn explain(&self, input: &Input, label: Option<&str>, ctx: &Context) -> Result<Explanation> {
        let (asked, mut frames) = (label.map(|label| self.class_named(label)).transpose()?, Vec::new());
        let prediction = self.predict_showing(input, ctx, &mut |block| {
            frames.extend_from_slice(block);
            sonodict_core::check::size(self.spec.bands, frames.len() / self.spec.bands)
        })?;
        let (class, bands) = (asked.unwrap_or(most_probable(&prediction.probabilities)), self.spec.bands);
        let mut evidence = DMatrix::zeros(bands, frames.len() / bands);
        let mut strongest: Option<(f32, Range<usize>, Pass)> = None;
        let (pipeline, output, windows) = match self.scorer() {
            Some(scorer) => {
                let pipeline =
                    self.pipeline.with_head(scorer.head.direction.clone(), scorer.head.classifier(class));
                (pipeline, 0, best_windows(scorer, &frames, class)?)
            }
            None => (self.pipeline.clone(), class, windows(self.windowing(), &frames)?),
        };
        for window in windows {
            ctx.check_cancelled()?;
            let pass =
                Pass::new(&pipeline, self.spec.clip(&frames[window.start * bands..window.end * bands])?)?;
            let own = smoothed(&pass.evidence(output).map_err(|error| input.blame(error))?);
            evidence.columns_range_mut(window.clone()).copy_from(&own);
            if strongest.as_ref().is_none_or(|(most, ..)| own.sum() > *most) {
                strongest = Some((own.sum(), window, pass));
            }
        }
        let (window, neighbours) = match strongest {
            Some((_, window, pass)) => (window, self.neighbours(&pass, class)?),
            None => (0..evidence.ncols(), Vec::new()),
        };
        let spectrogram =
            Clips::single(DMatrix::from_vec(bands, evidence.ncols(), frames), self.spec.axes.clone())?;
        let (classes, label) = (self.classes.clone(), self.classes[class].clone());
        Ok(Explanation { prediction, classes, label, spectrogram, evidence, window, neighbours })
    }

    fn neighbours(&self, pass: &Pass, class: usize) -> Result<Vec<Neighbour>> {
        let Some(gallery) = &self.gallery else { return Ok(Vec::new()) };
        Ok(gallery.neighbours(&pass.nearest_exemplars(&self.pipeline)?, class, &self.classes))
    }

    fn class_named(&self, label: &str) -> Result<usize> {
        self.classes.iter().position(|class| class == label).ok_or_else(|| {
            let remedy = format!("choose from {}", self.classes.join(", "));
            Error::setting("label", format!("the model has no label `{label}`"), remedy)
        })
    }
}

impl Explanation {
    /// Only the evidence for the label, from the `samples` that were explained. It has their rate and length.
    pub fn isolate(&self, samples: &[f32], rate_hz: u32) -> Result<Vec<f32>> {
        let (plan, axes) = (Stft::default().plan(rate_hz)?, self.spectrogram.axes());
        let seconds =
            [samples.len() as f64 / f64::from(rate_hz), self.evidence.ncols() as f64 * axes.hop_seconds];
        if (seconds[0] - seconds[1]).abs() > 2.0 * axes.hop_seconds {
            let problem =
                format!("the samples last {:.2} s, and the explanation {:.2} s", seconds[0], seconds[1]);
            return Err(Error::data(problem, "give the recording that was explained"));
        }
        plan.masked_in_bands(samples, self.mask().as_view(), axes)
    }

    /// A gain for each cell: the label's share of the evidence around it. Faint evidence gets little of any.
    fn mask(&self) -> DMatrix<f32> {
        let around = |sign: f32| {
            (0..10).fold(self.evidence.map(|own| (sign * own).max(0.0)), |values, _| smoothed(&values))
        };
        let (own, rivals) = (around(1.0), around(-1.0));
        let faint = (0.1 * own.max()).max(f32::MIN_POSITIVE);
        own.zip_map(&rivals, |own, rivals| own / (own + rivals + faint))
    }
}

/// Each cell shares half of its evidence with its neighbours in time, and then in frequency. The sum stays.
fn smoothed(evidence: &DMatrix<f32>) -> DMatrix<f32> {
    let along_time = |values: &DMatrix<f32>| {
        let last = values.ncols() - 1;
        DMatrix::from_fn(values.ncols(), values.nrows(), |column, row| {
            0.5 * values[(row, column)]
                + 0.25 * (values[(row, column.saturating_sub(1))] + values[(row, last.min(column + 1))])
        })
    };
    along_time(&along_time(evidence))
}
