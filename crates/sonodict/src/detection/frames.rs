//! The frames that a scorer takes: their front end, a sample of them, and the encoder that is learned from it.

use super::lowest::Lowest;
use crate::data::corpus::Measures;
use crate::recipe::Recipe;
use rayon::prelude::*;
use sonodict_core::{Clips, Context, DMatrix, Error, Fit, Labelled, Random, Result, Targets, check};
use sonodict_model::scorer::Encoder;
use sonodict_model::{Input, InputSpec, Reader, Reading};
use sonodict_pipeline::FittedPipeline;
use sonodict_supervised::windows::{Synthesizer, Window};

/// The frames from one window to the next, unless their length is given.
const STEP_FRAMES: usize = 24;
/// Pieces come from this much of the start of a recording.
const PIECES_FROM_SECONDS: f64 = 600.0;
/// The blocks of made-up sounds that a head learns to reject.
const DECOY_BLOCKS: usize = 150;

/// The length of a recording in seconds, and the sample rate of audio.
pub(super) type Measure = (f64, Option<u32>);

/// What a user can choose of the windows.
pub(super) struct Choice<'a> {
    pub recipe: Option<&'a Recipe>,
    pub fmin_hz: Option<f64>,
    pub fmax_hz: Option<f64>,
    pub window_seconds: Option<f64>,
}

/// The highest sample rate that a tenth of the sound reaches, so that a few files at a low rate limit only themselves.
pub(super) fn usual_rate_hz(measures: &[Measure]) -> Option<u32> {
    let mut audio =
        Vec::from_iter(measures.iter().filter_map(|&(seconds, rate_hz)| Some((rate_hz?, seconds))));
    audio.sort_by_key(|own| std::cmp::Reverse(own.0));
    let mut wanted = 0.1 * audio.iter().map(|own| own.1).sum::<f64>();
    let is_enough = |own: &&(u32, f64)| {
        wanted -= own.1;
        wanted <= 0.0
    };
    audio.iter().find(is_enough).map(|own| own.0)
}

/// Some consecutive frames of a recording.
pub(super) struct Piece {
    pub recording: usize,
    pub first_frame: usize,
    pub frames: Vec<f32>,
}

pub(super) struct Frames {
    /// With its rules applied.
    pub recipe: Recipe,
    pub reader: Reader,
    pub spec: InputSpec,
    /// One without steps, which tells where the windows lie.
    pub grid: Encoder,
}

impl Frames {
    /// For recordings with these `measures`. If most are arrays, `array` is one of them.
    pub fn new(
        choice: &Choice,
        measures: &[Measure],
        array: Option<&Input>,
        reading: &Reading,
    ) -> Result<Self> {
        let mut recipe = choice.recipe.cloned().map_or_else(|| Recipe::named("windows"), Ok)?;
        for (key, hz) in [("front-end.fmin", choice.fmin_hz), ("front-end.fmax", choice.fmax_hz)] {
            recipe = hz.map_or(Ok(recipe.clone()), |hz| recipe.set(key, &format!("{hz:?}")))?;
        }
        let rate_hz = usual_rate_hz(measures).filter(|_| array.is_none());
        let clip_seconds = choice.window_seconds.or(Some(1.0));
        let adapted = Measures { clip_seconds, rate_hz: rate_hz.map(f64::from), ..Measures::default() };
        let recipe = recipe.adapted_to(adapted, |front_end| front_end.for_rate(rate_hz.unwrap_or(48_000)))?;
        let front_end = recipe.front_end()?;
        let reader = Reader::new(front_end.clone(), reading.clone())?.signed(true);
        let axes = array.map_or_else(|| front_end.axes(), |array| reader.axes(array))?;
        let bands = array.and_then(Input::array_shape).map(|shape| shape.0);
        let bands = bands.or(axes.frequencies_hz.as_ref().map(Vec::len)).unwrap_or(1);
        // Steps that merge or stride over up to four frames then meet the windows' edges.
        let step = |seconds: f64| {
            Some(axes.frames(seconds / 2.0)).map(|own| if own < 4 { own } else { own / 4 * 4 })
        };
        let step_frames = choice.window_seconds.and_then(step).unwrap_or(STEP_FRAMES);
        check::within("window-seconds", step_frames, 1..=1 << 14)?;
        let mut rates_hz = Vec::from_iter(measures.iter().filter_map(|measure| measure.1));
        rates_hz.sort_unstable();
        rates_hz.dedup();
        let spec = InputSpec::new(bands, axes.clone(), 2 * step_frames).rates_hz(rates_hz);
        let spec = spec.front_end(array.is_none().then_some(front_end)).channel(reading.channel);
        Ok(Self {
            recipe,
            reader,
            spec,
            grid: Encoder {
                pipeline: FittedPipeline::default(),
                step_frames,
                block_windows: Encoder::BLOCK_WINDOWS,
                bands,
                axes,
            },
        })
    }

