use crate::training::Training;
use crate::*;
use approx::assert_relative_eq;
use sonodict_core::*;
use sonodict_factorize::SparseNmf;
use sonodict_linear::{Logistic, Standardize};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

fn pooled(pooling: Pooling) -> Pipeline {
    Pipeline::new().featurizer(Pool::default().pooling(vec![pooling]))
}

fn head() -> Pipeline {
    Pipeline::new().learned_stage(Standardize::default()).classifier(Logistic::default())
}

fn dictionary() -> Pipeline {
    Pipeline::new().learned_stage(SparseNmf::default().atoms(5).sparsity(0.05))
}

/// Every kind of structure at once.
fn elaborate() -> Pipeline {
    let joined =
        Pipeline::new().join(vec![dictionary().then(pooled(Pooling::Root)), pooled(Pooling::Deviation)]);
    let by_frame = Pipeline::new().augment(Augment::default().band_shift(0)).then(head());
    let fused = Pipeline::new().fuse(Fusion::Product, vec![(2.0, joined.then(head())), (1.0, by_frame)]);
    Pipeline::new().calibrated(fused, 3)
}

fn fitted(pipeline: &Pipeline, data: &dyn Source<f32>) -> FittedPipeline {
    pipeline.fit(data, &Context::default()).unwrap().model
}

fn catalog() -> Catalog {
    let mut catalog = Catalog::empty();
    catalog.featurizer::<Pool>("pool");
    catalog.dictionary::<SparseNmf>("sparse-nmf");
    catalog.learned_stage::<Standardize>("standardize");
    catalog.classifier::<Logistic>("logistic");
    catalog
}

#[test]
fn a_branching_pipeline_conforms() {
    let data = conformance::sample(9, 18, 3);
    conformance::check_learner(&elaborate(), Piece::stage, &data, catalog().registry()).unwrap();
    assert_eq!(fitted(&elaborate(), &data).predict(data.clips()).unwrap(), data.targets().unwrap().labels());
}

#[test]
fn a_split_is_fitted_as_if_its_test_clips_did_not_exist() {
    let (data, ctx) = (conformance::sample(9, 24, 3), Context::default());
    let (train, test): (Vec<usize>, Vec<usize>) = (0..24).partition(|clip| clip % 4 != 1);
    let fitter = Fitter::new(&data, &ctx);
    fitter.prepare(&elaborate()).unwrap();
    let split = Split::new("", train.clone(), test.clone());
    let SplitFit { pipeline: within, output: probabilities, .. } =
        fitter.on(&split).fit(&elaborate()).unwrap();

    let alone = fitted(&elaborate(), &Subset::new(&data, train).unwrap());
    assert_eq!(within.save().unwrap(), alone.save().unwrap());
    assert_relative_eq!(
        probabilities,
        alone.probabilities(&data.read(&test).unwrap()).unwrap(),
        epsilon = 1e-5
    );
}

#[test]
fn results_past_the_memory_limit_are_the_same() {
    // Frames are spilled, their scaled copies and wider codes are made again, and the memo turns some away.
    let data = conformance::sample(4, 40, 2);
    let scaled = Pipeline::new().learned_stage(Standardize::default().center(false));
    let wide = Pipeline::new().join(vec![scaled, dictionary()]).then(elaborate());
    let within =
        |bytes| wide.fit(&data, &Context::default().with_memory_bytes(bytes)).unwrap().model.save().unwrap();
    for bytes in [0, 500, 20_000] {
        assert_eq!(within(bytes), within(1 << 30), "{bytes} bytes");
    }
}

#[test]
fn a_join_of_many_clips_keeps_each_in_its_place() {
    let data = conformance::sample(4, 1000, 2);
    let joined = Pipeline::new().join(vec![pooled(Pooling::Mean), pooled(Pooling::Max)]);
    let (all, ctx) = (Vec::from_iter(0..1000), Context::default());
    let fit = Fitter::new(&data, &ctx).on(&Split::new("", all.clone(), all)).fit(&joined).unwrap();
    assert_eq!(fit.output, fit.pipeline.transform(data.clips()).unwrap().into_matrix());
}

/// Counts the clips that pass through it.
struct Counting(Arc<AtomicUsize>);
impl Save for Counting {}
impl Stage<f32> for Counting {
    fn transform(&self, clips: &Clips) -> Result<Clips> {
        self.0.fetch_add(clips.len(), Ordering::Relaxed);
        Ok(clips.clone())
    }
}

