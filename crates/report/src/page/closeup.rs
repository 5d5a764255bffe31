//! One sound with its context, to see and to hear.

use super::player::Playback;
use crate::plot::{canvas::Canvas, image::RANGE_DB, panel::Panel};
use sonodict_core::{Axes, Clips, DMatrix, Error, Result, Span, most_probable};
use sonodict_model::{Input, Reader};
use sonodict_pipeline::safeguards::quantile;
use sonodict_tfr::Stft;

/// What is heard around a short sound, and the most that is heard of a long one.
const SECONDS: (f64, f64) = (3.0, 30.0);

/// A sound with about 3 s of its recording.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Closeup {
    /// Its spectrogram with axes, zoomed to its band, and with the sound outlined.
    pub svg: String,
    /// The same stretch as a WAV file that browsers play.
    pub wav: Vec<u8>,
    /// How many times that is slowed down, to bring a high sound within hearing.
    pub slowing: u32,
    /// The lowest and highest frequency of the sound.
    pub band_hz: (f64, f64),
}

impl Closeup {
    /// Of the sound at `span` in `input`, in a picture `width` pixels wide. Without `band_hz`, the band is where the
    /// sound rises furthest over its context.
    pub fn new(
        reader: &Reader,
        input: &Input,
        span: Span,
        band_hz: Option<(f64, f64)>,
        width: u16,
    ) -> Result<Self> {
        let span = Span::new(span.onset_seconds, span.offset_seconds.min(span.onset_seconds + SECONDS.1));
        let around = |slowing: f64| {
            let margin = ((SECONDS.0 / slowing - span.seconds()) / 2.0).max(0.5 / slowing);
            let start = (span.onset_seconds - margin).max(0.0);
            Span::new(start, (span.offset_seconds + margin).min(start + (SECONDS.1 + 1.0) / slowing))
        };
        let (read, audio) = (around(1.0), reader.excerpts(input, &[around(1.0)])?.remove(0));
        let (rate_hz, top_hz) = (audio.rate_hz, f64::from(audio.rate_hz) / 2.0);
        let place = |time: f64| {
            (((time - read.onset_seconds) * f64::from(rate_hz)) as usize).min(audio.samples.len())
        };
        if place(span.onset_seconds) == audio.samples.len() {
            let problem = format!("it ends before {} s", span.onset_seconds);
            return Err(input.blame(Error::data(
                problem,
                "check the times, and that it is the recording that was searched",
            )));
        }
        let (low, high) = match band_hz.filter(|&(low, high)| low < high.min(top_hz)) {
            Some((low, high)) => (low.max(0.0), high.min(top_hz)),
            None => band_of(&audio.samples, place(span.onset_seconds)..place(span.offset_seconds), rate_hz)?,
        };
        let playback = Playback::of_sound(rate_hz, if low > 0.0 { low.midpoint(high) } else { 0.0 });
        let heard = around(playback.slowing().into());
        let samples = &audio.samples[place(heard.onset_seconds)..place(heard.offset_seconds)];

        let width = f64::from(width.clamp(280, 1600));
        let (size, margin_hz) = (
            (width - 76.0, (0.4 * width).max(220.0) - 32.0),
            (0.5 * (high - low)).max(0.25 * high).max(top_hz / 64.0),
        );
        let spectrogram = zoomed(samples, rate_hz, (low - margin_hz, high + margin_hz), size)?;
        let panel = Panel::new((60.0, 8.0), size, &spectrogram, 0..spectrogram.columns())
            .starting_at(heard.onset_seconds);
        let mut canvas = Canvas::new(width, size.1 + 32.0);
        panel.draw(&mut canvas);
        let bands_hz = spectrogram.axes().frequencies_hz.as_deref().unwrap_or_default();
        let corner =
            |time: f64, hz: f64| (panel.x(time), panel.y(bands_hz.partition_point(|&own| own <= hz) as f64));
        canvas.outline(corner(span.onset_seconds, high), corner(span.offset_seconds, low), "#7df9ff", 2.0);
        let (svg, wav) = (canvas.svg("Spectrogram").into_string(), playback.wav(samples)?);
        Ok(Self { svg, wav, slowing: playback.slowing(), band_hz: (low, high) })
    }
}

