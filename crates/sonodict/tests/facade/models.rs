use crate::{sounds, trained};
use sonodict::{Context, DMatrix, Detection, Input, Model, Reading};

#[test]
fn live_input_gives_the_batch_result_however_it_is_cut() {
    let (model, _) = trained("default");
    for seconds in [0.4, 1.0, 5.3] {
        let samples = sounds(1).seconds(seconds).samples(4, 9).unwrap();
        let batch = model.predict(&Input::samples(samples.clone(), 8000), &Context::default()).unwrap();
        for piece in [97, 20_000] {
            let mut predictor = model.predictor(8000).unwrap();
            assert!(predictor.latest().unwrap().is_none());
            samples.chunks(piece).for_each(|piece| predictor.push(piece).unwrap());
            if seconds > 5.0 {
                assert_eq!(predictor.latest().unwrap().unwrap().label, "siren");
            }
            assert_eq!(predictor.finish().unwrap(), batch);
        }
    }
}

#[test]
fn a_long_recording_gets_the_mean_of_its_windows() {
    let ((model, corpus), ctx) = (trained("statistics"), Context::default());
    let parts = [0, 1, 1].map(|clip| model.spectrogram(&corpus.inputs()[clip], &ctx).unwrap().into_matrix());
    let of = |frames: DMatrix<f32>| model.predict(&Input::Spectrogram(frames), &ctx).unwrap().probabilities;
    let whole = parts.iter().flatten().copied().collect();
    let together = of(DMatrix::from_vec(parts[0].nrows(), 3 * parts[0].ncols(), whole));
    let apart = parts.map(of);
    for (class, probability) in together.iter().enumerate() {
        assert!((probability - apart.iter().map(|part| part[class]).sum::<f32>() / 3.0).abs() < 1e-6);
    }
}

