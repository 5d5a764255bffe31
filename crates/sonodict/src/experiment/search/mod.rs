//! Search by example.

pub(crate) mod examples;
mod sample;
mod scan;

use crate::data::events::{Recording, all_of};
use examples::{Examples, Mark, Marked};
use rayon::prelude::*;
use sample::Powers;
use scan::{CANDIDATES, Peaks, scan};
use serde::Serialize;
use sonodict_core::{Context, Error, Result, Save, Settings, Span, State, check};
use sonodict_model::detector::{Finder, TimeScale};
use sonodict_model::{Event, FrontEnd, Input, InputSpec, Model, Reading};
use sonodict_supervised::search::{Candidate, Matcher, MatcherTrainer, Peak, WindowGrid};
use sonodict_tfr::{Cqt, CqtMode};
use std::collections::BTreeMap;

/// The least archive that shows what the sound is not, in lengths of the sound.
const ENOUGH_BACKGROUND: f64 = 50.0;
/// The confidence from which a hit that is left off the list gets a warning.
const LIKELY: f64 = 0.3;

sonodict_core::parameters! {
    /// Ranks the occurrences of a sound in an archive, from one to a few dozen [`Examples`].
    ///
    /// The examples are mixed into pieces of the archive, and a linear score learns to tell them from the
    /// pieces alone. It runs along the whole archive, and is then fitted again against its highest peaks.
    /// Memory does not grow with the archive.
    ///
    /// ```
    /// use sonodict::{Context, Examples, Input, Reading, Search};
    ///
    /// let chirp = |n: usize| (1e-4 * (n * n) as f32).sin();
    /// let night = (0..80_000).map(|n| if (48_000..52_000).contains(&n) { chirp(n - 48_000) } else { 0.0 });
    /// let examples = Examples::new("chirp").with_clip(Input::samples((0..4000).map(chirp).collect(), 8000));
    /// let archive = [Input::samples(night.collect(), 8000)];
    /// let found = Search::default().run(&examples, &archive, &Reading::default(), &Context::default())?;
    /// assert!((found.hits[0].event.onset_seconds - 6.0).abs() < 0.25);
    /// # Ok::<(), sonodict::Error>(())
    /// ```
    pub struct Search {
        /// The most hits.
        top: usize = 100,
        /// The length of an occurrence, within which there is one hit. By default it is the median example's.
        length_seconds: Option<f64> = None,
        /// The lowest frequency to listen to: by default 40 Hz, or nine octaves under the highest if that is
        /// more. Its key is `fmin`.
        #[serde(rename = "fmin")]
        fmin_hz: Option<f64> = None,
        /// The highest, by default just under half the lowest sample rate. Its key is `fmax`.
        #[serde(rename = "fmax")]
        fmax_hz: Option<f64> = None,
    }
}

impl Settings for Search {
    fn check(&self) -> Result<()> {
        check::within("top", self.top, 1..=usize::MAX)?;
        self.length_seconds.map_or(Ok(()), |seconds| check::within("length-seconds", seconds, 0.001..=3600.0))
    }
}

/// One occurrence that a [`Search`] found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hit {
    /// The place of its recording in the archive.
    pub recording: usize,
    /// When it is, and how sure the search is.
    pub event: Event,
}

/// The result of a [`Search`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Ranking {
    /// The best first.
    pub hits: Vec<Hit>,
    /// What was learned, as a detector. It has the [warnings](Model::warnings) of the search.
    pub model: Model,
    /// What is wrong with each recording that could not be read.
    pub faults: Vec<Error>,
}

impl Search {
    /// Searches `archive`, and goes on past its bad files. Ranges that `examples` marks as wrong are no hits.
    pub fn run(
        &self,
        examples: &Examples,
        archive: &[Input],
        reading: &Reading,
        ctx: &Context,
    ) -> Result<Ranking> {
        let (ranking, warnings) = ctx.recording(|ctx| {
            let prepared = self.prepare(examples, archive, reading, ctx)?;
            let (peaks, faults) = scan(&prepared.first, archive, &prepared.powers, ctx)?;
            prepared.rank(peaks, faults, ctx)
        })?;
        Ok(Ranking { model: ranking.model.with_warnings(warnings), ..ranking })
    }

    /// Carries out a [`PreparedSearch::order`] on some recordings, and warns of the bad ones.
    pub fn scan_part(order: &State, recordings: &[Input], reading: &Reading, ctx: &Context) -> Result<State> {
        scan::part(order, recordings, reading, ctx)
    }

