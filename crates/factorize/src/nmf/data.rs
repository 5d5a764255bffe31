//! The checked input of NMF: columns, the clips that they form, and perhaps a weight for each entry.

use sonodict_core::{Clips, CowMatrix, Error, Real, Result, check};
use std::borrow::Cow;

pub(super) struct Data<'a, T: Real> {
    /// Column-major. An entry of no weight holds a guess, which only the start of a fit reads.
    pub(super) values: Cow<'a, [T]>,
    pub(super) weights: Option<Cow<'a, [T]>>,
    pub(super) rows: usize,
    /// The columns in each clip.
    pub(super) lengths: Vec<usize>,
}

impl<'a, T: Real> Data<'a, T> {
    pub(super) fn of_clips(clips: &'a Clips<T>) -> Result<Self> {
        check::some_clips(clips.len())?;
        check::nonnegative("NMF", clips.as_slice(), clips.rows())?;
        Ok(Self {
            values: clips.as_slice().into(),
            weights: None,
            rows: clips.rows(),
            lengths: clips.lengths().collect(),
        })
    }

    /// One clip of values that have been checked.
    pub(super) fn of_clip(values: &'a [T], rows: usize) -> Self {
        Self { values: values.into(), weights: None, rows, lengths: vec![values.len() / rows] }
    }

    /// A matrix as one clip. An entry whose weight is zero may hold anything.
    pub(super) fn of_matrix(matrix: &'a CowMatrix<T>, weights: Option<&'a CowMatrix<T>>) -> Result<Self> {
        let (rows, columns) = matrix.shape();
        if matrix.as_slice().is_empty() {
            return Err(Error::shape("the matrix is empty", "give at least one row and one column"));
        }
        let mut data = Self { values: matrix.as_slice().into(), weights: None, rows, lengths: vec![columns] };
        if let Some(weights) = weights {
            check_shape("weights", weights.shape(), matrix.shape(), "give one for each entry of the data")?;
            check_values("weights", weights)?;
            data = data.weighted(weights.as_slice().into())?;
        }
        check::finite(&data.values, rows)?;
        check::nonnegative("NMF", &data.values, rows)?;
        Ok(data)
    }

    /// Takes `weights`, and puts a guess of rank one in each entry that has none: the mean of what is observed in its
    /// row, times how its column compares with those means.
    pub(super) fn weighted(mut self, weights: Cow<'a, [T]>) -> Result<Self> {
        if weights.iter().all(T::is_zero) {
            return Err(Error::data(
                "every entry is missing or has no weight",
                "give some entries a weight above 0",
            ));
        }
        // Bad values are left out of the guesses, so that the checks name their own places.
        let observed =
            |value: T, weight: T| (weight > T::zero() && value.is_finite()).then(|| value.as_f64().abs());
        let (rows, mut totals) = (self.rows, vec![(0.0, 0.0); self.rows]);
        for (column, weights) in self.values.chunks_exact(rows).zip(weights.chunks_exact(rows)) {
            for ((sum, count), (&value, &weight)) in totals.iter_mut().zip(column.iter().zip(weights)) {
                (*sum, *count) =
                    observed(value, weight).map_or((*sum, *count), |value| (*sum + value, *count + 1.0));
            }
        }
        let means = Vec::from_iter(totals.into_iter().map(|(sum, count)| sum / f64::max(count, 1.0)));
        let largest = self
            .values
            .iter()
            .zip(&*weights)
            .filter_map(|(&value, &weight)| observed(value, weight))
            .fold(0.0, f64::max);
        for (column, weights) in self.values.to_mut().chunks_exact_mut(rows).zip(weights.chunks_exact(rows)) {
            let seen = (0..rows).filter_map(|row| Some((observed(column[row], weights[row])?, means[row])));
            let (sum, expected) = seen.fold((0.0, 0.0), |sums, own| (sums.0 + own.0, sums.1 + own.1));
            let level = if expected > 0.0 { sum / expected } else { 1.0 };
            for ((value, weight), mean) in column.iter_mut().zip(weights).zip(&means) {
                *value = if weight.is_zero() { T::of((level * mean).min(largest)) } else { *value };
            }
        }
        Ok(Self { weights: Some(weights), ..self })
    }

    pub(super) fn columns(&self) -> usize {
        self.values.len() / self.rows
    }

    /// The numbers of rows and of columns in which no entry has weight.
    pub(super) fn unobserved(&self) -> (usize, usize) {
        let Some(weights) = &self.weights else { return (0, 0) };
        let rows = (0..self.rows).filter(|&row| weights[row..].iter().step_by(self.rows).all(T::is_zero));
        (rows.count(), weights.chunks_exact(self.rows).filter(|column| column.iter().all(T::is_zero)).count())
    }
}

/// Requires the matrix `name` to have the `expected` shape.
pub(super) fn check_shape(
    name: &str,
    found: (usize, usize),
    expected: (usize, usize),
    remedy: &str,
) -> Result<()> {
    if found == expected {
        return Ok(());
    }
    let problem = format!(
        "the {name} are {} x {} where {} x {} are expected",
        found.0, found.1, expected.0, expected.1
    );
    Err(Error::shape(problem, remedy))
}

/// Requires the matrix `name` to be finite and nonnegative.
pub(super) fn check_values<T: Real>(name: &str, matrix: &CowMatrix<T>) -> Result<()> {
    let (values, rows) = (matrix.as_slice(), matrix.shape().0);
    values.iter().position(|&value| !(value >= T::zero() && value.is_finite())).map_or(Ok(()), |at| {
        let problem = format!("row {}, column {} of the {name} is {}", at % rows, at / rows, values[at]);
        Err(Error::data(problem, "give finite values of 0 or more"))
    })
}