#[test]
fn folds_share_the_steps_that_learn_nothing() {
    let (data, ctx, count) = (conformance::sample(6, 30, 2), Context::default(), Arc::default());
    let pipeline =
        Pipeline::new().stage(Counting(Arc::clone(&count))).then(pooled(Pooling::Mean)).then(head());
    let fitter = Fitter::new(&data, &ctx);
    fitter.prepare(&pipeline).unwrap();
    let after_preparing = count.load(Ordering::Relaxed);
    for split in crate::stratified_folds(data.targets().unwrap(), 5, &ctx).unwrap() {
        fitter.on(&split).fit(&pipeline).unwrap();
    }
    assert!(after_preparing >= 30);
    assert_eq!(count.load(Ordering::Relaxed), after_preparing);
    assert!(fitted(&pipeline, &data).save().unwrap_err().to_string().contains("Counting"));
}

/// Records the groups that each fit sees.
struct Spy(Arc<Mutex<Vec<Vec<usize>>>>, bool);
impl Fit<f32> for Spy {
    type Model = Counting;
    fn fit(&self, data: &dyn Source<f32>, _: &Context) -> Result<Fitted<Counting>> {
        self.0.lock().unwrap().push(data.require_targets()?.groups().to_vec());
        Ok(Fitted::new(Counting(Arc::default()), Trace::default()))
    }
    fn uses_labels(&self) -> bool {
        self.1
    }
}

#[test]
fn calibration_refits_only_supervised_steps_and_holds_out_whole_groups() {
    let sample = conformance::sample(6, 24, 2);
    let targets =
        sample.targets().unwrap().clone().with_groups((0..24).map(|clip| clip / 4).collect()).unwrap();
    let data = Labelled::new(sample.clips().clone(), targets).unwrap();
    let (blind, supervised) = (Arc::default(), Arc::default());
    let spies = Pipeline::new()
        .learned_stage(Spy(Arc::clone(&blind), false))
        .learned_stage(Spy(Arc::clone(&supervised), true));
    fitted(&Pipeline::new().calibrated(spies.then(pooled(Pooling::Mean)).then(head()), 3), &data);
    assert_eq!(blind.lock().unwrap().len(), 1);
    let fits = supervised.lock().unwrap();
    assert_eq!(fits.iter().map(Vec::len).collect::<Vec<_>>(), [24, 16, 16, 16]);
    assert!(fits.iter().all(|groups| groups.chunks(4).all(|group| group.iter().all(|&g| g == group[0]))));
}

/// Records which clips, each known by its one loud row, can be heard in the training set of each fit.
struct Listener(Arc<Mutex<Vec<usize>>>);
impl Fit<f32> for Listener {
    type Model = Counting;
    fn fit(&self, data: &dyn Source<f32>, _: &Context) -> Result<Fitted<Counting>> {
        let heard = data.read_all()?.matrix().column_sum();
        self.0.lock().unwrap().push(heard.iter().filter(|&&level| level > 0.0).count());
        Ok(Fitted::new(Counting(Arc::default()), Trace::default()))
    }
}

#[test]
fn no_held_out_clip_is_mixed_into_the_copies_that_calibration_trains_on() {
    let targets = Targets::new((0..24).map(|clip| clip % 2).collect(), 2).unwrap();
    let data = Labelled::new(Clips::from_columns(DMatrix::identity(24, 24)).unwrap(), targets).unwrap();
    let (heard, mix) = (Arc::default(), Augment::default().copies(2).band_shift(0));
    let inner = Pipeline::new().learned_stage(Listener(Arc::clone(&heard))).then(head());
    fitted(&Pipeline::new().augment(mix.clone()).augment(mix).calibrated(inner, 3), &data);
    assert_eq!(*heard.lock().unwrap(), [24, 16, 16, 16]);
}

#[test]
fn steps_that_multiply_each_other_without_end_are_refused() {
    let nested = (0..20).fold(head(), |inner, _| Pipeline::new().calibrated(inner, 3));
    assert!(nested.check().unwrap_err().to_string().contains("calibration-folds"));
    let many = Pipeline::<f32>::new().augment(Augment::default().copies(100));
    assert!(
        many.check().is_ok() && many.clone().then(many).check().unwrap_err().to_string().contains("copies")
    );
}

#[test]
fn fusion_takes_the_weighted_mean_or_geometric_mean() {
    let data = conformance::sample(6, 12, 3);
    let branches = [Pooling::Mean, Pooling::Flux].map(|pooling| pooled(pooling).then(head()));
    let of = |pipeline: &Pipeline| fitted(pipeline, &data).probabilities(data.clips()).unwrap();
    let (a, b) = (of(&branches[0]), of(&branches[1]));
    let fused =
        |fusion| of(&Pipeline::new().fuse(fusion, [3.0, 1.0].into_iter().zip(branches.clone()).collect()));
    assert_relative_eq!(fused(Fusion::Mean), &a * 0.75 + &b * 0.25, epsilon = 1e-6);
    let mut product = a.zip_map(&b, |a, b| a.powf(0.75) * b.powf(0.25));
    product.column_iter_mut().for_each(|mut column| column /= column.sum());
    assert_relative_eq!(fused(Fusion::Product), product, epsilon = 1e-5);
}

