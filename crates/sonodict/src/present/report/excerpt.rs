//! A stretch of a long recording, as a picture and a player.

use super::player::Playback;
use crate::present::plot::canvas::Point;
use crate::present::plot::panel::Panel;
use sonodict_core::{Clips, Context, Result};
use sonodict_model::{Input, Model};
use std::ops::Range;

pub(super) struct Excerpt {
    spectrogram: Clips,
    start_seconds: f64,
    pub player: String,
}

impl Excerpt {
    /// Each of `seconds`, from one pass over `input`. A player has at most so many `samples`, from its middle.
    pub fn read(
        model: &Model,
        input: &Input,
        seconds: &[Range<f64>],
        samples: usize,
        ctx: &Context,
    ) -> Result<Vec<Self>> {
        let excerpt = |(audio, seconds): (sonodict_io::Audio, &Range<f64>)| {
            let sound = Input::samples(audio.samples.clone(), audio.rate_hz);
            let spectrogram = model.spectrogram(&sound, ctx).map_err(|error| input.blame(error))?;
            let player = Playback::of(&sound, spectrogram.axes()).map(|playback| {
                let heard = (playback.seconds(samples) * f64::from(audio.rate_hz)) as usize;
                let cut = audio.samples.len().saturating_sub(heard) / 2;
                let note = if cut > 0 { "<small>The middle only</small>" } else { "" };
                playback.html(&audio.samples[cut..audio.samples.len() - cut]).map(|html| html + note)
            });
            Ok(Self {
                spectrogram,
                start_seconds: seconds.start,
                player: player.transpose()?.unwrap_or_default(),
            })
        };
        model.reader().excerpts(input, seconds)?.into_iter().zip(seconds).map(excerpt).collect()
    }

    /// Its place on a canvas, with the times of the recording.
    pub fn panel(&self, at: Point, size: Point) -> Panel<'_> {
        Panel::new(at, size, &self.spectrogram, 0..self.spectrogram.columns()).starting_at(self.start_seconds)
    }
}
