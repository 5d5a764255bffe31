use super::*;
use sonodict_core::{Piece, Registry, conformance};

#[test]
fn logistic_regression_conforms() -> Result<()> {
    let mut registry = Registry::<f32>::empty();
    registry.classifier::<LogisticModel>();
    let data = conformance::sample(12, 30, 3);
    let fitted = Logistic::default().fit(&data, &Context::default())?;
    assert!(fitted.trace.converged && fitted.model.clip_probabilities(data.clips())?[(1, 1)] > 0.6);
    conformance::check_learner(&Logistic::default(), Piece::classifier, &data, &registry)
}
