//! Limited-memory BFGS, as a state and a step.

#[cfg(test)]
mod tests;

#[cfg(feature = "serde")]
use sonodict_core::{DMatrix, Result, State};
use sonodict_core::{Real, Restore, Save};
use sonodict_kernels::{Simd, dispatched, vectorized};
use std::collections::VecDeque;

/// The number of curvature pairs kept.
const MEMORY: usize = 10;

/// A smooth function for [`Lbfgs`] to minimise. A closure of the point and the gradient is one.
pub trait Objective<T> {
    /// Returns the value at `point`, and writes the gradient there.
    fn evaluate(&self, point: &[T], gradient: &mut [T]) -> f64;

    /// Multiplies `gradient` by a positive definite guess at the inverse Hessian, of any scale.
    fn precondition(&self, _gradient: &mut [T]) {}
}

impl<T, F: Fn(&[T], &mut [T]) -> f64> Objective<T> for F {
    fn evaluate(&self, point: &[T], gradient: &mut [T]) -> f64 {
        self(point, gradient)
    }
}

/// Minimises a smooth function one iteration at a time.
///
/// An iteration costs about one evaluation and 40 passes over the point. The line search backtracks
/// until the value has fallen enough, so the value never rises. See Liu and Nocedal (1989).
///
/// ```
/// # use sonodict_linear::Lbfgs;
/// let bowl = |x: &[f64], gradient: &mut [f64]| {
///     gradient.copy_from_slice(&[2.0 * (x[0] - 1.0), 20.0 * x[1]]);
///     (x[0] - 1.0).powi(2) + 10.0 * x[1].powi(2)
/// };
/// let mut solver = Lbfgs::new(vec![5.0, 5.0]);
/// while solver.step(&bowl).is_some_and(|value| value > 1e-12) {}
/// assert!((solver.point()[0] - 1.0).abs() < 1e-5);
/// ```
#[derive(Clone, Debug)]
pub struct Lbfgs<T = f32> {
    point: Vec<T>,
    here: Option<Evaluation<T>>,
    /// Oldest first.
    pairs: VecDeque<Pair<T>>,
}

#[derive(Clone, Debug)]
struct Evaluation<T> {
    value: f64,
    gradient: Vec<T>,
}

/// A past step, the change of gradient along it, and their inner product.
#[derive(Clone, Debug)]
struct Pair<T> {
    step: Vec<T>,
    change: Vec<T>,
    curvature: T,
}

impl<T: Real> Lbfgs<T> {
    /// A solver at `start`.
    pub fn new(start: Vec<T>) -> Self {
        Self { point: start, here: None, pairs: VecDeque::new() }
    }

    /// The best point so far.
    pub fn point(&self) -> &[T] {
        &self.point
    }

    /// The value of `objective` at [`point`](Self::point), which is evaluated only once.
    pub fn value(&mut self, objective: &dyn Objective<T>) -> f64 {
        self.here.get_or_insert_with(|| evaluate(objective, &self.point)).value
    }

    /// Says that the next step is on a slightly different function. The curvature learned so far is kept.
    pub fn objective_changed(&mut self) {
        self.here = None;
    }

    /// Takes one iteration and returns the new value, or `None` if no lower point can be found.
    pub fn step(&mut self, objective: &dyn Objective<T>) -> Option<f64> {
        let here = self.here.take().unwrap_or_else(|| evaluate(objective, &self.point));
        let mut found = self.search(objective, &here);
        if found.is_none() && !self.pairs.is_empty() {
            self.pairs.clear();
            found = self.search(objective, &here);
        }
        let Some((point, there)) = found else {
            self.here = Some(here);
            return None;
        };
        self.remember(difference(&point, &self.point), difference(&there.gradient, &here.gradient));
        self.point = point;
        Some(self.here.insert(there).value)
    }

    fn remember(&mut self, step: Vec<T>, change: Vec<T>) {
        let curvature = dot(&step, &change);
        // Any other pair would make the model indefinite.
        if curvature > T::min_positive_value() && curvature.is_finite() {
            if self.pairs.len() == MEMORY {
                self.pairs.pop_front();
            }
            self.pairs.push_back(Pair { step, change, curvature });
        }
    }

