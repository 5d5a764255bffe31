//! An image over time and frequency, with axes in seconds and Hz.

use super::axis::Axis;
use super::canvas::{Anchor, Canvas, Point, Style};
use super::colours::MUTED;
use super::image::Image;
use sonodict_core::{Axes, Clips};
use std::ops::Range;

/// The place of some frames of a spectrogram on a canvas. Its labels take 60 pixels to the left and 20 below.
pub(crate) struct Panel<'a> {
    pub(crate) at: Point,
    pub(crate) size: Point,
    spectrogram: &'a Clips,
    frames: Range<usize>,
    /// The time of the spectrogram's first frame.
    start_seconds: f64,
}

impl<'a> Panel<'a> {
    pub(crate) fn new(at: Point, size: Point, spectrogram: &'a Clips, frames: Range<usize>) -> Self {
        Self { at, size, spectrogram, frames, start_seconds: 0.0 }
    }

    /// Labels the time axis as that of a recording in which the spectrogram starts at `start_seconds`.
    #[cfg(feature = "audio")]
    pub(crate) fn starting_at(self, start_seconds: f64) -> Self {
        Self { start_seconds, ..self }
    }

    /// The horizontal place of a time, or the nearer edge.
    pub(crate) fn x(&self, seconds: f64) -> f64 {
        let span = self.seconds();
        self.at.0 + self.size.0 * ((seconds - span.start) / (span.end - span.start)).clamp(0.0, 1.0)
    }

    /// The height of a band's lower edge.
    pub(crate) fn y(&self, band: f64) -> f64 {
        self.at.1 + self.size.1 * (1.0 - band / self.spectrogram.rows() as f64)
    }

    /// Draws the spectrogram and its axes.
    pub(crate) fn draw(&self, canvas: &mut Canvas) {
        let frames = self.cut(self.spectrogram.as_slice());
        self.show(canvas, Image::of_levels(frames, self.spectrogram.rows(), self.size));
    }

    /// Draws the spectrogram in grey under `evidence`, which has its shape.
    pub(crate) fn paint(&self, canvas: &mut Canvas, evidence: &[f32]) {
        let (frames, bands) = (self.cut(self.spectrogram.as_slice()), self.spectrogram.rows());
        self.show(canvas, Image::of_evidence(frames, self.cut(evidence), bands, self.size));
    }

    fn cut<'v>(&self, values: &'v [f32]) -> &'v [f32] {
        &values[self.frames.start * self.spectrogram.rows()..self.frames.end * self.spectrogram.rows()]
    }

    fn seconds(&self) -> Range<f64> {
        let time = |frame: usize| self.start_seconds + frame as f64 * self.spectrogram.axes().hop_seconds;
        time(self.frames.start)..time(self.frames.end)
    }

    fn show(&self, canvas: &mut Canvas, image: Image) {
        let ((left, top), span) = (self.at, self.seconds());
        let (right, bottom) = (left + self.size.0, top + self.size.1);
        canvas.image(self.at, self.size, image);
        canvas.outline(self.at, (right, bottom), MUTED, 1.0);
        let spacing = if span.end < 1000.0 { 44.0 } else { 70.0 };
        for (seconds, _) in Axis::covering([span.start, span.end], (left, right), false).ticks(spacing) {
            let (x, label) = (self.x(seconds), format!("{} s", (seconds * 1e6).round() / 1e6 + 0.0));
            canvas.line([(x, bottom), (x, bottom + 4.0)], MUTED, 1.0);
            canvas.text((x, bottom + 16.0), Anchor::Middle, Style::Note, &label);
        }
        for (band, label) in band_ticks(self.spectrogram.axes(), self.spectrogram.rows(), self.size.1) {
            let y = self.y(band + 0.5);
            canvas.line([(left - 4.0, y), (left, y)], MUTED, 1.0);
            canvas.text((left - 6.0, y + 4.0), Anchor::End, Style::Note, &label);
        }
    }
}

/// `440 Hz` or `1.25 kHz`, to three digits.
fn hertz(hz: f64) -> String {
    let hz: f64 = format!("{hz:.2e}").parse().unwrap_or(hz);
    if hz < 1000.0 { format!("{hz} Hz") } else { format!("{} kHz", hz / 1000.0) }
}

/// Round frequencies that lie well apart in `height` pixels, each with its place among the bands.
pub(super) fn band_ticks(axes: &Axes, bands: usize, height: f64) -> Vec<(f64, String)> {
    const SPACING: f64 = 22.0;
    let linear = |low: f64, high: f64| {
        Axis::covering([low, high], (0.0, height), false).ticks(SPACING).into_iter().map(|tick| tick.0)
    };
    let Some(hz) = axes.frequencies_hz.as_ref().filter(|hz| hz.is_sorted_by(|a, b| a < b)) else {
        let whole = linear(0.0, bands as f64).filter(|&band| band.fract() == 0.0 && band < bands as f64);
        return whole.map(|band| (band, format!("band {band}"))).collect();
    };
    let (low, high) = (hz[0], hz[bands - 1]);
    // Bands may follow any scale, so the roundest values are tried first and the others fill the gaps.
    let candidates: Vec<f64> = match bands {
        1 => vec![low],
        _ if high < 8.0 * low => linear(low, high).collect(),
        _ => [1.0, 5.0, 2.0]
            .into_iter()
            .flat_map(|digit| (0..6).rev().map(move |power| digit * 10f64.powi(power)))
            .collect(),
    };
    let mut ticks: Vec<(f64, String)> = Vec::new();
    for value in candidates.into_iter().filter(|value| (low..=high).contains(value)) {
        let band = match hz.partition_point(|&centre| centre < value) {
            0 => 0.0,
            above => above as f64 - (hz[above] - value) / (hz[above] - hz[above - 1]),
        };
        if ticks.iter().all(|tick| (tick.0 - band).abs() / bands as f64 * height >= 0.7 * SPACING) {
            ticks.push((band, hertz(value)));
        }
    }
    ticks
}
