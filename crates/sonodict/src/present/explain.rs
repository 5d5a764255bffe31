//! A picture of which atoms, at which times, led a model to its label.

use crate::present::plot::axis::Axis;
use crate::present::plot::canvas::{Anchor, Canvas, GRID, MUTED, PALETTE, Style, shorten};
use crate::present::plot::spectrogram_png;
use crate::present::plot::spectrum::{Telling, spectrum, telling};
use sonodict_core::{Clips, Context, Result};
use sonodict_model::{Input, Model, Prediction};
use sonodict_pipeline::{Evidence, most_probable};

const ATOMS: usize = 8;
const WIDTH: f64 = 1000.0;
/// The pixels that time runs over, in the spectrogram and in every atom's row.
const TIME: (f64, f64) = (230.0, 850.0);
/// The pixels that an atom's spectrum runs over.
const FREQUENCY: (f64, f64) = (24.0, 180.0);
/// The top and the bottom of the spectrogram.
const SPECTROGRAM: (f64, f64) = (84.0, 284.0);
const FIRST_ROW: f64 = 340.0;
const ROW: f64 = 54.0;

/// Explains `model`'s label for `input`, as SVG.
///
/// Below the spectrogram come the atoms that speak most for the label. Each has its spectrum, its
/// activation over time, and its [effect](Evidence::effects). Of a recording that the model takes in
/// windows, the window that is surest of the label is shown. A model with no dictionary has no atoms to show.
///
/// ```
/// use sonodict::{Context, Recipe, explain, synthetic};
///
/// let (corpus, ctx) = (synthetic::Sounds::default().clips_per_class(3).corpus(0)?, Context::default());
/// let model = Recipe::named("tucker")?.train(&corpus, &ctx)?;
/// assert!(explain::svg(&model, &corpus.inputs()[0], &ctx)?.contains("atom"));
/// # Ok::<(), sonodict::Error>(())
/// ```
pub fn svg(model: &Model, input: &Input, ctx: &Context) -> Result<String> {
    let prediction = model.predict(input, ctx)?;
    let class = most_probable(&prediction.probabilities);
    let whole = model.spectrogram(input, ctx)?;
    let (first, window) = surest_window(model, &whole, class, ctx)?;
    let evidence = [model.evidence(&window)?];
    let atoms = telling(&evidence, class, ATOMS);

    let mut canvas = Canvas::new(WIDTH, FIRST_ROW + ROW * atoms.len() as f64 + 56.0);
    let [start, end, length] = [first, first + window.columns(), whole.columns()]
        .map(|frame| frame as f64 * whole.axes().hop_seconds);
    let name = match input {
        Input::File(path) => shorten(&path.file_name().unwrap_or_default().to_string_lossy(), 60) + ": ",
        _ => String::new(),
    };
    let shown = match end - start < length * (1.0 - 1e-9) {
        true => format!("{name}the surest {:.1} s of {length:.1} s", end - start),
        false => format!("{name}{length:.1} s"),
    };
    canvas.text((24.0, 60.0), Anchor::Start, Style::Note, &shown);
    draw_verdict(&mut canvas, model, &prediction);
    draw_spectrogram(&mut canvas, &window, (start, end))?;
    draw_atoms(&mut canvas, &evidence[0], &atoms);
    Ok(canvas.finish(&format!("Why this recording is labelled {}", prediction.label)))
}

/// The first frame and the values of the part of `whole` that gives `class` the highest probability.
fn surest_window(model: &Model, whole: &Clips, class: usize, ctx: &Context) -> Result<(usize, Clips)> {
    let frames = if model.cuts(whole.columns()) { model.window_frames() } else { whole.columns() };
    let window =
        |first| Clips::single(whole.matrix().columns(first, frames).into_owned(), whole.axes().clone());
    let (last, mut best) = (whole.columns() - frames, (0, f32::MIN));
    for first in (0..last).step_by(frames).chain([last]) {
        ctx.check_cancelled()?;
        let probability = model.pipeline().probabilities(&window(first)?)?[class];
        if probability > best.1 {
            best = (first, probability);
        }
    }
    Ok((best.0, window(best.0)?))
}

