//! Groups the sounds of an archive that has no labels.

use super::archive::Archive;
use super::classes::sound_class;
use super::frames::Choice;
use super::index::{Index, Keys};
use super::lowest::Lowest;
use super::search::ranking::Hit;
use crate::recipe::Recipe;
use rayon::prelude::*;
use sonodict_core::{
    Clips, Context, DMatrix, Error, Fit, Random, Result, Settings, Span, Stage, check, most_probable,
};
use sonodict_factorize::{KMeans, Pca};
use sonodict_kernels::{normalize, normalize_columns, product, view, whitener};
use sonodict_model::scorer::Decoding;
use sonodict_model::{Event, Input, Reading};
use sonodict_supervised::windows::{Direction, Window};
use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The most windows that are grouped.
const WINDOWS: usize = 12_288;
/// A window in which nothing rises further over the background is silence or steady noise.
const LEAST_CONTRAST_DB: f32 = 8.0;
/// The principal axes that windows are compared on.
const AXES: usize = 200;

sonodict_core::parameters! {
    /// Groups the sounds of an archive by likeness, with the features and the index of a [`Search`](crate::Search).
    ///
    /// Windows in which something stands out are compared on their principal axes, half whitened, and grouped by
    /// spherical k-means. Memory does not grow with the archive.
    pub struct Discovery {
        /// The most groups.
        groups: usize = 40,
        /// The most members that are listed for a group.
        top: usize = 20,
        /// The recipe whose steps before the classifier give a window's features. By default it is `windows`.
        #[serde(skip)]
        #[builder(into)]
        recipe: Option<Recipe> = None,
        /// The lowest frequency to listen to. Its key is `fmin`.
        #[serde(rename = "fmin")]
        fmin_hz: Option<f64> = None,
        /// The highest, by default half the archive's sample rate. Its key is `fmax`.
        #[serde(rename = "fmax")]
        fmax_hz: Option<f64> = None,
    }
}

impl Settings for Discovery {
    fn check(&self) -> Result<()> {
        check::within("groups", self.groups, 1..=2000).and(check::within("top", self.top, 1..=usize::MAX))
    }
}

/// The result of a [`Discovery`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Groups {
    /// Those of one group after another, from the largest, each with its most typical first. A member's label names
    /// its group, and its confidence is its likeness to the group's other members, from 0 to 1.
    pub members: Vec<Hit>,
    /// What is wrong with each recording that could not be read.
    pub faults: Vec<Error>,
}

/// A window, with its recording and its number there.
type Placed = (usize, usize, Window);

impl Discovery {
    /// Groups the sounds of `archive`, and goes on past its bad files.
    pub fn run(&self, archive: &[Input], reading: &Reading, ctx: &Context) -> Result<Groups> {
        self.check()?;
        let choice = Choice {
            recipe: self.recipe.as_ref(),
            fmin_hz: self.fmin_hz,
            fmax_hz: self.fmax_hz,
            window_seconds: None,
        };
        let archive = Archive::new(archive, &choice, reading)?;
        let (encoder, spec) = (archive.encoder(&archive.pieces(ctx)?, ctx)?, &archive.frames.spec);
        let index = Index::new(encoder, spec, reading, Keys::new(spec, reading))?;
        let (sounds, faults) = sounds(archive.inputs, &index, ctx)?;
        if sounds.is_empty() {
            ctx.warn("nothing in the recordings stands out from their background, so there are no groups");
            return Ok(Groups { members: Vec::new(), faults });
        }
        let points = points(&Vec::from_iter(sounds.iter().map(|sound| &sound.2)), ctx)?;
        let clustering =
            KMeans::default().atoms(self.groups.min(sounds.len().div_ceil(2))).spherical(true).restarts(4);
        let centres = clustering.fit(&Clips::from_columns(points.clone())?, ctx)?.model.centres().clone();
        let mut groups = vec![Vec::new(); centres.ncols()];
        for (at, likeness) in product(view(&centres).transpose(), view(&points)).column_iter().enumerate() {
            groups[most_probable(likeness.as_slice())].push(at);
        }
        groups.retain(|members| !members.is_empty());
        groups.sort_by_key(|members| std::cmp::Reverse(members.len()));

        let (mut listed, digits) = (Vec::new(), groups.len().to_string().len());
        for (number, members) in (1..).zip(&groups) {
            let foregrounds = members.iter().map(|&at| sounds[at].2.foreground(0..Window::CELLS));
            let band_hz = sound_class(Decoding::Runs, foregrounds, None, &spec.axes).band_hz;
            for (likeness, (recording, window, _)) in typical(members, &sounds, &points, self.top) {
                let Span { onset_seconds, offset_seconds } = index.encoder.span(*window);
                let span = Span::new(onset_seconds, offset_seconds.min(archive.measures[*recording].0));
                let event = Event::new(span, format!("group-{number:0digits$}"), likeness.clamp(0.0, 1.0));
                listed.push(Hit { recording: *recording, event: event.with_band_hz(band_hz), verdict: None });
            }
        }
        Ok(Groups { members: listed, faults })
    }
}