    /// Up to `count` random blocks of the `recordings`, each with its number. Bad files are passed over.
    pub fn pieces(&self, recordings: &[(usize, &Input)], count: usize, ctx: &Context) -> Result<Vec<Piece>> {
        let (pieces, bands, length) = (Lowest::new(count), self.spec.bands, self.grid.block_frames());
        let (most, seed) = (self.spec.axes.frames(PIECES_FROM_SECONDS).max(length), ctx.random(3).bits());
        recordings.par_iter().for_each(|&(recording, input)| {
            let (mut random, mut waiting, mut first_frame) =
                (Random::new(seed, recording as u64), Vec::new(), 0);
            let mut offer = |frames: &[f32], first_frame: usize| {
                let piece = || Piece { recording, first_frame, frames: frames.to_vec() };
                pieces.offer((random.bits(), recording), 1, piece);
            };
            let read = read(&self.reader, &self.spec, input, ctx, &mut |frames| {
                waiting.extend_from_slice(frames);
                let mut whole = waiting.chunks_exact(length * bands);
                for piece in whole.by_ref() {
                    (first_frame < most).then(|| offer(piece, first_frame)).ok_or(Error::Cancelled)?;
                    first_frame += length;
                }
                waiting = whole.remainder().to_vec();
                Ok(())
            });
            if read.is_ok() && !waiting.is_empty() && (first_frame == 0 || 2 * waiting.len() > length * bands)
            {
                offer(&waiting, first_frame);
            }
        });
        ctx.check_cancelled().map(|()| pieces.into_values())
    }

    /// Fits the recipe's steps before its classifier on some `clips` of frames, with a class for each if it has any.
    pub fn encoder(&self, clips: &[&[f32]], targets: Option<Targets>, ctx: &Context) -> Result<Encoder> {
        let (bands, values) = (self.spec.bands, clips.concat());
        let matrix = DMatrix::from_vec(bands, values.len() / bands, values);
        let clips = Clips::new(matrix, clips.iter().map(|clip| clip.len() / bands), self.spec.axes.clone())?;
        let steps = self.recipe.pipeline::<f32>()?.before_classifier();
        let fitted = match targets {
            Some(targets) => steps.fit(&Labelled::new(clips, targets)?, ctx)?,
            None => steps.fit(&clips, ctx)?,
        };
        Ok(Encoder { pipeline: fitted.model, ..self.grid.clone() })
    }

    /// Blocks of made-up sounds. Every second one lies over one of `backgrounds`, if there are any.
    pub fn scenes(&self, backgrounds: &[&[f32]], count: usize, ctx: &Context) -> Result<Vec<Vec<f32>>> {
        let white = self.spec.front_end.as_ref().map(|front_end| front_end.white_noise()).transpose()?;
        let (synthesizer, seed) =
            (Synthesizer::new(self.spec.bands, &self.spec.axes, white.as_ref()), ctx.random(6).bits());
        let scene = |index: usize| {
            let (mut random, frames) = (Random::new(seed, index as u64), self.grid.block_frames());
            let mut powers =
                match (index % 2 == 1 && !backgrounds.is_empty()).then(|| random.below(backgrounds.len())) {
                    Some(at) => powers(backgrounds[at], self.spec.bands, frames, &mut random),
                    None => synthesizer.background(frames, &mut random),
                };
            synthesizer.add_scene(&mut powers, 2 * self.grid.step_frames, &mut random);
            magnitudes(powers)
        };
        Ok((0..count).into_par_iter().map(scene).collect())
    }

