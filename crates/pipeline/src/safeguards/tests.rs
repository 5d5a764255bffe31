use super::*;
use crate::catalog::{Catalog, Register};
use crate::fitted::FittedPipeline;
use crate::fitter::Fitter;
use crate::steps::Pipeline;
use sonodict_core::Random;
use sonodict_core::{Axes, Context, DMatrix, Fit, Labelled, Pool, Source, Split, Targets};
use sonodict_linear::{Discriminant, Standardize};

const BANDS: usize = 24;

/// Clips from 250 Hz to 13.5 kHz whose class shows in one low band, and in more of the high ones. They are empty
/// from `cutoff_hz` up.
fn clips<T: Real>(count: usize, seed: u64, cutoff_hz: f64) -> Labelled<Clips<T>> {
    let (hz, mut random) =
        (Vec::from_iter((0..BANDS).map(|band| 250.0 * (band as f64 / 4.0).exp2())), Random::new(seed, 0));
    let mut clip = |class: usize| {
        DMatrix::from_fn(BANDS, 6, |band, _| {
            let tells = band == class || (band >= 18 && class == 1);
            T::of((1.0 + f64::from(tells) + 0.3 * random.uniform::<f64>()) * f64::from(hz[band] < cutoff_hz))
        })
    };
    let matrices = Vec::from_iter((0..count).map(|index| clip(index % 2)));
    let clips = Clips::from_matrices(&matrices, Axes::new(0.01).with_frequencies_hz(hz)).unwrap();
    Labelled::new(clips, Targets::new((0..count).map(|index| index % 2).collect(), 2).unwrap()).unwrap()
}

fn pipeline<T: Real>(safeguards: &[Safeguard]) -> Pipeline<T> {
    let features = Pipeline::new().featurizer(Pool::default()).learned_stage(Standardize::default());
    features.calibrated(Pipeline::new().classifier(Discriminant::default()), 3).with_safeguards(safeguards)
}

fn fitted<T: Real>(safeguards: &[Safeguard]) -> FittedPipeline<T> {
    pipeline(safeguards).fit(&clips(200, 0, 1e9), &Context::default()).unwrap().model
}

#[test]
fn a_narrow_head_labels_what_the_full_one_gets_wrong() {
    let narrow = clips::<f32>(20, 1, 4000.0);
    let right = |safeguards| {
        let predicted = fitted(safeguards).predict(narrow.clips()).unwrap();
        predicted.iter().zip(narrow.targets().unwrap().labels()).filter(|(a, b)| a == b).count()
    };
    assert_eq!([right(&[Safeguard::Bandwidth]), right(&[Safeguard::Silence])], [20, 10]);
}

#[test]
fn about_one_familiar_clip_in_twenty_is_novel_and_a_strange_one_is_near_chance() {
    let model = fitted::<f64>(&[Safeguard::Novelty]);
    let novelty = model.classify(clips(1000, 1, 1e9).clips()).unwrap().novelty.unwrap();
    let flagged = novelty.iter().filter(|&&novelty| novelty > 1.0).count();
    assert!((10..=100).contains(&flagged), "{flagged}");

    let strange = clips(2, 1, 4000.0);
    let answer = model.classify(strange.clips()).unwrap();
    assert!(answer.novelty.unwrap()[0] > 2.0 && answer.probabilities.max() < 0.52);
    assert!(fitted::<f64>(&[]).probabilities(strange.clips()).unwrap().max() > 0.9);
}

#[test]
fn each_safeguard_can_be_left_out_and_the_others_are_restored() {
    let (mut catalog, input) = (Catalog::empty(), clips::<f32>(4, 1, 4000.0));
    catalog.featurizer::<Pool>("pool");
    catalog.learned_stage::<Standardize>("standardize");
    catalog.classifier::<Discriminant>("discriminant");
    for left_out in Safeguard::ALL {
        let model = fitted(&Vec::from_iter(Safeguard::ALL.iter().copied().filter(|own| own != left_out)));
        let restored = FittedPipeline::restore(&model.save().unwrap(), catalog.registry()).unwrap();
        let own = restored.safeguards().unwrap();
        let has = [own.silence().is_some(), !own.cutoffs_hz().is_empty(), own.has_novelty()];
        assert!(Safeguard::ALL.iter().zip(has).all(|(safeguard, has)| has == (safeguard != left_out)));
        assert_eq!(restored.classify(input.clips()).unwrap(), model.classify(input.clips()).unwrap());
    }
}

#[test]
fn a_fold_fits_only_the_head_that_its_test_clips_need_and_scores_as_its_pipeline_does() {
    let mut all = clips::<f32>(40, 0, 1e9).clips().clone();
    all.append(clips(2, 1, 4000.0).clips()).unwrap();
    let data = Labelled::new(all, Targets::new((0..42).map(|clip| clip % 2).collect(), 2).unwrap()).unwrap();
    let (ctx, split) = (Context::default(), Split::new("", (0..38).collect(), (38..42).collect()));
    let fit = Fitter::new(&data, &ctx).on(&split).all_heads(false).fit(&pipeline(Safeguard::ALL)).unwrap();
    assert_eq!(fit.pipeline.safeguards().unwrap().cutoffs_hz(), [3600.0]);
    let again = fit.pipeline.classify(&data.read(&split.test).unwrap()).unwrap();
    assert_eq!((fit.output, fit.novelty), (again.probabilities, again.novelty));
}
