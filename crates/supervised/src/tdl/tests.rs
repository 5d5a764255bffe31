use super::head::Head;
use super::task::{ClipRecord, Task};
use super::*;
use sonodict_core::Random;
use sonodict_core::fixtures::*;
use sonodict_core::*;
use sonodict_kernels::for_each_instruction_set;

fn small() -> Tdl {
    Tdl::default()
        .atoms(7)
        .sparsity(0.1)
        .iterations(4)
        .tolerance(0.0)
        .batch_columns(100)
        .gradient(TdlGradient::Clip)
}

fn original() -> Tdl {
    small().signed(true).gradient(TdlGradient::Slice).update(TdlUpdate::Stochastic)
}

/// A task with a random dictionary and classifier, on three clips.
fn random_task(settings: Tdl, clips: &Clips<f64>) -> Task<f64> {
    let mut random = Random::new(1, 0);
    let coder =
        settings.penalties().coder(DMatrix::from_fn(6, 9, |_, _| random.uniform::<f64>().powi(2))).unwrap();
    let mut head =
        Head::new(&settings.pool().features(&coder.transform(clips).unwrap()).unwrap(), 3).unwrap();
    head.weights.apply(|weight| *weight = 0.1 * random.normal::<f64>());
    let clips = (0..3)
        .map(|label| {
            (label, ClipRecord { label, weight: 0.5 * (label + 1) as f64, supports: Default::default() })
        })
        .collect();
    Task { settings, coder, head: Some(head), clips, keeps_supports: true }
}

fn assert_gradients_match_differences(settings: Tdl) {
    const STEP: f64 = 1e-7;
    let data = conformance::sample::<f64>(6, 3, 3);
    let task = random_task(settings.update(TdlUpdate::Stochastic), data.clips());
    let measure = |task: &Task<f64>| task.statistics(&[0, 1, 2], data.clips()).unwrap();
    let mut random = Random::new(2, 0);
    for name in ["gradient", "head-gradient"] {
        let gradient = measure(&task).sum(name).unwrap().clone();
        let direction = gradient.map(|_| random.normal::<f64>());
        let loss = |step: f64| {
            let mut moved = task.clone();
            match name {
                "gradient" => {
                    moved.coder =
                        task.coder.settings().coder(task.coder.dictionary() + &direction * step).unwrap()
                }
                _ => moved.head.as_mut().unwrap().weights += &direction * step,
            }
            measure(&moved).sum("loss").unwrap()[0]
        };
        let (expected, found) = (finite_difference(STEP, loss), gradient.dot(&direction));
        assert!(
            (found - expected).abs() < 1e-4 * expected.abs(),
            "{name}: {found} {expected} {:?}",
            task.settings
        );
    }
}

#[test]
fn the_gradients_agree_with_finite_differences_on_every_instruction_set() {
    for_each_instruction_set(|| {
        for (signed, ridge) in [(false, 0.0), (false, 0.3), (true, 0.0), (true, 0.3)] {
            for gradient in [TdlGradient::Clip, TdlGradient::Slice] {
                assert_gradients_match_differences(small().signed(signed).ridge(ridge).gradient(gradient));
            }
        }
    });
}

#[test]
fn the_gradient_goes_through_any_pooling() {
    use Pooling::*;
    for pooling in [Root, Active, Deviation, Flux, Max, Quantiles, Covariance] {
        assert_gradients_match_differences(small().gradient(TdlGradient::Clip).pooling(vec![Mean, pooling]));
    }
    assert_gradients_match_differences(small().gradient(TdlGradient::Slice).pooling(vec![Root, Max]));
}

#[test]
fn the_loss_falls_further_than_with_a_fixed_dictionary() {
    let data = conformance::sample::<f32>(10, 40, 4);
    for settings in [small(), original()] {
        let trace = |step| settings.clone().step_size(step).fitted(&data).trace.objective;
        let (learned, fixed) = (trace(0.003), trace(0.0));
        assert!(learned.last() < learned.first() && learned.last() < fixed.last(), "{learned:?} {fixed:?}");
    }
}

