//! Shapes as pixels. Text is smoothed and other edges are not, which suits the upright lines of a spectrogram.

use super::canvas::{Anchor, Canvas, Point, Shape, Style, rgb};
use super::image::{Image, mix};
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use std::ops::Range;

struct Raster {
    pixels: Vec<[u8; 3]>,
    width: usize,
    height: usize,
}

impl Canvas {
    /// The picture as a PNG file.
    pub(crate) fn png(&self) -> Vec<u8> {
        let (width, height) = (self.size.0 as usize, self.size.1 as usize);
        let mut raster = Raster { pixels: vec![[255; 3]; width * height], width, height };
        raster.draw(&self.shapes, (0.0, 0.0));
        Image::of_colours(raster.pixels, width).png()
    }
}

/// The pixels, of `count`, whose centres lie between two coordinates.
fn between(from: f64, to: f64, count: usize) -> Range<usize> {
    let pixel = |at: f64| ((at - 0.5).ceil() as usize).min(count);
    pixel(from)..pixel(to).max(pixel(from))
}

impl Raster {
    fn draw(&mut self, shapes: &[Shape], origin: Point) {
        let moved = |&(x, y): &Point| (origin.0 + x, origin.1 + y);
        for shape in shapes {
            match shape {
                Shape::Text { at, anchor, style, text } => self.text(moved(at), *anchor, *style, text),
                Shape::Rectangle { at, size: (width, height), fill } => {
                    let (x, y) = moved(at);
                    self.fill(&[(x, y), (x + width, y), (x + width, y + height), (x, y + height)], fill, 1.0);
                }
                Shape::Line { points, stroke, width } => points
                    .windows(2)
                    .for_each(|ends| self.stroke(moved(&ends[0]), moved(&ends[1]), stroke, *width)),
                Shape::Area { points, fill, opacity } => {
                    self.fill(&Vec::from_iter(points.iter().map(moved)), fill, *opacity as f32)
                }
                Shape::Image { at, size, image } => self.stretch(moved(at), *size, image),
                Shape::Group { at, shapes } => self.draw(shapes, moved(at)),
            }
        }
    }

    /// A straight line with square ends.
    fn stroke(&mut self, from: Point, to: Point, colour: &str, width: f64) {
        let (y, x) = (to.1 - from.1).atan2(to.0 - from.0).sin_cos();
        let corner = |end: Point, along: f64, across: f64| {
            (end.0 + 0.5 * width * (along * x - across * y), end.1 + 0.5 * width * (along * y + across * x))
        };
        let corners =
            [corner(from, -1.0, 1.0), corner(to, 1.0, 1.0), corner(to, 1.0, -1.0), corner(from, -1.0, -1.0)];
        self.fill(&corners, colour, 1.0);
    }

    /// A polygon, row by row between each odd crossing of its edges and the next.
    fn fill(&mut self, corners: &[Point], colour: &str, opacity: f32) {
        let (top, bottom) =
            corners.iter().fold((f64::MAX, f64::MIN), |(top, bottom), at| (top.min(at.1), bottom.max(at.1)));
        let (colour, mut crossings) = (rgb(colour), Vec::new());
        for row in between(top, bottom, self.height) {
            let (y, edges) = (row as f64 + 0.5, corners.iter().zip(corners.iter().cycle().skip(1)));
            let crossed = edges.filter(|(from, to)| (from.1 <= y) != (to.1 <= y));
            crossings.clear();
            crossings
                .extend(crossed.map(|(from, to)| from.0 + (y - from.1) / (to.1 - from.1) * (to.0 - from.0)));
            crossings.sort_by(f64::total_cmp);
            for &[from, to] in crossings.as_chunks().0 {
                let run = &mut self.pixels[row * self.width..][between(from, to, self.width)];
                run.iter_mut().for_each(|pixel| *pixel = mix(*pixel, colour, opacity));
            }
        }
    }

    /// Each pixel takes the colour of the image's nearest one.
    fn stretch(&mut self, at: Point, size: Point, image: &Image) {
        let nearest = |pixel: usize, start: f64, length: f64, count: usize| {
            (((pixel as f64 + 0.5 - start) / length * count as f64) as usize).min(count - 1)
        };
        let (across, colours) = (between(at.0, at.0 + size.0, self.width), image.colours());
        let columns = Vec::from_iter(across.clone().map(|x| nearest(x, at.0, size.0, image.width)));
        for y in between(at.1, at.1 + size.1, self.height) {
            let source = &colours[nearest(y, at.1, size.1, image.height) * image.width..];
            let row = &mut self.pixels[y * self.width..][across.clone()];
            row.iter_mut().zip(&columns).for_each(|(pixel, &column)| *pixel = source[column]);
        }
    }

    /// The font has Latin letters only. Any other character becomes U+FFFD.
    fn text(&mut self, (x, baseline): Point, anchor: Anchor, style: Style, text: &str) {
        let (size, weight, colour) = style.font();
        let weight = if weight > 400 { FontWeight::Bold } else { FontWeight::Regular };
        let height = if size > 16 { RasterHeight::Size32 } else { RasterHeight::Size16 };
        let (text, advance, colour) =
            (text.replace('…', ".."), get_raster_width(weight, height), rgb(colour));
        let left = x - 0.5 * f64::from(anchor as u8) * (advance * text.chars().count()) as f64;
        let (left, top) = (left.round() as isize, (baseline - 0.75 * height.val() as f64).round() as isize);
        for (index, character) in text.chars().enumerate() {
            let glyph = [character, char::REPLACEMENT_CHARACTER]
                .into_iter()
                .find_map(|own| get_raster(own, weight, height));
            for (at, &ink) in glyph.map_or(&[][..], |glyph| glyph.pixels()).iter().enumerate() {
                let x = (index * advance + at % advance).checked_add_signed(left).filter(|&x| x < self.width);
                let y = (at / advance).checked_add_signed(top).filter(|&y| y < self.height);
                if let Some((x, y)) = x.zip(y) {
                    let pixel = &mut self.pixels[y * self.width + x];
                    *pixel = mix(*pixel, colour, (f32::from(ink) / 255.0).sqrt());
                }
            }
        }
    }
}
