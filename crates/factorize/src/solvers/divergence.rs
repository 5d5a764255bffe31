//! The beta divergence between data `v` and a fit `y`. Its gradient in `y` is `push - pull`, with the positive
//! part `push = y^(beta-1)` and the negative part `pull = v y^(beta-2)`. A weight multiplies all three.

use crate::layout::packed::Packed;
use crate::layout::panel::{Panel, Row, WIDTH};
use sonodict_core::{Real, Result, check};
use sonodict_kernels::vectorized;

/// The divergence, for data scaled to a peak of one.
#[derive(Clone, Copy)]
pub(crate) struct Divergence {
    beta: f64,
    is_weighted: bool,
}

/// A panel of data.
#[derive(Clone, Copy)]
pub(crate) struct Observed<'a, T> {
    pub(crate) values: &'a [Row<T>],
    /// Present if, and only if, the divergence is [`weighted`](Divergence::weighted).
    pub(crate) weights: Option<&'a [Row<T>]>,
    /// The lanes that hold columns.
    pub(crate) live: usize,
}

/// The negative and the positive part of a gradient on one panel.
#[derive(Clone)]
pub(crate) struct Gradient<T: Real> {
    pub(crate) pull: Panel<T>,
    /// With a [flat push](Divergence::has_flat_push) all its rows are ones, and only one is held.
    pub(crate) push: Panel<T>,
}

impl Divergence {
    pub(crate) fn new(beta: f64) -> Result<Self> {
        // Past these, powers of ordinary data leave the range of `f32`.
        check::within("beta", beta, -3.0..=6.0)?;
        // The general formula divides by beta (beta - 1), and is all rounding error near its roots.
        let limit = [0.0, 1.0].into_iter().find(|limit| (beta - limit).abs() < 1e-3);
        Ok(Self { beta: limit.unwrap_or(beta), is_weighted: false })
    }

    /// The same divergence, for data with a weight on each entry.
    pub(crate) fn weighted(self) -> Self {
        Self { is_weighted: true, ..self }
    }

    /// Whether it is half the plain squared error.
    pub(crate) fn is_euclidean(self) -> bool {
        self.beta == 2.0 && !self.is_weighted
    }

    /// Whether the push is one everywhere, which saves a third of the matrix products.
    pub(crate) fn has_flat_push(self) -> bool {
        self.beta == 1.0 && !self.is_weighted
    }

    pub(crate) fn beta(self) -> f64 {
        self.beta
    }

    /// What is added to both data and fit, so that zeros have a finite divergence and gradient.
    pub(crate) fn floor(self) -> f64 {
        if self.beta >= 0.0 { 1e-12 } else { 10f64.powf(-24.0 / (2.0 - self.beta)) }
    }

    /// The power of a multiplicative update that cannot raise the objective. Févotte and Idier prove
    /// that 1 will do from beta = 0 to 2.
    pub(crate) fn exponent(self) -> f64 {
        if self.beta < 0.0 { 1.0 / (2.0 - self.beta) } else { 1.0 / (self.beta - 1.0).max(1.0) }
    }

    /// The divergence of one `fit` from one `value`, in data whose largest value is `peak`.
    pub(crate) fn between(self, value: f64, fit: f64, peak: f64) -> f64 {
        let (v, y, beta) = (value / peak + self.floor(), fit / peak + self.floor(), self.beta);
        let cost = match beta {
            0.0 => itakura_saito(v, y).2,
            1.0 => kullback_leibler(v, y).2,
            _ => general(v, y, beta, (beta * (beta - 1.0)).recip()).2,
        };
        cost.max(0.0) * peak.powf(beta)
    }

    /// The rows of [`Gradient::push`] for data of `rows` rows.
    pub(crate) fn push_rows(self, rows: usize) -> usize {
        if self.has_flat_push() { 1 } else { rows }
    }

    pub(crate) fn zero_gradient<T: Real>(self, rows: usize) -> Gradient<T> {
        Gradient { pull: Panel::zeros(rows), push: Panel::zeros(self.push_rows(rows)) }
    }

