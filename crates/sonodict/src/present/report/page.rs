//! The markup that all pages share. Every argument but a page's title is HTML already.

use crate::present::plot::Chart;
use crate::present::plot::canvas::escape;

/// A whole page, which may run no script and load nothing.
pub(super) fn page(title: &str, summary: &str, sections: &str) -> String {
    let title = escape(title);
    format!(
        r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; media-src data:">
<title>{title}</title><style>{}</style></head>
<body><main><header><h1>{title}</h1>{summary}</header>
{sections}</main></body></html>
"#,
        include_str!("style.css"),
    )
}

/// The headline scores.
pub(super) fn figures(figures: &[(&str, f64)]) -> String {
    let figure =
        |(name, value): &(&str, f64)| format!(r#"<div class="figure"><b>{value:.3}</b>{name}</div>"#);
    format!(r#"<div class="figures">{}</div>"#, figures.iter().map(figure).collect::<String>())
}

pub(super) fn section(width: &str, heading: &str, note: &str, body: &str) -> String {
    format!("<section class=\"{width}\"><h2>{heading}</h2><p>{note}</p>\n{body}</section>\n")
}

pub(super) fn grid(charts: &[Chart], if_none: &str) -> String {
    if charts.is_empty() {
        return if_none.into();
    }
    cards("", charts.iter().map(Chart::svg).collect())
}

pub(super) fn card(caption: &str, picture: &str, player: &str) -> String {
    format!("<figure><figcaption>{caption}</figcaption>{picture}{player}</figure>\n")
}

pub(super) fn cards(style: &str, cards: String) -> String {
    format!(r#"<div class="cards {style}">{cards}</div>"#)
}

pub(super) fn recipe(toml: Option<&str>) -> String {
    toml.map_or_else(String::new, |toml| {
        let lines: Vec<_> = toml.lines().map(escape).collect();
        let details =
            format!("<details><summary>Show as TOML</summary><pre>{}</pre></details>", lines.join("\n"));
        section("wide", "Recipe", "Every setting, as it was resolved for this data.", &details)
    })
}
