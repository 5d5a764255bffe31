//! Models of pipelines that are fitted by hand, on small arrays.

use crate::{Detection, Input, InputSpec, Model, registry};
use sonodict_core::*;
use sonodict_factorize::{Nmf, NmfModel};
use sonodict_linear::{Discriminant, Logistic, Standardize};
use sonodict_pipeline::{Pipeline, Safeguard};
use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

const BANDS: usize = 24;

/// Faint noise up to `cutoff_hz`, under a steady tone in band 2 or 6, as the class has it.
fn sound(class: usize, frames: usize, seed: u64, cutoff_hz: f64) -> DMatrix<f32> {
    let (mut random, hz) = (Random::new(seed, 0), frequencies_hz());
    DMatrix::from_fn(BANDS, frames, |band, _| {
        (0.1 + 0.1 * random.uniform::<f32>() + f32::from(band == 2 + 4 * class))
            * f32::from(hz[band] < cutoff_hz)
    })
}

fn frequencies_hz() -> Vec<f64> {
    (0..BANDS).map(|band| 250.0 * (band as f64 / 4.0).exp2()).collect()
}

fn data() -> Labelled<Clips> {
    let sounds = Vec::from_iter((0..30).map(|clip| sound(clip % 2, 20, clip as u64, 1e9)));
    let clips = Clips::from_matrices(&sounds, Axes::new(0.05).with_frequencies_hz(frequencies_hz())).unwrap();
    Labelled::new(clips, Targets::new((0..30).map(|clip| clip % 2).collect(), 2).unwrap()).unwrap()
}

fn model_in(pipeline: &Pipeline, ctx: &Context) -> Model {
    let (data, classes) = (data(), vec!["low".into(), "high".into()]);
    Model::new(pipeline.fit(&data, ctx).unwrap().model, classes, InputSpec::of(data.clips())).unwrap()
}

fn model(pipeline: &Pipeline) -> Model {
    model_in(pipeline, &Context::default())
}

fn guarded() -> Pipeline {
    let features = Pipeline::new().featurizer(Pool::default()).learned_stage(Standardize::default());
    features.classifier(Discriminant::default()).with_safeguards(Safeguard::ALL)
}

#[test]
fn parts_that_do_not_belong_together_are_refused() {
    let (data, two) = (data(), || vec!["a".into(), "b".into()]);
    let fitted = |pipeline: Pipeline| pipeline.fit(&data, &Context::default()).unwrap().model;
    let spec = InputSpec::of(data.clips());
    assert!(Model::new(fitted(guarded()), vec!["a".into()], spec.clone()).is_err());
    assert!(Model::new(fitted(guarded()), two(), InputSpec::new(5, Axes::default(), 20)).is_err());
    assert!(
        Model::new(fitted(guarded()), two(), spec.clone().front_end(crate::FrontEnd::default())).is_err()
    );
    let error = Model::new(fitted(Pipeline::new().featurizer(Pool::default())), two(), spec).unwrap_err();
    assert!(error.to_string().contains("classifier"));
}

#[test]
fn a_model_fitted_by_hand_keeps_its_safeguards_and_gallery_in_its_file() {
    let (ctx, names) = (Context::default(), Vec::from_iter((0..30).map(|clip| format!("{clip}.wav"))));
    let model = model(&guarded()).with_gallery(&data(), &names, &ctx).unwrap();
    let kinds = Vec::from_iter(model.to_state().unwrap().parts.into_iter().map(|part| part.kind));
    assert_eq!(kinds, ["pipeline", "safeguards", "gallery"]);
    let loaded = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    assert!(loaded.has_novelty() && loaded.bandwidths_hz().contains(&3600.0));
    assert_eq!(loaded.to_bytes().unwrap(), model.to_bytes().unwrap());
    let explanation = loaded.explain(&Input::Spectrogram(sound(1, 20, 7, 1e9)), None, &ctx).unwrap();
    assert_eq!((&*explanation.neighbours[0].name, &*explanation.neighbours[0].label), ("7.wav", "high"));
}

#[test]
fn every_prediction_carries_its_own_warnings() {
    let (model, ctx) = (model(&guarded()), Context::default());
    let warnings = |frames| model.predict(&Input::Spectrogram(frames), &ctx).unwrap().warnings;
    for seed in [50, 51] {
        let narrow = warnings(sound(0, 100, seed, 4000.0));
        assert!(matches!(&narrow[..], [one] if one.contains("nothing above 4000 Hz")), "{narrow:?}");
    }
    assert!(warnings(DMatrix::zeros(BANDS, 20)).concat().contains("silent"));
    assert_eq!(warnings(sound(0, 20, 52, 1e9)), [""; 0]);
}

