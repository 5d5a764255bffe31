//! The hits of a search, to listen through.

use super::excerpt::Excerpt;
use super::layout::{Section, card};
use crate::plot::canvas::Canvas;
use crate::plot::colours::PALETTE;
use crate::text::{shorten, shorten_path};
use maud::{Markup, html};
use sonodict_core::{Context, Result, Span};
use sonodict_model::{Event, Input, Model};
use std::collections::BTreeMap;

/// The samples in all players together.
const SAMPLES: usize = 3_600_000;

/// An event that a search found, with its recording.
#[derive(Clone, Copy, Debug)]
pub struct ListedHit<'a> {
    /// The recording.
    pub input: &'a Input,
    /// What the page calls the recording. Two recordings need two names.
    pub name: &'a str,
    /// When it is, and how sure the search is.
    pub event: &'a Event,
}

impl Section {
    /// The `hits`, numbered, each with its spectrogram and a player. `model` reads each recording once.
    pub fn hits(hits: &[ListedHit], model: &Model, ctx: &Context) -> Result<Self> {
        let mut ranks_by_recording: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (rank, hit) in hits.iter().enumerate() {
            ranks_by_recording.entry(hit.name).or_default().push(rank);
        }
        let around = |&rank: &usize| {
            let (onset, offset) = (hits[rank].event.onset_seconds, hits[rank].event.offset_seconds);
            let margin = (0.25 * (offset - onset)).max(0.1);
            Span::new((onset - margin).max(0.0), offset + margin)
        };
        let mut cards = vec![Markup::default(); hits.len()];
        for ranks in ranks_by_recording.into_values() {
            let seconds = Vec::from_iter(ranks.iter().map(around));
            let excerpts = Excerpt::read(model, hits[ranks[0]].input, &seconds, SAMPLES / hits.len(), ctx)?;
            for (rank, excerpt) in ranks.into_iter().zip(excerpts) {
                cards[rank] = hit(rank + 1, &hits[rank], excerpt);
            }
        }
        let note = "A blue bar marks the hit. To judge hits for another round, open their CSV with “sonodict review”.";
        Ok(Self::new("Hits", note).wide().cards(cards))
    }
}

fn hit(number: usize, ListedHit { name, event, .. }: &ListedHit, excerpt: Excerpt) -> Markup {
    let (mut canvas, panel) = (Canvas::new(364.0, 146.0), excerpt.panel((54.0, 8.0), (294.0, 116.0)));
    panel.draw(&mut canvas);
    canvas.line(
        [event.onset_seconds, event.offset_seconds].map(|time| (panel.x(time), 3.0)),
        PALETTE[0],
        4.0,
    );
    let caption = html! {
        b { (number) "." }
        (format!(" {} at {:.2} s, with a confidence of {:.2}", shorten(&event.label, 40), event.onset_seconds, event.confidence))
        small { (shorten_path(name, 200)) }
    };
    card(caption, canvas.svg("Spectrogram"), excerpt.player)
}