#[test]
fn detection_finds_each_sound_and_leaves_silence_alone() {
    let ((model, _), long) = (trained("default"), sounds(1).seconds(4.0));
    let recording = [long.samples(3, 5).unwrap(), vec![0.0; 32_000], long.samples(4, 6).unwrap()].concat();
    let events =
        model.detect(&Input::samples(recording, 8000), &Detection::default(), &Context::default()).unwrap();
    let at = |time| {
        events.iter().find(|e| (e.onset_seconds..e.offset_seconds).contains(&time)).map(|e| e.label.as_str())
    };
    assert_eq!(
        [0.1, 2.0, 6.0, 10.0, 11.9].map(at),
        [Some("hum"), Some("hum"), None, Some("siren"), Some("siren")]
    );
    assert!(events.windows(2).all(|pair| pair[0].offset_seconds <= pair[1].onset_seconds));
    assert!((events.last().unwrap().offset_seconds - 12.0).abs() < 0.05);
    let blip = Input::samples(long.seconds(0.1).samples(3, 5).unwrap(), 8000);
    assert_eq!(
        model
            .detect(&blip, &Detection::default().threshold(0.0).most_novelty(1e6), &Context::default())
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn input_from_another_front_end_is_refused() {
    let ((model, corpus), ctx) = (trained("statistics"), Context::default());
    let narrow = Input::Spectrogram(DMatrix::zeros(7, 50));
    assert!(model.predict(&narrow, &ctx).unwrap_err().to_string().contains("7 rows"));
    let own = Input::Spectrogram(model.spectrogram(&corpus.inputs()[0], &ctx).unwrap().into_matrix());
    assert_eq!(model.predict(&own, &ctx).unwrap(), model.predict(&corpus.inputs()[0], &ctx).unwrap());
    let other_hop = model.with_reading(Reading::default().frame_seconds(Some(0.5)));
    assert!(other_hop.predict(&own, &ctx).unwrap_err().to_string().contains("hop"));
}

/// Models that a release saved must open, and predict as they did, in every later one.
#[test]
fn a_model_of_format_version_1_predicts_as_it_did() {
    let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let model = Model::load(fixtures.join("format-1.sonodict")).unwrap();
    let expected: Vec<Vec<f32>> =
        serde_json::from_slice(&std::fs::read(fixtures.join("format-1.json")).unwrap()).unwrap();
    assert_eq!(expected.len(), 6);
    for (input, expected) in sounds(1).corpus(7).unwrap().inputs().iter().zip(expected) {
        let probabilities = model.predict(input, &Context::default()).unwrap().probabilities;
        approx::assert_abs_diff_eq!(probabilities.as_slice(), expected.as_slice(), epsilon = 2e-3);
    }
}

/// The second half of the inputs has half the training rate, and so goes to a narrow head.
#[test]
fn a_model_of_format_version_2_predicts_as_it_did() {
    let fixtures = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let model = Model::load(fixtures.join("format-2.sonodict")).unwrap();
    let mut answers = Vec::new();
    for (rate_hz, class) in [8000, 4000].into_iter().flat_map(|rate| (0..6).map(move |class| (rate, class))) {
        let samples = sounds(1).samples(class, 7).unwrap().into_iter().step_by(8000 / rate_hz as usize);
        let answer = model.predict(&Input::samples(samples.collect(), rate_hz), &Context::default()).unwrap();
        answers.extend(answer.probabilities.into_iter().chain(answer.novelty.map(f32::ln)));
    }
    let expected: Vec<f32> =
        serde_json::from_slice(&std::fs::read(fixtures.join("format-2.json")).unwrap()).unwrap();
    assert!(model.bandwidths_hz().contains(&1800.0) && expected.len() == 12 * 7);
    approx::assert_abs_diff_eq!(answers.as_slice(), expected.as_slice(), epsilon = 2e-3);
}

#[test]
fn a_model_keeps_the_channel_that_it_was_trained_on() {
    let (folder, ctx) = (tempfile::tempdir().unwrap(), Context::default());
    let file = |name: String, channels: &[Vec<f32>]| {
        Input::from(crate::wav(&folder.path().join(name), channels, 8000))
    };
    let sound = |class: usize, seed: usize| sounds(1).samples(3 + class, seed as u64).unwrap();
    let stereo =
        |clip: usize| file(format!("{clip}.wav"), &[sound(1 - clip % 2, clip), sound(clip % 2, clip)]);
    let corpus = sonodict::Corpus::new((0..8).map(stereo).collect(), &["a", "b"].repeat(4)).unwrap();
    let corpus = corpus.with_reading(Reading::default().channel(Some(1)));
    let model = sonodict::Recipe::named("statistics").unwrap().train(&corpus, &ctx).unwrap();
    let model = Model::from_bytes(&model.to_bytes().unwrap()).unwrap().with_reading(Reading::default());
    let alone = model.predict(&file("mono.wav".into(), &[sound(0, 0)]), &ctx).unwrap();
    assert_eq!(model.predict(&corpus.inputs()[0], &ctx).unwrap(), alone);
    let other = model.with_reading(Reading::default().channel(Some(0)));
    let first = other.predict(&file("first.wav".into(), &[sound(1, 0)]), &ctx).unwrap();
    assert!(other.predict(&corpus.inputs()[0], &ctx).unwrap() == first && first != alone);
}

#[test]
fn long_samples_come_in_blocks_that_make_up_the_whole_transform() {
    let (cqt, samples) =
        (sonodict::tfr::Cqt::default().fmin_hz(500.0), sounds(1).samples(4, 0).unwrap().repeat(300));
    let (whole, mut blocks) = (cqt.plan(8000).unwrap().transform(&samples).unwrap(), Vec::new());
    let reader = sonodict::Reader::new(cqt.into(), Reading::default()).unwrap();
    let mut keep = |block: &DMatrix<f32>| {
        blocks.push(block.as_slice().to_vec());
        Ok(())
    };
    reader.for_each_block(&Input::samples(samples, 8000), &Context::default(), &mut keep).unwrap();
    assert!(blocks.len() > 1 && blocks.concat() == whole.as_slice());
}

#[test]
fn a_step_finer_than_the_hop_gets_a_warning() {
    let ((model, corpus), (ctx, warnings)) = (trained("statistics"), crate::listening());
    model.detect(&corpus.inputs()[0], &Detection::default().step_seconds(Some(0.002)), &ctx).unwrap();
    assert!(warnings.0.lock().unwrap().contains("finer than the model's hop"));
}

fn hum_then_siren() -> Vec<f32> {
    let long = sounds(1).seconds(4.0);
    [long.samples(3, 5).unwrap(), vec![0.0; 16_000], long.samples(4, 6).unwrap()].concat()
}

#[test]
fn live_events_of_a_clip_model_come_as_they_end_and_are_nearly_those_of_the_recording() {
    let ((model, _), samples, ctx) = (trained("default"), hum_then_siren(), Context::default());
    let live = |piece: usize| {
        let mut predictor = model.predictor(8000).unwrap().detecting(&Detection::default(), &ctx).unwrap();
        let mut found = Vec::new();
        for (index, samples) in samples.chunks(piece).enumerate() {
            predictor.push(samples).unwrap();
            let now = ((index + 1) * piece) as f64 / 8000.0;
            let events = predictor.events().unwrap();
            assert!(piece > 100 || events.iter().all(|event| now - event.offset_seconds < 1.5));
            found.extend(events);
        }
        assert!(!found.is_empty() && predictor.latest().is_err());
        [found, predictor.finish_events().unwrap()].concat()
    };
    let (events, whole) = (
        live(97),
        model.detect(&Input::samples(samples.clone(), 8000), &Detection::default(), &ctx).unwrap(),
    );
    assert_eq!((&events, events.len()), (&live(30_000), whole.len()));
    for (live, whole) in events.iter().zip(whole) {
        assert!(live.label == whole.label && (live.offset_seconds - whole.offset_seconds).abs() < 0.3);
    }
}

#[test]
fn a_timeline_depends_neither_on_its_blocks_nor_on_the_threads() {
    let ((model, _), ctx, folder) = (trained("fast"), Context::default(), tempfile::tempdir().unwrap());
    let samples = hum_then_siren().repeat(7);
    let file = Input::from(crate::wav(&folder.path().join("long.wav"), std::slice::from_ref(&samples), 8000));
    let array = Input::Spectrogram(model.spectrogram(&file, &ctx).unwrap().into_matrix());
    let detect = |(input, threads): (&Input, usize)| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| model.detect(input, &Detection::default(), &ctx).unwrap())
    };
    let [first, others @ ..] =
        [(&file, 1), (&file, 3), (&array, 2), (&Input::samples(samples, 8000), 1)].map(detect);
    assert!(first.len() >= 14 && others.iter().all(|other| *other == first));
}

