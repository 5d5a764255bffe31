//! From channels to one signal.

use super::Planes;
use sonodict_core::{Error, Result};
use sonodict_kernels::vectorized;

/// Far above any real level, yet low enough that a spectrogram's energies stay finite in `f32`.
const LOUDEST_SAMPLE: f32 = 1e12;
/// Energies are estimated from every so many frames. A prime does not lock on to common tones.
const ENERGY_STRIDE: usize = 17;

pub(super) struct Mixer {
    channel: Option<usize>,
    frames: u64,
    /// The energy of the average, and what it would be if the channels were unrelated.
    mixed_energy: f64,
    unrelated_energy: f64,
}

impl Mixer {
    pub(super) fn new(channel: Option<usize>) -> Self {
        Self { channel, frames: 0, mixed_energy: 0.0, unrelated_energy: 0.0 }
    }

    /// The chosen channel or the average, computed in place.
    pub(super) fn mix<'a>(&mut self, planes: &'a mut Planes) -> Result<&'a [f32]> {
        if self.channel.is_none() && planes.len() > 1 {
            self.average(planes);
        }
        let channel = self.channel.unwrap_or(0);
        let block = planes.get(channel).ok_or_else(|| {
            let remedy = format!("choose one from 0 to {}", planes.len() - 1);
            Error::data(format!("it has no channel {channel}"), remedy)
        })?;
        self.check(block)?;
        self.frames += block.len() as u64;
        Ok(block)
    }

    fn average(&mut self, planes: &mut Planes) {
        let weight = 1.0 / planes.len() as f32;
        self.unrelated_energy +=
            planes.iter().map(|plane| energy(plane)).sum::<f64>() * f64::from(weight).powi(2);
        let [sum, middle @ .., last] = planes.as_mut_slice() else { return };
        for plane in middle {
            sum.iter_mut().zip(plane).for_each(|(sum, sample)| *sum += *sample);
        }
        sum.iter_mut().zip(last).for_each(|(sum, sample)| *sum = (*sum + *sample) * weight);
        self.mixed_energy += energy(sum);
    }

    fn check(&self, block: &[f32]) -> Result<()> {
        let usable = |sample: &f32| sample.abs() <= LOUDEST_SAMPLE;
        // The fold has no early exit, so the clean case runs as vector code.
        if vectorized(
            #[inline(always)]
            || block.iter().fold(true, |all, sample| all & usable(sample)),
        ) {
            return Ok(());
        }
        let at = block.iter().take_while(|sample| usable(sample)).count();
        Err(Error::data(
            format!("sample {} is {:e}", self.frames + at as u64, block[at]),
            format!("export it again with samples that are finite and within {LOUDEST_SAMPLE:e}"),
        ))
    }

    pub(super) fn fault(&self) -> Option<String> {
        (self.mixed_energy < 0.1 * self.unrelated_energy)
            .then(|| "its channels cancel when averaged, as if one were inverted; pick one channel".into())
    }
}

fn energy(samples: &[f32]) -> f64 {
    samples.iter().step_by(ENERGY_STRIDE).map(|&sample| f64::from(sample).powi(2)).sum()
}
