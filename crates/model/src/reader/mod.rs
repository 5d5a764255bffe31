//! From inputs to spectrograms.

#[cfg(feature = "audio")]
mod audio;

use crate::front_end::FrontEnd;
use crate::input::{Input, Reading};
use sonodict_core::{Axes, Clips, Context, DMatrix, Error, Result, check};
#[cfg(feature = "files")]
use sonodict_io::npy;
use sonodict_kernels::peak;
use sonodict_tfr::Plan;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

type Visit<'a> = &'a mut dyn FnMut(&DMatrix<f32>) -> Result<()>;

/// Gives the magnitude spectrogram of any [`Input`]. It plans once for each sample rate, and clones
/// share the plans.
///
/// ```
/// use sonodict_core::Context;
/// use sonodict_model::{FrontEnd, Input, Reader, Reading};
///
/// let reader = Reader::new(FrontEnd::default(), Reading::default())?;
/// let second = reader.spectrogram(&Input::samples(vec![0.0; 8000], 8000), &Context::default())?;
/// assert_eq!(second.columns(), second.axes().frames(1.0));
/// # Ok::<(), sonodict_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Reader {
    front_end: FrontEnd,
    axes: Axes,
    reading: Reading,
    /// The channel to take from a file that has several, where `reading` names none.
    #[cfg(feature = "audio")]
    preferred_channel: Option<usize>,
    /// Whether arrays may have values below zero.
    is_signed: bool,
    plans: Arc<Mutex<BTreeMap<u32, Plan>>>,
}

impl Reader {
    /// Checks the settings.
    pub fn new(front_end: FrontEnd, reading: Reading) -> Result<Self> {
        reading.frame_seconds.map_or(Ok(()), |hop| check::positive("frame-seconds", hop))?;
        Ok(Self {
            axes: front_end.axes()?,
            front_end,
            reading,
            #[cfg(feature = "audio")]
            preferred_channel: None,
            is_signed: false,
            plans: Arc::default(),
        })
    }

    #[cfg(feature = "audio")]
    pub(crate) fn preferring(self, preferred_channel: Option<usize>) -> Self {
        Self { preferred_channel, ..self }
    }

    /// Says whether arrays may have values below zero, as features that are not magnitudes do.
    #[must_use]
    pub fn signed(self, is_signed: bool) -> Self {
        Self { is_signed, ..self }
    }

    /// One that reads as this does, through the front end of `other`.
    pub(crate) fn beside(&self, other: &Self) -> Self {
        let Self { front_end, axes, plans, .. } = other.clone();
        Self { front_end, axes, plans, ..self.clone() }
    }

    pub(crate) fn with_reading(self, reading: Reading) -> Self {
        Self { reading, ..self }
    }

    /// How inputs are read.
    pub fn reading(&self) -> &Reading {
        &self.reading
    }

    /// What the rows and columns of the spectrogram of `input` stand for.
    pub fn axes(&self, input: &Input) -> Result<Axes> {
        Ok(if input.is_array()? { self.reading.array_axes() } else { self.axes.clone() })
    }

    /// The whole spectrogram, as one clip.
    pub fn spectrogram(&self, input: &Input, ctx: &Context) -> Result<Clips> {
        let read = || {
            if let Some(array) = input.array(self.is_signed)? {
                return Clips::single(array, self.reading.array_axes());
            }
            let (mut values, mut rows) = (Vec::new(), 1);
            self.for_each_block(input, ctx, &mut |block| {
                rows = block.nrows();
                values.extend_from_slice(block.as_slice());
                check::size(rows, values.len() / rows)
            })?;
            Clips::single(DMatrix::from_vec(rows, values.len() / rows, values), self.axes.clone())
        };
        read().map_err(|error| input.blame(error))
    }

    /// Gives the spectrogram to `visit` in blocks of frames, so that hours of audio need little memory.
    pub fn for_each_block(&self, input: &Input, ctx: &Context, visit: Visit) -> Result<()> {
        let mut read = || match (input, input.array(self.is_signed)?) {
            (_, Some(array)) => visit(&array),
            (Input::Samples { samples, rate_hz }, _) => self.stream_samples(samples, *rate_hz, ctx, visit),
            (Input::File(path), _) => self.stream_file(path, ctx, visit),
            (Input::Spectrogram(_), None) => Ok(()),
        };
        read().map_err(|error| input.blame(error))
    }

    fn plan(&self, rate_hz: u32) -> Result<Plan> {
        let mut plans = self.plans.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(plan) = plans.get(&rate_hz) {
            return Ok(plan.clone());
        }
        let plan = self.front_end.plan(rate_hz)?;
        plans.insert(rate_hz, plan.clone());
        Ok(plan)
    }

