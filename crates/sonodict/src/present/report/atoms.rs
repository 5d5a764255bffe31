//! Each class by its most telling atoms, beside the excerpts where they fire most.

use super::mistakes::loudest;
use super::page::{card, cards};
use super::player::{Playback, excerpts};
use crate::data::corpus::Corpus;
use crate::experiment::evaluation::Evaluation;
use crate::present::plot::Chart;
use crate::present::plot::canvas::{Anchor, Canvas, Style, escape, shorten, shorten_path};
use crate::present::plot::image::Image;
use crate::present::plot::panel::Panel;
use rayon::prelude::*;
use sonodict_core::{Clips, Context, DMatrix, Result};
use sonodict_model::Model;
use sonodict_pipeline::attribution::{AtomTotals, Dictionary, Pass};
use std::ops::Range;

/// The clips that are read again, in all and for one class.
const CLIPS: (usize, usize) = (150, 8);
/// The most samples in all players together.
const SAMPLES: usize = 1_500_000;
const EXCERPT_SECONDS: f64 = 1.5;

/// One clip of a class, on its way through the model.
struct Example {
    clip: usize,
    spectrogram: Clips,
    /// The frames that took the pass.
    window: Range<usize>,
    pass: Pass,
}

/// What is shown of each class. More classes get less each, so that the page does not grow.
struct Allowance {
    clips: usize,
    atoms: usize,
    excerpts: usize,
    samples: usize,
}

/// A block for each of the first `classes`, or nothing if the model has no dictionary.
pub(super) fn blocks(
    evaluation: &Evaluation,
    corpus: &Corpus,
    classes: usize,
    ctx: &Context,
) -> Result<String> {
    let (atoms, excerpts) = match classes {
        ..=12 => (2, 2),
        _ => (1, 1),
    };
    let (clips, samples) = ((CLIPS.0 / classes).clamp(2, CLIPS.1), SAMPLES / (classes * atoms * excerpts));
    let (allowance, mut html) = (Allowance { clips, atoms, excerpts, samples }, String::new());
    for (class, label) in evaluation.classes.iter().enumerate().take(classes) {
        ctx.progress("report", class, classes)?;
        let examples = examples(evaluation, corpus, label, allowance.clips, ctx)?;
        let Some(first) = examples.first() else { continue };
        let dictionaries = first.pass.dictionaries();
        if dictionaries.is_empty() {
            break;
        }
        let totals = examples.par_iter().map(|example| example.pass.totals_of_atoms(class, &dictionaries));
        let totals = totals.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
        let mut rows = String::new();
        for (dictionary, atom) in most_telling(&totals).into_iter().take(allowance.atoms) {
            let mut ranked =
                Vec::from_iter(examples.iter().zip(totals.iter().map(|own| own[dictionary].peaks[atom])));
            ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
            let mut row =
                card(&name(&dictionaries, dictionary, atom), &picture(&dictionaries[dictionary], atom), "");
            for (example, _) in ranked.into_iter().filter(|own| own.1 > 0.0).take(allowance.excerpts) {
                let cells = example.pass.cells_of_peak(&dictionaries[dictionary], atom)?;
                row += &excerpt(example, &cells, evaluation.model(), corpus, allowance.samples)?;
            }
            rows += &cards(if allowance.excerpts > 1 { "atom" } else { "atom single" }, row);
        }
        if !rows.is_empty() {
            html += &format!("<div class=\"class\"><h3>{}</h3>{rows}</div>\n", escape(&shorten(label, 80)));
        }
    }
    ctx.progress("report", classes, classes)?;
    Ok(html)
}

