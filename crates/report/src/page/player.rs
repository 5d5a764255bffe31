//! Excerpts of recordings as players that hold their own sound.

use maud::Markup;
use sonodict_core::{Axes, Result, Span};
use sonodict_model::{Input, Model};

/// Browsers refuse lower rates than the first. The second keeps a page small.
const RATES_HZ: (u32, u32) = (8000, 24_000);

/// How a recording's samples become those of a player.
pub(super) struct Playback {
    rate_hz: u32,
    /// Whether all samples are played at a lower rate, which brings ultrasound within hearing.
    slowed: bool,
}

impl Playback {
    /// The playback of `input` for a model with these `axes`, or `None` if it is not audio.
    pub(super) fn of(input: &Input, axes: &Axes) -> Option<Self> {
        let (rate_hz, _) = input.audio_format().filter(|_| cfg!(feature = "audio"))?;
        let ultrasonic = axes.frequencies_hz.iter().flatten().any(|&hz| hz > f64::from(RATES_HZ.1));
        Some(Self { rate_hz, slowed: ultrasonic && rate_hz > 2 * RATES_HZ.1 })
    }

    /// The seconds of the recording that a player of `samples` samples holds.
    pub(super) fn seconds(&self, samples: usize) -> f64 {
        samples as f64 / f64::from(if self.slowed { self.rate_hz } else { self.played_hz() })
    }

    /// How many times the rate is lowered, by decimation or by slowing down.
    fn factor(&self) -> u32 {
        self.rate_hz.div_ceil(RATES_HZ.1)
    }

    fn played_hz(&self) -> u32 {
        self.rate_hz / self.factor() * RATES_HZ.0.div_ceil(self.rate_hz)
    }

    /// Without a decoder there is no playback, so nothing calls this.
    #[cfg(not(feature = "audio"))]
    pub(super) fn excerpt(&self, _: &Model, _: &Input, _: Span) -> Result<Markup> {
        Ok(Markup::default())
    }
}

#[cfg(feature = "audio")]
impl Playback {
    /// A player of some `seconds` of `input`, on the channel that `model` listens to.
    pub(super) fn excerpt(&self, model: &Model, input: &Input, seconds: Span) -> Result<Markup> {
        self.player(&model.reader().excerpts(input, &[seconds])?[0].samples)
    }

    /// The playback of audio at `rate_hz`, whose sound lies about `middle_hz`.
    pub(super) fn of_sound(rate_hz: u32, middle_hz: f64) -> Self {
        Self { rate_hz, slowed: middle_hz > 0.45 * f64::from(RATES_HZ.1) && rate_hz > RATES_HZ.1 }
    }

    /// How many times longer the sound lasts.
    pub(super) fn slowing(&self) -> u32 {
        if self.slowed { self.factor() } else { 1 }
    }

    /// A WAV file of `samples`, with their peak brought to 3 dB under full scale.
    pub(super) fn wav(&self, samples: &[f32]) -> Result<Vec<u8>> {
        use sonodict_kernels::{Filter, resample};

        let mut played = match (self.slowed, RATES_HZ.0.div_ceil(self.rate_hz) as usize) {
            (true, _) => samples.to_vec(),
            (false, 1) => decimated(samples, self.factor() as usize),
            (false, times) => resample(samples, 1, times * samples.len(), Filter::Triangle).data.into(),
        };
        let peak = played.iter().fold(f32::MIN_POSITIVE, |peak, sample| peak.max(sample.abs()));
        played.iter_mut().for_each(|sample| *sample = 0.7 * (*sample / peak));
        sonodict_io::Audio::new(played, self.played_hz()).to_wav_16_bit()
    }

    /// A player of the [`wav`](Self::wav) of `samples`.
    pub(super) fn player(&self, samples: &[f32]) -> Result<Markup> {
        use base64::prelude::{BASE64_STANDARD, Engine};

        if samples.is_empty() {
            return Ok(Markup::default());
        }
        Ok(maud::html! {
            audio controls preload="metadata" src={ "data:audio/wav;base64," (BASE64_STANDARD.encode(self.wav(samples)?)) } {}
            @if self.slowed { small { "Slowed " (self.factor()) " times" } }
        })
    }
}

/// Every `factor`th sample, after a low-pass filter: a sinc under a Hann window.
#[cfg(feature = "audio")]
fn decimated(samples: &[f32], factor: usize) -> Vec<f32> {
    let reach = if factor == 1 { 0 } else { 8 * factor };
    let tap = |at: usize| match (at as f32 - reach as f32) * std::f32::consts::PI / factor as f32 {
        0.0 => 1.0,
        angle => (0.9 * angle).sin() / (0.9 * angle) * (angle / 16.0).cos().powi(2),
    };
    let (taps, silence) = (Vec::from_iter((0..=2 * reach).map(tap)), vec![0.0; reach]);
    let padded = [&silence, samples, &silence].concat();
    padded
        .windows(taps.len())
        .step_by(factor)
        .map(|run| run.iter().zip(&taps).map(|(a, b)| a * b).sum())
        .collect()
}

#[cfg(all(test, feature = "audio"))]
mod tests {
    use super::*;

    #[test]
    fn decimation_keeps_what_the_lower_rate_can_hold_and_folds_nothing_down() {
        let peak = |angle: f32| {
            let tone = Vec::from_iter((0..2000).map(|at| (angle * at as f32).sin()));
            decimated(&tone, 2)[100..900].iter().copied().fold(0.0, f32::max)
        };
        assert!(peak(1.0) > 0.95 * peak(0.1) && peak(2.0) < 0.01 * peak(0.1));
    }

    #[test]
    fn any_rate_is_played_at_one_that_browsers_take_within_the_samples_allowed() {
        for (rate_hz, top_hz, slowed) in
            [(500, 200.0, false), (44_100, 16e3, false), (192_000, 16e3, false), (250_000, 9e4, true)]
        {
            let axes = Axes::new(0.01).with_frequencies_hz(vec![top_hz]);
            let playback = Playback::of(&Input::samples(Vec::new(), rate_hz), &axes).unwrap();
            let html = playback
                .player(&vec![0.1; (playback.seconds(30_000) * f64::from(rate_hz)) as usize])
                .unwrap()
                .0;
            assert!(
                (RATES_HZ.0..=RATES_HZ.1).contains(&playback.played_hz())
                    && (79_900..80_300).contains(&html.len())
            );
            assert_eq!(html.contains("Slowed 11 times"), slowed);
        }
    }
}
