//! Runs a plan over samples as they come. A whole clip takes the same path.

use super::bank::{Scratch, ScratchSize, Timing};
use super::cascade::Cascade;
use super::decimate::{self, REACH};
use super::tape::Tape;
use crate::audio::{check_length, check_samples};
use sonodict_core::{DMatrix, Real, Result, check};
use sonodict_kernels::vectorized;
use std::sync::Arc;

/// The most samples that are taken in at a time, so that all rates work in cache.
const BLOCK: usize = 8192;
/// The most frames in those samples, which bounds the memory at very short hops.
const BLOCK_FRAMES: f64 = 1024.0;

/// Takes whole frames of magnitudes, one after another.
type Sink<'a, T> = &'a mut dyn FnMut(&[T]);

/// The transform of a signal that comes in blocks of any size. [`Plan::stream`](crate::Plan::stream) makes one.
///
/// However the samples are cut, the frames are bit for bit those of [`Plan::transform`](crate::Plan::transform).
/// Blocks of 65536 samples or more are the fastest.
///
/// [`process`](Self::process), [`flush`](Self::flush) and [`reset`](Self::reset) take no lock, start no thread,
/// and allocate only to report an error, so they can run in an audio callback. [`push`](Self::push) and
/// [`finish`](Self::finish) return a new matrix instead.
///
/// ```
/// # use sonodict_tfr::Cqt;
/// let tone: Vec<f32> = (0..16_000).map(|n| (n as f32 * 440.0 / 16e3 * std::f32::consts::TAU).cos()).collect();
/// let mut stream = Cqt::default().fmin_hz(220.0).plan(16_000)?.stream()?;
/// let mut level_at_440_hz = 0.0;
/// for block in tone.chunks(128) {
///     stream.process(block, |bands| level_at_440_hz = bands[12])?;
/// }
/// assert!((level_at_440_hz - 0.5).abs() < 0.01);
/// # Ok::<(), sonodict_tfr::Error>(())
/// ```
pub struct Stream<T: Real = f32> {
    cascade: Arc<Cascade<T>>,
    rates: Vec<Rate<T>>,
    samples: u64,
    /// The number of frames handed out.
    delivered: u64,
    /// The powers of the later frames, one frame after another. High bands are done before low ones.
    pending: Tape<T>,
    scratch: Scratch<T>,
}

/// The signal at one rate, and how far it has been analysed.
#[derive(Clone)]
struct Rate<T> {
    tape: Tape<T>,
    reach: i64,
    run: u64,
    frames: u64,
}

impl<T: Real> Rate<T> {
    /// The number of frames that no later sample can change. The last frame never is one, because its
    /// span ends with the signal.
    fn ready(&self, timing: Timing) -> u64 {
        let covered = ((self.tape.end() - self.reach) as f64 / timing.hop + 0.5) as u64;
        covered.min(timing.frames().saturating_sub(1))
    }
}

impl<T: Real> std::fmt::Debug for Stream<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Stream")
            .field("bands", &self.cascade.bands)
            .field("samples", &self.samples)
            .finish_non_exhaustive()
    }
}

impl<T: Real> Clone for Stream<T> {
    /// A stream at the same place in the signal, with as much memory set aside.
    fn clone(&self) -> Self {
        let (rates, pending) = (self.rates.clone(), self.pending.clone());
        let mut copy =
            Self { cascade: self.cascade.clone(), rates, pending, scratch: Scratch::default(), ..*self };
        copy.reserve();
        copy
    }
}

impl<T: Real> Stream<T> {
    /// A stream whose memory grows as it is needed.
    fn new(cascade: Arc<Cascade<T>>) -> Self {
        let rates = cascade.banks.iter().map(|bank| {
            let (reach, run) = bank.as_ref().map_or((0, 1), |bank| (bank.reach() as i64, bank.run() as u64));
            Rate { tape: Tape::default(), reach, run, frames: 0 }
        });
        let (rates, pending, scratch) = (rates.collect(), Tape::default(), Scratch::default());
        let mut stream = Self { cascade, rates, samples: 0, delivered: 0, pending, scratch };
        stream.reset();
        stream
    }

    /// A stream with all the memory that it will ever need.
    pub(super) fn preallocated(cascade: Arc<Cascade<T>>) -> Result<Self> {
        let mut stream = Self::new(cascade);
        let samples = (0..stream.rates.len()).map(|depth| stream.most_samples(depth) as f64).sum::<f64>();
        check::size(stream.cascade.bands, stream.most_pending_frames())?;
        check::size(1, (samples + stream.scratch_size().real as f64) as usize)?;
        stream.reserve();
        Ok(stream)
    }

