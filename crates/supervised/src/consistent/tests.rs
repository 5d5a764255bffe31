use super::blocks::block_sizes;
use super::*;
use sonodict_core::Random;
use sonodict_core::fixtures::*;
use sonodict_core::{
    Axes, Clips, Context, DMatrix, Featurizer, Fit, Labelled, Pool, Source, Stage, Targets, conformance,
};

/// Two loud bands that say nothing, and two faint ones that give the class.
fn faint_classes() -> Labelled<Clips<f64>> {
    let mut random = Random::new(0, 0);
    let mut clip = |index: usize| {
        let levels =
            [random.uniform(), random.uniform(), 0.2 * (index % 2) as f64, 0.2 * (1 - index % 2) as f64];
        DMatrix::from_fn(4, 5, |row, _| levels[row])
    };
    let clips = Clips::from_matrices(&(0..40).map(&mut clip).collect::<Vec<_>>(), Axes::default()).unwrap();
    Labelled::new(clips, Targets::new((0..40).map(|index| index % 2).collect(), 2).unwrap()).unwrap()
}

/// The share of the features' variance that lies between the two classes of [`faint_classes`].
fn separation(features: &DMatrix<f64>) -> f64 {
    let mean = |class| features.columns_with_step(class, 20, 1).column_mean();
    0.25 * (mean(0) - mean(1)).norm_squared() / features.column_variance().sum()
}

#[test]
fn blocks_are_near_equal_and_never_empty() {
    assert_eq!(block_sizes(8, 3), [2, 3, 3]);
    assert_eq!(block_sizes(2, 3), [1, 1, 1]);
}

#[test]
fn the_label_tensor_separates_features_that_use_no_label() {
    let data = faint_classes();
    let score = |weight| {
        let settings = SupervisedTucker2::default().atoms(2).time_atoms(1).label_weight(weight);
        separation(&settings.fitted(&data).model.features(data.clips()).unwrap())
    };
    assert!(score(3.0) > 2.0 * score(0.0), "{} against {}", score(3.0), score(0.0));
}

#[test]
fn the_label_matrix_separates_codes_that_use_no_label() {
    let data = faint_classes();
    let score = |weight| {
        let settings = SupervisedNmf::default().atoms(2).sparsity(0.01).label_weight(weight).restarts(3);
        let model = settings.fitted(&data).model;
        assert_eq!(model.dictionary().shape(), (4, 2));
        separation(&Pool::default().features(&model.transform(data.clips()).unwrap()).unwrap())
    };
    assert!(score(3.0) > 2.0 * score(0.0), "{} against {}", score(3.0), score(0.0));
}

#[test]
fn the_supervised_tucker_objective_never_rises() {
    let settings = SupervisedTucker2::default().atoms(14).time_atoms(7).frames(Some(5)).label_weight(0.5);
    let trace = settings.fitted(&conformance::sample::<f64>(12, 20, 3)).trace;
    assert!(trace.objective.windows(2).all(|pair| pair[1] <= pair[0] * (1.0 + 1e-12)));
    assert!(trace.objective[trace.objective.len() - 1] < 0.9 * trace.objective[0]);
}

#[test]
fn few_atoms_a_lone_clip_and_an_absent_class_work() {
    let clips = conformance::sample::<f32>(12, 6, 3).clips().clone();
    let data = Labelled::new(clips, Targets::new(vec![0, 0, 1, 1, 1, 4], 5).unwrap()).unwrap();
    let tucker = SupervisedTucker2::default().atoms(2).time_atoms(1).fitted(&data);
    assert!(tucker.model.features(data.clips()).unwrap().max() > 0.0);
    let nmf = SupervisedNmf::default().atoms(2).fitted(&data);
    assert!(nmf.model.transform(data.clips()).unwrap().matrix().max() > 0.0);
}

#[test]
fn missing_labels_and_bad_weights_are_named() {
    let (data, ctx) = (conformance::sample::<f32>(12, 6, 3), Context::default());
    let (nmf, tucker) = (SupervisedNmf::default(), SupervisedTucker2::default());
    assert!(nmf.fit(data.clips(), &ctx).unwrap_err().to_string().contains("no labels"));
    assert!(nmf.label_weight(f64::NAN).fit(&data, &ctx).unwrap_err().to_string().contains("label-weight"));
    assert!(tucker.fit(data.clips(), &ctx).unwrap_err().to_string().contains("no labels"));
    assert!(tucker.label_weight(-1.0).fit(&data, &ctx).unwrap_err().to_string().contains("label-weight"));
}

#[test]
fn supervised_tucker_conforms() {
    let settings = SupervisedTucker2::default().atoms(6).time_atoms(4).iterations(20);
    settings.conforms_as_featurizer(&conformance::sample::<f32>(12, 37, 3));
}

#[test]
fn supervised_nmf_conforms() {
    let settings = SupervisedNmf::default().atoms(6).iterations(3);
    settings.conforms_as_stage(&conformance::sample::<f32>(12, 37, 3));
}

#[test]
fn the_default_penalty_of_supervised_nmf_follows_the_scale_of_the_data() {
    let data = faint_classes();
    let features = |scale: f64| {
        let clips = data.clips().with_columns(data.clips().matrix() * scale).unwrap();
        let data = Labelled::new(clips, data.targets().unwrap().clone()).unwrap();
        SupervisedNmf::default().atoms(2).fitted(&data).model.features(data.clips()).unwrap() / scale
    };
    assert!(features(1.0).max() > 0.1 && (features(1e-6) - features(1.0)).amax() < 1e-5);
}
