//! Marked and found events over the spectrogram, where they differ most and where they agree most.

use super::excerpt::Excerpt;
use super::layout::{Section, card};
use crate::plot::canvas::{Anchor, Canvas, Style};
use crate::plot::colours::{GRID, MUTED, PALETTE};
use crate::text::{shorten, shorten_path};
use maud::{Markup, html};
use sonodict_core::{Context, Result, Span};
use sonodict_model::{Event, Input, Model};
use sonodict_pipeline::safeguards::quantile;
use std::collections::{BTreeMap, BTreeSet};

/// The stretches in each of the two sections.
const SHOWN: usize = 4;
/// The most samples in a player.
const SAMPLES: usize = 400_000;
/// The most classes that get a lane over a stretch.
const LANES: usize = 12;

/// A recording, and what a detector that was not trained on it found.
#[derive(Clone, Debug)]
pub struct TestRecording<'a> {
    /// Its sound.
    pub input: &'a Input,
    /// What the page calls it.
    pub name: &'a str,
    /// The events that a person marked, by onset.
    pub marked: Vec<Event>,
    /// The events that the detector found, by onset.
    pub found: &'a [Event],
}

/// A piece of a recording in which events start.
struct Stretch<'a> {
    recording: &'a TestRecording<'a>,
    seconds: Span,
    /// The events, marked or found, that overlap one of their class on the other side.
    matched: usize,
    unmatched: usize,
}

impl Section {
    /// The four stretches of `recordings` with the most mistakes, and the four with the most agreement. Each has
    /// both kinds of event over its spectrogram, and a player. `model` reads them again.
    pub fn events(recordings: &[TestRecording], model: &Model, ctx: &Context) -> Result<Vec<Self>> {
        let (mut stretches, mut sections) = (stretches(recordings), Vec::new());
        let mut show = |heading: &str, note: &str, count: fn(&Stretch) -> usize| -> Result<()> {
            stretches.sort_by_key(|stretch| std::cmp::Reverse(count(stretch)));
            let shown = stretches.iter().take(SHOWN).filter(|stretch| count(stretch) > 0).count();
            let cards = stretches.drain(..shown).map(|stretch| stretch.card(model, ctx));
            let cards = cards.collect::<Result<Vec<_>>>()?;
            let body = html! { div.cards.long { @for card in cards { (card) } } };
            sections.extend((shown > 0).then(|| Self::new(heading, note).wide().with(body)));
            Ok(())
        };
        let note = "The stretches with the most events that overlap none of their class on the other side. In \
                    each class's lane, marked events are grey and found ones blue.";
        show("Mistakes", note, |stretch| stretch.unmatched)?;
        let note = "The stretches with the most events that are both marked (grey) and found (blue).";
        show("Agreement", note, |stretch| stretch.matched)?;
        Ok(sections)
    }
}

fn duration(event: &Event) -> f64 {
    event.offset_seconds - event.onset_seconds
}

/// Cuts the recordings into stretches of about thirty events' length, and counts the events in each.
fn stretches<'a>(recordings: &'a [TestRecording]) -> Vec<Stretch<'a>> {
    let median = quantile(recordings.iter().flat_map(|own| &own.marked).map(duration).collect(), 0.5);
    let (length, slack) = ((30.0 * median).clamp(3.0, 300.0).round(), (0.25 * median).max(0.02));
    let mut stretches = Vec::new();
    for recording in recordings {
        let (marked, mut by_number) = (&recording.marked[..], BTreeMap::new());
        for (side, others) in [(marked, recording.found), (recording.found, marked)] {
            let longest = others.iter().map(duration).fold(0.0, f64::max);
            for event in side {
                let (start, end) = (event.onset_seconds - slack, event.offset_seconds + slack);
                let earlier = &others[..others.partition_point(|other| other.onset_seconds <= end)];
                let mut near =
                    earlier.iter().rev().take_while(|other| other.onset_seconds + longest >= start);
                let is_matched =
                    near.any(|other| other.label == event.label && other.offset_seconds >= start);
                // A mark may start just after the recording ends.
                let number = ((event.onset_seconds - 0.1) / length) as usize;
                let seconds = Span::new(
                    number as f64 * length,
                    (number + 1) as f64 * length + 0.1 + median.min(length),
                );
                let stretch = by_number.entry(number).or_insert(Stretch {
                    recording,
                    seconds,
                    matched: 0,
                    unmatched: 0,
                });
                *(if is_matched { &mut stretch.matched } else { &mut stretch.unmatched }) += 1;
            }
        }
        stretches.extend(by_number.into_values());
    }
    stretches
}

impl Stretch<'_> {
    fn card(&self, model: &Model, ctx: &Context) -> Result<Markup> {
        const LANE: f64 = 15.0;
        let Self { recording, seconds, .. } = self;
        let excerpt =
            Excerpt::read(model, recording.input, std::slice::from_ref(seconds), SAMPLES, ctx)?.remove(0);
        let is_within = |event: &&Event| {
            event.onset_seconds < seconds.offset_seconds && event.offset_seconds >= seconds.onset_seconds
        };
        let sides = [&recording.marked[..], recording.found]
            .map(|side| Vec::from_iter(side.iter().filter(is_within)));
        let labels = BTreeSet::from_iter(sides.iter().flatten().map(|event| &event.label));
        let top = 4.0 + LANE * labels.len().min(LANES) as f64;
        let (mut canvas, panel) =
            (Canvas::new(1100.0, top + 164.0), excerpt.panel((100.0, top), (980.0, 140.0)));
        panel.draw(&mut canvas);
        for (lane, label) in labels.into_iter().take(LANES).enumerate() {
            let y = 2.0 + LANE * lane as f64;
            canvas.text((94.0, y + 10.0), Anchor::End, Style::Note, &shorten(label, 14));
            canvas.line([(100.0, y + 6.0), (1080.0, y + 6.0)], GRID, 1.0);
            for (side, (y, colour)) in sides.iter().zip([(y, MUTED), (y + 7.0, PALETTE[0])]) {
                for event in side.iter().filter(|event| event.label == *label) {
                    let [left, right] = [event.onset_seconds, event.offset_seconds].map(|time| panel.x(time));
                    canvas.rectangle((left, y), ((right - left).max(2.0), 5.0), colour);
                }
            }
        }
        let caption = html! { small { (shorten_path(recording.name, 200)) } };
        Ok(card(caption, canvas.svg("Events over the spectrogram"), excerpt.player))
    }
}
