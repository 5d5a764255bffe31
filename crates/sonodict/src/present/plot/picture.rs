//! A finished picture, and that of a spectrogram.

use super::canvas::{Anchor, Canvas, Point, Style, shorten_path};
use super::image::{Image, RANGE_DB, check_magnitudes};
use super::panel::Panel;
use sonodict_core::{Clips, Result};

/// A picture that can be written as SVG or as PNG.
#[derive(Clone, Debug)]
pub struct Picture {
    pub(crate) canvas: Canvas,
    pub(crate) title: String,
}

impl Picture {
    /// An SVG file, which can also be an element of a web page.
    pub fn svg(&self) -> String {
        self.canvas.svg(&self.title)
    }

    /// A PNG file. Its font has Latin letters only, so other scripts need [`svg`](Self::svg).
    pub fn png(&self) -> Vec<u8> {
        self.canvas.png()
    }
}

/// A magnitude spectrogram in 1000 x 440 pixels, with axes in seconds and Hz. Where a pixel covers several
/// frames it shows the loudest, so that no click is lost.
///
/// ```
/// use sonodict::{Context, FrontEnd, Input, Reader, Reading, plot};
///
/// let hum = Input::samples((0..8000).map(|n| (0.1 * n as f32).sin()).collect(), 8000);
/// let magnitudes = Reader::new(FrontEnd::default(), Reading::default())?.spectrogram(&hum, &Context::default())?;
/// assert!(plot::spectrogram(&magnitudes, "A hum")?.svg().contains("100 Hz"));
/// # Ok::<(), sonodict::Error>(())
/// ```
pub fn spectrogram(magnitudes: &Clips, title: &str) -> Result<Picture> {
    check_magnitudes(magnitudes.as_slice())?;
    let mut canvas = Canvas::new(1000.0, 440.0);
    canvas.text((76.0, 26.0), Anchor::Start, Style::Title, &shorten_path(title, 80));
    draw_scale(&mut canvas, (970.0, 26.0));
    Panel::new((76.0, 38.0), (894.0, 372.0), magnitudes, 0..magnitudes.columns()).draw(&mut canvas);
    Ok(Picture { canvas, title: title.into() })
}

/// The key to the colours of a spectrogram, as a line of text that ends at a point.
pub(crate) fn draw_scale(canvas: &mut Canvas, (right, baseline): Point) {
    canvas.text((right - 160.0, baseline), Anchor::End, Style::Note, &format!("-{RANGE_DB} dB"));
    canvas.image((right - 155.0, baseline - 9.0), (100.0, 10.0), Image::scale());
    canvas.text((right - 50.0, baseline), Anchor::Start, Style::Note, "loudest");
}
