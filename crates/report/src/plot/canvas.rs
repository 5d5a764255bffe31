//! Drawing shapes as SVG.

use super::colours::{INK, MUTED};
use super::image::Image;
use crate::text::printable;
use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, PreEscaped, html};

/// The role that text has.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Style {
    Headline,
    Title,
    Label,
    Note,
}

/// The part of a text that lies at its point.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

/// Pixels from the left and from the top, or a width and a height.
pub(crate) type Point = (f64, f64);

/// A picture being drawn.
#[derive(Clone, Debug)]
pub(crate) struct Canvas {
    size: Point,
    elements: String,
}

impl Canvas {
    pub(crate) fn new(width: f64, height: f64) -> Self {
        Self { size: (width, height), elements: String::new() }
    }

    fn add(&mut self, element: Markup) {
        self.elements += &element.0;
    }

    pub(crate) fn text(&mut self, (x, y): Point, anchor: Anchor, style: Style, text: &str) {
        let anchor = match anchor {
            Anchor::Start => "start",
            Anchor::Middle => "middle",
            Anchor::End => "end",
        };
        let (size, weight, fill) = match style {
            Style::Headline => (22, 700, INK),
            Style::Title => (13, 600, INK),
            Style::Label => (12, 400, INK),
            Style::Note => (11, 400, MUTED),
        };
        self.add(html! {
            text x=(tenths(x)) y=(tenths(y)) text-anchor=(anchor) font-size=(size) font-weight=(weight)
                fill=(fill) { (printable(text)) }
        });
    }

    pub(crate) fn rectangle(&mut self, (x, y): Point, (width, height): Point, fill: &str) {
        self.add(html! {
            rect x=(tenths(x)) y=(tenths(y)) width=(tenths(width)) height=(tenths(height)) rx="2" fill=(fill) {}
        });
    }

    pub(crate) fn line(&mut self, points: impl IntoIterator<Item = Point>, stroke: &str, width: f64) {
        self.add(html! {
            polyline points=(listed(points)) fill="none" stroke=(stroke) stroke-width=(width)
                stroke-linejoin="round" stroke-linecap="round" {}
        });
    }

    /// The edges of the rectangle between two corners.
    pub(crate) fn outline(&mut self, from: Point, to: Point, stroke: &str, width: f64) {
        self.line([from, (to.0, from.1), to, (from.0, to.1), from], stroke, width);
    }

    pub(crate) fn area(&mut self, points: impl IntoIterator<Item = Point>, fill: &str, opacity: f64) {
        self.add(html! { polygon points=(listed(points)) fill=(fill) fill-opacity=(opacity) {} });
    }

    /// Stretches `pixels` over a rectangle.
    pub(crate) fn image(&mut self, (x, y): Point, (width, height): Point, pixels: Image) {
        self.add(html! {
            image x=(x) y=(y) width=(width) height=(height) preserveAspectRatio="none"
                href={ "data:image/png;base64," (BASE64_STANDARD.encode(pixels.png())) } {}
        });
    }

    /// Draws all of `other`, with its top left corner at a point.
    pub(crate) fn place(&mut self, (x, y): Point, other: Self) {
        self.add(
            html! { g transform={ "translate(" (x) " " (y) ")" } { (PreEscaped(other.elements)) } "\n" },
        );
    }

    /// The picture as a file, or as an element of an HTML page.
    pub(crate) fn svg(&self, title: &str) -> Markup {
        let (width, height) = self.size;
        html! {
            svg xmlns="http://www.w3.org/2000/svg" role="img" width=(width) height=(height)
                viewBox={ "0 0 " (width) " " (height) } font-family="system-ui, sans-serif" {
                title { (printable(title)) }
                rect width="100%" height="100%" fill="#fff" {}
                (PreEscaped(&self.elements))
            }
            "\n"
        }
    }
}

fn tenths(pixels: f64) -> String {
    format!("{pixels:.1}")
}

fn listed(points: impl IntoIterator<Item = Point>) -> String {
    Vec::from_iter(points.into_iter().map(|(x, y)| format!("{x:.1},{y:.1}"))).join(" ")
}
