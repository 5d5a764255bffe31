//! A rate by day and by hour of the day.

use super::layout::{Section, card};
use crate::plot::canvas::{Anchor, Canvas, Style};
use crate::plot::colours::{GRID, of_level, rgb};
use crate::plot::image::Image;
use maud::{Markup, html};

/// One picture of [`Section::calendars`].
#[derive(Clone, Debug)]
pub struct Calendar {
    /// What it shows.
    pub title: String,
    /// The name of each day, and its events an hour in each hour that was recorded.
    pub days: Vec<(String, [Option<f64>; 24])>,
}

impl Section {
    /// Adds a picture for each calendar, with a column for each day and a row for each hour.
    pub fn calendars(self, calendars: &[Calendar]) -> Self {
        self.cards(calendars.iter().filter(|calendar| !calendar.days.is_empty()).map(draw))
    }
}

fn draw(Calendar { title, days }: &Calendar) -> Markup {
    const HOUR_PIXELS: usize = 7;
    let (left, top, width, height) = (44.0, 6.0, 310.0, (24 * HOUR_PIXELS) as f64);
    let most = days.iter().flat_map(|day| day.1).flatten().fold(0.0, f64::max);
    let colour = |rate: f64| of_level((255.0 * (rate / most.max(f64::MIN_POSITIVE)).sqrt()) as u8);
    // A browser blurs an image that it stretches, so each cell has many pixels.
    let columns = days.len() * (width as usize).div_ceil(days.len());
    let pixel = |at: usize| {
        days[at % columns * days.len() / columns].1[at / columns / HOUR_PIXELS].map_or(rgb(GRID), colour)
    };
    let mut canvas = Canvas::new(364.0, height + 26.0);
    canvas.image(
        (left, top),
        (width, height),
        Image::of_colours((0..columns * 24 * HOUR_PIXELS).map(pixel).collect(), columns),
    );
    for hour in (0..=24).step_by(6) {
        canvas.text(
            (left - 6.0, top + (hour * HOUR_PIXELS) as f64 + 4.0),
            Anchor::End,
            Style::Note,
            &format!("{hour:02}:00"),
        );
    }
    canvas.text((left, top + height + 15.0), Anchor::Start, Style::Note, &days[0].0);
    if let [_, .., (last, _)] = &days[..] {
        canvas.text((left + width, top + height + 15.0), Anchor::End, Style::Note, last);
    }
    let caption = html! { b { (title) } small { (format!("From black at 0 to pale yellow at {most:.1} events an hour")) } };
    card(caption, canvas.svg(title), None)
}