    /// The first half of [`run`](Self::run), which learns from the examples and a sample of `archive`.
    pub fn prepare<'a>(
        &'a self,
        examples: &'a Examples,
        archive: &'a [Input],
        reading: &'a Reading,
        ctx: &Context,
    ) -> Result<PreparedSearch<'a>> {
        self.check()?;
        let (typical_seconds, mut rates_hz) = examples.measure(reading, ctx)?;
        let measures: Vec<_> = archive.par_iter().map(|input| input.measure(reading)).collect();
        rates_hz.extend(measures.iter().filter_map(|measure| measure.and_then(|(_, rate_hz)| rate_hz)));
        rates_hz.sort_unstable();
        rates_hz.dedup();
        let front_end = self.front_end(typical_seconds, &rates_hz, ctx);
        let (axes, powers) = (front_end.axes()?, Powers::new(front_end.clone(), reading)?);
        let bands = powers.bands;

        let sounds = powers.sounds(examples, ctx)?;
        let length_seconds = self.length_seconds.unwrap_or(typical_seconds);
        let lengths = sounds.iter().filter(|sound| sound.is_right()).map(|sound| sound.frames() as f64);
        let occurrence = axes.frames(length_seconds);
        let grid = WindowGrid::new(bands, occurrence.min(median(lengths.collect()) as usize), occurrence);
        let seconds =
            Vec::from_iter(measures.iter().map(|it| it.filter(|it| it.1.is_some()).map_or(0.0, |it| it.0)));
        let backgrounds = powers.backgrounds(archive, &seconds, grid.piece_frames(), ctx)?;
        if backgrounds.is_empty() {
            all_of(archive.iter().map(|input| powers.read(input, ctx, &mut |_| Ok(()))).collect())?;
            return Err(Error::data("there is no recording to search", "give at least one"));
        }
        let (total, enough) = (seconds.iter().sum::<f64>(), ENOUGH_BACKGROUND * length_seconds);
        if total < enough {
            ctx.warn(format!(
                "{total:.0} s are too little to learn the background from, so wrong hits may get a high confidence; search {enough:.0} s or more at once"
            ));
        }
        let learner = MatcherTrainer::new(grid, &sounds, &backgrounds, ctx)?;
        let spec =
            InputSpec::new(bands, axes, 1).front_end(front_end).channel(reading.channel).rates_hz(rates_hz);
        let bandwidths_hz = Vec::from_iter(backgrounds.iter().map(|powers| spec.bandwidth_of(powers)));
        let spec = spec.bandwidths_hz(bandwidths_hz);
        drop((sounds, backgrounds));

        let first = learner.first_matcher(ctx)?;
        Ok(PreparedSearch {
            search: self,
            examples,
            archive,
            reading,
            powers,
            learner,
            first,
            seconds,
            length_seconds,
            spec,
        })
    }

    /// The hop follows the examples' length, as that of the default recipe does.
    fn front_end(&self, typical_seconds: f64, rates_hz: &[u32], ctx: &Context) -> FrontEnd {
        let fmax_hz = self.fmax_hz.unwrap_or(0.48 * f64::from(rates_hz[0]));
        if self.fmax_hz.is_none() && rates_hz.len() > 1 {
            ctx.warn(format!(
                "the recordings differ in sample rate, so the search listens only up to {fmax_hz:.0} Hz"
            ));
        }
        let fmin_hz = self.fmin_hz.unwrap_or((fmax_hz / 512.0).max(40.0).min(fmax_hz / 8.0));
        let hop_ms = (9.0 * typical_seconds.sqrt()).round().clamp(4.0, 60.0);
        let cqt = Cqt::default().fmin_hz(fmin_hz).fmax_hz(fmax_hz).bands_per_octave(8).q_scale(1.0);
        cqt.mode(CqtMode::Energy).hop_seconds(hop_ms / 1000.0).into()
    }
}

/// A [`Search`] before its pass along the archive, which can then run in parts on other machines.
pub struct PreparedSearch<'a> {
    search: &'a Search,
    examples: &'a Examples,
    archive: &'a [Input],
    reading: &'a Reading,
    powers: Powers,
    learner: MatcherTrainer,
    first: Matcher,
    /// The length of each recording.
    seconds: Vec<f64>,
    length_seconds: f64,
    spec: InputSpec,
}

