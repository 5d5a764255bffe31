//! Multinomial logistic regression.

mod deflation;
mod dual;
mod fit;
mod kernel;
mod model;
mod problem;
mod stepper;
#[cfg(test)]
mod tests;

pub use fit::Logistic;
pub use model::LogisticModel;
pub use stepper::LogisticStepper;
