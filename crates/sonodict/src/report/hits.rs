//! The page of a search.

use crate::detection::search::ranking::Ranking;
use sonodict_core::{Context, Error, Result};
use sonodict_model::{Input, short_names};
use sonodict_report::page::{ListedHit, Page, Section};

/// A page of the best 60 hits, shared among the sounds, each with its spectrogram and a player.
///
/// `archive` is the one that was searched. The recordings with hits are read again.
pub fn hits_html(ranking: &Ranking, archive: &[Input], title: &str, ctx: &Context) -> Result<String> {
    const SHOWN: usize = 60;
    let names = short_names(&Vec::from_iter(archive.iter().enumerate().map(|(index, input)| match input {
        Input::File(path) => path.display().to_string(),
        _ => format!("recording {index}"),
    })));
    let mut hits = Vec::new();
    let sounds = ranking.hits.chunk_by(|one, other| one.event.label == other.event.label);
    let each = SHOWN.div_ceil(sounds.clone().count().max(1));
    for hit in sounds.flat_map(|hits| hits.iter().take(each)) {
        let lacking = || Error::data("a hit is in no recording", "give the archive that was searched");
        let input = archive.get(hit.recording).ok_or_else(lacking)?;
        hits.push(ListedHit { input, name: &names[hit.recording], event: &hit.event });
    }
    let summary = format!("The best {} of {} hits.", hits.len(), ranking.hits.len());
    Ok(Page::new(title, &summary).sections([Section::hits(&hits, &ranking.model, ctx)?]).html())
}
