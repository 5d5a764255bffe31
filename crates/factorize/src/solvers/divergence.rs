//! The beta divergence between data `v` and a fit `y`, and the two parts of its derivative in `y`:
//! `y^(beta-1)`, which pushes the fit down, and `v y^(beta-2)`, which pulls it up.

use crate::layout::packed::Packed;
use crate::layout::panel::{Panel, Row, WIDTH};
use sonodict_core::{Real, Result, check};
use sonodict_kernels::vectorized;

/// The divergence, for data scaled to a peak of one.
#[derive(Clone, Copy)]
pub(crate) struct Divergence {
    beta: f64,
}

/// The two parts of the derivative on one panel.
pub(crate) struct Slopes<T> {
    pub(crate) pull: Panel<T>,
    /// At beta = 1 all its rows are ones, and only one is held.
    pub(crate) push: Panel<T>,
}

impl Divergence {
    pub(crate) fn new(beta: f64) -> Result<Self> {
        // Past these, powers of ordinary data leave the range of `f32`.
        check::within("beta", beta, -3.0..=6.0)?;
        // The general formula divides by beta (beta - 1), and is all rounding error near its roots.
        let limit = [0.0, 1.0].into_iter().find(|limit| (beta - limit).abs() < 1e-3);
        Ok(Self { beta: limit.unwrap_or(beta) })
    }

    pub(crate) fn beta(self) -> f64 {
        self.beta
    }

    /// What is added to both data and fit, so that zeros have a finite divergence and slope.
    pub(crate) fn floor(self) -> f64 {
        if self.beta >= 0.0 { 1e-12 } else { 10f64.powf(-24.0 / (2.0 - self.beta)) }
    }

    /// The power of a multiplicative update that cannot raise the objective. Févotte and Idier prove
    /// that 1 will do from beta = 0 to 2.
    pub(crate) fn exponent(self) -> f64 {
        if self.beta < 0.0 { 1.0 / (2.0 - self.beta) } else { 1.0 / (self.beta - 1.0).max(1.0) }
    }

    /// The rows of [`Slopes::push`] for data of `rows` rows.
    pub(crate) fn push_rows(self, rows: usize) -> usize {
        if self.beta == 1.0 { 1 } else { rows }
    }

    pub(crate) fn slopes<T: Real>(self, rows: usize) -> Slopes<T> {
        Slopes { pull: Panel::zeros(rows), push: Panel::zeros(self.push_rows(rows)) }
    }

    /// Fills `slopes` for the fit `dictionary * activations`, with zeros past the `live` lanes.
    /// Returns each column's divergence if `EXACT`, which costs a logarithm for each value, and
    /// otherwise its second-order approximation.
    #[inline(never)]
    pub(crate) fn weigh<T: Real, const EXACT: bool>(
        self,
        (data, live): (&[Row<T>], usize),
        dictionary: &Packed<T>,
        activations: &[Row<T>],
        slopes: &mut Slopes<T>,
    ) -> Row<T> {
        let (floor, beta, one) = (T::of(self.floor()), T::of(self.beta), T::one());
        let (pull, push) = (&mut *slopes.pull, &mut *slopes.push);
        let mut sums = [T::zero(); WIDTH];
        macro_rules! for_each_value {
            (|$v:ident, $y:ident| $pull_push_cost:expr, $has_push:literal) => {
                vectorized!(|| {
                    let mut costs = [T::zero(); WIDTH];
                    dictionary.for_each_row(
                        activations,
                        #[inline(always)]
                        |row, fit| {
                            let (data, mut ups, mut downs) = (data[row], *fit, *fit);
                            for lane in 0..WIDTH {
                                let ($v, $y) = (data[lane] + floor, fit[lane] + floor);
                                let (up, down, cost) = $pull_push_cost;
                                (ups[lane], downs[lane]) = (up, down);
                                costs[lane] += if EXACT { cost } else { (up - down) * ($v - $y) };
                            }
                            pull[row] = ups;
                            if $has_push {
                                push[row] = downs;
                            }
                        },
                    );
                    sums = costs;
                })
            };
        }
        if self.beta == 1.0 {
            for_each_value!(|v, y| (v / y, one, v * (v / y).ln_fast() - (v - y)), false);
            push[0] = [one; WIDTH];
        } else if self.beta == 0.0 {
            for_each_value!(|v, y| itakura_saito(v, y), true);
        } else if self.beta == 2.0 {
            for_each_value!(|v, y| (v, y, T::of(0.5) * (v - y) * (v - y)), true);
        } else {
            let weight = (beta * (beta - one)).recip();
            for_each_value!(|v, y| general(v, y, beta, weight), true);
        }
        if live < WIDTH {
            pull.iter_mut().chain(push).for_each(|row| row[live..].fill(T::zero()));
        }
        if EXACT { sums } else { sums.map(|sum| sum * T::of(0.5)) }
    }
}

#[inline(always)]
fn itakura_saito<T: Real>(v: T, y: T) -> (T, T, T) {
    let push = y.recip();
    let ratio = v * push;
    (ratio * push, push, (ratio - T::one()) - ratio.ln_fast())
}

#[inline(always)]
fn general<T: Real>(v: T, y: T, beta: T, weight: T) -> (T, T, T) {
    let power = ((beta - T::of(2.0)) * y.ln_fast()).exp_fast();
    let (pull, push) = (v * power, y * power);
    (pull, push, weight * ((beta * v.ln_fast()).exp_fast() - push * (y + beta * (v - y))))
}
