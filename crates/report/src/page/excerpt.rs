//! A stretch of a long recording, as a picture and a player.

use super::player::Playback;
use crate::plot::canvas::Point;
use crate::plot::panel::Panel;
use maud::{Markup, html};
use sonodict_core::{Clips, Context, Result, Span};
use sonodict_model::{Input, Model};

pub(super) struct Excerpt {
    spectrogram: Clips,
    start_seconds: f64,
    pub player: Option<Markup>,
}

impl Excerpt {
    /// An excerpt for each span of `seconds`, from one pass over `input`. A player holds at most `samples`
    /// samples, from the middle of its excerpt.
    pub fn read(
        model: &Model,
        input: &Input,
        seconds: &[Span],
        samples: usize,
        ctx: &Context,
    ) -> Result<Vec<Self>> {
        let excerpt = |(audio, seconds): (sonodict_io::Audio, &Span)| {
            let sound = Input::samples(audio.samples.clone(), audio.rate_hz);
            let spectrogram = model.spectrogram(&sound, ctx).map_err(|error| input.blame(error))?;
            let player = Playback::of(&sound, spectrogram.axes()).map(|playback| {
                let heard = (playback.seconds(samples) * f64::from(audio.rate_hz)) as usize;
                let cut = audio.samples.len().saturating_sub(heard) / 2;
                let player = playback.player(&audio.samples[cut..audio.samples.len() - cut]);
                player.map(|player| html! { (player) @if cut > 0 { small { "The middle only" } } })
            });
            Ok(Self { spectrogram, start_seconds: seconds.onset_seconds, player: player.transpose()? })
        };
        model.reader().excerpts(input, seconds)?.into_iter().zip(seconds).map(excerpt).collect()
    }

    /// Its place on a canvas, with the times of the recording.
    pub fn panel(&self, at: Point, size: Point) -> Panel<'_> {
        Panel::new(at, size, &self.spectrogram, 0..self.spectrogram.columns()).starting_at(self.start_seconds)
    }
}