#[test]
fn a_loud_tone_a_late_start_and_what_training_had_are_not_called_narrow() {
    let (mut model, ctx) = (model(&guarded()), Context::default());
    let warnings =
        |model: &Model, frames| model.predict(&Input::Spectrogram(frames), &ctx).unwrap().warnings.concat();
    // A tone whose skirt covers an octave, 40 dB over the noise.
    let mut loud = sound(0, 20, 50, 1e9);
    loud.rows_range_mut(10..15).add_scalar_mut(15.0);
    assert!(
        sonodict_pipeline::safeguards::window_bandwidth_hz(&model.spec.clip(loud.as_slice()).unwrap(), 0..20)
            < 4e3
    );
    assert_eq!(warnings(&model, loud), "");
    // Low bands answer an onset first.
    let mut late = sound(0, 100, 51, 1e9);
    late.view_range_mut(8.., ..60).fill(0.0);
    assert_eq!(warnings(&model, late), "");

    let filtered = sound(0, 20, 52, 4000.0).add_scalar(1e-4);
    assert!(warnings(&model, filtered.clone()).contains("nothing above 4000 Hz"));
    model.spec = model.spec.bandwidths_hz([13_000.0, 4000.0]);
    assert_eq!(warnings(&model, filtered), "");
}

#[test]
fn a_dead_input_is_warned_of_once_and_a_pause_is_not() {
    for model in [
        model(&guarded()),
        model(&Pipeline::new().featurizer(Pool::default()).classifier(Logistic::default())),
    ] {
        let warnings = |frames: DMatrix<f32>| {
            let detect =
                |ctx: &Context| model.detect(&Input::Spectrogram(frames), &Detection::default(), ctx);
            Context::default().recording(detect).unwrap().1
        };
        let dying = |zeros: usize| sound(0, 100, 50, 1e9).insert_columns(100, zeros, 0.0);
        assert!(
            matches!(&warnings(DMatrix::zeros(BANDS, 20))[..], [one] if one.contains("no signal at all"))
        );
        assert!(matches!(&warnings(dying(2000))[..], [one] if one.contains("silent from 5 s on")));
        assert_eq!(warnings(dying(500)), [""; 0]);
    }
}

#[test]
fn a_gallery_holds_no_folder_above_its_clips_and_can_be_left_out() {
    let names = Vec::from_iter((0..30).map(|clip| format!("/home/ada/{}/{}.wav", clip % 2, clip / 2)));
    let (ctx, input) = (Context::default(), Input::Spectrogram(sound(1, 20, 50, 1e9)));
    let model = model(&guarded()).with_gallery(&data(), &names, &ctx).unwrap();
    let holds =
        |model: &Model, text: &str| String::from_utf8_lossy(&model.to_bytes().unwrap()).contains(text);
    assert!(model.gallery_names()[1] == "1/0.wav" && holds(&model, "0.wav") && !holds(&model, "ada/"));
    let bare = Model::from_bytes(&model.clone().without_gallery().to_bytes().unwrap()).unwrap();
    assert!(!holds(&bare, "0.wav") && bare.explain(&input, None, &ctx).unwrap().neighbours.is_empty());
    assert_eq!(bare.predict(&input, &ctx).unwrap(), model.predict(&input, &ctx).unwrap());
}

#[test]
fn a_dictionary_that_is_added_as_a_featurizer_explains_as_a_pooled_stage_does() {
    let (nmf, ctx, input) =
        (Nmf::default().atoms(3), Context::default(), Input::Spectrogram(sound(1, 20, 50, 1e9)));
    let apart = Pipeline::new().learned_stage(nmf.clone()).featurizer(Pool::default());
    let expected =
        model(&apart.classifier(Logistic::default())).explain(&input, None, &ctx).unwrap().evidence;
    let as_one = Pipeline::new().learned_featurizer(Pooled::new(nmf, [Pooling::Mean]));
    let fitted = model(&as_one.classifier(Logistic::default()));
    for model in [Model::from_bytes(&fitted.to_bytes().unwrap()).unwrap(), fitted] {
        assert_eq!(model.pipeline().step::<NmfModel>().unwrap().atoms().shape(), (BANDS, 3));
        assert!((model.explain(&input, None, &ctx).unwrap().evidence - &expected).amax() < 1e-6);
        let pass =
            sonodict_pipeline::attribution::Pass::new(model.pipeline(), data().clips().select(&[0]).unwrap());
        assert_eq!(pass.unwrap().dictionaries()[0].atoms.len(), 3);
    }
    assert!(expected.row(6).sum() > 0.3 * expected.sum() && expected.sum() > 0.0);
}

/// A user's learner, of one atom for each class: the mean spectrum of its clips. It trains a clip at a time.
struct ClassMeans {
    steps: Arc<AtomicUsize>,
    frames_encoded: Arc<AtomicUsize>,
}

/// Its trainer, and its fitted stage.
#[derive(Default)]
struct Means {
    sums: DMatrix<f32>,
    labels: Vec<usize>,
    next: usize,
    steps: Arc<AtomicUsize>,
    frames_encoded: Arc<AtomicUsize>,
}