impl PreparedSearch<'_> {
    /// What [`Search::scan_part`] needs beside the recordings.
    pub fn order(&self) -> Result<State> {
        Ok(State::new("scan").with("front-end", &self.spec.front_end).with_part(self.first.save()?))
    }

    /// Ranks the results of [`Search::scan_part`], each with the place of its first recording in the archive.
    pub fn finish(self, parts: &[(usize, State)], ctx: &Context) -> Result<Ranking> {
        let peaks = scan::merge(parts, self.archive.len())?;
        self.rank(peaks, Vec::new(), ctx)
    }

    fn rank(self, peaks: Peaks, faults: Vec<Error>, ctx: &Context) -> Result<Ranking> {
        let Self { search, examples, archive, reading, learner, seconds, length_seconds, spec, .. } = self;
        let hop_seconds = spec.axes.hop_seconds;
        if peaks.len() == CANDIDATES && search.top > CANDIDATES {
            ctx.warn(format!(
                "a search ranks {CANDIDATES} hits at most; for more, save its model and use `detect`"
            ));
        }
        let times = |recording: usize, peak: &Peak| {
            let time = |frame: usize| (frame as f64 * hop_seconds).min(seconds[recording]);
            Span::new(time(peak.frames.start), time(peak.frames.end))
        };
        let mut marks = BTreeMap::new();
        let (recordings, mut candidates): (Vec<usize>, Vec<Candidate>) = peaks
            .into_iter()
            .map(|(recording, peak)| {
                let marks = marks.entry(recording).or_insert_with(|| examples.marks_in(&archive[recording]));
                let verdict =
                    marks.iter().rfind(|mark| mark.is_about(times(recording, &peak))).map(|mark| mark.right);
                (recording, Candidate { peak, verdict })
            })
            .unzip();
        let matcher = learner.refit(&mut candidates, ctx)?;

        let mut ranked = Vec::from_iter(recordings.into_iter().zip(candidates));
        ranked.retain(|(_, candidate)| candidate.verdict != Some(false));
        ranked.sort_by(|one, other| other.1.peak.score.total_cmp(&one.1.peak.score));
        let confident =
            |(_, candidate): &&(usize, Candidate)| f64::from(candidate.peak.confidence()) >= LIKELY;
        if let unlisted @ 1.. = ranked.iter().skip(search.top).filter(confident).count() {
            ctx.warn(format!(
                "the list is cut at {} hits, and at least {unlisted} more have a confidence of {LIKELY} or over; raise `--top` to see them",
                search.top
            ));
        }
        let hit = |(recording, Candidate { peak, .. })| {
            let span = times(recording, &peak);
            Hit { recording, event: Event::new(span, examples.label.clone(), peak.confidence()) }
        };
        let hits = ranked.into_iter().take(search.top).map(hit).collect();

        let scales = vec![TimeScale { pooled: 1, classes: vec![0], finder: Finder::Matcher(matcher) }];
        let settings =
            toml::to_string(&search.clone().length_seconds(Some(length_seconds)).top(Search::default().top));
        let model = Model::detector(scales, vec![examples.label.clone()], spec)?.with_recipe(settings.ok());
        Ok(Ranking { hits, model: model.with_reading(reading.clone()), faults })
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

impl Examples {
    /// The median length of the right examples, and the sample rates of all. It fails for a bad one.
    fn measure(&self, reading: &Reading, ctx: &Context) -> Result<(f64, Vec<u32>)> {
        let measure = |(index, Marked { input, marks, .. }): (usize, &Marked)| {
            let ranges = marks.iter().filter(|mark| mark.span.offset_seconds.is_finite());
            let ranges = ranges.map(|mark| (mark.span, self.label.clone()));
            Recording::new(input.clone(), ranges.collect(), index)?.measure(reading, ctx)
        };
        let measures = all_of(self.recordings.par_iter().enumerate().map(measure).collect())?;
        let lengths = self.recordings.iter().zip(&measures).flat_map(|(recording, &(seconds, _))| {
            let right = recording.marks.iter().filter(|mark| mark.right);
            right.map(move |&Mark { span, .. }| {
                (span.offset_seconds.min(seconds) - span.onset_seconds).max(0.02)
            })
        });
        let lengths: Vec<f64> = lengths.collect();
        if lengths.is_empty() {
            return Err(Error::data(
                "there is no example of the sound",
                "give a clip or a range that holds it",
            ));
        }
        Ok((median(lengths), measures.iter().map(|measure| measure.1).collect()))
    }
}
