//! Watches the frames of a recording or a stream for a dead microphone and for missing bands.

use crate::input_spec::{InputSpec, audible_bandwidth_hz};
use sonodict_core::Error;
use sonodict_kernels::{length, vectorized};
use sonodict_pipeline::safeguards::{Safeguards, is_narrow};

/// A microphone's own noise is above this level, 80 dB under full scale. The last bit of 16 is under it.
const DEAD_LEVEL: f64 = 1e-4;
/// A shorter stretch without a signal may be padding or a gated pause.
const DEAD_SECONDS: f64 = 30.0;
/// A stream's bands are first judged after this much sound. Long filters answer an onset before short ones do,
/// so its first frames have only low bands.
const SETTLING_SECONDS: f64 = 5.0;

/// What has been seen of one input.
pub(crate) struct Monitor {
    /// The level up to which a frame has no signal.
    dead_level: f64,
    /// The summed power of each band.
    powers: Vec<f64>,
    frames: usize,
    /// The frames with a signal.
    live_frames: usize,
    /// The first frame of the stretch without a signal that goes on now.
    dead_since: usize,
    /// The first frame of the first such stretch that lasted `DEAD_SECONDS`.
    first_dead: Option<usize>,
    /// The `live_frames` at which a stream's bands are next judged.
    next_look: usize,
    told_of_dead: bool,
}

impl Monitor {
    /// `floor` is the level that the model takes for silence in any recording, if it knows its training levels.
    pub fn new(spec: &InputSpec, floor: Option<f64>) -> Self {
        // Arrays have no full scale.
        let dead_level = if spec.front_end.is_some() { DEAD_LEVEL } else { 0.0 };
        Self {
            dead_level: floor.map_or(dead_level, |floor| floor.clamp(0.0, dead_level)),
            powers: vec![0.0; spec.bands],
            frames: 0,
            live_frames: 0,
            dead_since: 0,
            first_dead: None,
            next_look: spec.axes.frames(SETTLING_SECONDS),
            told_of_dead: false,
        }
    }

    pub fn push(&mut self, spec: &InputSpec, frames: &[f32]) {
        let dead_frames = spec.axes.frames(DEAD_SECONDS);
        for frame in frames.chunks_exact(spec.bands) {
            self.frames += 1;
            if length(frame) > self.dead_level {
                (self.live_frames, self.dead_since) = (self.live_frames + 1, self.frames);
            } else if self.frames - self.dead_since >= dead_frames {
                self.first_dead.get_or_insert(self.dead_since);
            }
        }
        let powers = &mut self.powers;
        vectorized!(|| {
            for frame in frames.chunks_exact(spec.bands) {
                powers
                    .iter_mut()
                    .zip(frame)
                    .for_each(|(power, &magnitude)| *power += f64::from(magnitude).powi(2));
            }
        });
    }

    /// The fault of a long stretch without a signal, or at the `end` of an input that never had one. It is given once.
    pub fn dead(&mut self, spec: &InputSpec, end: bool) -> Option<Error> {
        let problem = match self.first_dead {
            _ if self.told_of_dead => return None,
            _ if end && self.live_frames == 0 => "it is silent, with no signal at all".into(),
            Some(first) => format!(
                "it is silent from {:.0} s on, with no signal for {DEAD_SECONDS} s or more",
                first as f64 * spec.axes.hop_seconds
            ),
            None => return None,
        };
        self.told_of_dead = true;
        Some(Error::data(problem, "check the microphone and its gain"))
    }

    /// Whether a stream's sound has doubled in length since its bands were last judged.
    pub fn is_due(&mut self) -> bool {
        let is_due = self.live_frames >= self.next_look;
        if is_due {
            self.next_look = self.live_frames.saturating_mul(2);
        }
        is_due
    }

    /// The fault of lacking bands that all training clips had.
    pub fn missing_bands(&self, spec: &InputSpec, safeguards: Option<&Safeguards>) -> Option<Error> {
        let bands_hz = spec.axes.frequencies_hz.as_ref().filter(|_| self.live_frames > 0)?;
        let usual_hz = safeguards.map_or(*bands_hz.last()?, Safeguards::training_bandwidth_hz);
        let nyquist_hz =
            spec.rates_hz.first().map_or(usual_hz, |&rate_hz| usual_hz.min(f64::from(rate_hz) / 2.0));
        // Only a lower sample rate leaves exact zeros. A model that cannot adapt misses even a few bands.
        let first_empty = self.powers.iter().rposition(|&power| power > 0.0)? + 1;
        let too_low =
            |&hz: &f64| if safeguards.is_some() { is_narrow(hz, nyquist_hz) } else { hz < 0.95 * nyquist_hz };
        // A low-pitched sound leaves a cliff too, so one counts only well below that of every training clip.
        let narrowest_hz = spec.narrowest_hz.or(safeguards.map(|_| usual_hz));
        let cliff_hz = narrowest_hz.and_then(|narrowest_hz| {
            Some(audible_bandwidth_hz(&self.powers, bands_hz)).filter(|&hz| is_narrow(hz, narrowest_hz))
        });
        let hz = cliff_hz.or(bands_hz.get(first_empty).copied().filter(too_low))?;

        let retrain = format!("train on such recordings, or with fmax={hz:.0}");
        let remedy = match safeguards {
            Some(own) if own.adapts_to(hz) => {
                "it and others like it are classified on the bands that they have".into()
            }
            Some(_) => format!("this model cannot do without them, so {retrain}"),
            None => format!("its sounds may be missed or mistaken, so {retrain}"),
        };
        let problem = format!(
            "it has nothing above {hz:.0} Hz, from a lower sample rate or a codec, and the model listens up to {usual_hz:.0} Hz"
        );
        Some(Error::data(problem, remedy))
    }
}
