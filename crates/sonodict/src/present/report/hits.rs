//! The hits of a search, to listen through.

use super::excerpt::Excerpt;
use super::page::{card, cards, page, section};
use crate::experiment::search::Ranking;
use crate::present::plot::canvas::{Canvas, PALETTE, escape, shorten_path};
use sonodict_core::{Context, Error, Result};
use sonodict_model::Input;
use std::collections::BTreeMap;

const SHOWN: usize = 60;
/// The samples in all players together.
const SAMPLES: usize = 3_600_000;

/// A page of the best 60 hits, each with its spectrogram and a player. It has no script, loads nothing, and
/// holds under 10 MB of sound.
///
/// `archive` is the one that was searched. The recordings with hits are read again.
pub fn hits_html(ranking: &Ranking, archive: &[Input], title: &str, ctx: &Context) -> Result<String> {
    let shown = &ranking.hits[..ranking.hits.len().min(SHOWN)];
    let mut by_recording: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    shown
        .iter()
        .enumerate()
        .for_each(|(rank, hit)| by_recording.entry(hit.recording).or_default().push(rank));

    let mut html = vec![String::new(); shown.len()];
    for (recording, ranks) in by_recording {
        let lacking = || Error::data("a hit is in no recording", "give the archive that was searched");
        let input = archive.get(recording).ok_or_else(lacking)?;
        let name = match input {
            Input::File(path) => escape(&shorten_path(&path.to_string_lossy(), 200)),
            _ => format!("recording {recording}"),
        };
        let around = |&rank: &usize| {
            let (onset, offset) = (shown[rank].event.onset_seconds, shown[rank].event.offset_seconds);
            let margin = (0.25 * (offset - onset)).max(0.1);
            (onset - margin).max(0.0)..offset + margin
        };
        let seconds = Vec::from_iter(ranks.iter().map(around));
        let excerpts = Excerpt::read(&ranking.model, input, &seconds, SAMPLES / shown.len(), ctx)?;
        for (rank, excerpt) in ranks.into_iter().zip(excerpts) {
            let (event, mut canvas) = (&shown[rank].event, Canvas::new(364.0, 146.0));
            let panel = excerpt.panel((54.0, 8.0), (294.0, 116.0));
            panel.draw(&mut canvas);
            canvas.line(
                [event.onset_seconds, event.offset_seconds].map(|time| (panel.x(time), 3.0)),
                PALETTE[0],
                4.0,
            );
            let caption = format!(
                "<b>{}.</b> At {:.2} s, with a confidence of {:.2}<small>{name}</small>",
                rank + 1,
                event.onset_seconds,
                event.confidence
            );
            html[rank] = card(&caption, &canvas.svg("Spectrogram"), &excerpt.player);
        }
    }
    let summary = format!("<p>The best {} of {} hits.</p>", shown.len(), ranking.hits.len());
    let note = "A blue bar marks the hit. The numbers are the rows of the CSV, in which a column <code>verdict</code> \
                takes <code>right</code> or <code>wrong</code> for another round.";
    Ok(page(title, &summary, &section("wide", "Hits", note, &cards("", html.concat()))))
}