#[test]
fn features_are_what_the_classifiers_are_given() {
    let data = conformance::sample(9, 12, 3);
    let features = fitted(&elaborate(), &data).features(data.clips()).unwrap();
    assert_eq!(features.shape(), (5 + 9 + 9, 12));
    assert!(features.rows(0, 14).column_mean().amax() < 1e-4, "the joined features are standardised");
}

#[test]
fn augmented_copies_vary_only_in_the_chosen_ways() {
    let data = conformance::sample::<f32>(4, 6, 2);
    let ctx = Context::default();
    let louder = Augment::default().copies(2).time_shift(0.0).band_shift(0).mixing(0.0);
    let (larger, targets) = louder
        .extend(flow::Flow::start(&data, &ctx), data.targets().unwrap(), &[1, 2], &Default::default(), &ctx)
        .unwrap();
    assert_eq!(targets.groups()[6..], [1, 2, 1, 2]);
    let (copy, original) = (larger.read(&[7]).unwrap(), data.clips().clip(2));
    let gain = copy.clip(0).sum() / original.sum();
    assert!((0.5..=2.0).contains(&gain) && gain != 1.0);
    assert_relative_eq!(copy.clip(0).into_owned(), original * gain, max_relative = 1e-5);
}

#[test]
fn a_stretched_copy_has_its_originals_frames_in_order() {
    let ramp = DMatrix::from_fn(2, 100, |_, frame| frame as f32);
    let data =
        Labelled::new(Clips::single(ramp, Axes::new(0.01)).unwrap(), Targets::new(vec![0], 1).unwrap());
    let (data, ctx) = (data.unwrap(), Context::default());
    let stretch = Augment::default()
        .copies(20)
        .gain_db(0.0)
        .time_shift(0.0)
        .band_shift(0)
        .mixing(0.0)
        .time_stretch(1.0);
    let (larger, _) = stretch
        .extend(flow::Flow::start(&data, &ctx), data.targets().unwrap(), &[0], &Default::default(), &ctx)
        .unwrap();
    let copies = larger.read(&Vec::from_iter(1..=20)).unwrap();
    let lengths = Vec::from_iter(copies.lengths());
    assert!(lengths.iter().all(|length| (50..=200).contains(length)), "{lengths:?}");
    assert!(lengths.iter().any(|&length| length < 80) && lengths.iter().any(|&length| length > 125));
    for (copy, length) in lengths.into_iter().enumerate() {
        for (frame, value) in copies.clip(copy).row(0).iter().enumerate() {
            assert!((value + 0.5 - 100.0 * (frame as f32 + 0.5) / length as f32).abs() <= 0.501);
        }
    }
}

#[test]
fn the_steps_of_a_fitted_or_restored_pipeline_can_be_looked_into() {
    let model = fitted(&elaborate(), &conformance::sample(9, 18, 3));
    let restored = FittedPipeline::restore(&model.save().unwrap(), catalog().registry()).unwrap();
    for model in [model, restored] {
        assert_eq!(model.steps().len(), 7);
        assert_eq!(model.step::<Pool>().unwrap().pooling, [Pooling::Root]);
        assert_eq!(model.steps_of::<sonodict_linear::LogisticModel>().count(), 2);
        assert!(model.step::<Counting>().is_none());
        assert!(format!("{model:?}").contains("LogisticModel"));
    }
}

#[test]
fn steps_in_a_wrong_order_fail_before_any_is_fitted() {
    let (data, fits) = (conformance::sample(6, 8, 2), Arc::default());
    let (new, novelty) = (Pipeline::new, Safeguard::Novelty);
    for (rest, said) in [
        (head().then(pooled(Pooling::Mean)), "follows a classifier"),
        (head().then(head()), "follows a classifier"),
        (new().calibrated(pooled(Pooling::Mean), 2), "do not end in a classifier"),
        (new().fuse(Fusion::Mean, vec![(1.0, head()), (1.0, new())]), "do not end in a classifier"),
        (new().safeguard(novelty), "do not end in a classifier"),
        (new().safeguard(novelty).then(head()), "not among the last"),
        (new().calibrated(head().safeguard(novelty), 2), "not among the last"),
        (head().safeguard(novelty).safeguard(novelty), "twice"),
    ] {
        let pipeline = new().learned_stage(Spy(Arc::clone(&fits), true)).then(rest);
        let error = pipeline.fit(&data, &Context::default()).unwrap_err().to_string();
        assert!(error.contains(said), "{pipeline:?}: {error}");
    }
    assert!(fits.lock().unwrap().is_empty());
    fitted(&new().join(vec![head(), pooled(Pooling::Mean)]).then(head()), &data);
}

