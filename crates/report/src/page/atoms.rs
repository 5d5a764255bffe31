//! Each class by its most telling atoms, beside the excerpts where they fire most.

use super::clip::{TestClip, loudest};
use super::layout::{MOST_CLASSES, Section, card};
use super::player::Playback;
use crate::plot::Chart;
use crate::plot::canvas::{Anchor, Canvas, Style};
use crate::plot::image::Image;
use crate::plot::panel::Panel;
use crate::text::{shorten, shorten_path};
use maud::{Markup, PreEscaped, html};
use rayon::prelude::*;
use sonodict_core::{Clips, Context, DMatrix, Result, Span};
use sonodict_model::Model;
use sonodict_pipeline::attribution::{AtomTotals, Dictionary, Pass};
use std::ops::Range;

/// The most clips that are read again.
const CLIPS: usize = 150;
/// The most clips of one class that are read again.
const CLIPS_OF_A_CLASS: usize = 8;
/// The most samples in all players together.
const SAMPLES: usize = 1_500_000;
const EXCERPT_SECONDS: f64 = 1.5;

/// One clip of a class, with what each step of the model made of it.
struct Example<'a> {
    clip: &'a TestClip<'a>,
    spectrogram: Clips,
    /// The frames that the model was given.
    window: Range<usize>,
    pass: Pass,
}

impl Section {
    /// For up to 100 classes of `model`, the atoms with the most evidence in a sample of their `clips`, beside the
    /// excerpts where those atoms fire most. The page calls `model` that of the first fold.
    pub fn atoms(clips: &[TestClip], model: &Model, ctx: &Context) -> Result<Self> {
        const HEADING: &str = "What each class sounds like to the model";
        let classes = model.classes().len().min(MOST_CLASSES);
        // The atoms of a class, and the excerpts of an atom. More classes get fewer, so the page does not grow.
        let shown = if classes <= 12 { 2 } else { 1 };
        let mut blocks = Vec::new();
        for (class, label) in model.classes().iter().enumerate().take(classes) {
            ctx.progress("report", class, classes)?;
            let examples = examples(clips, label, (CLIPS / classes).clamp(2, CLIPS_OF_A_CLASS), model, ctx)?;
            let Some(first) = examples.first() else { continue };
            let dictionaries = first.pass.dictionaries();
            if dictionaries.is_empty() {
                break;
            }
            let totals =
                examples.par_iter().map(|example| example.pass.totals_of_atoms(class, &dictionaries));
            let totals = totals.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
            let mut rows = Vec::new();
            for (dictionary, atom) in most_telling(&totals).into_iter().take(shown) {
                let peaks = totals.iter().map(|own| own[dictionary].peaks[atom]);
                let mut ranked = Vec::from_iter(examples.iter().zip(peaks).filter(|(_, peak)| *peak > 0.0));
                ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
                let mut row = vec![card(
                    name(&dictionaries, dictionary, atom),
                    picture(&dictionaries[dictionary], atom),
                    None,
                )];
                for (example, _) in ranked.into_iter().take(shown) {
                    let cells = example.pass.cells_of_peak(&dictionaries[dictionary], atom)?;
                    row.extend(excerpt(example, &cells, model, SAMPLES / (classes * shown * shown))?);
                }
                rows.push(html! { div.cards.atom.single[shown == 1] { @for card in row { (card) } } });
            }
            if !rows.is_empty() {
                blocks.push(html! { div { h3 { (shorten(label, 80)) } @for row in rows { (row) } } });
            }
        }
        ctx.progress("report", classes, classes)?;
        if blocks.is_empty() {
            return Ok(
                Self::new(HEADING, "The model has no dictionary whose atoms speak for a class.").wide()
            );
        }
        let note = "The atoms of the first fold's model that give a class the most evidence, and where they fire most in a sample of its clips.";
        Ok(Self::new(HEADING, note).wide().with(html! { div.classes { @for block in blocks { (block) } } }))
    }
}

/// Up to `most` clips of a label: those that were labelled rightly, if any were.
fn examples<'a>(
    clips: &'a [TestClip],
    label: &str,
    most: usize,
    model: &Model,
    ctx: &Context,
) -> Result<Vec<Example<'a>>> {
    let mut clips = Vec::from_iter(clips.iter().filter(|clip| clip.label == label));
    if clips.iter().any(|clip| clip.is_right()) {
        clips.retain(|clip| clip.is_right());
    }
    clips.sort_by_key(|clip| clip.name);
    clips.dedup_by_key(|clip| clip.name);
    let example = |&clip: &&'a TestClip| {
        let spectrogram = model.spectrogram(clip.input, ctx)?;
        let window = loudest(&spectrogram, model.window_frames());
        let frames = spectrogram.matrix().columns_range(window.clone()).into_owned();
        let pass = Pass::new(model.pipeline(), Clips::single(frames, spectrogram.axes().clone())?)?;
        Ok(Example { clip, spectrogram, window, pass })
    };
    // Neighbouring clips often come from one recording, so the sample is spread out.
    let sample = clips.par_iter().step_by(clips.len().div_ceil(most).max(1));
    sample.map(example).collect::<Vec<_>>().into_iter().collect()
}