    /// The spectrogram of a whole clip, whose samples are multiplied by `gain`.
    pub(super) fn transform(cascade: Arc<Cascade<T>>, samples: &[T], gain: T) -> Result<DMatrix<T>> {
        let mut stream = Self::new(cascade);
        check_length(samples.len() as u64)?;
        stream.collect(samples.len(), |stream, sink| {
            // Each block is checked just before it is used, so the clip is read from memory only once.
            for block in samples.chunks(stream.block()) {
                check_samples(block, gain, stream.samples)?;
                stream.feed(block, gain, sink);
            }
            stream.end(sink);
            Ok(())
        })
    }

    /// Takes the next samples, and calls `on_frame` with the bands of each frame that they complete. Samples that
    /// are refused leave the stream as it was.
    pub fn process(&mut self, samples: &[T], mut on_frame: impl FnMut(&[T])) -> Result<()> {
        let bands = self.cascade.bands;
        self.take(samples, &mut |frames| frames.chunks_exact(bands).for_each(&mut on_frame))
    }

    /// Ends the signal, calls `on_frame` for its remaining frames, and [resets](Self::reset) the stream.
    pub fn flush(&mut self, mut on_frame: impl FnMut(&[T])) {
        let bands = self.cascade.bands;
        self.end(&mut |frames| frames.chunks_exact(bands).for_each(&mut on_frame));
        self.reset();
    }

    /// As [`process`](Self::process), but returns the frames: bands x frames, perhaps with no column.
    pub fn push(&mut self, samples: &[T]) -> Result<DMatrix<T>> {
        self.collect(samples.len(), |stream, sink| stream.take(samples, sink))
    }

    /// Ends a clip, which must have samples, and returns its remaining frames.
    pub fn finish(mut self) -> Result<DMatrix<T>> {
        check_length(self.samples)?;
        self.collect(0, |stream, sink| {
            stream.end(sink);
            Ok(())
        })
    }

    /// Forgets the signal so far.
    pub fn reset(&mut self) {
        for (depth, rate) in self.rates.iter_mut().enumerate() {
            // Halving spreads the first samples to before the signal's start.
            rate.tape.restart(-rate.reach - 3 * REACH, if depth == 0 { 0 } else { -REACH });
            rate.frames = 0;
        }
        self.pending.restart(0, 0);
        (self.samples, self.delivered) = (0, 0);
    }

    /// The delay in samples: frame `t` has come by the time that `t * hop + latency` have been taken. It is half
    /// of the longest window and of a hop, and the delay of the filters that halve the rate.
    pub fn latency(&self) -> usize {
        let delay = |(depth, rate): (usize, &Rate<T>)| {
            (rate.reach + 1 + REACH) as f64 * 2f64.powi(depth as i32) - REACH as f64 + self.cascade.hop / 2.0
        };
        self.rates.iter().enumerate().map(delay).fold(self.cascade.hop + 1.0, f64::max).ceil() as usize
    }

    /// The frames that `work` hands out, while it takes `count` samples.
    fn collect(
        &mut self,
        count: usize,
        work: impl FnOnce(&mut Self, Sink<T>) -> Result<()>,
    ) -> Result<DMatrix<T>> {
        let frames = Timing { length: (self.samples + count as u64) as f64, ..self.timing() }.frames();
        let (bands, most) = (self.cascade.bands, (frames - self.delivered) as usize);
        check::size(bands, most)?;
        let mut values = Vec::new();
        work(self, &mut |frames| {
            values.reserve_exact(bands * most - values.len());
            values.extend_from_slice(frames);
        })?;
        Ok(DMatrix::from_vec(bands, values.len() / bands, values))
    }

    /// Takes `samples`, and hands out every frame that is ready.
    fn take(&mut self, samples: &[T], sink: Sink<T>) -> Result<()> {
        check_samples(samples, T::one(), self.samples)?;
        samples.chunks(self.block()).for_each(|block| self.feed(block, T::one(), sink));
        let timing = self.timing();
        let ready = self.rates.iter().enumerate().map(|(depth, rate)| rate.ready(timing.halved(depth)));
        self.deliver(ready.min().unwrap_or(timing.frames()), sink);
        Ok(())
    }

    /// Takes a `block` times `gain`, analyses whole runs of frames, and hands out those that all rates have done.
    fn feed(&mut self, block: &[T], gain: T, sink: Sink<T>) {
        self.samples += block.len() as u64;
        match self.rates.first_mut() {
            Some(rate) if gain == T::one() => rate.tape.append(block),
            Some(rate) => rate.tape.extend(block.iter().map(|&sample| sample * gain)),
            None => {}
        }
        for depth in 0..self.rates.len() {
            self.decimate(depth);
            let rate = &self.rates[depth];
            let waiting = rate.ready(self.timing().halved(depth)).saturating_sub(rate.frames);
            self.analyse(depth, rate.frames + waiting / rate.run * rate.run);
        }
        let done = self.rates.iter().map(|rate| rate.frames).min();
        self.deliver(done.unwrap_or(self.timing().frames()), sink);
    }