/// Records the longest clip that it is fitted on.
struct Longest(Arc<AtomicUsize>);
impl Fit<f32> for Longest {
    type Model = Counting;
    fn fit(&self, data: &dyn Source<f32>, _: &Context) -> Result<Fitted<Counting>> {
        self.0.store(data.read_all()?.lengths().max().unwrap(), Ordering::Relaxed);
        Ok(Fitted::new(Counting(Arc::default()), Trace::default()))
    }
}

#[test]
fn a_classifier_learns_from_excerpts_of_a_very_long_clip_and_the_fit_returns_a_warning() {
    let clips = [40_000, 9].map(|frames| DMatrix::from_fn(2, frames, |row, frame| (row + frame % 5) as f32));
    let clips = Clips::from_matrices(&clips, Axes::default()).unwrap();
    let (data, seen) = (Labelled::new(clips, Targets::new(vec![0, 1], 2).unwrap()).unwrap(), Arc::default());
    let features = Pipeline::new().learned_stage(Longest(Arc::clone(&seen))).then(pooled(Pooling::Mean));
    let warnings = |pipeline: &Pipeline| pipeline.fit(&data, &Context::default()).unwrap().warnings.concat();
    assert_eq!((&*warnings(&features), seen.load(Ordering::Relaxed)), ("", 40_000));
    assert!(warnings(&features.then(head())).contains("clip 0: it is longer than 983 s"));
    assert_eq!(seen.load(Ordering::Relaxed), MOST_TRAINING_FRAMES);
}

#[test]
fn a_malformed_pipeline_gets_an_error() {
    let data = conformance::sample(6, 8, 2);
    let error = |pipeline: Pipeline| pipeline.fit(&data, &Context::default()).err().unwrap().to_string();
    assert!(error(Pipeline::new().join(vec![])).contains("branches"));
    assert!(
        error(Pipeline::new().join(vec![pooled(Pooling::Mean), Pipeline::new()]).then(head()))
            .contains("pool")
    );
    assert!(
        error(Pipeline::new().fuse(Fusion::Mean, vec![(1.0, pooled(Pooling::Mean))])).contains("classifier")
    );
    assert!(error(Pipeline::new().fuse(Fusion::Mean, vec![(-1.0, head())])).contains("weight"));

    let one_class = Labelled::new(
        Clips::from_columns(DMatrix::zeros(2, 2)).unwrap(),
        Targets::new(vec![0, 0], 1).unwrap(),
    );
    assert!(
        head()
            .fit(&one_class.unwrap(), &Context::default())
            .err()
            .unwrap()
            .to_string()
            .contains("single class")
    );
}

#[test]
fn a_large_set_is_calibrated_on_one_inner_fold_and_thinned_for_narrow_heads() {
    let targets = Targets::new((0..6000).map(|clip| clip % 3).collect(), 3).unwrap();
    let ctx = Context::default();
    let training = |clips| Training::new(&Vec::from_iter(0..clips), Some(&targets)).unwrap();
    assert_eq!([300, 3000, 6000].map(|clips| training(clips).inner_folds(3, &ctx).unwrap().len()), [3, 2, 1]);
    assert_eq!(
        [900, 901].map(|clips| training(clips).at_most(900, &ctx).unwrap().labelled.len()),
        [900, 900]
    );
}

#[test]
fn windows_of_steps_that_keep_no_context_are_exactly_those_clips() {
    let data = conformance::sample::<f32>(8, 12, 3);
    let fitted = elaborate().fit(&data, &Context::default()).unwrap().model;
    let (clip, windows) = (data.clips().select(&[0]).unwrap(), [0..9, 3..12, 11..12]);
    assert_eq!(
        fitted.classify_windows(&clip, &windows).unwrap().probabilities,
        fitted.probabilities(&clip.windows(&windows).unwrap()).unwrap()
    );
}

#[test]
fn windows_of_several_clips_stay_within_their_own() {
    let data = conformance::sample::<f32>(8, 12, 3);
    let fitted = elaborate().fit(&data, &Context::default()).unwrap().model;
    let clips = data.clips().select(&[0, 1]).unwrap();
    let second = clips.span(1).start;
    let windows = [0..9, 3..12, second..second + 5];
    let found = fitted.classify_windows(&clips, &windows).unwrap().probabilities;
    assert!((found - fitted.probabilities(&clips.windows(&windows).unwrap()).unwrap()).amax() < 1e-5);
    assert!(fitted.classify_windows(&clips, &[0..9, second - 1..second + 1]).is_err());
}
