//! Line charts.

use super::axis::Axis;
use super::canvas::{Anchor, Canvas, Style};
use super::colours::{GRID, MUTED, PALETTE};
use crate::text::shorten;

/// A line chart, drawn as SVG. Points that are not finite are left out, and all text is escaped.
#[derive(Clone, Debug)]
pub struct Chart {
    title: String,
    x_label: String,
    logarithmic: bool,
    size: (f64, f64),
    included_y: Vec<f64>,
    lines: Vec<Line>,
}

#[derive(Clone, Debug)]
struct Line {
    name: String,
    /// x, y and the spread on either side of y.
    points: Vec<(f64, f64, f64)>,
    mark: Option<(f64, f64)>,
}

impl Chart {
    /// The number of lines that get a colour of their own.
    pub const COLOURS: usize = PALETTE.len();

    /// An empty chart. The title says what the vertical axis shows, and `x_label` the horizontal one.
    pub fn new(title: &str, x_label: &str) -> Self {
        let (title, x_label) = (title.into(), x_label.into());
        Self {
            title,
            x_label,
            logarithmic: false,
            size: (460.0, 300.0),
            included_y: Vec::new(),
            lines: Vec::new(),
        }
    }

    /// Sets the size in pixels, of at least 160 x 120. The default is 460 x 300.
    #[must_use]
    pub fn size(self, width: u16, height: u16) -> Self {
        Self { size: (width.max(160).into(), height.max(120).into()), ..self }
    }

    /// Makes the horizontal axis logarithmic, if all its values are positive.
    #[must_use]
    pub fn logarithmic(self) -> Self {
        Self { logarithmic: true, ..self }
    }

    /// Extends the vertical axis to `y`.
    #[must_use]
    pub fn including(mut self, y: f64) -> Self {
        self.included_y.push(y);
        self
    }

    /// Adds a line through `(x, y)` points. An empty name keeps it out of the legend.
    #[must_use]
    pub fn line(self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.line_with_spread(name, points.into_iter().map(|(x, y)| (x, y, 0.0)))
    }

    /// Adds a line through `(x, y, spread)` points, in a band from `y - spread` to `y + spread`.
    #[must_use]
    pub fn line_with_spread(mut self, name: &str, points: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        let finite =
            |&(x, y, spread): &(f64, f64, f64)| x.is_finite() && (y.abs() + spread.abs()).is_finite();
        self.lines.push(Line {
            name: shorten(name, 40),
            points: points.into_iter().filter(finite).collect(),
            mark: None,
        });
        self
    }

    /// Draws a ring around one `(x, y)` point, in the colour of the line that was added last.
    #[must_use]
    pub fn marking(mut self, point: Option<(f64, f64)>) -> Self {
        self.lines
            .last_mut()
            .into_iter()
            .for_each(|line| line.mark = point.filter(|(x, y)| (x + y).is_finite()));
        self
    }

    /// The chart as an SVG file or element.
    pub fn svg(&self) -> String {
        self.draw().svg(&self.title).into_string()
    }

    /// Several charts as one SVG, in rows of `columns`.
    pub fn panels(charts: &[Self], columns: usize) -> String {
        let (width, height) =
            charts.iter().fold((1.0, 1.0), |a: (f64, f64), b| (a.0.max(b.size.0), a.1.max(b.size.1)));
        let columns = columns.clamp(1, charts.len().max(1));
        let mut canvas = Canvas::new(width * columns as f64, height * charts.len().div_ceil(columns) as f64);
        for (at, chart) in charts.iter().enumerate() {
            canvas.place((width * (at % columns) as f64, height * (at / columns) as f64), chart.draw());
        }
        canvas
            .svg(&charts.iter().map(|chart| chart.title.as_str()).collect::<Vec<_>>().join("; "))
            .into_string()
    }

    fn draw(&self) -> Canvas {
        let (width, height) = self.size;
        let mut canvas = Canvas::new(width, height);
        canvas.text((8.0, 18.0), Anchor::Start, Style::Title, &shorten(&self.title, (width / 8.0) as usize));
        let top = self.legend(&mut canvas).min(height - 60.0);
        let (left, right, bottom) = (46.0, width - 16.0, height - 38.0);

        let points = || self.lines.iter().flat_map(|line| &line.points);
        let heights = points()
            .flat_map(|&(_, y, spread)| [y - spread, y + spread])
            .chain(self.included_y.iter().copied());
        let across = Axis::covering(points().map(|point| point.0), (left, right), self.logarithmic);
        let up = Axis::covering(heights, (bottom, top), false);
        for (value, label) in up.ticks(26.0) {
            canvas.line([(left, up.at(value)), (right, up.at(value))], GRID, 1.0);
            canvas.text((left - 6.0, up.at(value) + 4.0), Anchor::End, Style::Note, &label);
        }
        canvas.line([(left, bottom), (right, bottom)], MUTED, 1.0);
        for (value, label) in across.ticks(40.0) {
            canvas.line([(across.at(value), bottom), (across.at(value), bottom + 4.0)], MUTED, 1.0);
            canvas.text((across.at(value), bottom + 16.0), Anchor::Middle, Style::Note, &label);
        }
        canvas.text(((left + right) / 2.0, height - 7.0), Anchor::Middle, Style::Note, &self.x_label);

        // The first line matters most, so it is drawn last.
        for (index, Line { points, mark, .. }) in self.lines.iter().enumerate().rev() {
            let (colour, (across, up)) = (PALETTE[index % PALETTE.len()], (&across, &up));
            let edge = |side: f64| {
                points.iter().map(move |&(x, y, spread)| (across.at(x), up.at(y + side * spread)))
            };
            if points.iter().any(|point| point.2 != 0.0) {
                canvas.area(edge(1.0).chain(edge(-1.0).rev()), colour, 0.15);
            }
            canvas.line(edge(0.0), colour, 1.8);
            if points.len() <= 8 {
                edge(0.0).for_each(|point| canvas.line([point, point], colour, 6.0));
            }
            if let Some(point) = mark.map(|(x, y)| (across.at(x), up.at(y))) {
                canvas.line([point, point], colour, 12.0);
                canvas.line([point, point], "#ffffff", 6.0);
            }
        }
        canvas
    }

    /// Flows the lines' names below the title, and returns the height that is then taken.
    fn legend(&self, canvas: &mut Canvas) -> f64 {
        let (mut x, mut y) = (f64::INFINITY, 20.0);
        for (index, line) in self.lines.iter().enumerate().filter(|(_, line)| !line.name.is_empty()) {
            let width = 26.0 + 6.3 * line.name.chars().count() as f64;
            if x + width > self.size.0 + 8.0 {
                (x, y) = (8.0, y + 16.0);
            }
            canvas.line([(x + 1.0, y - 4.0), (x + 10.0, y - 4.0)], PALETTE[index % PALETTE.len()], 3.0);
            canvas.text((x + 16.0, y), Anchor::Start, Style::Note, &line.name);
            x += width;
        }
        y + 14.0
    }
}
