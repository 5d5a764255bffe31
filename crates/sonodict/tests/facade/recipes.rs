use crate::sounds;
use sonodict::{Context, Error, Input, Model, Observer, Recipe, Standing, Tuning};
use std::sync::Arc;

/// The recipe with its costly sizes cut down.
fn small(name: &str) -> Recipe {
    let cut = |recipe: Recipe, (key, value)| {
        if recipe.has_key(key) { recipe.set(key, value).unwrap() } else { recipe }
    };
    [("atoms", "12"), ("fmin", "50"), ("slice-seconds", "0.25")]
        .into_iter()
        .fold(Recipe::named(name).unwrap(), cut)
}

#[test]
fn every_recipe_learns_and_a_reloaded_model_predicts_the_same_bits() {
    let (corpus, ctx) = (sounds(6).corpus(0).unwrap(), Context::default());
    let (unseen, folder) = (sounds(4).corpus(1).unwrap(), tempfile::tempdir().unwrap());
    for name in Recipe::names().filter(|name| !Recipe::named(name).unwrap().is_one_class()) {
        let model = small(name).train(&corpus, &ctx).unwrap_or_else(|error| panic!("{name}: {error}"));
        model.save(folder.path().join(name)).unwrap();
        let reloaded = Model::load(folder.path().join(name)).unwrap();
        let mut right = 0;
        for (input, &label) in unseen.inputs().iter().zip(unseen.targets().labels()) {
            let prediction = model.predict(input, &ctx).unwrap();
            assert_eq!(prediction, reloaded.predict(input, &ctx).unwrap(), "{name}");
            right += usize::from(prediction.label == unseen.classes()[label]);
        }
        assert!(right >= 10, "{name} labels {right} of 24, and chance is 4");
        for odd in [vec![0.0; 8000], vec![0.5; 3], vec![1e4; 500]] {
            let sum: f32 =
                model.predict(&Input::samples(odd, 8000), &ctx).unwrap().probabilities.iter().sum();
            assert!((sum - 1.0).abs() < 1e-4, "{name}");
        }
    }
}

#[test]
fn an_evaluation_ignores_the_thread_count() {
    let corpus = sounds(5).corpus(0).unwrap();
    for name in ["default", "nonneg-tdl"] {
        let confidences = |threads| -> Vec<f64> {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let evaluation = pool.install(|| small(name).evaluate(&corpus, &Context::default())).unwrap();
            evaluation.predictions.iter().map(|answer| answer.confidence).collect()
        };
        assert_eq!(confidences(1), confidences(3), "{name}");
    }
}

#[test]
fn more_labels_help_and_the_test_clips_stay() {
    let corpus = sounds(10).noise(0.6).corpus(0).unwrap();
    let system = Recipe::named("statistics").unwrap().system(&corpus).unwrap();
    let curve = system.learning_curve(&corpus, &[1, 8], &Context::default()).unwrap();
    assert_eq!(curve.iter().map(|point| point.folds[0].train_clips).collect::<Vec<_>>(), [6, 48]);
    assert!(curve[0].accuracy + 0.1 < curve[1].accuracy);
    let table = Standing::rank(["few", "many"].map(String::from).into_iter().zip(curve).collect()).unwrap();
    let test = table[1].against_best.as_ref().unwrap();
    assert!(table[0].recipe == "many" && test.p_value < 0.05 && test.corrected_p_value > test.p_value);
}

/// A dictionary of one atom, which tuning should leave for a larger one.
fn starved() -> Recipe {
    let steps = r#"[{kind = "compress"}, {kind = "pca", atoms = 1}, {kind = "pool"}, {kind = "logistic"}]"#;
    Recipe::from_toml(&format!("steps = {steps}\ntune = {{ atoms = [1, 2, 16], c = [1.0, 100.0] }}")).unwrap()
}

#[test]
fn tuning_halves_the_field_and_finds_the_better_setting() {
    let (corpus, ctx) = (sounds(10).corpus(0).unwrap(), Context::default());
    let tuned = Tuning::default().tune(&starved(), &corpus, &ctx).unwrap();
    assert!(tuned.trials[0].changes.contains(&"atoms=16".into()), "{:?}", tuned.trials[0].changes);
    assert_eq!((tuned.trials[0].macro_f1.len(), tuned.trials.last().unwrap().macro_f1.len()), (4, 1));
    let nested = Tuning::default().evaluate(&starved(), &corpus, &ctx).unwrap();
    assert!(nested.accuracy > starved().evaluate(&corpus, &ctx).unwrap().accuracy + 0.1);
}

#[test]
fn a_search_sees_only_its_training_clips_and_stops_at_its_budget() {
    let (corpus, (ctx, warnings)) = (sounds(10).corpus(0).unwrap(), crate::listening());
    let mut rounds = 0;
    let tuned = Tuning::default().search(
        &starved(),
        corpus.targets(),
        &Vec::from_iter(12..60),
        &ctx,
        &mut |_, split| {
            assert!(split.train.iter().chain(&split.test).all(|&clip| clip >= 12));
            rounds += 1;
            Ok(vec![0.1, 0.9])
        },
    );
    assert_eq!((rounds, tuned.unwrap().trials[0].macro_f1.as_slice()), (1, &[0.9][..]));
    assert!(warnings.0.lock().unwrap().contains("budget-seconds"));
}

#[test]
fn an_observer_can_cancel() {
    struct Impatient;
    impl Observer for Impatient {
        fn cancelled(&self) -> bool {
            true
        }
    }
    let ctx = Context::default().with_observer(Arc::new(Impatient));
    assert!(matches!(small("nmf").train(&sounds(2).corpus(0).unwrap(), &ctx), Err(Error::Cancelled)));
}

#[test]
fn a_step_after_a_classifier_is_refused_unread_but_an_old_file_that_stacks_two_still_trains() {
    let steps = "steps = [{ kind = 'pool' }, { kind = 'logistic' }, { kind = 'discriminant' }]";
    let (absent, ctx) =
        (sonodict::Corpus::new(vec!["a.wav".into(), "b.wav".into()], &["a", "b"]), Context::default());
    let today = Recipe::from_toml(&format!("version = 2\n{steps}")).unwrap();
    assert!(today.train(&absent.unwrap(), &ctx).unwrap_err().to_string().contains("follows a classifier"));
    let old = Recipe::from_toml(steps).unwrap().train(&sounds(3).corpus(0).unwrap(), &ctx).unwrap();
    assert_eq!(old.pipeline().steps().len(), 3);
}

#[test]
fn a_system_has_every_safeguard_unless_it_is_told_otherwise() {
    use sonodict::{FrontEnd, Pipeline, Pool, Safeguard, System, linear::Logistic};
    let (corpus, ctx) = (sounds(2).corpus(0).unwrap(), Context::default());
    let pipeline = Pipeline::new().featurizer(Pool::default()).classifier(Logistic::default());
    let system = System::new(FrontEnd::default(), pipeline);
    assert_eq!(system.train(&corpus, &ctx).unwrap().pipeline().safeguards().unwrap().steps(), Safeguard::ALL);
    assert!(system.with_safeguards(&[]).train(&corpus, &ctx).unwrap().pipeline().safeguards().is_none());
}
