//! Runs a plan over samples as they come. A whole clip takes the same path.

use super::Plan;
use super::bank::{Bank, Timing};
use super::decimate::REACH;
use super::tape::Tape;
use sonodict_core::{DMatrix, Error, Real, Result, check};
use sonodict_kernels::vectorized;

/// Samples taken in at a time, so that all rates work in cache.
pub(super) const BLOCK: usize = 8192;
/// The largest sample whose power single precision can hold, with room for the filters' gain.
const LOUDEST: f64 = 1e18;

/// The transform of one clip that comes in pieces, in bounded memory.
///
/// However the samples are cut, the frames are bit for bit those of [`Plan::transform`]. A frame is
/// complete once its longest window has passed. Pieces of 65536 samples or more are the fastest.
///
/// ```
/// # use sonodict_tfr::Cqt;
/// let mut stream = Cqt::default().plan::<f32>(8000)?.stream()?;
/// let mut frames = 0;
/// for _second in 0..3 {
///     frames += stream.push(&[0.0; 8000])?.ncols();
/// }
/// assert_eq!(frames + stream.finish()?.ncols(), 150);
/// # Ok::<(), sonodict_core::Error>(())
/// ```
pub struct Stream<T: Real = f32> {
    plan: Plan<T>,
    levels: Vec<Level<T>>,
    samples: u64,
    /// The number of frames handed out.
    delivered: u64,
    /// The powers of the later frames. High bands are done before low ones.
    pending: Vec<T>,
    scratch: Vec<T>,
}

/// The signal at one rate, and how far it has been analysed.
struct Level<T> {
    tape: Tape<T>,
    reach: i64,
    frames: u64,
}

impl<T: Real> std::fmt::Debug for Stream<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Stream")
            .field("plan", &self.plan)
            .field("samples", &self.samples)
            .finish_non_exhaustive()
    }
}

impl<T: Real> Level<T> {
    /// The number of frames that no later sample can change. The last frame never is one, because its
    /// span ends with the signal.
    fn ready(&self, timing: Timing) -> u64 {
        let covered = ((self.tape.end() - self.reach) as f64 / timing.hop + 0.5) as u64;
        covered.min(timing.frames().saturating_sub(1))
    }
}

impl<T: Real> Stream<T> {
    pub(super) fn new(plan: Plan<T>) -> Self {
        let level = |(depth, bank): (usize, &Option<Box<dyn Bank<T>>>)| {
            let reach = bank.as_ref().map_or(0, |bank| bank.reach() as i64);
            // Halving spreads the clip's first samples to before its start.
            Level {
                tape: Tape::silent(-reach - 3 * REACH, if depth == 0 { 0 } else { -REACH }),
                reach,
                frames: 0,
            }
        };
        let levels = plan.parts.banks.iter().enumerate().map(level).collect();
        Self { plan, levels, samples: 0, delivered: 0, pending: Vec::new(), scratch: Vec::new() }
    }

    /// Takes the next samples, and returns the frames that they complete: bands x frames, perhaps with
    /// no column. Samples that are refused leave the stream as it was.
    pub fn push(&mut self, samples: &[T]) -> Result<DMatrix<T>> {
        self.check_room(samples.len())?;
        self.feed(samples, T::one())?;
        let timing = self.timing();
        let ready = self.levels.iter().enumerate().map(|(depth, level)| level.ready(timing.halved(depth)));
        Ok(self.deliver(ready.min().unwrap_or(timing.frames())))
    }

    /// Ends the clip, and returns its remaining frames.
    pub fn finish(mut self) -> Result<DMatrix<T>> {
        if self.samples == 0 {
            return Err(Error::data("there are no samples", "give a clip that holds audio"));
        }
        let timing = self.timing();
        for depth in 0..self.levels.len() {
            let level = &mut self.levels[depth];
            level.tape.pad_to(timing.halved(depth).length as i64 + 1 + level.reach + 4 * REACH);
            self.decimate(depth);
        }
        Ok(self.deliver(timing.frames()))
    }

