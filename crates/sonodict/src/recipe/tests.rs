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

#[test]
fn a_file_inherits_what_it_does_not_state() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("base.toml", &format!("tune = {{ c = [1.0, 2.0], ridge = [0.0, 1.0] }}{TWO_DICTIONARIES}"));
    write(
        "child.toml",
        r#"
        extends = "base.toml"
        front-end = { fmin = 80.0 }
        prepend = [{ kind = "compress" }]
        without = ["sparse-nmf"]
        set = { "fine.atoms" = 3 }
        "#,
    );
    let child = Recipe::open(folder.path().join("child.toml")).unwrap();
    let kinds = Vec::from_iter(steps::flattened(&child.document.steps).into_iter().map(|step| &step.kind));
    assert_eq!(kinds[..6], ["compress", "join", "nmf", "pool", "pool", "logistic"]);
    assert_eq!((atoms(&child), child.value("fmin")), (vec![3.into()], Some(80.0.into())));
    assert_eq!((child.document.rules.len(), child.search_space().contains_key("c")), (1, true));
    assert_eq!(Recipe::from_toml(&child.to_toml()).unwrap(), child);

    write("base.toml", r#"extends = "child.toml""#);
    assert!(Recipe::open(folder.path().join("child.toml")).unwrap_err().to_string().contains("circle"));
}

#[test]
fn a_stated_value_turns_off_the_inherited_rules_on_its_key() {
    let keys = |text: &str| {
        let recipe = Recipe::from_toml(&format!("extends = 'default'\n{text}")).unwrap();
        Vec::from_iter(recipe.document.rules.into_iter().map(|rule| rule.key))
    };
    assert_eq!(keys("front-end = { fmax = 4000 }"), ["hop-seconds", "fmin", "segments"]);
    assert_eq!(keys("set = { segments = 2, fmax = 4000 }"), ["hop-seconds", "fmin"]);
    let error = Recipe::from_toml("extends = 'default'\nwithout = ['nmf']").unwrap_err();
    assert!(error.to_string().contains("`nmf`"));
}

#[test]
fn a_file_without_a_version_keeps_its_old_defaults_when_it_is_printed() {
    let old = Recipe::from_toml(TWO_DICTIONARIES).unwrap().to_toml();
    assert!(old.starts_with("version = 2\n"));
    assert_eq!(Recipe::from_toml(&old).unwrap().value("sparse-nmf.sparsity"), Some(0.25.into()));
}

#[test]
fn safeguards_are_shown_inherited_and_can_be_left_out() {
    let safeguards = |text: &str| Recipe::from_toml(text).unwrap().pipeline::<f32>().unwrap().safeguards();
    let all = sonodict_pipeline::Safeguard::ALL;
    for name in Recipe::names() {
        assert_eq!(safeguards(&Recipe::named(name).unwrap().to_toml()), all, "{name}");
    }
    assert_eq!(safeguards(TWO_DICTIONARIES), all);
    assert_eq!(safeguards(&format!("version = 2{TWO_DICTIONARIES}")), []);
    assert_eq!(safeguards("steps = [{ kind = 'pool' }]"), []);

    let fewer = Recipe::from_toml("extends = 'statistics'\nwithout = ['novelty']").unwrap();
    let model = fewer
        .train(&Sounds::default().clips_per_class(2).seconds(0.3).corpus(0).unwrap(), &Context::default());
    assert_eq!(model.unwrap().pipeline().safeguards().unwrap().steps(), &all[..2]);
}
