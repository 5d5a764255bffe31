//! SVG as text.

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

/// The SVG attributes of each role that text has.
#[derive(Clone, Copy)]
pub(crate) enum Style {
    Headline,
    Title,
    Label,
    Note,
}

/// The side of its point that text lies on.
#[derive(Clone, Copy)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

/// A picture being drawn, in pixels from the top left.
pub(crate) struct Canvas {
    pub(crate) size: (f64, f64),
    body: String,
}

impl Canvas {
    pub(crate) fn new(width: f64, height: f64) -> Self {
        Self { size: (width, height), body: String::new() }
    }

    pub(crate) fn text(&mut self, (x, y): (f64, f64), anchor: Anchor, style: Style, text: &str) {
        let anchor = ["start", "middle", "end"][anchor as usize];
        let (size, weight, fill) =
            [(22, 700, INK), (13, 600, INK), (12, 400, INK), (11, 400, MUTED)][style as usize];
        self.body += &format!(
            r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" font-size="{size}" font-weight="{weight}" fill="{fill}">{}</text>"#,
            escape(text)
        );
    }

    pub(crate) fn rectangle(&mut self, (x, y): (f64, f64), (width, height): (f64, f64), fill: &str) {
        self.body += &format!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="2" fill="{fill}"/>"#
        );
    }

    pub(crate) fn line(&mut self, points: impl IntoIterator<Item = (f64, f64)>, stroke: &str, width: f64) {
        self.body += &format!(
            r#"<polyline points="{}" fill="none" stroke="{stroke}" stroke-width="{width}" stroke-linejoin="round" stroke-linecap="round"/>"#,
            listed(points)
        );
    }

    pub(crate) fn area(&mut self, points: impl IntoIterator<Item = (f64, f64)>, fill: &str, opacity: f64) {
        self.body +=
            &format!(r#"<polygon points="{}" fill="{fill}" fill-opacity="{opacity}"/>"#, listed(points));
    }

    /// Stretches a PNG over a rectangle.
    pub(crate) fn image(&mut self, (x, y): (f64, f64), (width, height): (f64, f64), png: &[u8]) {
        self.body += &format!(
            r#"<image x="{x}" y="{y}" width="{width}" height="{height}" preserveAspectRatio="none" href="data:image/png;base64,{}"/>"#,
            base64(png)
        );
    }

    pub(crate) fn place(&mut self, (x, y): (f64, f64), other: &Self) {
        self.body += &format!("<g transform=\"translate({x} {y})\">{}</g>\n", other.body);
    }

    /// The picture as a file, or as an element of an HTML page.
    pub(crate) fn finish(&self, title: &str) -> String {
        let (width, height) = self.size;
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="system-ui, sans-serif"><title>{}</title><rect width="100%" height="100%" fill="#fff"/>{}</svg>"##,
            escape(title),
            self.body
        ) + "\n"
    }
}

fn listed(points: impl IntoIterator<Item = (f64, f64)>) -> String {
    points.into_iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}

pub(super) fn base64(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let group = |bytes: &[u8]| {
        let bits = (0..3).fold(0, |bits, at| bits << 8 | usize::from(bytes.get(at).copied().unwrap_or(0)));
        [0, 1, 2, 3]
            .map(|at| if at <= bytes.len() { char::from(DIGITS[bits >> (18 - 6 * at) & 63]) } else { '=' })
    };
    bytes.chunks(3).flat_map(group).collect()
}