fn draw_verdict(canvas: &mut Canvas, model: &Model, prediction: &Prediction) {
    let headline = format!("{} ({:.0} %)", shorten(&prediction.label, 50), 100.0 * prediction.confidence);
    canvas.text((24.0, 40.0), Anchor::Start, Style::Headline, &headline);
    let mut ranked: Vec<_> = model.classes().iter().zip(&prediction.probabilities).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(a.1));
    for (rank, (label, &probability)) in ranked.into_iter().take(5).enumerate() {
        let (y, width) = (SPECTROGRAM.0 + 12.0 + 40.0 * rank as f64, FREQUENCY.1 - FREQUENCY.0 - 16.0);
        canvas.text((FREQUENCY.0, y), Anchor::Start, Style::Label, &shorten(label, 15));
        canvas.text(
            (FREQUENCY.0 + width, y),
            Anchor::End,
            Style::Note,
            &format!("{:.0} %", 100.0 * probability),
        );
        canvas.rectangle((FREQUENCY.0, y + 7.0), (width, 7.0), GRID);
        let colour = if rank == 0 { PALETTE[0] } else { MUTED };
        canvas.rectangle((FREQUENCY.0, y + 7.0), (width * f64::from(probability), 7.0), colour);
    }
}

fn draw_spectrogram(canvas: &mut Canvas, window: &Clips, seconds: (f64, f64)) -> Result<()> {
    let (top, bottom) = SPECTROGRAM;
    canvas.image((TIME.0, top), (TIME.1 - TIME.0, bottom - top), &spectrogram_png(window.matrix())?);
    let time = Axis::covering([seconds.0, seconds.1], TIME, false);
    for (value, label) in time.ticks(60.0) {
        canvas.line([(time.at(value), bottom), (time.at(value), bottom + 4.0)], MUTED, 1.0);
        canvas.text((time.at(value), bottom + 17.0), Anchor::Middle, Style::Note, &format!("{label} s"));
    }
    // Bands may follow any scale, so some of them are labelled with their own frequencies.
    let bands = window.rows();
    for band in (0..bands).step_by(bands.div_ceil(6)) {
        let y = bottom - (band as f64 + 0.5) / bands as f64 * (bottom - top);
        let label = match &window.axes().frequencies_hz {
            Some(hz) => format!("{:.0} Hz", hz[band]),
            None => format!("band {band}"),
        };
        canvas.line([(TIME.1, y), (TIME.1 + 4.0, y)], MUTED, 1.0);
        canvas.text((TIME.1 + 8.0, y + 4.0), Anchor::Start, Style::Note, &label);
    }
    Ok(())
}

