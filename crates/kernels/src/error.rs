use std::fmt;

/// Arithmetic that gave no usable result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NumericalError {
    /// An eigendecomposition did not converge.
    Eigen,
    /// The class scores of the vector with this index are not finite.
    Scores(usize),
}

impl NumericalError {
    /// What to change.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::Eigen => "scale the input nearer to unit size",
            Self::Scores(_) => "give finite values, on the scale of the training data",
        }
    }
}

impl fmt::Display for NumericalError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Eigen => write!(f, "an eigendecomposition did not converge"),
            Self::Scores(index) => write!(f, "the class scores of vector {index} are not finite"),
        }
    }
}

impl std::error::Error for NumericalError {}
