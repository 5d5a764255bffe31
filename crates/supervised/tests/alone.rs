//! A user's program whose only dependency is this crate.

use sonodict_supervised::{
    Axes, Classifier, Clips, Context, DMatrix, Dictionary, Featurizer, Fit, Labelled, Mlp, Result, Source,
    SupervisedNmf, SupervisedTucker2, Targets, TaskDrivenPatches, Tdl,
};

const BANDS: usize = 16;

/// Spectrograms in noise, of three classes: a low tone, a high tone and a beat of clicks.
fn sounds(clips: usize, mut seed: u32) -> Result<Labelled<Clips>> {
    let mut noise = move || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 8) as f32 / (1 << 24) as f32
    };
    let mut spectrogram = |clip: usize| {
        let is_loud =
            |band: usize, frame: usize| [band == 3, band == 12, (frame + clip).is_multiple_of(4)][clip % 3];
        DMatrix::from_fn(BANDS, 16, |band, frame| f32::from(is_loud(band, frame)) + 0.3 * noise())
    };
    let spectrograms =
        Clips::from_matrices(&Vec::from_iter((0..clips).map(&mut spectrogram)), Axes::default())?;
    Labelled::new(spectrograms, Targets::new((0..clips).map(|clip| clip % 3).collect(), 3)?)
}

/// Fits any learner, and requires that each new clip's features lie nearest to a training clip of its class.
fn tells_the_classes_apart<L: Fit<f32, Model: Featurizer<f32>>>(learner: L) -> Result<L::Model> {
    let (train, test) = (sounds(24, 1)?, sounds(9, 2)?);
    let model = learner.fit(&train, &Context::default())?.model;
    let (known, new) = (model.features(train.clips())?, model.features(test.clips())?);
    for (clip, features) in new.column_iter().enumerate() {
        let distances = known.column_iter().map(|other| (other - features).norm());
        let (nearest, _) = distances.enumerate().min_by(|one, other| one.1.total_cmp(&other.1)).unwrap();
        assert_eq!(nearest % 3, clip % 3, "{}", std::any::type_name::<L>());
    }
    Ok(model)
}

#[test]
fn every_learner_goes_through_one_generic_function_and_dictionaries_have_atoms() -> Result<()> {
    let shape = |model: &dyn Dictionary<f32>| model.atoms().shape();
    assert_eq!(shape(&tells_the_classes_apart(Tdl::default().atoms(6))?), (BANDS, 6));
    assert_eq!(shape(&tells_the_classes_apart(SupervisedNmf::default().atoms(6))?), (BANDS, 6));
    assert_eq!(
        shape(&tells_the_classes_apart(SupervisedTucker2::default().atoms(6).time_atoms(3))?),
        (BANDS, 6)
    );
    let patches =
        TaskDrivenPatches::default().atoms(4).patch_bands(4).patch_frames(4).regions(4).patches(500);
    assert_eq!(tells_the_classes_apart(patches)?.patches().map(|patches| patches.len()), Some(4));
    tells_the_classes_apart(Mlp::default().hidden_units(vec![32]).epochs(20)).map(drop)
}

#[test]
fn task_driven_learning_labels_new_clips_by_itself() -> Result<()> {
    let (model, test) =
        (Tdl::default().atoms(6).fit(&sounds(24, 1)?, &Context::default())?.model, sounds(9, 2)?);
    assert_eq!(model.predict_clips(test.clips())?, test.targets().unwrap().labels());
    Ok(())
}
