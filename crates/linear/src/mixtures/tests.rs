use super::*;
use crate::fixtures::*;
use sonodict_core::{Axes, Error, conformance};

fn fit<T: Real>(components: usize, data: &dyn Source<T>) -> Fitted<GaussianMixturesModel<T>> {
    GaussianMixtures::default().components(components).fitted(data)
}

#[test]
fn single_gaussians_agree_with_scikit_learn() {
    for_each_instruction_set(|| {
        let found = fit::<f32>(1, &training()).model.log_likelihoods(matrix("test").as_view()).unwrap();
        assert_close(&found, &matrix("gaussians"), 1e-3);
    });
}

#[test]
fn log_likelihoods_agree_with_the_plain_formula() -> Result<()> {
    let (vectors, labels) = blobs::<f64>(3, 301, 2, 0);
    let model = fit(19, &labelled(vectors.clone(), &labels, 2)).model;
    let (means, deviations) = (model.scaling.means(), model.scaling.deviations());
    let expected = DMatrix::from_fn(2, 301, |class, vector| {
        let mixture = &model.mixtures[class];
        let density = |row: usize, component: usize| {
            let mean = means[row] + deviations[row] * mixture.means[(row, component)];
            let variance = deviations[row].powi(2) * mixture.variances[(row, component)];
            (-0.5 * (vectors[(row, vector)] - mean).powi(2) / variance).exp()
                / (std::f64::consts::TAU * variance).sqrt()
        };
        let joint = |component| {
            mixture.weights[component] * (0..3).map(|row| density(row, component)).product::<f64>()
        };
        (0..19).map(joint).sum::<f64>().ln()
    });
    for_each_instruction_set(|| {
        assert_close(&model.log_likelihoods(vectors.as_view()).unwrap(), &expected, 1e-9)
    });
    Ok(())
}

#[test]
fn planted_components_are_recovered_and_the_objective_never_rises() {
    let (mut vectors, labels) = blobs::<f64>(4, 2000, 2, 1);
    vectors.column_iter_mut().step_by(5).for_each(|mut vector| vector.add_scalar_mut(12.0));
    let data = labelled(vectors, &labels, 2);
    for mixture in fit(2, &data).model.mixtures {
        assert!((mixture.weights[0].min(mixture.weights[1]) - 0.2).abs() < 1e-3);
    }
    let trace = fit(7, &data).trace;
    assert!(trace.converged && trace.objective.len() > 3 && never_rises(&trace.objective, 1e-12));
}

#[test]
fn a_clip_adds_up_the_evidence_of_its_frames() -> Result<()> {
    let (model, frames) = (fit::<f64>(2, &training()).model, matrix("test").columns(0, 3).into_owned());
    let expected =
        softmax_columns(model.log_likelihoods(frames.as_view())? * DMatrix::from_element(3, 1, 1.0))
            .map_err(Error::numerical)?;
    assert_close(&model.clip_probabilities(&Clips::single(frames, Axes::default())?)?, &expected, 1e-12);
    Ok(())
}

#[test]
fn the_scale_of_the_data_changes_nothing() {
    let (mut vectors, labels) = blobs::<f32>(4, 200, 2, 2);
    vectors.row_mut(0).fill(0.0);
    let at = |scale: f32| {
        let model = fit(3, &labelled(&vectors * scale, &labels, 2)).model;
        model.probabilities((&vectors * scale).as_view()).unwrap()
    };
    assert_close(&at(1e-10), &at(1.0), 1e-3);
    assert_close(&at(1e10), &at(1.0), 1e-3);
}

#[test]
fn classes_that_are_silent_tiny_or_absent_work() -> Result<()> {
    let vectors = DMatrix::from_row_slice(1, 4, &[0.0f32, 0.0, 0.0, 5.0]);
    let model = fit(16, &labelled(vectors.clone(), &[0, 0, 0, 2], 3)).model;
    let found = GaussianMixturesModel::restore(&model.save()?)?.probabilities(vectors.as_view())?;
    assert!(found[(0, 0)] > 0.99 && found[(2, 3)] > 0.99 && found.row(1).sum() == 0.0);
    Ok(())
}

#[test]
fn the_mixtures_conform() {
    let settings = GaussianMixtures::default().components(3).classifier_iterations(5);
    settings.conforms_as_classifier(&conformance::sample::<f32>(6, 80, 2));
}

#[test]
fn bad_settings_and_states_are_errors() -> Result<()> {
    assert!(GaussianMixtures::default().components(0).fit(&training::<f32>(), &Context::default()).is_err());
    let mut state = fit::<f32>(1, &training()).model.save()?;
    state.parts[1] = state.parts[1].clone().with_matrix("variances", &DMatrix::<f64>::zeros(5, 1));
    assert!(GaussianMixturesModel::<f32>::restore(&state).is_err());
    Ok(())
}

#[test]
fn a_class_with_too_many_frames_is_thinned_evenly() {
    let ramp = Clips::new(
        DMatrix::from_fn(1, 100, |_, frame| frame as f32),
        [7; 14].into_iter().chain([2]),
        Axes::default(),
    );
    let ramp = ramp.unwrap();
    assert_eq!(thinned(&ramp, 100).unwrap(), ramp.as_slice());
    assert_eq!(thinned(&ramp, 20).unwrap(), Vec::from_iter((0..100).step_by(8).map(|frame| frame as f32)));
}
