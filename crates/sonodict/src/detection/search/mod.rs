//! Search by example.

mod cut;
pub(crate) mod examples;
mod learn;
mod lessons;
pub(crate) mod ranking;
mod sample;
mod scan;

use super::archive::Archive;
use super::frames::Choice;
use super::index::{Index, Keys};
use super::thresholds;
use crate::data::marks::Presence;
use crate::recipe::Recipe;
use examples::{Examples, Known};
use learn::Learned;
use ranking::Ranking;
use sample::Sample;
use scan::{Tally, scan};
use sonodict_core::{Context, Error, Result, Save, Settings, State, check};
use sonodict_model::scorer::{Decoding, Scorer};
use sonodict_model::{Input, Model, Reading, TrainingData, registry};
use sonodict_supervised::windows::sigmoid;
use std::collections::HashMap;

/// The least archive that shows what the sound is not, in lengths of the sound.
const ENOUGH_BACKGROUND: f64 = 50.0;
/// The peaks of a class that are kept beyond its hits, to count those that the list leaves out.
const SPARE_PEAKS: usize = 1500;

sonodict_core::parameters! {
    /// Ranks the occurrences of some sounds in an archive, from one to a few dozen [`Examples`] of each.
    ///
    /// A linear score learns to tell the examples' windows from those of the archive and from made-up sounds, and runs
    /// along the whole archive. The archive's windows are kept in the cache, so the next search need not encode it.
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
    /// assert!((found.hits[0].event.middle_seconds() - 6.25).abs() < 0.5);
    /// # Ok::<(), sonodict::Error>(())
    /// ```
    pub struct Search {
        /// The most hits of each sound.
        top: usize = 100,
        /// The recipe whose steps before the classifier give a window's features. By default it is `windows`.
        #[serde(skip)]
        #[builder(into)]
        recipe: Option<Recipe> = None,
        /// The share of each sound's hits that should be right. It sets the thresholds of the model, from verdicts.
        #[builder(into)]
        precision: Option<f64> = None,
        /// The length of an occurrence, within which there is one hit. By default it is the median example's.
        /// One of under half a second also shortens the windows.
        length_seconds: Option<f64> = None,
        /// The lowest frequency to listen to. Its key is `fmin`.
        #[serde(rename = "fmin")]
        fmin_hz: Option<f64> = None,
        /// The highest, by default half the archive's sample rate. Its key is `fmax`.
        #[serde(rename = "fmax")]
        fmax_hz: Option<f64> = None,
    }
}

impl Settings for Search {
    fn check(&self) -> Result<()> {
        check::within("top", self.top, 1..=usize::MAX).and(thresholds::check_precision(self.precision))?;
        self.length_seconds.map_or(Ok(()), |seconds| check::within("length-seconds", seconds, 0.001..=3600.0))
    }
}

impl Search {
    /// Searches `archive`, and goes on past its bad files.
    pub fn run(
        &self,
        examples: &Examples,
        archive: &[Input],
        reading: &Reading,
        ctx: &Context,
    ) -> Result<Ranking> {
        let (ranking, warnings) = ctx.recording(|ctx| {
            let prepared = self.prepare(examples, archive, reading, ctx)?;
            let PreparedSearch { learned, sample, .. } = &prepared;
            let (tallies, faults) =
                scan(&learned.scorer, &sample.index, (archive, &sample.encoded), prepared.room(), ctx)?;
            Ok(Ranking { faults, ..prepared.rank(tallies, ctx)? })
        })?;
        Ok(Ranking { model: ranking.model.with_warnings(warnings), ..ranking })
    }

    /// Carries out a [`PreparedSearch::order`] on some recordings, and warns of the bad ones.
    pub fn scan_part(order: &State, recordings: &[Input], reading: &Reading, ctx: &Context) -> Result<State> {
        let (scorer, spec) = (Scorer::restore(order.part(0)?, &registry())?, order.get("input")?);
        let index = Index::new(scorer.encoder.clone(), &spec, reading, Keys::new(&spec, reading))?;
        let (tallies, faults) =
            scan(&scorer, &index, (recordings, &HashMap::new()), order.get("room")?, ctx)?;
        faults.iter().for_each(|fault| ctx.warn(format!("skipped {fault}")));
        Ok(State::new("peaks").with("tallies", &tallies))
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
        let labels = examples.labels();
        if labels.is_empty() {
            return Err(Error::data(
                "there is no example of the sound",
                "give a clip or a range that holds it",
            ));
        }
        let is_given = |label: &&String| examples.given().any(|(_, mark)| mark.label == **label);
        if let Some(label) =
            labels.iter().find(|label| !is_given(label)).filter(|_| labels.iter().any(|it| is_given(&it)))
        {
            ctx.warn(format!("`{label}` has verdicts and no example, and is sought as a sound of its own"));
        }
        let window_seconds =
            self.length_seconds.filter(|&seconds| seconds < 0.5).map(|seconds| (2.0 * seconds).max(0.16));
        let choice = Choice {
            recipe: self.recipe.as_ref(),
            fmin_hz: self.fmin_hz,
            fmax_hz: self.fmax_hz,
            window_seconds,
        };
        let archive = Archive::new(archive, &choice, reading)?;
        let sample = Sample::of(&archive, reading, ctx)?;
        let learned = learn::learn(examples, &labels, self.length_seconds, (&archive.frames, &sample), ctx)?;
        let (total, enough) = (archive.seconds(), enough_seconds(&learned.scorer));
        if total < enough {
            ctx.warn(format!(
                "{total:.0} s are too little to learn the background from, so the ranking may be poor; search {enough:.0} s or more at once"
            ));
        }
        Ok(PreparedSearch { search: self, examples, labels, archive, reading, sample, learned })
    }
}