#[test]
fn a_set_of_one_batch_trains_past_its_first_step() {
    let (data, settings) = (conformance::sample::<f32>(8, 12, 3), small().batch_columns(1 << 20));
    let losses = settings.tolerance(1e-6).fitted(&data).trace.objective;
    assert!(losses.len() == 5 && losses[4] < losses[0], "{losses:?}");
}

#[test]
fn atoms_stay_nonnegative_and_of_unit_length_at_any_step_size() {
    let data = conformance::sample::<f32>(10, 20, 4);
    let model = small().step_size(1e6).fitted(&data).model;
    assert!(model.dictionary().min() >= 0.0);
    assert!(model.dictionary().column_iter().all(|atom| (atom.norm() - 1.0).abs() < 1e-5));
}

#[test]
fn scaling_the_data_and_the_penalty_changes_no_atom() {
    let data = conformance::sample::<f64>(10, 20, 4);
    let run = |scale: f64| {
        let clips = data.clips().with_columns(data.clips().matrix() * scale).unwrap();
        let data = Labelled::new(clips, data.targets().unwrap().clone()).unwrap();
        small().sparsity(0.1 * scale).fitted(&data).model.dictionary().clone()
    };
    assert!((run(1e-10) - run(1.0)).amax() < 1e-5 && (run(1e10) - run(1.0)).amax() < 1e-5);
}

#[test]
fn silence_and_vanished_codes_are_ordinary() {
    let data = conformance::sample::<f32>(6, 12, 3);
    let silence = data.clips().with_columns(data.clips().matrix() * 0.0).unwrap();
    let silence = Labelled::new(silence, data.targets().unwrap().clone()).unwrap();
    for (settings, data) in [(small(), &silence), (original(), &silence), (small().sparsity(1e6), &data)] {
        let trace = settings.fitted(data).trace.objective;
        assert!((trace[trace.len() - 1] - 3f64.ln()).abs() < 1e-2, "{trace:?}");
    }
}

#[test]
fn a_trainer_restored_at_every_step_ends_on_the_same_bits() {
    let (data, ctx) = (conformance::sample::<f32>(10, 20, 4), Context::default());
    for settings in [small(), original()] {
        let trainer = train_restoring(settings.trainer(&data, &ctx).unwrap(), &data);
        let (resumed, whole) = (trainer.finish().unwrap(), settings.fit(&data, &ctx).unwrap());
        assert_eq!((resumed.model.dictionary(), resumed.trace), (whole.model.dictionary(), whole.trace));
    }
}

#[test]
fn workers_that_share_each_batch_learn_the_same_dictionary() {
    let (data, ctx) = (conformance::sample::<f64>(10, 20, 4), Context::default());
    let trainer = train_on_workers(small().trainer(&data, &ctx).unwrap(), &data);
    let alone = small().fit(&data, &ctx).unwrap().model;
    assert!((trainer.finish().unwrap().model.dictionary() - alone.dictionary()).amax() < 1e-8);
}

#[test]
fn bad_data_and_settings_are_named() {
    let data = conformance::sample::<f32>(6, 12, 3);

    assert!(small().refusal(data.clips()).contains("no labels"));
    assert!(small().refusal(&conformance::sample::<f32>(6, 4, 1)).contains("single class"));
    assert!(small().step_size(f64::NAN).refusal(&data).contains("step-size"));
    assert!(small().pooling(vec![Pooling::Flatten]).refusal(&data).contains("pooling"));
    assert!(original().pooling(vec![Pooling::Flux]).refusal(&data).contains("gradient"));
}

#[test]
fn both_algorithms_conform() {
    for settings in [small(), original()] {
        let data = conformance::sample::<f32>(12, 18, 3);
        settings.conforms_as_stage(&data);
        settings.conforms_as_featurizer(&data);
        settings.conforms_as_classifier(&data);
    }
}

fn scaled(data: &Labelled<Clips<f64>>, scale: f64) -> Labelled<Clips<f64>> {
    let clips = data.clips().with_columns(data.clips().matrix() * scale).unwrap();
    Labelled::new(clips, data.targets().unwrap().clone()).unwrap()
}

