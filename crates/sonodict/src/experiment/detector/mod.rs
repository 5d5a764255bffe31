//! Trains detectors on marked events, and scores them.

pub(crate) mod evaluation;
mod excerpts;
mod scales;

use crate::data::events::{EventCorpus, Recording, all_of, classes};
use excerpts::Selection;
use rayon::prelude::*;
use sonodict_core::{Context, Error, Result, Settings, check};
use sonodict_model::detector::{Finder, TimeScale};
use sonodict_model::{FrontEnd, InputSpec, Model, Reader};
use sonodict_supervised::events::{EventModel, EventTraining};
use sonodict_tfr::Mel;

/// Shorter windows would blur the bands more than they sharpen an onset.
const SHORTEST_WINDOW_SECONDS: f64 = 0.008;

sonodict_core::parameters! {
    /// Trains a [`Model`] that finds events, from recordings in which they are marked.
    ///
    /// A small convolutional network runs along a mel spectrogram, and scores each class and its onsets at
    /// each frame. The length of a frame follows that of the events. Thresholds, smoothing and shortest
    /// lengths are fitted on held-out recordings.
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
        /// The frame of the classes with the shortest events. A score depends on 140 frames on each side.
        /// By default it is about a 32nd of those events, from 2 to 512 ms.
        hop_seconds: Option<f64> = None,
        /// The number of mel bands.
        bands: usize = 64,
        /// The lower edge of the lowest band. Its key is `fmin`.
        #[serde(rename = "fmin")]
        fmin_hz: f64 = 0.0,
        /// The upper edge of the highest band, by default half the lowest sample rate. Its key is `fmax`.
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
        check::within("bands", self.bands, 1..=512)?;
        check::within("channels", self.channels, 1..=1024)?;
        self.updates.map_or(Ok(()), |updates| check::within("updates", updates, 1..=10_000_000))
    }
}

impl Detector {
    /// Changes the setting `key`, as `--set` does.
    pub fn set(self, key: &str, value: &str) -> Result<Self> {
        let remedy = "a detector takes a number for hop-seconds, bands, fmin, fmax, channels or updates";
        let mut settings = serde_json::json!(self);
        let changed = serde_json::from_str(value).and_then(|value| {
            settings[key] = value;
            serde_json::from_value::<Self>(settings)
        });
        let changed =
            changed.map_err(|_| Error::setting(key, format!("it cannot be set to `{value}`"), remedy))?;
        changed.check().map(|()| changed)
    }

    /// Trains on all of `corpus`. Memory does not grow with the length of its recordings.
    pub fn train(&self, corpus: &EventCorpus, ctx: &Context) -> Result<Model> {
        let recordings = Vec::from_iter(&corpus.recordings);
        let (model, warnings) = ctx.recording(|ctx| self.train_on(&recordings, corpus, ctx))?;
        Ok(model.with_warnings(warnings))
    }

    fn train_on(&self, recordings: &[&Recording], corpus: &EventCorpus, ctx: &Context) -> Result<Model> {
        self.check()?;
        let classes = classes(recordings);
        if classes.is_empty() {
            return Err(Error::data("no event is marked in the recordings to train on", "mark some"));
        }
        let measures =
            all_of(recordings.par_iter().map(|recording| recording.measure(&corpus.reading, ctx)).collect())?;
        let (seconds, mut rates_hz): (Vec<f64>, Vec<u32>) = measures.into_iter().unzip();
        rates_hz.sort_unstable();
        rates_hz.dedup();
        let fmax_hz = self.fmax_hz.unwrap_or(f64::from(rates_hz[0]) / 2.0);
        if self.fmax_hz.is_none() && rates_hz.len() > 1 {
            ctx.warn(format!(
                "the recordings differ in sample rate, so the detector listens only up to {fmax_hz} Hz"
            ));
        }

        let (hop, scales) = scales::choose(recordings, &classes, self.hop_seconds);
        let mel = Mel::default().bands(self.bands).fmin_hz(self.fmin_hz).fmax_hz(fmax_hz).hop_seconds(hop);
        let front_end = FrontEnd::from(mel.window_seconds(Some(SHORTEST_WINDOW_SECONDS.max(2.0 * hop))));
        let reader = Reader::new(front_end.clone(), corpus.reading.clone())?;
        let select = |scale: &scales::Scale| {
            let marks = recordings.iter().map(|recording| scale.marks(recording, &classes, hop)).collect();
            let frames: Vec<usize> =
                seconds.iter().map(|seconds| (seconds / hop / scale.pooled as f64).ceil() as usize).collect();
            let mut selection = Selection::new(marks, &frames, scale, self.bands * scales.len(), ctx);
            // Where a find may be an unmarked event, held-out recordings cannot tell a good rule from a bad one.
            if !corpus.partial {
                selection.hold_out(recordings, ctx);
            }
            selection
        };
        let selections: Vec<Selection> = scales.iter().map(select).collect();
        let excerpts = excerpts::read(recordings, &selections, &reader, self.bands, ctx)?;

        let spec = InputSpec::new(self.bands, front_end.axes()?, 1).front_end(front_end);
        let bandwidths_hz =
            Vec::from_iter(excerpts[0].iter().map(|excerpt| spec.bandwidth_of(&excerpt.powers)));
        let spec = spec.bandwidths_hz(bandwidths_hz);

        let mut trained = Vec::new();
        for (index, (scale, excerpts)) in scales.iter().zip(excerpts).enumerate() {
            let frames = excerpts.iter().map(|excerpt| excerpt.powers.len() / self.bands).sum::<usize>();
            let updates = self.updates.unwrap_or((frames / 48).clamp(800, 4000));
            let training = EventTraining { channels: self.channels, updates, partial: corpus.partial };
            let network = EventModel::fit(
                &excerpts,
                self.bands,
                scale.classes.len(),
                training,
                &ctx.fork(index as u64),
            )?;
            trained.push(TimeScale {
                pooled: scale.pooled,
                classes: scale.classes.clone(),
                finder: Finder::Network(network),
            });
        }
        let resolved = self.clone().hop_seconds(Some(hop * scales[0].pooled as f64)).fmax_hz(Some(fmax_hz));
        let model =
            Model::detector(trained, classes, spec.channel(corpus.reading.channel).rates_hz(rates_hz))?;
        Ok(model.with_recipe(toml::to_string(&resolved).ok()).with_reading(corpus.reading.clone()))
    }
}
