//! The clips that got another label than their own, to look at and listen to.

use super::clip::{TestClip, loudest};
use super::layout::{Section, card};
use super::player::Playback;
use crate::plot::canvas::Canvas;
use crate::plot::colours::PALETTE;
use crate::plot::panel::Panel;
use crate::text::{shorten, shorten_path};
use maud::{Markup, html};
use sonodict_core::{Context, Result, Span};
use sonodict_model::Model;
use std::collections::HashSet;

/// The clips shown in each of the two sections.
const SHOWN: usize = 9;
/// The most samples in a player: 5 s.
const SAMPLES: usize = 112_000;

impl Section {
    /// The likely mislabelled `clips` and the other mistakes, up to nine of each, with their spectrograms and
    /// players. `model` reads them again.
    pub fn mistakes(clips: &[TestClip], model: &Model, ctx: &Context) -> Result<Vec<Self>> {
        let mut wrong = Vec::from_iter(clips.iter().filter(|clip| !clip.is_right()));
        wrong.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        // Splits that overlap test a clip several times.
        let mut seen = HashSet::new();
        wrong.retain(|clip| seen.insert(clip.name));
        if wrong.is_empty() {
            return Ok(vec![Self::new("Mistakes", "Every clip got its label.").wide()]);
        }
        let (suspects, others): (Vec<_>, Vec<_>) =
            wrong.into_iter().partition(|clip| clip.confidence >= usual_confidence(clips, clip.predicted));
        let groups = [
            (
                "Likely mislabelled",
                "A model that never saw them is as sure of another label as it usually is when right.",
                suspects,
            ),
            ("Mistakes", "The most confident first.", others),
        ];
        let section = |(heading, note, clips): (&str, &str, Vec<&TestClip>)| {
            let cards = clips.iter().take(SHOWN).map(|clip| mistake(clip, model, ctx));
            let note = match clips.len() {
                ..=SHOWN => note.to_string(),
                all => format!("{note} These are {SHOWN} of {all}."),
            };
            Ok(Self::new(heading, &note).wide().cards(cards.collect::<Result<Vec<_>>>()?))
        };
        groups.into_iter().filter(|group| !group.2.is_empty()).map(section).collect()
    }
}

/// The mean confidence of the right answers for `label`. It is held between 0.6, which is more than a guess, and
/// 0.9, which is sure enough for any class.
fn usual_confidence(clips: &[TestClip], label: &str) -> f64 {
    let right = clips.iter().filter(|clip| clip.label == label && clip.is_right());
    let (sum, count) = right.fold((0.0, 0.0), |(sum, count), clip| (sum + clip.confidence, count + 1.0));
    if count > 0.0 { f64::clamp(sum / count, 0.6, 0.9) } else { 0.9 }
}

fn mistake(clip: &TestClip, model: &Model, ctx: &Context) -> Result<Markup> {
    ctx.check_cancelled()?;
    let spectrogram = model.spectrogram(clip.input, ctx)?;
    let (mut canvas, mut player) = (Canvas::new(364.0, 146.0), None);
    let panel = Panel::new((54.0, 8.0), (294.0, 116.0), &spectrogram, 0..spectrogram.columns());
    panel.draw(&mut canvas);
    if let Some(playback) = Playback::of(clip.input, spectrogram.axes()) {
        let (longest, hop) = (playback.seconds(SAMPLES), spectrogram.axes().hop_seconds);
        let frames = loudest(&spectrogram, (longest / hop).ceil() as usize);
        let start = frames.start as f64 * hop;
        if frames.len() < spectrogram.columns() {
            canvas.line([(panel.x(start), 3.0), (panel.x(start + longest), 3.0)], PALETTE[0], 4.0);
        }
        player = Some(playback.excerpt(model, clip.input, Span::new(start, start + longest))?);
    }
    let caption = html! {
        "Labelled " b { (shorten(clip.label, 60)) } ", predicted " b { (shorten(clip.predicted, 60)) }
        (format!(" ({:.0} %)", 100.0 * clip.confidence))
        small { (shorten_path(clip.name, 200)) ", fold " (shorten(clip.fold, 40)) }
    };
    Ok(card(caption, canvas.svg("Spectrogram"), player))
}