#[test]
fn the_default_penalty_follows_the_scale_of_the_data() {
    let data = conformance::sample::<f64>(10, 20, 4);
    for settings in [small(), original()] {
        let answers = |scale: f64| {
            let data = scaled(&data, scale);
            let model = settings.clone().sparsity(None).fitted(&data).model;
            (model.features(data.clips()).unwrap() / scale, model.clip_probabilities(data.clips()).unwrap())
        };
        let (features, probabilities) = answers(1.0);
        assert!(features.column_iter().all(|clip| clip.amax() > 0.0));
        for (other, others) in [1e-9, 1e9].map(answers) {
            assert!((other - &features).amax() < 1e-5 && (others - &probabilities).amax() < 1e-5);
        }
    }
}

#[test]
fn the_returned_classifier_has_the_weighted_objective_that_training_reports() {
    let data = conformance::sample::<f64>(10, 20, 4);
    for seed in 0..4 {
        let weights = uniform::<f64>(20, 1, seed) * 5.0;
        // With still atoms, the codes that training saw last are the model's own.
        let settings = small().step_size(0.0).pooling(vec![Pooling::Mean, Pooling::Max]);
        let Fitted { model, trace, .. } =
            settings.fit_weighted(&data, weights.as_slice(), &Context::default()).unwrap();
        let (features, labels) = (model.features(data.clips()).unwrap(), data.targets().unwrap().labels());
        let probabilities = model.clip_probabilities(data.clips()).unwrap();
        let loss: f64 = (0..20).map(|clip| -weights[clip] * probabilities[(labels[clip], clip)].ln()).sum();
        let deviations = features.column_variance().map(f64::sqrt);
        let deviations = deviations
            .map(|own| if own > 0.0 { own.max(0.1 * deviations.mean()) } else { deviations.mean() });
        let penalty = (model.classifier().weights() * DMatrix::from_diagonal(&deviations)).norm_squared()
            / (2.0 * settings.c);
        assert!(((loss + penalty) / weights.sum() - trace.objective.last().unwrap()).abs() < 1e-7);
    }
}

#[test]
fn the_returned_classifier_labels_new_clips() {
    let all = conformance::sample::<f32>(10, 60, 4);
    let (train, test) =
        (Subset::new(&all, (0..40).collect()).unwrap(), all.clips().select(&Vec::from_iter(40..60)).unwrap());
    for settings in [small(), original(), Tdl::default().atoms(8)] {
        let predicted = settings.fitted(&train).model.predict_clips(&test).unwrap();
        assert_eq!(predicted, all.targets().unwrap().labels()[40..], "{settings:?}");
    }
}

#[test]
fn a_clip_of_no_weight_is_left_out_and_a_common_factor_is_one_on_c() {
    let (data, ctx) = (conformance::sample::<f64>(10, 20, 4), Context::default());
    let weights = Vec::from_iter((0..20).map(|clip| if clip < 15 { 4.0 } else { 0.0 }));
    let weighted = small().fit_weighted(&data, &weights, &ctx).unwrap().model;
    let plain = small().c(0.4).fitted(&Subset::new(&data, (0..15).collect()).unwrap()).model;
    assert_eq!((weighted.dictionary(), weighted.classifier()), (plain.dictionary(), plain.classifier()));
}

#[test]
fn a_warm_start_goes_on_from_the_atoms_and_the_penalty_of_its_model() {
    let (data, ctx) = (conformance::sample::<f64>(10, 40, 4), Context::default());
    let settings = small().step_size(0.003).sparsity(None);
    let cold = settings.fitted(&data);
    let warm = settings.fit_from(&cold.model, &data, None, &ctx).unwrap();
    // Each fit standardises its first codes afresh, so only their first objectives are on the same footing.
    assert!(
        warm.trace.objective[0] < cold.trace.objective[0]
            && warm.trace.objective.last() < warm.trace.objective.first()
    );

    let still =
        settings.clone().step_size(0.0).fit_from(&cold.model, &scaled(&data, 2.0), None, &ctx).unwrap().model;
    assert!((still.dictionary() - cold.model.dictionary()).amax() < 1e-12);
    assert_eq!(still.coder().settings(), cold.model.coder().settings());

    let narrow = conformance::sample::<f64>(9, 8, 4);
    assert!(matches!(settings.fit_from(&cold.model, &narrow, None, &ctx), Err(Error::Shape { .. })));
    assert!(matches!(settings.atoms(3).fit_from(&cold.model, &data, None, &ctx), Err(Error::Setting { .. })));
}
