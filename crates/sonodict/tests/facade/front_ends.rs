use crate::{sounds, trained};
use sonodict::tfr::Mel;
use sonodict::{Context, Detection, Input, Model, Predictor, Recipe, System};

#[test]
fn a_model_on_the_stft_labels_audio_of_any_rate() {
    let (corpus, ctx) = (sounds(8).corpus(0).unwrap(), Context::default());
    let settings =
        [("front-end", "stft"), ("window", "hamming"), ("window-samples", "200"), ("hop-samples", "80")];
    let recipe = Recipe::named("statistics").unwrap();
    let recipe = settings.iter().fold(recipe, |recipe, (key, value)| recipe.set(key, value).unwrap());
    let model = Model::from_bytes(&recipe.train(&corpus, &ctx).unwrap().to_bytes().unwrap()).unwrap();
    let axes = model.front_end().unwrap().axes().unwrap();
    assert_eq!((axes.hop_seconds, axes.frequencies_hz.unwrap().len()), (0.01, 100));
    for rate_hz in [8000, 11_025, 16_000] {
        let siren = Input::samples(sounds(1).rate_hz(rate_hz).samples(4, 9).unwrap(), rate_hz);
        assert_eq!(model.predict(&siren, &ctx).unwrap().label, "siren", "at {rate_hz} Hz");
    }
}

#[test]
fn default_mel_bands_end_at_half_the_training_rate_but_not_in_old_recipes() {
    let (corpus, ctx) = (sounds(3).corpus(0).unwrap(), Context::default());
    let statistics = Recipe::named("statistics").unwrap().pipeline().unwrap();
    let model = System::new(Mel::default(), statistics).train(&corpus, &ctx).unwrap();
    assert_eq!(model.front_end(), Some(&Mel::default().fmax_hz(4000.0).into()));
    for (version, fmax_hz) in [("version = 2", 4000.0), ("", 20_000.0)] {
        let text = format!(
            "{version}\nfront-end.kind = 'mel'\nsteps = [{{ kind = 'pool' }}, {{ kind = 'logistic' }}]"
        );
        let front_end = Recipe::from_toml(&text).unwrap().adapted(&corpus).unwrap().front_end().unwrap();
        assert_eq!(front_end, Mel::default().fmax_hz(fmax_hz).into());
    }
}

/// How many of the pushes of ten seconds of wind, a millisecond at a time, allocate.
fn allocating_pushes(mut predictor: Predictor) -> usize {
    let wind = sounds(1).seconds(10.0).samples(5, 0).unwrap();
    let allocations =
        |block: &[f32]| allocation_counter::measure(|| predictor.push(block).unwrap()).count_total;
    wind.chunks(8).map(allocations).filter(|&count| count > 0).count()
}

#[test]
fn a_predictor_allocates_only_when_it_completes_a_window() {
    let (model, _) = trained("statistics");
    let verdict = allocating_pushes(model.predictor(8000).unwrap());
    assert!((1..=10).contains(&verdict), "{verdict} for windows of a second");
    let settings = Detection::default().step_seconds(Some(0.5));
    let timeline =
        allocating_pushes(model.predictor(8000).unwrap().detecting(&settings, &Context::default()).unwrap());
    assert!((1..=20).contains(&timeline), "{timeline} for steps of half a second");

    let detector = Model::from_bytes(include_bytes!("../fixtures/detector.sonodict")).unwrap();
    let frames = detector.front_end().unwrap().axes().unwrap().frames(10.0);
    let steps = allocating_pushes(detector.predictor(8000).unwrap());
    assert!((1..=frames / 4).contains(&steps), "{steps} for steps of four among {frames} frames");
}
