//! A page, its sections, and the cards in them.

use crate::plot::Chart;
use maud::{DOCTYPE, Markup, PreEscaped, html};

/// The most classes that get a confusion matrix and pictures of their atoms.
pub(super) const MOST_CLASSES: usize = 100;

/// A title and headline scores, over sections.
#[derive(Clone, Debug)]
#[must_use]
pub struct Page {
    title: String,
    summary: String,
    scores: Vec<(String, f64)>,
    sections: Vec<Section>,
}

impl Page {
    /// A page with a sentence or two under its title.
    pub fn new(title: &str, summary: &str) -> Self {
        Self { title: title.into(), summary: summary.into(), scores: Vec::new(), sections: Vec::new() }
    }

    /// Adds a headline score.
    pub fn score(mut self, name: &str, value: f64) -> Self {
        self.scores.push((name.into(), value));
        self
    }

    /// Adds sections at the end.
    pub fn sections(mut self, sections: impl IntoIterator<Item = Section>) -> Self {
        self.sections.extend(sections);
        self
    }

    /// The HTML file.
    pub fn html(&self) -> String {
        const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src data:";
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { (self.title) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body { main {
                    header {
                        h1 { (self.title) }
                        p { (self.summary) }
                        div.figures {
                            @for (name, value) in &self.scores {
                                div.figure { b { (format!("{value:.3}")) } (name) }
                            }
                        }
                    }
                    @for Section { heading, note, is_wide, body } in &self.sections {
                        section.wide[*is_wide] { h2 { (heading) } p { (note) } (body) } "\n"
                    }
                } }
            }
        };
        page.into_string()
    }
}

/// A box on a [`Page`]: a heading and a note, over a table, charts or cards.
#[derive(Clone, Debug)]
#[must_use]
pub struct Section {
    heading: String,
    note: String,
    is_wide: bool,
    body: Markup,
}

impl Section {
    /// A section with nothing under its note. It takes half the page's width.
    pub fn new(heading: &str, note: &str) -> Self {
        Self { heading: heading.into(), note: note.into(), is_wide: false, body: Markup::default() }
    }

    /// Makes it take the whole width.
    pub fn wide(self) -> Self {
        Self { is_wide: true, ..self }
    }

    /// Adds charts, side by side.
    pub fn charts(self, charts: &[Chart]) -> Self {
        self.cards(charts.iter().map(|chart| PreEscaped(chart.svg())))
    }

    /// A model's recipe, which shows on a click.
    pub fn recipe(toml: &str) -> Self {
        Self::new("Recipe", "Every setting, as it was resolved for this data.")
            .wide()
            .with(html! { details { summary { "Show as TOML" } pre { (toml) } } })
    }

    pub(super) fn cards(self, cards: impl IntoIterator<Item = Markup>) -> Self {
        self.with(html! { div.cards { @for card in cards { (card) } } })
    }

    pub(super) fn with(mut self, markup: Markup) -> Self {
        self.body.0 += &markup.0;
        self
    }
}

/// A picture between its caption and its player.
pub(super) fn card(caption: Markup, picture: Markup, player: Option<Markup>) -> Markup {
    html! { figure { figcaption { (caption) } (picture) (player.unwrap_or_default()) } "\n" }
}
