//! Sequential minimal optimisation of one two-class problem, with the second-order choice of pairs of
//! Fan, Chen and Lin (2005).
//!
//! It maximises `y'b - b'Kb / 2` over coefficients `b` that add up to 0 and lie in a box. `y` is 1 for the
//! first class and -1 for the second.

use super::cache::KernelCache;
use sonodict_core::{Context, Real, Result};
use sonodict_kernels::vectorized;

#[derive(Clone)]
pub(super) struct Dual {
    pub coefficients: Vec<f64>,
    /// `y - K b`.
    gradient: Vec<f64>,
    lower: Vec<f64>,
    upper: Vec<f64>,
}

impl Dual {
    /// The start for two classes, from the cost of a margin violation for each of their vectors.
    pub fn new([first, second]: [&[f64]; 2]) -> Self {
        let sides = |a: f64, b: f64| [vec![a; first.len()], vec![b; second.len()]].concat();
        Self {
            coefficients: sides(0.0, 0.0),
            gradient: sides(1.0, -1.0),
            lower: first.iter().map(|_| 0.0).chain(second.iter().map(|cost| -cost)).collect(),
            upper: first.iter().copied().chain(second.iter().map(|_| 0.0)).collect(),
        }
    }

    /// Steps until no two coefficients violate optimality by more than `tolerance`, and says if it got there.
    pub fn solve<T: Real>(
        &mut self,
        cache: &mut KernelCache<T>,
        tolerance: f64,
        ctx: &Context,
    ) -> Result<bool> {
        for iteration in 0..100_000 + 1000 * self.gradient.len() {
            if iteration % 1024 == 0 {
                ctx.check_cancelled()?;
            }
            let Some((up, _)) =
                self.extremes().filter(|&(up, down)| self.gradient[up] - self.gradient[down] > tolerance)
            else {
                return Ok(true);
            };
            let [column] = cache.columns([up]);
            let down = self.partner(up, column);
            self.exchange(up, down, cache.columns([up, down]));
        }
        Ok(false)
    }

    /// The highest gradient among coefficients that can rise, and the lowest among those that can fall.
    fn extremes(&self) -> Option<(usize, usize)> {
        let size = self.gradient.len();
        let (coefficients, lower, upper) =
            (&self.coefficients[..size], &self.lower[..size], &self.upper[..size]);
        let (up, down) = vectorized!(|| {
            let (mut up, mut down) = (i64::MIN, i64::MAX);
            for (index, &gradient) in self.gradient.iter().enumerate() {
                let rank = ranked(gradient as f32, index);
                up = up.max(if coefficients[index] < upper[index] { rank } else { i64::MIN });
                down = down.min(if coefficients[index] > lower[index] { rank } else { i64::MAX });
            }
            (up, down)
        });
        (up != i64::MIN && down != i64::MAX).then_some((up as u32 as usize, down as u32 as usize))
    }

    /// The coefficient whose fall, against the rise of `up`, gains most.
    fn partner<T: Real>(&self, up: usize, column: &[T]) -> usize {
        let (size, top) = (self.gradient.len(), self.gradient[up]);
        let (coefficients, lower, column) =
            (&self.coefficients[..size], &self.lower[..size], &column[..size]);
        vectorized!(|| {
            let mut best = i64::MIN;
            for (index, &gradient) in self.gradient.iter().enumerate() {
                let slope = (top - gradient) as f32;
                let rank = ranked(slope * slope.abs() / (1.000_001 - column[index].as_f64() as f32), index);
                best = best.max(if coefficients[index] > lower[index] { rank } else { i64::MIN });
            }
            best as u32 as usize
        })
    }

    fn exchange<T: Real>(&mut self, up: usize, down: usize, [rising, falling]: [&[T]; 2]) {
        let curvature = (2.0 - 2.0 * rising[down].as_f64()).max(1e-12);
        let (above, below) =
            (self.upper[up] - self.coefficients[up], self.coefficients[down] - self.lower[down]);
        let step = ((self.gradient[up] - self.gradient[down]) / curvature).min(above).min(below);
        // A bound is met exactly, or the coefficient would still count as free.
        self.coefficients[up] = if step == above { self.upper[up] } else { self.coefficients[up] + step };
        self.coefficients[down] =
            if step == below { self.lower[down] } else { self.coefficients[down] - step };
        let gradient = self.gradient.as_mut_slice();
        vectorized!(move || {
            for ((gradient, a), b) in gradient.iter_mut().zip(rising).zip(falling) {
                *gradient -= step * (a.as_f64() - b.as_f64());
            }
        });
    }

    /// The constant of the decision function.
    pub fn bias(&self) -> f64 {
        let is_free = |&index: &usize| {
            self.lower[index] < self.coefficients[index] && self.coefficients[index] < self.upper[index]
        };
        let free: Vec<f64> =
            (0..self.gradient.len()).filter(is_free).map(|index| self.gradient[index]).collect();
        if free.is_empty() {
            return self.extremes().map_or(0.0, |(up, down)| 0.5 * (self.gradient[up] + self.gradient[down]));
        }
        free.iter().sum::<f64>() / free.len() as f64
    }

    /// `y` times the decision value at each of `indices`, which is positive where the decision is right.
    pub fn margins(&self, indices: &[usize], first_size: usize) -> Vec<f64> {
        let bias = self.bias();
        let sign = |index: usize| if index < first_size { 1.0 } else { -1.0 };
        indices.iter().map(|&index| 1.0 + sign(index) * (bias - self.gradient[index])).collect()
    }

    /// A feasible start, near this solution, for the problem without the points `held_out`. Their gradients
    /// are still kept up, which gives their decision values for nothing.
    pub fn without<T: Real>(&self, held_out: &[usize], cache: &mut KernelCache<T>) -> Self {
        let mut rest = self.clone();
        let mut excess = 0.0;
        for &index in held_out {
            excess -= rest.coefficients[index];
            rest.shrink(index, rest.coefficients[index], cache);
            (rest.lower[index], rest.upper[index]) = (0.0, 0.0);
        }
        for index in 0..rest.gradient.len() {
            let own = rest.coefficients[index];
            let amount = excess.max(own.min(0.0)).min(own.max(0.0));
            rest.shrink(index, amount, cache);
            excess -= amount;
        }
        rest
    }

    fn shrink<T: Real>(&mut self, index: usize, amount: f64, cache: &mut KernelCache<T>) {
        if amount != 0.0 {
            self.coefficients[index] -= amount;
            let [column] = cache.columns([index]);
            self.gradient
                .iter_mut()
                .zip(column)
                .for_each(|(gradient, value)| *gradient += amount * value.as_f64());
        }
    }
}

/// An integer that sorts as `value` does and carries `index` in its low half, so that finding the place
/// of an extreme is a plain maximum, which vectorises.
#[inline(always)]
fn ranked(value: f32, index: usize) -> i64 {
    let bits = value.to_bits() as i32;
    i64::from(bits ^ ((bits >> 31) & i32::MAX)) << 32 | index as i64
}