/// The bins around those in which the samples `within` rise furthest over the usual level, or all if none rises.
fn band_of(samples: &[f32], within: std::ops::Range<usize>, rate_hz: u32) -> Result<(f64, f64)> {
    const LEAST_DB: f32 = 9.0;
    let plan = Stft::default().window_samples(512).plan::<f32>(rate_hz)?;
    let (magnitudes, hop) = (plan.magnitudes(samples)?, plan.hop_samples());
    // The bins over an encoder's cut-off hold next to nothing, so that anything would rise far over them.
    let floor = f64::from(1e-4 * magnitudes.max()) + 1e-20;
    let rises = Vec::from_iter(magnitudes.row_iter().map(|bin| {
        let (all, inside) =
            (Vec::from_iter(bin.iter().map(|&it| f64::from(it))), within.start / hop..within.end / hop + 1);
        let power = all[inside.clone()].iter().map(|it| it * it).sum::<f64>() / inside.len() as f64;
        20.0 * (power.sqrt() / (quantile(all, 0.3) + floor) + 1.0).log10() as f32
    }));
    let near = |bin: usize| &rises[bin.saturating_sub(2)..(bin + 3).min(rises.len())];
    let rises =
        Vec::from_iter((0..rises.len()).map(|bin| near(bin).iter().sum::<f32>() / near(bin).len() as f32));
    let (best, bin_hz) = (most_probable(&rises), f64::from(rate_hz) / 512.0);
    if rises[best] < LEAST_DB + 2.0 {
        return Ok((0.0, f64::from(rate_hz) / 2.0));
    }
    let is_out = |&rise: &f32| rise < LEAST_DB + 0.3 * (rises[best] - LEAST_DB);
    // The partials of one sound lie apart.
    let is_peak = |&rise: &f32| rise >= LEAST_DB + 0.7 * (rises[best] - LEAST_DB);
    let [lowest, highest] =
        [rises.iter().position(is_peak), rises.iter().rposition(is_peak)].map(|bin| bin.unwrap_or(best));
    let first = rises[..lowest].iter().rposition(is_out).unwrap_or(0);
    let last = rises[highest..].iter().position(is_out).map_or(rises.len() - 1, |bins| highest + bins);
    Ok((first as f64 * bin_hz, last as f64 * bin_hz))
}

/// The bins within `band_hz`, with a window that is as sharp in time as in frequency at this `size`, and levels that
/// spread from the background to the loudest over all colours.
fn zoomed(samples: &[f32], rate_hz: u32, (low, high): (f64, f64), size: (f64, f64)) -> Result<Clips> {
    let (rate, shown_hz) = (f64::from(rate_hz), high.min(f64::from(rate_hz) / 2.0) - low.max(0.0));
    let window = ((2.0 * samples.len() as f64 * rate * size.1 / (shown_hz * size.0)).sqrt() as usize)
        .clamp(128, 1 << 15);
    let hop = (samples.len() / size.0 as usize).clamp(1, window / 2);
    let stft =
        Stft::default().window_samples(window).hop_samples(hop).fft_samples(2 * window.next_power_of_two());
    let plan = stft.plan::<f32>(rate_hz)?;
    let bins_hz = plan.axes().frequencies_hz.as_deref().unwrap_or_default();
    let kept = bins_hz.partition_point(|&hz| hz < low)..bins_hz.partition_point(|&hz| hz <= high);
    let magnitudes: DMatrix<f32> = plan.magnitudes(samples)?.rows_range(kept.clone()).into();
    let loudest = magnitudes.max().max(f32::MIN_POSITIVE);
    let background = quantile(magnitudes.iter().step_by(7).map(|&it| f64::from(it)).collect(), 0.2) as f32;
    let range_db = (20.0 * (loudest / background).log10()).clamp(30.0, RANGE_DB);
    let axes = Axes::new(plan.axes().hop_seconds).with_frequencies_hz(bins_hz[kept].to_vec());
    Clips::single(magnitudes.map(|it| (it / loudest).powf(RANGE_DB / range_db)), axes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use sonodict_core::Random;

    #[test]
    fn the_band_is_found_and_only_a_high_sound_is_slowed() {
        let reader = Reader::new(Default::default(), Default::default()).unwrap();
        for (rate_hz, hz, slowing) in [(16_000, 3000.0, 1), (192_000, 2000.0, 1), (240_000, 45_000.0, 10)] {
            let (mut random, rate) = (Random::new(0, 0), f64::from(rate_hz));
            let tone = |time: f64| {
                if (2.0..2.1).contains(&time) { (std::f64::consts::TAU * hz * time).sin() } else { 0.0 }
            };
            let samples =
                (0..4 * rate_hz).map(|at| tone(f64::from(at) / rate) as f32 + 0.3 * random.normal::<f32>());
            let input = Input::samples(samples.collect(), rate_hz);
            let closeup = Closeup::new(&reader, &input, Span::new(2.0, 2.1), None, 800).unwrap();
            let (low, high) = closeup.band_hz;
            assert!(low < hz && hz < high && high - low < rate / 16.0, "{low} to {high} Hz");
            assert_eq!(closeup.slowing, slowing);
            assert!((closeup.wav.len() as f64 / 2.0 / rate.min(24_000.0) - 3.0).abs() < 0.05);
            assert!(Closeup::new(&reader, &input, Span::new(5.0, 6.0), None, 800).is_err());
        }
    }
}