    /// Follows the signal with silence, and hands out all its frames.
    fn end(&mut self, sink: Sink<T>) {
        let timing = self.timing();
        for depth in 0..self.rates.len() {
            let rate = &mut self.rates[depth];
            rate.tape.pad_to(timing.halved(depth).length as i64 + 1 + rate.reach + 4 * REACH);
            self.decimate(depth);
        }
        self.deliver(timing.frames(), sink);
    }

    fn timing(&self) -> Timing {
        Timing { hop: self.cascade.hop, length: self.samples as f64 }
    }

    /// Passes what is new at the rate `depth` on to the next.
    fn decimate(&mut self, depth: usize) {
        if let [fast, slow, ..] = &mut self.rates[depth..] {
            self.cascade.decimator.advance(&fast.tape, &mut slow.tape, &mut self.scratch.real);
        }
    }

    /// Computes the bands of the rate `depth` up to frame `end`, and lets go of the samples behind them.
    fn analyse(&mut self, depth: usize, end: u64) {
        let (timing, bands) = (self.timing().halved(depth), self.cascade.bands as i64);
        let for_next = self.rates.get(depth + 1).map_or(i64::MAX, |next| 2 * next.tape.end() - REACH);
        let rate = &mut self.rates[depth];
        if let Some(bank) = &self.cascade.banks[depth] {
            for first in (rate.frames..end).step_by(rate.run as usize) {
                let frames = first..end.min(first + rate.run);
                let out = self.pending.padded(frames.start as i64 * bands..frames.end as i64 * bands);
                bank.analyse(&rate.tape, timing, frames, out, &mut self.scratch);
            }
        }
        rate.frames = rate.frames.max(end);
        rate.tape.release_before(for_next.min(timing.span(rate.frames).start as i64 - rate.reach));
    }

    /// Completes the frames up to `end`, and hands them out as magnitudes.
    fn deliver(&mut self, end: u64, sink: Sink<T>) {
        if end <= self.delivered {
            return;
        }
        (0..self.rates.len()).for_each(|depth| self.analyse(depth, end));
        let [from, to] = [self.delivered, end].map(|frame| frame as i64 * self.cascade.bands as i64);
        let values = self.pending.padded(from..to);
        vectorized!(|| values.iter_mut().for_each(|value| *value = value.sqrt()));
        sink(values);
        self.pending.release_before(to);
        self.delivered = end;
    }
}

/// The bounds on a stream's memory. A tape holds up to twice what is still needed, before it moves that down.
impl<T: Real> Stream<T> {
    /// The samples that are taken in at a time.
    fn block(&self) -> usize {
        ((BLOCK_FRAMES * self.cascade.hop) as usize).clamp(1, BLOCK)
    }

    fn most_samples(&self, depth: usize) -> usize {
        let (rate, hop) = (&self.rates[depth], self.timing().halved(depth).hop);
        let needed = (rate.run + 3) as f64 * hop + (2 * rate.reach + 4 * REACH) as f64;
        // The silence that ends the signal at a higher rate comes down to this one.
        let silence = self.rates[..=depth].iter().map(|rate| rate.reach + 8 * REACH).max().unwrap_or(0);
        (2.0 * needed) as usize + self.block().unbounded_shr(depth as u32) + silence as usize
    }

    fn most_pending_frames(&self) -> usize {
        let longest_run = self.rates.iter().map(|rate| rate.run).max().unwrap_or(0);
        let ahead = (self.latency() + self.block()) as f64 / self.cascade.hop + (longest_run + 3) as f64;
        (2.0 * ahead) as usize
    }

    fn scratch_size(&self) -> ScratchSize {
        let banks = self.cascade.banks.iter().enumerate();
        let sizes = banks
            .filter_map(|(depth, bank)| Some(bank.as_ref()?.scratch_size(self.timing().halved(depth).hop)));
        sizes.fold(ScratchSize { real: decimate::SCRATCH, complex: 0 }, |all, own| ScratchSize {
            real: all.real.max(own.real),
            complex: all.complex.max(own.complex),
        })
    }

    fn reserve(&mut self) {
        for depth in 0..self.rates.len() {
            let samples = self.most_samples(depth);
            self.rates[depth].tape.reserve(samples);
        }
        self.pending.reserve(self.most_pending_frames() * self.cascade.bands);
        self.scratch = Scratch::with_capacity(self.scratch_size());
    }
}
