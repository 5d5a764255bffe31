//! A picture of why a model gives a label: the evidence on the spectrogram, and the training clips most alike.

use crate::plot::canvas::{Anchor, Canvas, Style};
use crate::plot::colours::{AGAINST, FOR, GRID, MUTED};
use crate::plot::image::Image;
use crate::plot::panel::Panel;
use crate::plot::picture::{Picture, draw_scale};
use crate::text::{shorten, shorten_path};
use sonodict_model::Explanation;
use std::ops::Range;

/// The left edge and the width of the spectrograms.
const MAIN: (f64, f64) = (76.0, 700.0);
/// The left edge and the width of the column beside them.
const SIDE: (f64, f64) = (816.0, 284.0);
/// The baseline of the first headings.
const TOP: f64 = 96.0;

/// The spectrogram of the recording called `name`, the same in grey under the evidence for and against the label,
/// the probabilities, and the training clips that are most alike. A long recording also gets a closer view of
/// its strongest window.
pub fn picture(explanation: &Explanation, name: &str) -> Picture {
    let Explanation { prediction, label, spectrogram, window, .. } = explanation;
    let (whole, zooms) = (0..spectrogram.columns(), 4 * window.len() <= spectrogram.columns());
    let mut canvas = Canvas::new(SIDE.0 + SIDE.1 + 20.0, if zooms { 820.0 } else { 600.0 });
    let title =
        format!("Why {}{}?", if *label == prediction.label { "" } else { "not " }, shorten(label, 50));
    canvas.text((MAIN.0, 40.0), Anchor::Start, Style::Headline, &title);
    canvas.text((MAIN.0, 62.0), Anchor::Start, Style::Label, &verdict(explanation, name));

    canvas.text((MAIN.0, TOP), Anchor::Start, Style::Title, "The recording");
    draw_scale(&mut canvas, (MAIN.0 + MAIN.1, TOP));
    Panel::new((MAIN.0, TOP + 10.0), (MAIN.1, 160.0), spectrogram, whole.clone()).draw(&mut canvas);
    let heading = match explanation.evidence.iter().any(|&own| own != 0.0) {
        true => "Evidence",
        false if explanation.classes.len() == 1 => "No evidence: the model has one label",
        false => "No evidence in this recording",
    };
    draw_evidence(&mut canvas, explanation, heading, 312.0..572.0, whole);
    if zooms {
        draw_evidence(&mut canvas, explanation, "The strongest window", 618.0..792.0, window.clone());
    }
    draw_probabilities(&mut canvas, explanation);
    draw_neighbours(&mut canvas, explanation);
    Picture::new(&canvas, &title)
}

fn verdict(Explanation { prediction, .. }: &Explanation, name: &str) -> String {
    let name = if name.is_empty() { "The recording".into() } else { shorten_path(name, 40) };
    let said = format!(
        "{name} is labelled {} ({}).",
        shorten(&prediction.label, 30),
        percent(prediction.confidence)
    );
    match prediction.novelty.filter(|&novelty| novelty > 1.0) {
        Some(novelty) => format!("{said} It is unlike the training clips: novelty {novelty:.1}."),
        None => said,
    }
}

fn percent(probability: f32) -> String {
    format!("{:.0} %", 100.0 * probability)
}

/// Draws the evidence in `frames`. `heights` runs from the heading's baseline to the panel's lower edge.
fn draw_evidence(
    canvas: &mut Canvas,
    explanation: &Explanation,
    heading: &str,
    heights: Range<f64>,
    frames: Range<usize>,
) {
    canvas.text((MAIN.0, heights.start), Anchor::Start, Style::Title, heading);
    let speaks_for = format!("for {}", shorten(&explanation.label, 30));
    let mut x = MAIN.0 + MAIN.1;
    for (colour, meaning) in [(AGAINST, "against"), (FOR, &speaks_for)] {
        x -= 16.0 + 7.0 * meaning.chars().count() as f64;
        canvas.rectangle((x, heights.start - 10.0), (11.0, 11.0), colour);
        canvas.text((x + 16.0, heights.start), Anchor::Start, Style::Label, meaning);
        x -= 16.0;
    }
    let (at, size) = ((MAIN.0, heights.start + 10.0), (MAIN.1, heights.end - heights.start - 10.0));
    Panel::new(at, size, &explanation.spectrogram, frames).paint(canvas, explanation.evidence.as_slice());
}

/// The most probable labels. The explained one is always among them.
fn draw_probabilities(canvas: &mut Canvas, Explanation { prediction, classes, label, .. }: &Explanation) {
    const SHOWN: usize = 4;
    let mut ranked = Vec::from_iter(classes.iter().zip(&prediction.probabilities));
    ranked.sort_by(|a, b| b.1.total_cmp(a.1));
    if let Some(rank) = ranked.iter().position(|own| own.0 == label).filter(|&rank| rank >= SHOWN) {
        ranked.swap(SHOWN - 1, rank);
    }
    canvas.text((SIDE.0, TOP), Anchor::Start, Style::Title, "Probability");
    for (rank, (class, &probability)) in ranked.into_iter().take(SHOWN).enumerate() {
        let y = TOP + 24.0 + 32.0 * rank as f64;
        canvas.text((SIDE.0, y), Anchor::Start, Style::Label, &shorten(class, 32));
        canvas.text((SIDE.0 + SIDE.1, y), Anchor::End, Style::Note, &percent(probability));
        canvas.rectangle((SIDE.0, y + 6.0), (SIDE.1, 7.0), GRID);
        let colour = if class == label { FOR } else { MUTED };
        canvas.rectangle((SIDE.0, y + 6.0), (SIDE.1 * f64::from(probability), 7.0), colour);
    }
}

fn draw_neighbours(canvas: &mut Canvas, Explanation { neighbours, label, .. }: &Explanation) {
    const HEADING: f64 = 266.0;
    const THUMBNAIL: (f64, f64) = (110.0, 66.0);
    canvas.text((SIDE.0, HEADING), Anchor::Start, Style::Title, "The most alike training clips");
    if neighbours.is_empty() {
        canvas.text((SIDE.0, HEADING + 22.0), Anchor::Start, Style::Note, "There are none to show.");
    }
    for (rank, clip) in neighbours.iter().enumerate() {
        let (x, y) = (SIDE.0 + THUMBNAIL.0 + 10.0, HEADING + 12.0 + 76.0 * rank as f64);
        let image = Image::of_levels(clip.thumbnail.as_slice(), clip.thumbnail.nrows(), THUMBNAIL);
        canvas.image((SIDE.0, y), THUMBNAIL, image);
        canvas.text((x, y + 16.0), Anchor::Start, Style::Label, &shorten(&clip.label, 23));
        let file = clip.name.rsplit(['/', '\\']).next().unwrap_or_default();
        canvas.text((x, y + 34.0), Anchor::Start, Style::Note, &shorten_path(file, 23));
        if clip.label == *label && rank > 0 && neighbours[..rank].iter().all(|nearer| nearer.label != *label)
        {
            canvas.text((x, y + 52.0), Anchor::Start, Style::Note, "nearest with this label");
        }
    }
}
