use super::*;
use crate::data::synthetic::Sounds;

const TWO_DICTIONARIES: &str = r#"
rules = [{ key = "hop-seconds", of = "clip-seconds", times = 0.01, least = 0.004, most = 0.05 }]
[[steps]]
kind = "join"
branches = [
  { steps = [{ kind = "nmf", name = "fine", atoms = 8 }, { kind = "pool" }] },
  { steps = [{ kind = "sparse-nmf", atoms = 4 }, { kind = "pool" }] },
]
[[steps]]
kind = "logistic"
"#;

fn atoms(recipe: &Recipe) -> Vec<Value> {
    recipe.clone().slots("atoms").into_iter().map(|slot| slot.clone()).collect()
}

#[test]
fn every_built_in_recipe_survives_being_printed() {
    for name in Recipe::names() {
        let recipe = Recipe::named(name).unwrap();
        assert!(!recipe.description().is_empty(), "{name}");
        assert_eq!(Recipe::from_toml(&recipe.to_toml()).unwrap(), recipe, "{name}");
    }
}

#[test]
fn a_key_reaches_every_step_unless_it_names_one() {
    let recipe = Recipe::from_toml(TWO_DICTIONARIES).unwrap();
    assert_eq!(atoms(&recipe.set("atoms", "3").unwrap()), [3, 3]);
    assert_eq!(atoms(&recipe.set("fine.atoms", "3").unwrap()), [3, 4]);
    assert_eq!(atoms(&recipe.set("sparse-nmf.atoms", "3").unwrap()), [8, 3]);
    assert_eq!(recipe.set("pooling", "max").unwrap().value("pooling").unwrap(), serde_json::json!(["max"]));
    assert_eq!(
        recipe.set("pooling", "max, root").unwrap().value("pooling").unwrap(),
        serde_json::json!(["max", "root"])
    );
    assert!(recipe.set("classifier", "svm").unwrap().to_toml().contains("kind = \"svm\""));
}

#[test]
fn a_bad_key_or_value_is_named() {
    let recipe = Recipe::from_toml(TWO_DICTIONARIES).unwrap();
    let unknown = recipe.set("atom", "3").unwrap_err().to_string();
    assert!(unknown.contains("`atom`") && unknown.contains("atoms") && unknown.contains("fmin"), "{unknown}");
    for (key, value) in [("atoms", "-1"), ("atoms", "many"), ("sparsity", "nan"), ("classifier", "forest")] {
        assert!(recipe.set(key, value).unwrap_err().to_string().contains(key));
    }
    for (old, new) in
        [("atoms = 8", "atmos = 8"), ("\"nmf\"", "\"nfm\""), ("hop-seconds", "hop"), ("times", "tims")]
    {
        let error = Recipe::from_toml(&TWO_DICTIONARIES.replace(old, new)).unwrap_err().to_string();
        assert!(error.contains(new.trim_matches('"').split(' ').next().unwrap()), "{error}");
    }
    assert!(recipe.factorization().unwrap().set("fmin", "5").is_err());
}

#[test]
fn rules_follow_the_clips_until_the_user_sets_their_key() {
    let recipe = Recipe::from_toml(TWO_DICTIONARIES).unwrap();
    let hop = |recipe: &Recipe, seconds| {
        let corpus = Sounds::default().clips_per_class(1).rate_hz(1000).seconds(seconds).corpus(0).unwrap();
        recipe.adapted(&corpus).unwrap().front_end().unwrap().axes().unwrap().hop_seconds
    };
    assert_eq!([0.1, 2.0, 30.0].map(|seconds| hop(&recipe, seconds)), [0.004, 0.02, 0.05]);
    assert_eq!(hop(&recipe.set("hop-seconds", "0.1").unwrap(), 2.0), 0.1);
}

#[test]
fn tuning_leaves_alone_what_was_set_and_what_a_swap_took_away() {
    let searched = |recipe: Recipe| {
        Vec::from_iter(Recipe::from_toml(&recipe.to_toml()).unwrap().search_space().into_keys())
    };
    let plain = Recipe::from_toml(TWO_DICTIONARIES).unwrap();
    assert_eq!(searched(plain.set("fine.atoms", "3").unwrap().set("sparsity", "0.1").unwrap()), ["c"]);
    let listed =
        Recipe::from_toml(&format!("tune = {{ \"fine.atoms\" = [2, 4], c = [1.0, 2.0] }}{TWO_DICTIONARIES}"))
            .unwrap();
    assert_eq!(searched(listed.set("logistic.c", "5").unwrap()), ["fine.atoms"]);
    assert_eq!(searched(listed.set("nmf.atoms", "5").unwrap()), ["c"]);
    assert_eq!(searched(listed.set("sparse-nmf.atoms", "5").unwrap()), ["c", "fine.atoms"]);
    assert_eq!(searched(listed.set("classifier", "discriminant").unwrap()), ["fine.atoms"]);
}

#[test]
fn a_bad_setting_is_refused_before_any_clip_is_read() {
    let absent = Corpus::new(vec!["a.wav".into(), "b.wav".into()], &["a", "b"]).unwrap();
    for (key, value) in [("shrinkage", "0"), ("calibration-folds", "1"), ("atoms", "0"), ("floor", "-1")] {
        let outcome =
            Recipe::named("default").unwrap().set(key, value).unwrap().train(&absent, &Context::default());
        assert!(matches!(outcome, Err(Error::Setting { key: blamed, .. }) if blamed == key), "{key}");
    }
}

#[test]
fn a_branch_of_no_weight_is_not_run() {
    let weighed = TWO_DICTIONARIES
        .replace("4 }, { kind = \"pool\" }", "4 }, { kind = \"pool\" }, { kind = \"weigh\" }");
    let data = sonodict_core::conformance::sample::<f32>(9, 12, 3);
    let steps = |variance| {
        let pipeline =
            Recipe::from_toml(&weighed).unwrap().set("total-variance", variance).unwrap().pipeline().unwrap();
        let fitted = sonodict_core::Fit::fit(&pipeline, &data, &Context::default()).unwrap().model;
        Vec::from_iter(fitted.traces().iter().map(|trace| trace.step.clone()))
    };
    assert_eq!(steps("1"), ["nmf", "sparse-nmf", "logistic"]);
    assert_eq!(steps("0"), ["nmf", "logistic"]);
}