/// A [`Search`] before its pass along the archive, which can then run in parts on other machines.
pub struct PreparedSearch<'a> {
    search: &'a Search,
    examples: &'a Examples,
    labels: Vec<String>,
    archive: Archive<'a>,
    reading: &'a Reading,
    sample: Sample,
    learned: Learned<'a>,
}

impl PreparedSearch<'_> {
    /// What [`Search::scan_part`] needs beside the recordings.
    pub fn order(&self) -> Result<State> {
        let order = State::new("scan").with("input", &self.archive.frames.spec).with("room", &self.room());
        Ok(order.with_part(self.learned.scorer.save()?))
    }

    /// Ranks the results of [`Search::scan_part`], each with the place of its first recording in the archive.
    pub fn finish(self, parts: &[(usize, State)], ctx: &Context) -> Result<Ranking> {
        let mut tallies = vec![Tally::default(); self.labels.len()];
        for (first, part) in parts {
            let own: Vec<Tally> = part.get("tallies")?;
            let mut peaks = own
                .iter()
                .enumerate()
                .flat_map(|(class, tally)| tally.best.iter().map(move |it| (class, it)));
            let fits = peaks.all(|(class, it)| {
                it.1.class == class && first.saturating_add(it.0) < self.archive.inputs.len()
            });
            part.check_shapes(fits && own.len() == tallies.len())?;
            tallies.iter_mut().zip(own).for_each(|(all, own)| all.add(own, *first, self.room()));
        }
        self.rank(tallies, ctx)
    }

    fn room(&self) -> usize {
        self.search.top.saturating_add(SPARE_PEAKS + self.examples.known().count())
    }

    fn rank(self, mut tallies: Vec<Tally>, ctx: &Context) -> Result<Ranking> {
        let room = self.room();
        let Self { search, examples, labels, archive, reading, sample, learned } = self;
        let Learned { mut scorer, trials, confirmed } = learned;
        let scarcity = (archive.seconds() / enough_seconds(&scorer)).ln().clamp(-1.5, 0.0) as f32;
        for ((tally, calibration), trials) in
            tallies.iter_mut().zip(&mut scorer.head.calibrations).zip(&trials)
        {
            tally.keep_best(room);
            let shift = commonness(tally, scarcity) * 10.0 / (10.0 + (trials.len() as f32).powi(2));
            calibration.intercept += shift;
            tally.best.iter_mut().for_each(|(_, found)| found.log_odds += shift);
        }
        let count = |label: &String, wanted: fn(&Known) -> bool| {
            examples.known().filter(|(_, known)| known.mark.label == *label && wanted(known)).count()
        };
        let mut training = TrainingData::new(
            archive.inputs.len(),
            labels.iter().map(|it| count(it, |own| own.verdict.is_none())).collect(),
        );
        let verdicts = |label| {
            (count(label, Known::is_confirmed), count(label, |own| own.mark.presence == Presence::Absent))
        };
        (training.seconds, training.verdicts) = (
            Some(archive.seconds()),
            labels.iter().filter(|_| examples.has_verdicts()).map(verdicts).collect(),
        );
        let settings = archive.frames.described(&search.clone().top(Search::default().top));
        let model = Model::of_scorer(
            scorer,
            labels,
            archive.frames.spec_of(sample.pieces.iter().map(Vec::as_slice)),
        )?;
        let model = model.with_recipe(settings).with_training_data(training).with_reading(reading.clone());
        let model = thresholds::store(model, &trials, search.precision, ctx)?;
        Ok(Ranking::new(model, &tallies, (examples, &confirmed), archive.inputs, search.top, ctx))
    }
}

fn enough_seconds(scorer: &Scorer) -> f64 {
    let lengths = scorer
        .classes
        .iter()
        .map(|it| if let Decoding::Peaks(seconds) = it.decoding { seconds } else { 0.0 });
    ENOUGH_BACKGROUND * lengths.fold(1e-3, f64::max)
}

/// What the share of the peaks that are the sound adds to the log odds of each: a lone one in a long archive is more
/// often chance than one of many. It is found by expectation and maximisation. Verdicts take its place.
///
/// `scarcity` is what too short an archive takes away.
fn commonness(tally: &Tally, scarcity: f32) -> f32 {
    /// The odds of the share at which it adds nothing, and the peaks with half that share that it starts from.
    const USUAL: f32 = 0.05;
    const PRIOR_PEAKS: f32 = 25.0;
    let best = &tally.best[..tally.best.len().min(SPARE_PEAKS)];
    (0..20).fold(scarcity, |shift, _| {
        let expected = best.iter().map(|(_, found)| sigmoid(found.log_odds + shift)).sum::<f32>();
        let share = (expected + PRIOR_PEAKS * USUAL / 2.0) / (tally.peaks as f32 + PRIOR_PEAKS);
        scarcity + (share / (1.0 - share) / USUAL).ln().clamp(-1.0, 4.0)
    })
}
