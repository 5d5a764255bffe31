//! From scores to log odds.

use sonodict_core::DMatrix;
use sonodict_kernels::Cholesky;

/// The probability that has these log odds.
pub fn sigmoid(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// One case for [`fit_logistic`].
#[derive(Clone, Copy, Debug)]
pub struct Observation<const N: usize> {
    /// What the log odds are linear in. An intercept needs a 1 among them.
    pub inputs: [f32; N],
    /// The outcome.
    pub is_right: bool,
    /// How many cases it stands for.
    pub weight: f32,
}

/// A logistic regression with a few coefficients and a Gaussian prior, by Newton's method. It gives the coefficients
/// and their loss. Without observations they are the `means` of the prior.
pub fn fit_logistic<const N: usize>(
    observations: &[Observation<N>],
    means: [f32; N],
    deviations: [f32; N],
) -> ([f32; N], f64) {
    let (means, precisions) =
        (means.map(f64::from), deviations.map(|deviation| f64::from(deviation).powi(-2)));
    let expand = |at: &[f64; N]| {
        let mut gradient: [f64; N] = std::array::from_fn(|i| precisions[i] * (at[i] - means[i]));
        let mut loss: f64 = (0..N).map(|i| 0.5 * gradient[i] * (at[i] - means[i])).sum();
        let mut hessian = [[0.0; N]; N];
        (0..N).for_each(|i| hessian[i][i] = precisions[i]);
        for Observation { inputs, is_right, weight } in observations {
            let (x, weight) = (inputs.map(f64::from), f64::from(*weight));
            let sign = if *is_right { 1.0 } else { -1.0 };
            let margin = sign * (0..N).map(|i| x[i] * at[i]).sum::<f64>();
            let small = (-margin.abs()).exp();
            let wrong = if margin > 0.0 { small } else { 1.0 } / (1.0 + small);
            loss += weight * (small.ln_1p() + (-margin).max(0.0));
            for i in 0..N {
                gradient[i] -= weight * sign * wrong * x[i];
                (0..N).for_each(|j| hessian[i][j] += weight * wrong * (1.0 - wrong) * x[i] * x[j]);
            }
        }
        (loss, gradient, hessian)
    };
    let (mut at, mut here) = (means, expand(&means));
    for _ in 0..50 {
        let Some(factor) = Cholesky::new(DMatrix::from_column_slice(N, N, here.2.as_flattened())) else {
            break;
        };
        let step = factor.solve(DMatrix::from_column_slice(N, 1, &here.1));
        let shorter =
            (0..20).map(|halvings| std::array::from_fn(|i| at[i] - step[i] * 0.5f64.powi(halvings)));
        let Some((next, there)) = shorter.map(|next| (next, expand(&next))).find(|it| it.1.0 <= here.0)
        else {
            break;
        };
        let gain = here.0 - there.0;
        (at, here) = (next, there);
        if gain < 1e-5 * (1.0 + here.0) {
            break;
        }
    }
    (at.map(|coefficient| coefficient as f32), here.0)
}

/// One class's log odds, as a rising function of its score.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Calibration {
    /// The log odds at a score of 0.
    pub intercept: f32,
    /// What each unit of the score's [`inputs`](Self::inputs) adds.
    pub slope: f32,
}

/// Above about this score, the log odds follow its logarithm: a ridge regression shrinks the scores of a rare class
/// by a factor.
const KNEE: f32 = 0.1;

impl Calibration {
    /// What the log odds of a score are linear in.
    pub fn inputs(score: f32) -> [f32; 2] {
        [1.0, (score / KNEE).asinh()]
    }

    /// The inverse of [`inputs`](Self::inputs).
    pub(super) fn score(inputs: [f32; 2]) -> f32 {
        KNEE * inputs[1].sinh()
    }

    /// Even odds at the score `even`, and about `steepness` more for each further such score.
    pub fn through(even: f32, steepness: f32) -> Self {
        let slope = steepness * even.hypot(KNEE) / even;
        Self { intercept: -slope * Self::inputs(even)[1], slope }
    }

    /// Fitted to `observations` with this one as the prior, whose intercept and slope have these `deviations`. It
    /// also gives the loss.
    pub fn refitted(self, observations: &[Observation<2>], deviations: [f32; 2]) -> (Self, f64) {
        /// A flatter or falling line would spoil the ranking.
        const LEAST_SLOPE: f32 = 1.0;
        let (mut fit, mut loss) = fit_logistic(observations, [self.intercept, self.slope], deviations);
        if fit[1] < LEAST_SLOPE {
            (fit, loss) = fit_logistic(observations, [fit[0], LEAST_SLOPE], [10.0, 1e-3]);
        }
        (Self { intercept: fit[0], slope: fit[1] }, loss)
    }

    pub(super) fn derivative(self, score: f32) -> f32 {
        self.slope / score.hypot(KNEE)
    }

    /// The log odds of `score`.
    pub fn log_odds(self, score: f32) -> f32 {
        self.intercept + self.slope * Self::inputs(score)[1]
    }
}