/// A random choice of the windows in which something stands out, and the errors of the bad files.
fn sounds(archive: &[Input], index: &Index, ctx: &Context) -> Result<(Vec<Placed>, Vec<Error>)> {
    let (sounds, done, seed) = (Lowest::new(WINDOWS), AtomicUsize::new(0), ctx.random(12).bits());
    let visit = |(recording, input): (usize, &Input)| {
        let (mut random, mut numbers) = (Random::new(seed, recording as u64), 0..);
        let pass = index.read(input, ctx, &mut |windows, _| {
            for (window, number) in
                windows.iter().zip(&mut numbers).filter(|own| own.0.contrast_db() >= LEAST_CONTRAST_DB)
            {
                sounds.offer((random.bits(), recording), 1, || (recording, number, window.clone()));
            }
            Ok(())
        });
        ctx.progress("files", done.fetch_add(1, Ordering::Relaxed) + 1, archive.len()).map(|()| pass.err())
    };
    let faults: Vec<Option<Error>> = archive.par_iter().enumerate().map(visit).collect::<Result<_>>()?;
    let mut sounds = sounds.into_values();
    sounds.retain(|sound| faults[sound.0].is_none());
    Ok((sounds, faults.into_iter().flatten().collect()))
}

/// A unit vector for each window, on the leading principal axes. Each axis is divided by the root of its deviation.
fn points(windows: &[&Window], ctx: &Context) -> Result<DMatrix<f32>> {
    let (vectors, mut random) = (Direction::fit(windows)?.of(windows), ctx.random(13));
    let axes = AXES.min(vectors.nrows()).min(windows.len().div_ceil(4));
    // Subspace iteration finds a space that holds those axes, at a small part of the cost of all.
    let mut points = DMatrix::from_fn(axes + axes / 4, windows.len(), |_, _| random.normal::<f32>());
    for _ in 0..3 {
        let basis = product(view(&vectors), view(&points).transpose());
        let mut gram = product(view(&basis).transpose(), view(&basis)).cast::<f64>();
        let jitter = 1e-6 * gram.trace() + 1e-30;
        (0..gram.nrows()).for_each(|at| gram[(at, at)] += jitter);
        let whitener = whitener(&gram)
            .ok_or_else(|| Error::data("the windows are not finite", "check the recordings"))?;
        let basis = product(view(&basis), view(&whitener.map(|entry| entry as f32)).transpose());
        points = product(view(&basis).transpose(), view(&vectors));
        ctx.check_cancelled()?;
    }
    let points = Clips::from_columns(points)?;
    let principal = Pca::default().atoms(Some(axes)).fit(&points, ctx)?.model;
    let (mut points, variances) = (principal.transform(&points)?.into_matrix(), principal.variances());
    for (mut row, variance) in points.row_iter_mut().zip(variances) {
        row *= (variance + 1e-3 * variances[0] + 1e-30).powf(-0.25) as f32;
    }
    normalize_columns(&mut points);
    Ok(points)
}

/// The `top` members that are most like those of the other recordings, with that likeness. No two overlap.
fn typical<'a>(
    members: &[usize],
    sounds: &'a [Placed],
    points: &DMatrix<f32>,
    top: usize,
) -> Vec<(f32, &'a Placed)> {
    let mut sums = HashMap::new();
    for &at in members {
        *sums.entry(sounds[at].0).or_insert_with(|| 0.0 * points.column(at)) += points.column(at);
    }
    let all = points.select_columns(members).column_sum();
    let likeness = |&at: &usize| {
        let mut others = if sums.len() > 1 { &all - &sums[&sounds[at].0] } else { all.clone() };
        normalize(others.as_mut_slice());
        (others.dot(&points.column(at)), &sounds[at])
    };
    let (mut ranked, mut chosen) =
        (Vec::from_iter(members.iter().map(likeness)), Vec::<(f32, &Placed)>::new());
    ranked.sort_by(|one, other| other.0.total_cmp(&one.0));
    for (likeness, sound) in ranked {
        if chosen.len() < top
            && chosen.iter().all(|(_, other)| other.0 != sound.0 || other.1.abs_diff(sound.1) > 1)
        {
            chosen.push((likeness, sound));
        }
    }
    chosen
}
