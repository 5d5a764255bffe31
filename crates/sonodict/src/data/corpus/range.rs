//! Where in frequency the sounds of a corpus lie.
//!
//! Steady noise, such as rumble or a converter's hiss, says nothing of that. A band's salience is therefore
//! only its power above what noise explains: peaks in time, and steady tones above the neighbouring bands.

use rayon::prelude::*;
use sonodict_core::{Context, DMatrix, Error};
use sonodict_model::{Input, Reader, Reading};
use sonodict_pipeline::safeguards::quantile;
use sonodict_tfr::{Cqt, CqtMode};

/// The range that holds most sounds that people record, in Hz.
pub(crate) const ORDINARY_HZ: (f64, f64) = (40.0, 16_000.0);
const LOWEST_HZ: f64 = 5.0;
const BANDS_PER_OCTAVE: usize = 3;
const HOP_SECONDS: f64 = 0.05;

/// For each of some clips, the share of its salience in each band.
#[derive(Default)]
pub(crate) struct Saliences(Vec<Vec<f64>>);

fn frequency_hz(band: usize) -> f64 {
    LOWEST_HZ * (band as f64 / BANDS_PER_OCTAVE as f64).exp2()
}

impl Saliences {
    /// Reads the start of each of `inputs`, and passes over those that are arrays or cannot be read.
    pub(super) fn of(inputs: &[&Input], channel: Option<usize>) -> Self {
        let cqt = Cqt::default().fmin_hz(LOWEST_HZ).fmax_hz(768_000.0).bands_per_octave(BANDS_PER_OCTAVE);
        let cqt = cqt.q_scale(1.0).hop_seconds(HOP_SECONDS).mode(CqtMode::Energy);
        let Ok(reader) = Reader::new(cqt.into(), Reading::default().channel(channel)) else {
            return Self::default();
        };
        let start = |input: &&Input| {
            let mut first = None;
            // The first block is a whole clip, or some minutes of a long recording.
            _ = reader.for_each_block(input, &Context::default(), &mut |block| {
                first = Some(block.clone());
                Err(Error::Cancelled)
            });
            salience(&first?)
        };
        Self(
            inputs
                .par_iter()
                .filter(|input| input.is_array().is_ok_and(|array| !array))
                .filter_map(start)
                .collect(),
        )
    }

    /// The lowest frequency of the sounds, if many clips have most of theirs below `fmin_hz`. Wind and handling
    /// put some there in any set.
    pub(crate) fn below(&self, fmin_hz: f64) -> Option<f64> {
        let edges = self.edges(|hz| hz < 0.8 * fmin_hz, 0.7, 0.1);
        (edges.len() * 5 >= self.0.len().max(1)).then(|| quantile(edges, 0.25))
    }

    /// The highest frequency of the sounds, if some clips have a fair part of theirs above `fmax_hz`.
    pub(crate) fn above(&self, fmax_hz: f64) -> Option<f64> {
        let edges = self.edges(|hz| hz > 1.1 * fmax_hz, 0.3, 0.98);
        (edges.len() * 16 >= self.0.len().max(1)).then(|| quantile(edges, 1.0))
    }

    /// For each clip with over `share` of its salience `outside`, the frequency that `under` of it lies below.
    fn edges(&self, outside: impl Fn(f64) -> bool, share: f64, under: f64) -> Vec<f64> {
        let lies_outside = |clip: &&Vec<f64>| {
            (0..clip.len()).filter(|&band| outside(frequency_hz(band))).map(|band| clip[band]).sum::<f64>()
                > share
        };
        let edge = |clip: &Vec<f64>| {
            let sums = clip.iter().scan(0.0, |sum, share| Some(std::mem::replace(sum, *sum + share) + share));
            frequency_hz(sums.take_while(|&sum| sum < under).count())
        };
        self.0.iter().filter(lies_outside).map(edge).collect()
    }
}

/// The share of a clip's salience in each band, unless it has none.
fn salience(magnitudes: &DMatrix<f32>) -> Option<Vec<f64>> {
    /// Noise in a narrow band rarely has this many times its median power.
    const PEAK: f64 = 15.0;
    /// Nor this many times the power of the bands on either side.
    const TONE: f64 = 8.0;
    let powers = magnitudes.map(|magnitude| f64::from(magnitude).powi(2));
    let medians = Vec::from_iter(powers.row_iter().map(|band| quantile(band.iter().copied().collect(), 0.5)));
    let of_band = |band: usize| {
        // A window that is longer than the clip sees only the clip's edges.
        let resolved = frequency_hz(band) * powers.ncols() as f64 * HOP_SECONDS >= 8.0;
        let peaks = powers.row(band).map(|power| (power - PEAK * medians[band]).max(0.0)).mean();
        let beside = medians[band.saturating_sub(3)].max(medians[(band + 3).min(medians.len() - 1)]);
        let tone = if beside > 0.0 { (medians[band] - TONE * beside).max(0.0) } else { 0.0 };
        if resolved { peaks + tone } else { 0.0 }
    };
    let saliences = Vec::from_iter((0..medians.len()).map(of_band));
    let total: f64 = saliences.iter().sum();
    // What is left of plain noise, or of a constant offset, is a tiny part of the clip's power.
    let audible: f64 = (3..medians.len()).map(|band| powers.row(band).mean()).sum();
    (total > 0.02 * audible).then(|| saliences.iter().map(|salience| salience / total).collect())
}