    /// Takes `samples` times `gain`, and analyses whole runs of frames.
    pub(super) fn feed(&mut self, samples: &[T], gain: T) -> Result<()> {
        self.check(samples, gain)?;
        for block in samples.chunks(BLOCK) {
            self.samples += block.len() as u64;
            match self.levels.first_mut() {
                Some(level) if gain == T::one() => level.tape.append(block),
                Some(level) => {
                    level.tape.append(&block.iter().map(|&sample| sample * gain).collect::<Vec<_>>())
                }
                None => {}
            }
            for depth in 0..self.levels.len() {
                self.decimate(depth);
                let level = &self.levels[depth];
                let waiting = level.ready(self.timing().halved(depth)).saturating_sub(level.frames);
                let run = self.plan.parts.banks[depth].as_ref().map_or(1, |bank| bank.run() as u64);
                self.analyse(depth, level.frames + waiting / run * run);
            }
        }
        Ok(())
    }

    /// Requires that the frames of `count` more samples be few enough to hold.
    pub(super) fn check_room(&self, count: usize) -> Result<()> {
        let frames = Timing { length: (self.samples + count as u64) as f64, ..self.timing() }.frames();
        check::size(self.plan.parts.bands, (frames - self.delivered) as usize)
    }

    fn check(&self, samples: &[T], gain: T) -> Result<()> {
        let usable = |sample: &T| (*sample * gain).abs() <= T::of(LOUDEST);
        // The fold has no early exit, so the common, clean case runs as vector code.
        if vectorized(
            #[inline(always)]
            || samples.iter().fold(true, |all, sample| all & usable(sample)),
        ) {
            return Ok(());
        }
        let at = samples.iter().take_while(|sample| usable(sample)).count();
        Err(Error::data(
            format!("sample {} is {:e}", self.samples + at as u64, samples[at].as_f64()),
            format!("remove or replace samples that are NaN, infinite or beyond {LOUDEST:e}"),
        ))
    }

    fn timing(&self) -> Timing {
        Timing { hop: self.plan.parts.hop, length: self.samples as f64 }
    }

    /// Passes what is new at level `depth` on to the next.
    fn decimate(&mut self, depth: usize) {
        if let [fast, slow, ..] = &mut self.levels[depth..] {
            self.plan.parts.decimator.advance(&fast.tape, &mut slow.tape, &mut self.scratch);
        }
    }

    /// Computes the bands of level `depth` up to frame `end`, and lets go of the samples behind them.
    fn analyse(&mut self, depth: usize, end: u64) {
        let (timing, bands) = (self.timing().halved(depth), self.plan.parts.bands);
        let for_next = self.levels.get(depth + 1).map_or(i64::MAX, |next| 2 * next.tape.end() - REACH);
        let level = &mut self.levels[depth];
        if let Some(bank) = &self.plan.parts.banks[depth] {
            for first in (level.frames..end).step_by(bank.run()) {
                let frames = first..end.min(first + bank.run() as u64);
                let [from, to] =
                    [frames.start, frames.end].map(|frame| (frame - self.delivered) as usize * bands);
                self.pending.resize(to.max(self.pending.len()), T::zero());
                bank.analyse(&level.tape, timing, frames, &mut self.pending[from..to], &mut self.scratch);
            }
        }
        level.frames = level.frames.max(end);
        level.tape.release_before(for_next.min(timing.span(level.frames).start as i64 - level.reach));
    }

    /// Completes the frames up to `end`, and hands them out as magnitudes.
    fn deliver(&mut self, end: u64) -> DMatrix<T> {
        (0..self.levels.len()).for_each(|depth| self.analyse(depth, end));
        let (bands, frames) = (self.plan.parts.bands, (end - self.delivered) as usize);
        self.delivered = end;
        if frames == 0 {
            return DMatrix::zeros(bands, 0);
        }
        self.pending.resize(self.pending.len().max(bands * frames), T::zero());
        let later = self.pending.split_off(bands * frames);
        let mut values = std::mem::replace(&mut self.pending, later);
        sonodict_kernels::vectorized!(|| values.iter_mut().for_each(|value| *value = value.sqrt()));
        DMatrix::from_vec(bands, frames, values)
    }
}