impl Fit<f32> for ClassMeans {
    type Model = Means;

    fn fit(&self, data: &dyn Source<f32>, ctx: &Context) -> Result<Fitted<Means>> {
        let (sums, labels) = (DMatrix::zeros(BANDS, 2), data.require_targets()?.labels().to_vec());
        let trained =
            train(Means { sums, labels, steps: self.steps.clone(), ..Means::default() }, data, ctx)?;
        Ok(Fitted::new(Means { frames_encoded: self.frames_encoded.clone(), ..trained }, Trace::default()))
    }
}

impl Trainer<f32> for Means {
    fn next_batch(&self) -> Option<Vec<usize>> {
        (self.next < self.labels.len()).then(|| vec![self.next])
    }

    fn statistics(&self, _: &[usize], clips: &Clips) -> Result<Statistics> {
        let mean = Pool::default().features(clips)?;
        Ok(Statistics::default().with_sum("mean", mean.map(f64::from)))
    }

    fn step(&mut self, statistics: Statistics, _: &Context) -> Result<()> {
        let mut sum = self.sums.column_mut(self.labels[self.next]);
        sum += statistics.sum("mean")?.map(|mean| mean as f32 / 15.0);
        self.next += 1;
        self.steps.fetch_add(1, Ordering::Relaxed);
        Ok(())
    }

    fn progress(&self) -> (usize, usize) {
        (self.next, self.labels.len())
    }
}

impl Save for Means {
    fn save(&self) -> Result<State> {
        let state = State::new(Self::KIND).with_matrix("sums", &self.sums);
        Ok(state.with("labels", &self.labels).with("next", &self.next))
    }
}

impl Restore for Means {
    const KIND: &str = "test.means";

    fn restore(state: &State) -> Result<Self> {
        let (sums, labels, next) = (state.matrix("sums")?, state.get("labels")?, state.get("next")?);
        Ok(Self { sums, labels, next, ..Self::default() })
    }
}

impl Dictionary<f32> for Means {
    fn atoms(&self) -> DMatrix<f32> {
        self.sums.clone()
    }
}

impl Stage<f32> for Means {
    fn transform(&self, clips: &Clips) -> Result<Clips> {
        self.frames_encoded.fetch_add(clips.columns(), Ordering::Relaxed);
        clips.with_columns(self.sums.transpose() * clips.matrix())
    }

    fn as_dictionary(&self) -> Option<&dyn Dictionary<f32>> {
        Some(self)
    }

    fn receptive_field(&self) -> Option<usize> {
        Some(1)
    }
}

impl PoolsByMean for Means {}

#[derive(Default)]
struct InMemory(Mutex<HashMap<u64, State>>);

impl Checkpoints for InMemory {
    fn load(&self, key: u64) -> Result<Option<State>> {
        Ok(self.0.lock().unwrap().get(&key).cloned())
    }

    fn store(&self, key: u64, state: &State) -> Result<()> {
        self.0.lock().unwrap().insert(key, state.clone());
        Ok(())
    }
}

#[test]
fn a_users_step_gets_checkpoints_shared_windows_explanations_and_a_model_file() {
    let (steps, frames_encoded) = <(Arc<AtomicUsize>, Arc<AtomicUsize>)>::default();
    let learner = ClassMeans { steps: steps.clone(), frames_encoded: frames_encoded.clone() };
    let pipeline = Pipeline::new().learned_featurizer(learner).learned_stage(Standardize::default());
    let pipeline = pipeline.classifier(Logistic::default());
    let ctx = Context::default().with_checkpoints(Arc::new(InMemory::default()));
    let (model, resumed) = (model_in(&pipeline, &ctx), model_in(&pipeline, &ctx));
    assert_eq!(steps.load(Ordering::Relaxed), 30, "the second fit takes no step");
    assert_eq!(resumed.to_bytes().unwrap(), model.to_bytes().unwrap());

    // Four windows cover each frame.
    let long = Input::Spectrogram(sound(1, 1000, 50, 1e9));
    frames_encoded.store(0, Ordering::Relaxed);
    let events = model.detect(&long, &Detection::default(), &ctx).unwrap();
    assert!(matches!(&events[..], [one] if one.label == "high"), "{events:?}");
    assert!((1000..1300).contains(&frames_encoded.load(Ordering::Relaxed)));

    let evidence = model.explain(&long, None, &ctx).unwrap().evidence;
    assert!(evidence.rows(5, 3).sum() > 0.5 * evidence.sum() && evidence.sum() > 0.0);

    let mut registry = registry();
    registry.stage::<Means>();
    let loaded = Model::from_bytes_with(&model.to_bytes().unwrap(), &registry).unwrap();
    assert_eq!(loaded.predict(&long, &ctx).unwrap(), model.predict(&long, &ctx).unwrap());
}