    /// The windows of each block of made-up sounds. There are none if `sample` is not magnitudes.
    pub fn decoys(
        &self,
        encoder: &Encoder,
        sample: &[Piece],
        backgrounds: &[&[f32]],
        ctx: &Context,
    ) -> Result<Vec<Vec<Window>>> {
        let count =
            if are_magnitudes(sample.iter().map(|piece| &piece.frames[..])) { DECOY_BLOCKS } else { 0 };
        let encode = |scene: &Vec<f32>| {
            let Encoder { step_frames, block_windows, bands, .. } = *encoder;
            let values = ((block_windows + 1) * step_frames + 2 * Encoder::MARGIN_FRAMES) * bands;
            let blocks = scene.windows(values).step_by(block_windows * step_frames * bands);
            Ok(blocks
                .map(|block| encoder.encode(block, Encoder::MARGIN_FRAMES, block_windows))
                .collect::<Result<Vec<_>>>()?
                .concat())
        };
        self.scenes(backgrounds, count, &ctx.fork(7))?.par_iter().map(encode).collect()
    }

    /// What a model of these frames takes, with the bandwidth of the narrowest of `sample`.
    pub fn spec_of<'a>(&self, sample: impl Iterator<Item = &'a [f32]>) -> InputSpec {
        let bandwidth_hz =
            |frames: &[f32]| self.spec.bandwidth_of(&Vec::from_iter(frames.iter().map(|x| x * x)));
        self.spec.clone().bandwidths_hz(sample.map(bandwidth_hz))
    }

    /// The text that a model keeps: its `settings` as comments, over its recipe.
    pub fn described(&self, settings: &impl serde::Serialize) -> Option<String> {
        let comments =
            String::from_iter(toml::to_string(settings).ok()?.lines().map(|line| format!("# {line}\n")));
        Some(comments + &self.recipe.to_toml())
    }
}

/// Gives the frames of `input` to `visit`, and refuses any that do not fit `spec`.
pub(super) fn read(
    reader: &Reader,
    spec: &InputSpec,
    input: &Input,
    ctx: &Context,
    visit: &mut dyn FnMut(&[f32]) -> Result<()>,
) -> Result<()> {
    if input.is_array()? == spec.front_end.is_some() {
        return Err(input.blame(Error::data("arrays and audio are mixed", "give only one of the two kinds")));
    }
    reader.for_each_block(input, ctx, &mut |block| {
        check::rows(block.nrows(), spec.bands)?;
        block
            .as_slice()
            .chunks(spec.bands << 12)
            .try_for_each(|frames| ctx.check_cancelled().and_then(|()| visit(frames)))
    })
}

/// Whether sounds can be mixed into frames like these.
pub(super) fn are_magnitudes<'a>(mut sample: impl Iterator<Item = &'a [f32]>) -> bool {
    sample.all(|frames| frames.iter().all(|&value| value >= 0.0))
}

/// The powers of `count` frames of `magnitudes`, from a random one on, and round again if they are too few.
pub(super) fn powers(magnitudes: &[f32], bands: usize, count: usize, random: &mut Random) -> Vec<f32> {
    let first = random.below((magnitudes.len() / bands).saturating_sub(count) + 1) * bands;
    magnitudes[first..].iter().cycle().take(count * bands).map(|x| (x * x).min(1e24)).collect()
}

pub(super) fn magnitudes(mut powers: Vec<f32>) -> Vec<f32> {
    powers.iter_mut().for_each(|power| *power = power.min(1e30).sqrt());
    powers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_files_at_another_rate_decide_nothing() {
        let mixed = [(2.0, Some(8000)), (200.0, Some(16_000)), (5.0, Some(96_000)), (9.0, None)];
        assert_eq!(usual_rate_hz(&mixed), Some(16_000));
        assert_eq!(usual_rate_hz(&[(100.0, Some(8000)), (30.0, Some(48_000))]), Some(48_000));
    }
}