fn draw_atoms(canvas: &mut Canvas, evidence: &[Evidence], atoms: &[Telling]) {
    let Some(strongest) = atoms.first() else {
        let why = match evidence {
            [] => "This model has no dictionary, so there are no atoms to show.",
            _ => "No single atom speaks for this label.",
        };
        return canvas.text((TIME.0, FIRST_ROW), Anchor::Start, Style::Label, why);
    };
    for (x, heading) in [(FREQUENCY.0, "Atom"), (TIME.0, "When it is active"), (TIME.1 + 24.0, "Effect")] {
        canvas.text((x, FIRST_ROW - 8.0), Anchor::Start, Style::Title, heading);
    }
    let spectra: Vec<_> = atoms.iter().map(|atom| spectrum(&evidence[atom.dictionary], atom.atom)).collect();
    let frequency = Axis::covering(spectra.iter().flatten().map(|point| point.0), FREQUENCY, true);
    for (row, (atom, spectrum)) in atoms.iter().zip(&spectra).enumerate() {
        let (colour, floor) = (PALETTE[row % PALETTE.len()], FIRST_ROW + ROW * (row + 1) as f64 - 6.0);
        canvas.line([(FREQUENCY.0, floor), (WIDTH - 24.0, floor)], GRID, 1.0);
        let up =
            Axis::covering(spectrum.iter().map(|point| point.1).chain([0.0]), (floor, floor - 40.0), false);
        canvas.line(
            spectrum.iter().map(|&(place, weight)| (frequency.at(place), up.at(weight))),
            colour,
            1.5,
        );

        let activation = evidence[atom.dictionary].activations.row(atom.atom).abs();
        let (spans, peak) = (activation.len(), f64::from(activation.max().max(f32::MIN_POSITIVE)));
        let each = spans.div_ceil((TIME.1 - TIME.0) as usize);
        let steps = (0..spans).step_by(each).flat_map(|first| {
            let end = spans.min(first + each);
            let y = floor - 40.0 * f64::from(activation.columns(first, end - first).max()) / peak;
            [first, end].map(|edge| (TIME.0 + (TIME.1 - TIME.0) * edge as f64 / spans as f64, y))
        });
        canvas.area(steps.chain([(TIME.1, floor), (TIME.0, floor)]), colour, 0.75);

        canvas.text(
            (TIME.1 + 24.0, floor - 22.0),
            Anchor::Start,
            Style::Note,
            &format!("{} {:+.2}", atom.name, atom.effect),
        );
        canvas.rectangle(
            (TIME.1 + 24.0, floor - 15.0),
            (100.0 * atom.effect / strongest.effect, 9.0),
            colour,
        );
    }
    let below = FIRST_ROW + ROW * atoms.len() as f64 + 9.0;
    for (value, label) in frequency.ticks(40.0) {
        canvas.text((frequency.at(value), below), Anchor::Middle, Style::Note, &label);
    }
    let unit = if evidence[strongest.dictionary].axes.frequencies_hz.is_some() { "Hz" } else { "row" };
    canvas.text((FREQUENCY.1 + 14.0, below), Anchor::Start, Style::Note, unit);
    let note = "An atom's effect is how far the label's log probability, relative to the mean over labels, falls when the atom is silenced.";
    canvas.text((FREQUENCY.0, below + 28.0), Anchor::Start, Style::Note, note);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Corpus, Pipeline, System};
    use sonodict_core::{DMatrix, Pool};
    use sonodict_factorize::Tucker2;
    use sonodict_linear::Logistic;

    /// A spectrogram that is loud in one band, in the frames `when`.
    fn tone(band: usize, frames: usize, when: std::ops::Range<usize>) -> Input {
        let loud = |row, frame| f32::from(row == band && when.contains(&frame));
        Input::Spectrogram(DMatrix::from_fn(4, frames, loud))
    }

    fn trained(features: Pipeline) -> Model {
        let corpus = Corpus::new(vec![tone(0, 10, 0..3), tone(3, 10, 7..10)], &["early", "<late>"]).unwrap();
        let system = System::new(sonodict_tfr::Cqt::default(), features.classifier(Logistic::default()));
        system.train(&corpus, &Context::default()).unwrap()
    }

    fn tucker() -> Model {
        trained(Pipeline::new().learned_featurizer(Tucker2::default().atoms(2).time_atoms(2)))
    }

    #[test]
    fn the_telling_atom_has_the_band_and_the_time_of_the_sound() {
        let (model, ctx) = (tucker(), Context::default());
        let evidence = [model.evidence(&model.spectrogram(&tone(3, 10, 7..10), &ctx).unwrap()).unwrap()];
        let late = model.classes().iter().position(|label| label == "<late>").unwrap();
        let atom = telling(&evidence, late, 1)[0].atom;
        assert_eq!(spectrum(&evidence[0][0], atom)[3], (3.0, 1.0));
        let active = evidence[0][0].activations.row(atom).map(|value| value > 0.1);
        assert_eq!(active.as_slice(), (0..10).map(|frame| frame >= 7).collect::<Vec<_>>());
    }

    #[test]
    fn a_long_recording_is_explained_by_its_surest_window_with_labels_escaped() {
        let (model, ctx) = (tucker(), Context::default());
        let input = tone(3, 40, 27..30);
        let late = model.classes().iter().position(|label| label == "<late>").unwrap();
        assert_eq!(
            surest_window(&model, &model.spectrogram(&input, &ctx).unwrap(), late, &ctx).unwrap().0,
            20
        );
        let picture = svg(&model, &input, &ctx).unwrap();
        assert!(picture.contains("the surest 0.6 s of 2.4 s") && picture.contains("&lt;late&gt; ("));
        assert!(!picture.contains("<late>"));
    }

    #[test]
    fn a_model_with_no_dictionary_says_so() {
        let model = trained(Pipeline::new().featurizer(Pool::default()));
        assert!(svg(&model, &tone(0, 1, 0..0), &Context::default()).unwrap().contains("no dictionary"));
    }
}
