use super::*;
use sonodict_core::conformance;
use sonodict_core::fixtures::*;
use sonodict_kernels::for_each_instruction_set;
use sonodict_linear::Logistic;

fn small() -> Mlp {
    Mlp::default().hidden_units(vec![24, 10]).epochs(4)
}

#[test]
fn the_gradient_agrees_with_finite_differences_under_dropout() -> Result<()> {
    let data = conformance::sample::<f64>(5, 3, 3);
    let mut random = Random::new(1, 0);
    let mut layers = Mlp::default().hidden_units(vec![9, 7]).start::<f64>(5, 3, &mut random)?;
    // Biases of 0 would leave units exactly on the rectifier's kink.
    layers.iter_mut().flatten().for_each(|weight| *weight += 0.1 * random.normal::<f64>());
    let run = |layers: &[DMatrix<f64>]| {
        let mut pass = Pass::default();
        pass.forward(layers, data.clips(), &[1, 22, 45, 7], 0.3, &mut Random::new(2, 0));
        pass.backward(layers, [0, 1, 2, 0].into_iter(), 0.3);
        pass
    };
    for (index, layer) in layers.iter().enumerate() {
        let mut gradient = vec![0.0; layer.len()];
        run(&layers).add_gradient(index, 0..layer.ncols(), 1.0, &mut gradient);
        assert!(gradient.iter().any(|slope| slope.abs() > 1e-2));
        for (place, slope) in gradient.iter().enumerate() {
            let numeric = finite_difference(1e-6, |shift| {
                let mut moved = layers.clone();
                moved[index][place] += shift;
                run(&moved).loss
            });
            assert!((numeric - slope).abs() < 1e-7, "layer {index}, weight {place}");
        }
    }
    Ok(())
}

#[test]
fn dropout_silences_its_share_and_keeps_the_mean() -> Result<()> {
    let layers = [DMatrix::from_element(4000, 2, 0.5), DMatrix::from_element(1, 4001, 1.0 / 4000.0)];
    let clips = Clips::from_columns(DMatrix::from_element(1, 1, 1.0f32))?;
    for_each_instruction_set(|| {
        let mut pass = Pass::default();
        pass.forward(&layers, &clips, &[0, 0], 0.75, &mut Random::new(0, 0));
        assert!(pass.output().iter().all(|mean| (mean - 1.0).abs() < 0.1));
        assert_ne!(pass.output()[0], pass.output()[1]);
    });
    Ok(())
}

#[test]
fn the_first_adam_step_moves_each_weight_by_the_learning_rate() -> Result<()> {
    let clips = Clips::from_columns(DMatrix::from_element(200, 1, 1.0f64))?;
    let mut layers = [DMatrix::zeros(2, 201)];
    let mut pass = Pass::default();
    pass.forward(&layers, &clips, &[0], 0.0, &mut Random::new(0, 0));
    pass.backward(&layers, [0].into_iter(), 0.0);
    Adam::new(&layers, 0.01).step(&mut layers, &[pass], 1);
    assert!(
        layers[0].column_iter().all(|pair| (pair[0] - 0.01).abs() < 1e-7 && (pair[1] + 0.01).abs() < 1e-7)
    );
    Ok(())
}

#[test]
fn the_loss_falls_and_the_features_separate_the_classes() -> Result<()> {
    use sonodict_core::{Classifier, Labelled};
    let (data, ctx) = (conformance::sample::<f32>(9, 12, 3), Context::default());
    let fitted = small().epochs(40).learning_rate(0.02).dropout(0.1).fit(&data, &ctx)?;
    assert!(fitted.trace.objective[39] < 0.5 * fitted.trace.objective[0]);
    let features = Labelled::new(fitted.model.transform(data.clips())?, data.targets().unwrap().clone())?;
    let probabilities =
        Logistic::default().fit(&features, &ctx)?.model.clip_probabilities(features.clips())?;
    assert!((0..12).all(|clip| probabilities[(clip % 3, clip)] > 0.6));
    Ok(())
}

#[test]
fn the_perceptron_conforms() {
    small().conforms_as_stage(&conformance::sample::<f32>(9, 15, 3));
}

#[test]
fn bad_settings_divergence_and_damaged_states_are_errors() -> Result<()> {
    let (data, ctx) = (conformance::sample::<f32>(4, 4, 2), Context::default());
    for (settings, key) in [
        (small().hidden_units(vec![]), "hidden-units"),
        (small().hidden_units(vec![0]), "hidden-units"),
        (small().hidden_units(vec![16_384; 2]), "hidden-units"),
        (small().dropout(1.0), "dropout"),
        (small().batch_columns(0), "batch-columns"),
        (small().learning_rate(1e30), "learning-rate"),
    ] {
        assert!(settings.fit(&data, &ctx).unwrap_err().to_string().contains(key));
    }
    let mut state = small().fit(&data, &ctx)?.model.save()?;
    state.parts.swap(0, 1);
    assert!(MlpModel::<f32>::restore(&state).is_err());
    Ok(())
}