#[test]
fn a_very_long_training_clip_is_excerpted_with_a_warning_and_bounds_the_window() {
    let clip = |frames: usize, band: usize| {
        Input::Spectrogram(DMatrix::from_fn(4, frames, |row, frame| {
            f32::from(row == band) + 0.1 * (frame % 7) as f32
        }))
    };
    let inputs = vec![clip(50_000, 0), clip(30, 0), clip(40, 0), clip(30, 3), clip(40, 3), clip(50, 3)];
    let (corpus, (ctx, warnings)) =
        (sonodict::Corpus::new(inputs, &["a", "a", "a", "b", "b", "b"]).unwrap(), crate::listening());
    let model = sonodict::Recipe::named("statistics").unwrap().train(&corpus, &ctx).unwrap();
    assert!(warnings.0.lock().unwrap().contains("clip 0: it is longer than 983 s"));
    assert!(model.warnings().concat().contains("clip 0: it is longer than 983 s"));
    assert_eq!(
        (model.window_frames(), &*model.predict(&corpus.inputs()[0], &ctx).unwrap().label),
        (1 << 14, "a")
    );
    assert_eq!(corpus.clips(&Default::default(), &ctx).unwrap().read(&[0]).unwrap().columns(), 50_000);
}

#[test]
fn windows_that_share_an_encoding_have_nearly_their_own_probabilities() {
    let ((model, _), ctx) = (trained("default"), Context::default());
    let clip = model
        .spectrogram(&Input::samples(sounds(1).seconds(3.0).samples(4, 6).unwrap(), 8000), &ctx)
        .unwrap();
    let windows = [0..100, 25..125, 51..150, 200..300];
    let shared = model.pipeline().classify_windows(&clip, &windows).unwrap().probabilities;
    let alone = model.pipeline().probabilities(&clip.windows(&windows).unwrap()).unwrap();
    assert!(shared != alone && (shared - alone).amax() < 0.05);
}