    /// Does for one column what [`evaluate`](Self::evaluate) does when not `EXACT`. `push` holds the fit at first.
    pub(crate) fn evaluate_column<T: Real>(self, data: &[T], pull: &mut [T], push: &mut [T]) -> T {
        let (floor, beta) = (T::of(self.floor()), T::of(self.beta));
        let mut sum = T::zero();
        macro_rules! for_each_value {
            (|$v:ident, $y:ident| $pull_push_cost:expr) => {
                vectorized!(|| {
                    let mut costs = [T::zero(); WIDTH];
                    for ((data, pull), push) in
                        data.chunks(WIDTH).zip(pull.chunks_mut(WIDTH)).zip(push.chunks_mut(WIDTH))
                    {
                        for (((&value, pull), push), cost) in data.iter().zip(pull).zip(push).zip(&mut costs)
                        {
                            let ($v, $y) = (value + floor, *push + floor);
                            (*pull, *push, _) = $pull_push_cost;
                            *cost = (*pull - *push) * ($v - $y);
                        }
                        sum = costs[..data.len()].iter().fold(sum, |sum, &cost| sum + cost);
                    }
                })
            };
        }
        match self.beta {
            1.0 => for_each_value!(|v, y| kullback_leibler(v, y)),
            0.0 => for_each_value!(|v, y| itakura_saito(v, y)),
            2.0 => for_each_value!(|v, y| (v, y, ())),
            _ => for_each_value!(|v, y| general(v, y, beta, T::zero())),
        }
        sum * T::of(0.5)
    }

    /// The pull and the push that [`evaluate`](Self::evaluate) has left in `gradient`. At beta = 1 the push is the
    /// weights themselves, and is not copied.
    pub(crate) fn pull_and_push<'a, T: Real>(
        self,
        data: Observed<'a, T>,
        gradient: &'a Gradient<T>,
    ) -> [&'a [Row<T>]; 2] {
        [&gradient.pull, data.weights.filter(|_| self.beta == 1.0).unwrap_or(&gradient.push)]
    }

    /// Fills `gradient` for the fit `dictionary * activations`, with zeros past the `live` lanes.
    /// Returns each column's divergence if `EXACT`, which costs a logarithm for each value, and
    /// otherwise its second-order approximation.
    #[inline(never)]
    pub(crate) fn evaluate<T: Real, const EXACT: bool>(
        self,
        Observed { values: data, weights, live }: Observed<'_, T>,
        dictionary: &Packed<T>,
        activations: &[Row<T>],
        gradient: &mut Gradient<T>,
    ) -> Row<T> {
        let (floor, beta, one) = (T::of(self.floor()), T::of(self.beta), T::one());
        let (pull, push) = (&mut *gradient.pull, &mut *gradient.push);
        let mut sums = [T::zero(); WIDTH];
        macro_rules! for_each_value {
            (|$v:ident, $y:ident| $pull_push_cost:expr, $has_push:literal) => {
                vectorized!(|| {
                    let mut costs = [T::zero(); WIDTH];
                    dictionary.for_each_row(
                        activations,
                        #[inline(always)]
                        |row, fit| {
                            let (data, mut ups, mut downs, mut own) = (data[row], *fit, *fit, *fit);
                            for lane in 0..WIDTH {
                                let ($v, $y) = (data[lane] + floor, fit[lane] + floor);
                                let (up, down, cost) = $pull_push_cost;
                                (ups[lane], downs[lane]) = (up, down);
                                own[lane] = if EXACT { cost } else { (up - down) * ($v - $y) };
                            }
                            if let Some(weights) = weights {
                                let weights = weights[row];
                                for lane in 0..WIDTH {
                                    ups[lane] *= weights[lane];
                                    downs[lane] *= weights[lane];
                                    own[lane] *= weights[lane];
                                }
                            }
                            for lane in 0..WIDTH {
                                costs[lane] += own[lane];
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
            push[0] = [one; WIDTH];
            for_each_value!(|v, y| kullback_leibler(v, y), false);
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

// Each gives the pull, the push and the divergence.

#[inline(always)]
fn kullback_leibler<T: Real>(v: T, y: T) -> (T, T, T) {
    (v / y, T::one(), v * (v / y).ln_fast() - (v - y))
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