    /// The model's inverse Hessian times `gradient`, by the two-loop recursion.
    fn ascent(&self, objective: &dyn Objective<T>, gradient: &[T]) -> Vec<T> {
        let mut direction = gradient.to_vec();
        let mut shares = [T::zero(); MEMORY];
        for (pair, share) in self.pairs.iter().zip(&mut shares).rev() {
            *share = dot(&pair.step, &direction) / pair.curvature;
            axpy(&mut direction, -*share, &pair.change);
        }
        objective.precondition(&mut direction);
        let scale = match self.pairs.back() {
            Some(last) => {
                let mut change = last.change.clone();
                objective.precondition(&mut change);
                last.curvature / dot(&last.change, &change)
            }
            None => dot(gradient, &direction).sqrt().recip(),
        };
        direction.iter_mut().for_each(|value| *value *= scale);
        for (pair, share) in self.pairs.iter().zip(shares) {
            let back = dot(&pair.change, &direction) / pair.curvature;
            axpy(&mut direction, share - back, &pair.step);
        }
        direction
    }

    /// A point along the quasi-Newton direction that meets Armijo's condition.
    fn search(&self, objective: &dyn Objective<T>, here: &Evaluation<T>) -> Option<(Vec<T>, Evaluation<T>)> {
        let ascent = self.ascent(objective, &here.gradient);
        let slope = dot(&ascent, &here.gradient).as_f64();
        let rounding = 0.1 * T::epsilon().as_f64() * here.value.abs();
        let mut length = 1.0;
        for _ in 0..60 {
            if !slope.is_finite() || length * slope <= rounding {
                break;
            }
            let mut point = self.point.clone();
            axpy(&mut point, T::of(-length), &ascent);
            let there = evaluate(objective, &point);
            if there.value < here.value - 1e-4 * length * slope {
                return Some((point, there));
            }
            // The lowest point of the parabola through what is known, kept from the extremes.
            let ratio = 0.5 * length * slope / (there.value - here.value + length * slope);
            length *= if ratio.is_nan() { 0.1 } else { ratio.clamp(0.1, 0.5) };
        }
        None
    }
}

fn evaluate<T: Real>(objective: &dyn Objective<T>, point: &[T]) -> Evaluation<T> {
    let mut gradient = vec![T::zero(); point.len()];
    Evaluation { value: objective.evaluate(point, &mut gradient), gradient }
}

fn difference<T: Real>(a: &[T], b: &[T]) -> Vec<T> {
    a.iter().zip(b).map(|(&a, &b)| a - b).collect()
}

dispatched!(
    fn dot<T: Real, S: Simd>(simd: S, a: &[T], b: &[T]) -> T {
        sonodict_kernels::dot(simd, a, b)
    }
);

fn axpy<T: Real>(y: &mut [T], scale: T, x: &[T]) {
    vectorized!(move || y.iter_mut().zip(x).for_each(|(y, &x)| *y += scale * x));
}

impl<T: Real> Save for Lbfgs<T> {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        let history = self.pairs.iter().flat_map(|pair| pair.step.iter().chain(&pair.change)).copied();
        let history = DMatrix::from_iterator(2 * self.point.len(), self.pairs.len(), history);
        Ok(State::new(Self::KIND).with_vector("point", &self.point).with_matrix("history", &history))
    }
}

impl<T: Real> Restore for Lbfgs<T> {
    const KIND: &'static str = "lbfgs";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let mut solver = Self::new(state.vector("point")?);
        let (history, length) = (state.matrix::<T>("history")?, solver.point.len());
        state.check_shapes(history.nrows() == 2 * length && history.ncols() <= MEMORY)?;
        for pair in history.as_slice().chunks_exact(2 * length.max(1)) {
            solver.remember(pair[..length].to_vec(), pair[length..].to_vec());
        }
        Ok(solver)
    }
}

sonodict_core::serialized_as_state!(Lbfgs<T>);