/// Up to `most` clips of a label. Those that were labelled rightly come first.
fn examples(
    evaluation: &Evaluation,
    corpus: &Corpus,
    label: &str,
    most: usize,
    ctx: &Context,
) -> Result<Vec<Example>> {
    let own =
        || evaluation.predictions.iter().filter(|answer| answer.label == label && answer.clip < corpus.len());
    let any_right = own().any(|answer| answer.predicted == label);
    let mut clips = Vec::from_iter(
        own().filter(|answer| !any_right || answer.predicted == label).map(|answer| answer.clip),
    );
    clips.sort_unstable();
    clips.dedup();
    let example = |&clip: &usize| {
        let model = evaluation.model();
        let spectrogram = model.spectrogram(&corpus.inputs()[clip], ctx)?;
        let window = loudest(&spectrogram, model.window_frames());
        let frames = spectrogram.matrix().columns_range(window.clone()).into_owned();
        let pass = model.pass(Clips::single(frames, spectrogram.axes().clone())?)?;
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
fn name(dictionaries: &[Dictionary], dictionary: usize, atom: usize) -> String {
    let Dictionary { atoms, are_patches, .. } = &dictionaries[dictionary];
    let name = match atom.checked_sub(atoms.len() / 2).filter(|&own| atoms[own] == -&atoms[atom]) {
        _ if !are_patches => format!("Atom {atom}"),
        Some(patch) => format!("Patch {patch}, inverted"),
        None => format!("Patch {atom}"),
    };
    if dictionaries.len() == 1 {
        name
    } else {
        format!("{name}<small>of dictionary {}</small>", dictionary + 1)
    }
}

/// An atom of several frames is an image, and one of a single frame a curve.
fn picture(Dictionary { atoms, axes, are_patches, .. }: &Dictionary, atom: usize) -> String {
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
    chart.size(170, 156).including(0.0).line("", sums.iter().copied().step_by(sums.len().div_ceil(400))).svg()
}

/// The run of rows or of columns that holds all but the ends of `masses`.
fn extent(masses: &[f32]) -> Range<usize> {
    let total: f32 = masses.iter().sum();
    let reaching = |share: f32| {
        let sums = masses.iter().scan(0.0, |sum, mass| Some(*sum + mass).inspect(|next| *sum = *next));
        sums.take_while(|&sum| sum < share * total).count().min(masses.len() - 1)
    };
    reaching(0.005)..reaching(0.995) + 1
}

/// The surroundings of `cells`, with a box around them.
fn excerpt(
    example: &Example,
    cells: &DMatrix<f32>,
    model: &Model,
    corpus: &Corpus,
    samples: usize,
) -> Result<String> {
    let Example { clip, spectrogram, window, .. } = example;
    let (cells, hop) = (cells.abs(), spectrogram.axes().hop_seconds);
    if !cells.sum().is_normal() {
        return Ok(String::new());
    }
    let (bands, frames) = (extent(cells.column_sum().as_slice()), extent(cells.row_sum().as_slice()));
    let frames = window.start + frames.start..window.start + frames.end;
    let playback = Playback::of(&corpus.inputs()[*clip], spectrogram.axes());
    let seconds = EXCERPT_SECONDS.max(2.0 * frames.len() as f64 * hop);
    let seconds = playback.as_ref().map_or(seconds, |playback| seconds.min(playback.seconds(samples)));
    let count = ((seconds / hop) as usize).clamp(1, spectrogram.columns());
    let first = ((frames.start + frames.end).saturating_sub(count) / 2).min(spectrogram.columns() - count);

    let mut canvas = Canvas::new(220.0, 130.0);
    let panel = Panel::new((50.0, 4.0), (154.0, 104.0), spectrogram, first..first + count);
    panel.draw(&mut canvas);
    let corner = |frame: usize, band: usize| (panel.x(frame as f64 * hop), panel.y(band as f64));
    canvas.outline(corner(frames.start, bands.start), corner(frames.end, bands.end), "#22e0ff", 1.5);
    let heard = first as f64 * hop..first as f64 * hop + seconds;
    let player = match playback {
        Some(playback) => playback.html(&excerpts(model.reader(), &corpus.inputs()[*clip], &[heard])?[0])?,
        None => String::new(),
    };
    let caption = format!("<small>{}</small>", escape(&shorten_path(&corpus.names()[*clip], 30)));
    Ok(card(&caption, &canvas.svg("Where the atom fires most"), &player))
}
