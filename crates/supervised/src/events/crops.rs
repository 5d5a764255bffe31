//! Training examples: crops of excerpts, altered as another source, place or microphone would alter them.

use super::excerpt::{Excerpt, FrameEvent};
use super::features::STEP;
use sonodict_core::Random;
use sonodict_kernels::vectorized;
use std::f32::consts::{LN_10, PI};

/// The onset target falls from 1 to 0 over this many frames on each side.
const ONSET_WIDTH: f64 = 4.0;
/// Whoever marked an event has also listened to this many frames on each side of it.
const HEARD: f64 = 8.0;
/// The frames in a crop.
const LENGTH: usize = 128 * STEP;
/// The share of crops that are the sum of two.
const MIXED: f64 = 0.4;
/// The deviation of a crop's level, and of each of the ripples that colour it.
const LEVEL_DB: f32 = 3.0;
const RIPPLE_DB: f32 = 1.0;

/// Draws crops. Half of them hold an event of a class that is chosen first, so that rare classes are learned.
pub(super) struct Crops<'a> {
    excerpts: Vec<&'a Excerpt>,
    rows: usize,
    /// The frames up to the end of each excerpt.
    ends: Vec<usize>,
    /// For each class, its marks with their excerpts.
    marks: Vec<Vec<(&'a Excerpt, &'a FrameEvent)>>,
}

/// Powers, and for each frame and then each class the activity and onset score that they should get.
#[derive(Default)]
pub(super) struct Crop {
    pub powers: Vec<f32>,
    pub targets: Vec<f32>,
    /// For each pair of targets, whether an event of its class is marked there or close by.
    pub heard: Vec<bool>,
    /// The frames whose targets are not known.
    pub unknown: Vec<usize>,
}

impl<'a> Crops<'a> {
    pub fn new(excerpts: Vec<&'a Excerpt>, rows: usize, classes: usize) -> Self {
        let (mut marks, mut ends) = (vec![Vec::new(); classes], Vec::new());
        for &excerpt in &excerpts {
            ends.push(ends.last().unwrap_or(&0) + excerpt.powers.len() / rows);
            excerpt.marks.iter().for_each(|mark| marks[mark.class].push((excerpt, mark)));
        }
        Self { excerpts, rows, ends, marks }
    }

    pub fn draw(&self, crop: &mut Crop, random: &mut Random) {
        let (excerpt, first) = self.place(LENGTH, random);
        let frames = LENGTH.min(excerpt.powers.len() / self.rows);
        for (values, width) in [(&mut crop.powers, self.rows), (&mut crop.targets, 2 * self.marks.len())] {
            values.clear();
            values.resize(frames * width, 0.0);
        }
        crop.unknown.clear();
        crop.heard.clear();
        crop.heard.resize(frames * self.marks.len(), false);
        self.mix(crop, excerpt, first, random);
        if random.uniform::<f64>() < MIXED {
            let (excerpt, first) = self.place(frames, random);
            self.mix(crop, excerpt, first, random);
        }
    }

    /// An excerpt, and the first of `length` frames in it.
    fn place(&self, length: usize, random: &mut Random) -> (&'a Excerpt, usize) {
        let marks = &self.marks[random.below(self.marks.len())];
        let (excerpt, inside) = if random.below(2) == 0 && !marks.is_empty() {
            let (excerpt, mark) = marks[random.below(marks.len())];
            (
                excerpt,
                (mark.frames.start + random.uniform::<f64>() * (mark.frames.end - mark.frames.start))
                    as usize,
            )
        } else {
            let frame = random.below(self.ends[self.ends.len() - 1]);
            let index = self.ends.partition_point(|&end| end <= frame);
            (self.excerpts[index], self.ends[index] - 1 - frame)
        };
        let latest = (excerpt.powers.len() / self.rows).saturating_sub(length);
        (excerpt, inside.saturating_sub(random.below(length)).min(latest))
    }

    /// Adds the sound and the events of `excerpt` from frame `first` on, at another level and colour.
    fn mix(&self, crop: &mut Crop, excerpt: &Excerpt, first: usize, random: &mut Random) {
        let (rows, classes) = (self.rows, self.marks.len());
        let level_db = LEVEL_DB * random.normal::<f32>();
        let ripples_db = [(); 6].map(|()| RIPPLE_DB * random.normal::<f32>());
        let gain = |row: usize| {
            let place = PI * row as f32 / rows as f32;
            let colour_db: f32 =
                (1..).zip(ripples_db).map(|(order, db)| db * (order as f32 * place).cos()).sum();
            ((level_db + colour_db) * LN_10 / 10.0).exp()
        };
        let gains: Vec<f32> = (0..rows).map(gain).collect();
        let frames =
            crop.powers.chunks_exact_mut(rows).zip(excerpt.powers[first * rows..].chunks_exact(rows));
        let length = frames.len();
        vectorized!(|| {
            for (sums, powers) in frames {
                sums.iter_mut().zip(powers).zip(&gains).for_each(|((sum, power), gain)| *sum += gain * power);
            }
        });

        for frames in &excerpt.unknown {
            let [start, end] = [frames.start, frames.end].map(|time| (time - first as f64) as usize);
            crop.unknown.extend(start..end.min(length));
        }
        let targets = crop.targets.as_chunks_mut::<2>().0;
        for mark in &excerpt.marks {
            let (onset, offset) = (mark.frames.start - first as f64, mark.frames.end - first as f64);
            for frame in (onset - HEARD) as usize..length.min((offset + HEARD) as usize) {
                crop.heard[frame * classes + mark.class] = true;
                let (time, [activity, start]) = (frame as f64, &mut targets[frame * classes + mark.class]);
                let covered = offset.min(time + 0.5) - onset.max(time - 0.5);
                *activity = (*activity + covered.max(0.0) as f32).min(1.0);
                *start = start.max((1.0 - (time - onset).abs() / ONSET_WIDTH) as f32);
            }
        }
    }
}