/// The dictionary and the number of each atom that speaks for the class over all examples, strongest first.
fn most_telling(totals: &[Vec<AtomTotals>]) -> Vec<(usize, usize)> {
    let mut atoms = Vec::new();
    for (dictionary, first) in totals[0].iter().enumerate() {
        let sum = |atom: usize| totals.iter().map(|own| own[dictionary].evidence[atom]).sum::<f32>();
        atoms.extend((0..first.evidence.len()).map(|atom| (sum(atom), (dictionary, atom))));
    }
    atoms.sort_by(|a, b| b.0.total_cmp(&a.0));
    atoms.into_iter().filter(|atom| atom.0 > 0.0).map(|atom| atom.1).collect()
}

/// An atom is called by its column in its dictionary, and a patch's negative by that of the patch.
fn name(dictionaries: &[Dictionary], dictionary: usize, atom: usize) -> Markup {
    let Dictionary { atoms, are_patches, .. } = &dictionaries[dictionary];
    let name = match atom.checked_sub(atoms.len() / 2).filter(|&own| atoms[own] == -&atoms[atom]) {
        _ if !are_patches => format!("Atom {atom}"),
        Some(patch) => format!("Patch {patch}, inverted"),
        None => format!("Patch {atom}"),
    };
    html! { (name) @if dictionaries.len() > 1 { small { "of dictionary " (dictionary + 1) } } }
}

/// An atom of several frames is an image, and one of a single frame a curve.
fn picture(Dictionary { atoms, axes, are_patches, .. }: &Dictionary, atom: usize) -> Markup {
    let atom = &atoms[atom];
    if atom.ncols() > 1 || *are_patches {
        let mut canvas = Canvas::new(150.0, 138.0);
        canvas.image(
            (0.0, 4.0),
            (104.0, 104.0),
            Image::of_atom(atom.as_slice(), atom.nrows(), (104.0, 104.0)),
        );
        let size = format!("{} bands, {:.2} s", atom.nrows(), atom.ncols() as f64 * axes.hop_seconds);
        canvas.text((0.0, 124.0), Anchor::Start, Style::Note, &size);
        return canvas.svg("Atom");
    }
    let place = |row: usize| axes.frequencies_hz.as_ref().map_or(row as f64, |hz| hz[row]);
    let mut points =
        Vec::from_iter(atom.iter().enumerate().map(|(row, &weight)| (place(row), f64::from(weight))));
    // Stacked descriptors repeat the bands.
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let sums = points.chunk_by(|a, b| a.0 == b.0).map(|rows| (rows[0].0, rows.iter().map(|row| row.1).sum()));
    let chart = if axes.frequencies_hz.is_some() {
        Chart::new("", "Hz").logarithmic()
    } else {
        Chart::new("", "row")
    };
    let sums = Vec::from_iter(sums);
    let points = sums.iter().copied().step_by(sums.len().div_ceil(400));
    PreEscaped(chart.size(170, 156).including(0.0).line("", points).svg())
}

/// The run of rows or of columns that holds the middle 99 % of `masses`.
fn extent(masses: &[f32]) -> Range<usize> {
    let total: f32 = masses.iter().sum();
    let reaching = |share: f32| {
        let sums = masses.iter().scan(0.0, |sum, mass| Some(*sum + mass).inspect(|next| *sum = *next));
        sums.take_while(|&sum| sum < share * total).count().min(masses.len() - 1)
    };
    reaching(0.005)..reaching(0.995) + 1
}

/// The card of the surroundings of `cells`, with a box around them, unless all are zero.
fn excerpt(example: &Example, cells: &DMatrix<f32>, model: &Model, samples: usize) -> Result<Option<Markup>> {
    let Example { clip, spectrogram, window, .. } = example;
    let (cells, hop) = (cells.abs(), spectrogram.axes().hop_seconds);
    if !cells.sum().is_normal() {
        return Ok(None);
    }
    let (bands, frames) = (extent(cells.column_sum().as_slice()), extent(cells.row_sum().as_slice()));
    let frames = window.start + frames.start..window.start + frames.end;
    let playback = Playback::of(clip.input, spectrogram.axes());
    let seconds = EXCERPT_SECONDS.max(2.0 * frames.len() as f64 * hop);
    let seconds = playback.as_ref().map_or(seconds, |playback| seconds.min(playback.seconds(samples)));
    let count = ((seconds / hop) as usize).clamp(1, spectrogram.columns());
    let first = ((frames.start + frames.end).saturating_sub(count) / 2).min(spectrogram.columns() - count);

    let mut canvas = Canvas::new(220.0, 130.0);
    let panel = Panel::new((50.0, 4.0), (154.0, 104.0), spectrogram, first..first + count);
    panel.draw(&mut canvas);
    let corner = |frame: usize, band: usize| (panel.x(frame as f64 * hop), panel.y(band as f64));
    canvas.outline(corner(frames.start, bands.start), corner(frames.end, bands.end), "#22e0ff", 1.5);
    let heard = Span::new(first as f64 * hop, first as f64 * hop + seconds);
    let player = playback.map(|playback| playback.excerpt(model, clip.input, heard)).transpose()?;
    let caption = html! { small { (shorten_path(clip.name, 30)) } };
    Ok(Some(card(caption, canvas.svg("Where the atom fires most"), player)))
}
