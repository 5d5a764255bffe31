//! Generated data and short forms for testing a learner. These functions panic where a test should fail.

use crate::conformance;
use crate::context::{Context, Observer};
use crate::error::Result;
use crate::fit::{Fit, Fitted};
use crate::piece::Piece;
use crate::registry::Registry;
use crate::roles::{Classifier, Featurizer, Stage};
use crate::save::{Restore, Save};
use crate::source::Source;
use crate::statistics::Statistics;
use crate::trainer::Trainer;
use nalgebra::DMatrix;
use sonodict_kernels::{Random, Real};
use std::sync::{Arc, Mutex};

/// Values from 0 to 1.
pub fn uniform<T: Real>(rows: usize, columns: usize, seed: u64) -> DMatrix<T> {
    let mut random = Random::new(seed, 0);
    DMatrix::from_fn(rows, columns, |_, _| random.uniform())
}

/// Standard normal values.
pub fn normal<T: Real>(rows: usize, columns: usize, seed: u64) -> DMatrix<T> {
    let mut random = Random::new(seed, 0);
    DMatrix::from_fn(rows, columns, |_, _| random.normal())
}

/// The slope of `value` at 0, by central differences.
pub fn finite_difference(step: f64, value: impl Fn(f64) -> f64) -> f64 {
    (value(step) - value(-step)) / (2.0 * step)
}

/// Whether no value exceeds the one before by more than `slack`.
pub fn never_rises(objective: &[f64], slack: f64) -> bool {
    objective.windows(2).all(|pair| pair[1] <= pair[0] + slack)
}

/// What `work` warns of, as one text. It must succeed.
pub fn warnings<R>(work: impl FnOnce(&Context) -> Result<R>) -> String {
    struct Warnings(Mutex<String>);
    impl Observer for Warnings {
        fn warning(&self, message: &str) {
            self.0.lock().unwrap().push_str(message);
        }
    }
    let warnings = Arc::new(Warnings(Mutex::default()));
    work(&Context::default().with_observer(warnings.clone())).unwrap();
    warnings.0.lock().unwrap().clone()
}

/// Fits with the default context.
pub trait Learner<T: Real>: Fit<T> + Sized {
    /// The result of a fit that must succeed.
    fn fitted(&self, data: &dyn Source<T>) -> Fitted<Self::Model> {
        self.fit(data, &Context::default()).unwrap()
    }

    /// The message of a fit that must fail.
    fn refusal(&self, data: &dyn Source<T>) -> String {
        self.fit(data, &Context::default()).err().expect("the fit is refused").to_string()
    }

    /// Runs [`conformance::check_learner`] on a stage.
    fn conforms_as_stage(&self, data: &dyn Source<T>)
    where
        Self::Model: Stage<T> + Restore + 'static,
    {
        conformance::check_learner(self, Piece::stage, data, Registry::empty().stage::<Self::Model>())
            .unwrap();
    }

    /// Runs it on a featurizer.
    fn conforms_as_featurizer(&self, data: &dyn Source<T>)
    where
        Self::Model: Featurizer<T> + Restore + 'static,
    {
        let mut registry = Registry::empty();
        conformance::check_learner(self, Piece::featurizer, data, registry.featurizer::<Self::Model>())
            .unwrap();
    }

    /// Runs it on a classifier.
    fn conforms_as_classifier(&self, data: &dyn Source<T>)
    where
        Self::Model: Classifier<T> + Restore + 'static,
    {
        let mut registry = Registry::empty();
        conformance::check_learner(self, Piece::classifier, data, registry.classifier::<Self::Model>())
            .unwrap();
    }
}

impl<T: Real, F: Fit<T>> Learner<T> for F {}

/// Trains to the end, saving and restoring the trainer after each step.
pub fn train_restoring<T: Real, R: Trainer<T> + Restore>(mut trainer: R, data: &dyn Source<T>) -> R {
    while let Some(ids) = trainer.next_batch() {
        trainer.step(data.statistics(&trainer, &ids, &ids).unwrap(), &Context::default()).unwrap();
        trainer = R::restore(&trainer.save().unwrap()).unwrap();
    }
    trainer
}

/// Trains to the end on statistics from workers of three clips each, which must refuse to step.
pub fn train_on_workers<T: Real, R: Trainer<T> + Restore>(mut trainer: R, data: &dyn Source<T>) -> R {
    while let Some(ids) = trainer.next_batch() {
        let mut statistics = Statistics::default();
        for ids in ids.chunks(3) {
            let mut worker = R::restore(&trainer.save_for_statistics(ids).unwrap()).unwrap();
            let part = data.statistics(&worker, ids, ids).unwrap();
            assert_eq!(Statistics::restore(&part.save().unwrap()).unwrap(), part);
            assert!(worker.step(part.clone(), &Context::default()).is_err());
            statistics.merge(part).unwrap();
        }
        trainer.step(statistics, &Context::default()).unwrap();
    }
    trainer
}
