//! Shapes on a page, and their SVG.

use super::image::Image;

pub(crate) const INK: &str = "#1c2330";
pub(crate) const MUTED: &str = "#667085";
pub(crate) const GRID: &str = "#e4e7ec";
/// Colours that stay apart under the common kinds of colour blindness.
pub(crate) const PALETTE: [&str; 8] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5f4b8b", "#555555"];

/// `text` made safe for an element or a quoted attribute of XML or HTML.
pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\'' => escaped.push_str("&#39;"),
            // XML has no way to write these.
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// `text` cut to `most` characters, with an ellipsis if it was longer.
pub(crate) fn shorten(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        return text.into();
    }
    text.chars().take(most.saturating_sub(1)).chain(['…']).collect()
}

/// As [`shorten`], but it keeps the end, which tells one path from another.
pub(crate) fn shorten_path(path: &str, most: usize) -> String {
    shorten(&String::from_iter(path.chars().rev()), most).chars().rev().collect()
}

/// The role that text has.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Style {
    Headline,
    Title,
    Label,
    Note,
}

impl Style {
    /// The size in pixels, the weight and the colour.
    pub(super) fn font(self) -> (u32, u32, &'static str) {
        [(22, 700, INK), (13, 600, INK), (12, 400, INK), (11, 400, MUTED)][self as usize]
    }
}

/// The side of its point that text lies on.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

/// Pixels from the left and from the top, or a width and a height.
pub(crate) type Point = (f64, f64);

#[derive(Clone, Debug)]
pub(super) enum Shape {
    Text { at: Point, anchor: Anchor, style: Style, text: String },
    Rectangle { at: Point, size: Point, fill: &'static str },
    Line { points: Vec<Point>, stroke: &'static str, width: f64 },
    Area { points: Vec<Point>, fill: &'static str, opacity: f64 },
    Image { at: Point, size: Point, image: Image },
    Group { at: Point, shapes: Vec<Shape> },
}

/// A picture being drawn. Colours are written `#rrggbb`.
#[derive(Clone, Debug)]
pub(crate) struct Canvas {
    pub(crate) size: Point,
    pub(super) shapes: Vec<Shape>,
}

impl Canvas {
    pub(crate) fn new(width: f64, height: f64) -> Self {
        Self { size: (width, height), shapes: Vec::new() }
    }

    pub(crate) fn text(&mut self, at: Point, anchor: Anchor, style: Style, text: &str) {
        self.shapes.push(Shape::Text { at, anchor, style, text: text.into() });
    }

    pub(crate) fn rectangle(&mut self, at: Point, size: Point, fill: &'static str) {
        self.shapes.push(Shape::Rectangle { at, size, fill });
    }

    pub(crate) fn line(&mut self, points: impl IntoIterator<Item = Point>, stroke: &'static str, width: f64) {
        self.shapes.push(Shape::Line { points: points.into_iter().collect(), stroke, width });
    }

    /// The edges of the rectangle between two corners.
    pub(crate) fn outline(&mut self, from: Point, to: Point, stroke: &'static str, width: f64) {
        self.line([from, (to.0, from.1), to, (from.0, to.1), from], stroke, width);
    }

    pub(crate) fn area(&mut self, points: impl IntoIterator<Item = Point>, fill: &'static str, opacity: f64) {
        self.shapes.push(Shape::Area { points: points.into_iter().collect(), fill, opacity });
    }

    /// Stretches `image` over a rectangle.
    pub(crate) fn image(&mut self, at: Point, size: Point, image: Image) {
        self.shapes.push(Shape::Image { at, size, image });
    }

    pub(crate) fn place(&mut self, at: Point, other: Self) {
        self.shapes.push(Shape::Group { at, shapes: other.shapes });
    }

    /// The picture as a file, or as an element of an HTML page.
    pub(crate) fn svg(&self, title: &str) -> String {
        let (width, height) = self.size;
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="system-ui, sans-serif"><title>{}</title><rect width="100%" height="100%" fill="#fff"/>{}</svg>"##,
            escape(title),
            elements(&self.shapes)
        ) + "\n"
    }
}

fn elements(shapes: &[Shape]) -> String {
    let element = |shape: &Shape| match shape {
        Shape::Text { at: (x, y), anchor, style, text } => {
            let (anchor, (size, weight, fill)) = (["start", "middle", "end"][*anchor as usize], style.font());
            format!(
                r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" font-size="{size}" font-weight="{weight}" fill="{fill}">{}</text>"#,
                escape(text)
            )
        }
        Shape::Rectangle { at: (x, y), size: (width, height), fill } => format!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="2" fill="{fill}"/>"#
        ),
        Shape::Line { points, stroke, width } => format!(
            r#"<polyline points="{}" fill="none" stroke="{stroke}" stroke-width="{width}" stroke-linejoin="round" stroke-linecap="round"/>"#,
            listed(points)
        ),
        Shape::Area { points, fill, opacity } => {
            format!(r#"<polygon points="{}" fill="{fill}" fill-opacity="{opacity}"/>"#, listed(points))
        }
        Shape::Image { at: (x, y), size: (width, height), image } => format!(
            r#"<image x="{x}" y="{y}" width="{width}" height="{height}" preserveAspectRatio="none" href="data:image/png;base64,{}"/>"#,
            base64(&image.png())
        ),
        Shape::Group { at: (x, y), shapes } => {
            format!("<g transform=\"translate({x} {y})\">{}</g>\n", elements(shapes))
        }
    };
    shapes.iter().map(element).collect()
}

fn listed(points: &[Point]) -> String {
    points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}

pub(crate) fn base64(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let group = |bytes: &[u8]| {
        let bits = (0..3).fold(0, |bits, at| bits << 8 | usize::from(bytes.get(at).copied().unwrap_or(0)));
        [0, 1, 2, 3]
            .map(|at| if at <= bytes.len() { char::from(DIGITS[bits >> (18 - 6 * at) & 63]) } else { '=' })
    };
    bytes.chunks(3).flat_map(group).collect()
}

/// The channels of `#rrggbb`.
pub(super) fn rgb(colour: &str) -> [u8; 3] {
    let [_, channels @ ..] = u32::from_str_radix(&colour[1..], 16).unwrap_or(0).to_be_bytes();
    channels
}
