//! Values in 8 bits: each block of 64 holds whole multiples of a step of its own.

use crate::norm::peak;
use crate::real::Real;
use crate::vectorized;

/// Values rounded to within 0.4 % of the largest in their block, in about a quarter of the room of single precision.
/// Rounding them again changes nothing.
///
/// ```
/// # use sonodict_kernels::Rounded;
/// let mut values = [127.0f32, -3.2];
/// Rounded::new(&values).write(&mut values);
/// assert_eq!(values, [127.0, -3.0]);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Rounded {
    /// Each value, in steps.
    pub levels: Vec<i8>,
    /// Each block's step.
    pub steps: Vec<f32>,
}

impl Rounded {
    /// The values that share a step.
    pub const BLOCK: usize = 64;

    /// Rounds `values`, which must lie within the range of single precision.
    pub fn new<T: Real>(values: &[T]) -> Self {
        let (mut levels, mut steps) = (vec![0; values.len()], Vec::new());
        for (levels, values) in levels.chunks_mut(Self::BLOCK).zip(values.chunks(Self::BLOCK)) {
            // With 16 significant bits, a step's product with any level is exact.
            let step =
                f32::from_bits((peak(values).as_f64() as f32 / 127.0).to_bits().saturating_add(0xff) & !0xff);
            let (step, gain) = if step.is_normal() { (step, step.recip()) } else { (0.0, 0.0) };
            // Adding 1.5 times 2^23 rounds to a whole number, which then fills the lowest bits.
            let level = |value: T| (value.as_f64() as f32 * gain + 12_582_912.0).to_bits() as i8;
            vectorized!(|| levels.iter_mut().zip(values).for_each(|(own, &value)| *own = level(value)));
            steps.push(step);
        }
        Self { levels, steps }
    }

    /// The form of `values` that loses nothing, if they are rounded already.
    pub fn exactly(values: &[f32]) -> Option<Self> {
        let keeps = |block: &[f32]| {
            let Self { levels, steps } = Self::new(block);
            levels.iter().zip(block).all(|(&level, &value)| f32::from(level) * steps[0] == value)
        };
        values.chunks(Self::BLOCK).all(keeps).then(|| Self::new(values))
    }

    /// Writes the values to `out`.
    pub fn write<T: Real>(&self, out: &mut [T]) {
        let blocks = out.chunks_mut(Self::BLOCK).zip(self.levels.chunks(Self::BLOCK)).zip(&self.steps);
        vectorized!(|| for ((out, levels), &step) in blocks {
            out.iter_mut()
                .zip(levels)
                .for_each(|(out, &level)| *out = T::of(f64::from(f32::from(level) * step)));
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Random;

    #[test]
    fn values_move_by_half_a_step_at_most_and_are_then_kept_exactly() {
        let mut random = Random::new(0, 0);
        for scale in [0.0, 1e-30, 1.0, 1e30] {
            let values = Vec::from_iter((0..1000).map(|_| scale * random.normal::<f32>()));
            let mut rounded = values.clone();
            Rounded::new(&values).write(&mut rounded);
            for (before, after) in values.chunks(64).zip(rounded.chunks(64)) {
                assert!(before.iter().zip(after).all(|(a, b)| (a - b).abs() <= peak(before) / 253.0));
            }
            assert_eq!(Rounded::exactly(&rounded), Some(Rounded::new(&values)));
            assert_eq!(Rounded::exactly(&values).is_some(), scale == 0.0);
        }
    }
}
