//! A finished picture, and that of a spectrogram.

use super::canvas::{Anchor, Canvas, Point, Style};
use super::image::{Image, RANGE_DB, check_magnitudes};
use super::panel::Panel;
use crate::text::shorten_path;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{FontdbResolver, ImageRendering, Options, Resolvers, Tree, fontdb};
use sonodict_core::{Clips, Result};
use std::sync::LazyLock;

/// Noto Sans, which is built in, and then the system's fonts for the characters that it lacks.
static FONTS: LazyLock<FontdbResolver> = LazyLock::new(|| {
    FontdbResolver::new(|| {
        let mut fonts = built_in_fonts();
        fonts.load_system_fonts();
        // The system's settings have just named a family of their own, which may not be installed.
        fonts.set_sans_serif_family(FAMILY);
        fonts
    })
});
const FAMILY: &str = "Noto Sans";

pub(super) fn built_in_fonts() -> fontdb::Database {
    let mut fonts = fontdb::Database::new();
    fonts.load_font_data(ttf_noto_sans::REGULAR.into());
    fonts.load_font_data(ttf_noto_sans::BOLD.into());
    fonts.set_sans_serif_family(FAMILY);
    fonts
}

/// A picture that can be written as SVG or as PNG.
#[derive(Clone, Debug)]
pub struct Picture {
    svg: String,
}

impl Picture {
    pub(crate) fn new(canvas: &Canvas, title: &str) -> Self {
        Self { svg: canvas.svg(title).into_string() }
    }

    /// An SVG file, which can also be an element of a web page.
    pub fn svg(&self) -> String {
        self.svg.clone()
    }

    /// A PNG file. Latin, Greek and Cyrillic text always appears, and other scripts do if the system has a font
    /// for them.
    pub fn png(&self) -> Vec<u8> {
        self.png_with(&FONTS)
    }

    pub(super) fn png_with(&self, font: &FontdbResolver) -> Vec<u8> {
        // This mode does not blur a spectrogram's cells.
        let options = Options { image_rendering: ImageRendering::OptimizeSpeed, ..Options::default() };
        let tree = Tree::from_str(&self.svg, &options, &Resolvers { font, ..Resolvers::default() })
            .expect("a canvas writes valid SVG");
        let size = tree.size().to_int_size();
        let mut pixmap = Pixmap::new(size.width(), size.height()).expect("a picture has a small, fixed size");
        resvg::render(&tree, Transform::identity(), &mut pixmap.as_mut());
        let colours = pixmap.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]);
        Image::of_colours(colours.collect(), size.width() as usize).png()
    }
}

/// A magnitude spectrogram in 1000 x 440 pixels, with axes in seconds and Hz. Where a pixel covers several
/// frames it shows the loudest, so that no click is lost.
pub fn spectrogram(magnitudes: &Clips, title: &str) -> Result<Picture> {
    check_magnitudes(magnitudes.as_slice())?;
    let mut canvas = Canvas::new(1000.0, 440.0);
    canvas.text((76.0, 26.0), Anchor::Start, Style::Title, &shorten_path(title, 80));
    draw_scale(&mut canvas, (970.0, 26.0));
    Panel::new((76.0, 38.0), (894.0, 372.0), magnitudes, 0..magnitudes.columns()).draw(&mut canvas);
    Ok(Picture::new(&canvas, title))
}

/// The key to the colours of a spectrogram, as a line of text that ends at a point.
pub(crate) fn draw_scale(canvas: &mut Canvas, (right, baseline): Point) {
    canvas.text((right - 160.0, baseline), Anchor::End, Style::Note, &format!("-{RANGE_DB} dB"));
    canvas.image((right - 155.0, baseline - 9.0), (100.0, 10.0), Image::scale());
    canvas.text((right - 50.0, baseline), Anchor::Start, Style::Note, "loudest");
}