    fn stream_samples(&self, samples: &[f32], rate_hz: u32, ctx: &Context, visit: Visit) -> Result<()> {
        /// Short enough to answer a cancellation at once.
        const PIECE_SAMPLES: usize = 1 << 21;
        if samples.is_empty() {
            return Err(Error::data("there are no samples", "give at least one"));
        }
        let highest = if self.front_end.rescales() { peak(samples) } else { 0.0 };
        let mut pass = |mut frames: DMatrix<f32>| {
            rescale(frames.as_mut_slice(), highest);
            ctx.check_cancelled().and_then(|()| if frames.is_empty() { Ok(()) } else { visit(&frames) })
        };
        let plan = self.plan(rate_hz)?;
        if samples.len() <= PIECE_SAMPLES {
            return pass(plan.transform(samples)?);
        }
        let mut stream = plan.stream()?;
        samples.chunks(PIECE_SAMPLES).try_for_each(|piece| pass(stream.push(piece)?))?;
        pass(stream.finish()?)
    }

    #[cfg(not(feature = "audio"))]
    fn stream_file(&self, path: &std::path::Path, _: &Context, _: Visit) -> Result<()> {
        Err(Error::file(path, "this build has no reader for it", "turn on the `audio` feature"))
    }
}

/// Magnitudes are proportional to the samples, so dividing them by the peak rescales the audio.
fn rescale(magnitudes: &mut [f32], peak: f32) {
    if peak > 0.0 {
        magnitudes.iter_mut().for_each(|magnitude| *magnitude /= peak);
    }
}

impl Reading {
    fn array_axes(&self) -> Axes {
        self.frame_seconds.map_or_else(Axes::default, Axes::new)
    }
}

impl Input {
    /// The sample rate and the number of channels of audio that can be opened.
    pub fn audio_format(&self) -> Option<(u32, usize)> {
        match self {
            Self::Samples { rate_hz, .. } => Some((*rate_hz, 1)),
            #[cfg(feature = "audio")]
            Self::File(path) => sonodict_io::AudioReader::open(path, None)
                .ok()
                .map(|audio| (audio.rate_hz(), audio.channels())),
            _ => None,
        }
    }

    /// Whether this is a spectrogram already. It fails for a file that is not there.
    pub fn is_array(&self) -> Result<bool> {
        match self {
            #[cfg(feature = "files")]
            Self::File(path) => {
                path.metadata().map(|_| npy::is_npy(path)).map_err(|cause| Error::io(path, cause))
            }
            other => Ok(matches!(other, Self::Spectrogram(_))),
        }
    }

    /// The bands and frames of an array, from its header.
    pub fn array_shape(&self) -> Option<(usize, usize)> {
        match self {
            #[cfg(feature = "files")]
            Self::File(path) => npy::header(path).ok().map(|header| (header.rows, header.columns)),
            Self::Spectrogram(matrix) => Some(matrix.shape()),
            _ => None,
        }
    }

    /// The length in seconds, and the sample rate of audio. An unreadable file has neither.
    pub fn measure(&self, reading: &Reading) -> Option<(f64, Option<u32>)> {
        if let Some((_, frames)) = self.array_shape() {
            return Some((frames as f64 * reading.array_axes().hop_seconds, None));
        }
        let (samples, rate_hz) = match self {
            Self::Samples { samples, rate_hz } => (samples.len() as u64, *rate_hz),
            #[cfg(feature = "audio")]
            Self::File(path) => audio::length(path).ok()?,
            _ => return None,
        };
        (rate_hz > 0).then(|| (samples as f64 / f64::from(rate_hz), Some(rate_hz)))
    }

    fn array(&self, is_signed: bool) -> Result<Option<DMatrix<f32>>> {
        let array = match self {
            #[cfg(feature = "files")]
            Self::File(path) if npy::is_npy(path) => npy::read(path)?,
            Self::Spectrogram(matrix) => matrix.clone(),
            _ => return Ok(None),
        };
        if array.is_empty() || array.nrows() > sonodict_core::limits::BANDS {
            let problem = format!("its shape is {} x {}", array.nrows(), array.ncols());
            return Err(Error::data(
                problem,
                format!("give 1 to {} bands x frames", sonodict_core::limits::BANDS),
            ));
        }
        check::finite(array.as_slice(), array.nrows())?;
        if is_signed {
            return Ok(Some(array));
        }
        check::nonnegative("a clip", array.as_slice(), array.nrows()).map_err(|_| {
            let problem = format!("it holds negative values, down to {}", array.min());
            Error::data(problem, "give magnitudes: decibels are not magnitudes, so convert with 10^(dB/20)")
        })?;
        Ok(Some(array))
    }
}
