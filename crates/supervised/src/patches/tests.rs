use super::episodes::Episodes;
use super::loss::Loss;
use super::task::Task;
use super::*;
use sonodict_core::fixtures::{
    Learner, finite_difference, normal, train_on_workers, train_restoring, uniform,
};
use sonodict_core::*;
use sonodict_kernels::for_each_instruction_set;

fn small() -> TaskDrivenPatches {
    let settings = TaskDrivenPatches::default().atoms(3).patch_bands(4).patch_frames(3).regions(2);
    settings.patches(300).episode_clips(24)
}

/// Noise, under which each class has faint stripes of its own direction.
fn stripes<T: Real>(clips: usize, seed: u64) -> Labelled<Clips<T>> {
    let clip = |index: usize| {
        let noise = normal::<f64>(10, 24, 1000 * seed + index as u64);
        noise.map_with_location(|band, frame, noise| {
            T::of(noise + 0.4 * ([band, frame, band + frame][index % 3] % 2) as f64)
        })
    };
    let matrices = Clips::from_matrices(&Vec::from_iter((0..clips).map(clip)), Axes::default()).unwrap();
    Labelled::new(matrices, Targets::new((0..clips).map(|index| index % 3).collect(), 3).unwrap()).unwrap()
}

/// Twelve clips in unequal classes and groups.
fn targets() -> Targets {
    let targets = Targets::new(vec![0, 1, 3, 0, 1, 3, 0, 1, 3, 0, 0, 1], 4).unwrap();
    targets.with_groups(vec![5, 5, 5, 1, 1, 2, 3, 4, 4, 6, 6, 7]).unwrap()
}

fn features(dictionary: &TrainablePatches<f64>, clips: &Clips<f64>) -> DMatrix<f64> {
    let task = Task { dictionary: dictionary.clone(), derivatives: None };
    let by_clip = task.statistics(&Vec::from_iter(0..clips.len()), clips).unwrap().by_clip;
    DMatrix::from_vec(by_clip[&0].len(), clips.len(), by_clip.into_values().flatten().collect())
}

#[test]
fn the_whole_gradient_agrees_with_finite_differences_on_every_instruction_set() {
    let (data, ids) = (stripes::<f64>(12, 0), Vec::from_iter(0..12));
    let loss = |dictionary: &TrainablePatches<f64>| {
        Loss::new(&features(dictionary, data.clips()), &targets(), &[true; 12], 0.5).unwrap()
    };
    for_each_instruction_set(|| {
        for (both_signs, whole_spectrum) in [(false, false), (true, false), (true, true)] {
            let start = small().both_signs(both_signs).whole_spectrum(whole_spectrum).start();
            let mut dictionary = TrainablePatches::learn(&start, &data, &Context::default()).unwrap().model;
            dictionary.biases = 0.2 * normal(3, 1, 1);
            let derivatives = loss(&dictionary).gradient();
            let derivatives =
                Some(derivatives.column_iter().map(|slope| slope.as_slice().to_vec()).enumerate().collect());
            let sums =
                Task { dictionary: dictionary.clone(), derivatives }.statistics(&ids, data.clips()).unwrap();
            for name in ["atoms", "biases"] {
                let gradient = sums.sum(name).unwrap();
                let direction = normal(gradient.nrows(), gradient.ncols(), 2);
                let expected = finite_difference(1e-7, |step| {
                    let mut moved = dictionary.clone();
                    *(if name == "atoms" { &mut moved.atoms } else { &mut moved.biases }) +=
                        &direction * step;
                    loss(&moved).value
                });
                let found = gradient.dot(&direction);
                assert!(
                    (found - expected).abs() < 1e-4 * expected.abs(),
                    "{name}: {found} {expected} {start:?}"
                );
            }
        }
    });
}

#[test]
fn the_loss_is_that_of_regressions_fitted_without_each_group() {
    let (targets, classes) = (targets(), [0, 1, 3]);
    let features = uniform::<f64>(20, 12, 0)
        .map_with_location(|row, clip, noise| noise + 0.4 * f64::from(row % 4 == targets.labels()[clip]));
    let roots = features.add_scalar(1e-4).map(f64::sqrt);
    let (means, variances, counts) = (roots.column_mean(), roots.column_variance(), targets.counts());
    let vectors = DMatrix::from_fn(21, 12, |row, clip| match row {
        20 => 1.0,
        _ => (roots[(row, clip)] - means[row]) / (20.0 * (variances[row] + 0.01 * variances.mean())).sqrt(),
    });
    let marks = DMatrix::from_fn(12, 3, |clip, class| {
        f64::from(targets.labels()[clip] == classes[class]) * 4.0 / counts[classes[class]] as f64
    });
    let scores = Vec::from_iter((0..12).map(|clip| {
        let others =
            Vec::from_iter((0..12).filter(|&other| targets.groups()[other] != targets.groups()[clip]));
        let known = vectors.select_columns(&others);
        let inverse = (&known * known.transpose() + DMatrix::identity(21, 21) * 0.5).try_inverse().unwrap();
        (inverse * known * marks.select_rows(&others)).transpose() * vectors.column(clip)
    }));
    let at_gain = |gain: f64| {
        let of_clip = |(scores, label): (&nalgebra::DVector<f64>, &usize)| {
            let own = scores[classes.binary_search(label).unwrap()];
            scores.map(|score| (gain * (score - own)).exp()).sum().ln() / (3 * counts[*label]) as f64
        };
        scores.iter().zip(targets.labels()).map(of_clip).sum::<f64>()
    };
    let expected = (50..=3000).map(|gain| at_gain(gain as f64 / 100.0)).fold(f64::MAX, f64::min);
    let found = Loss::new(&features, &targets, &[true; 12], 0.5).unwrap().value;
    assert!((found - expected).abs() < 1e-5, "{found} {expected}");
}

#[test]
fn trained_atoms_suit_new_clips_better_than_those_of_k_means() {
    let (data, unseen) = (stripes::<f64>(150, 0), stripes::<f64>(90, 1));
    let loss = |settings: TaskDrivenPatches| {
        let activations = settings.fitted(&data).model.transform(unseen.clips()).unwrap();
        let features = Pool::default().features(&activations).unwrap();
        Loss::new(&features, unseen.targets().unwrap(), &[true; 90], 0.5).unwrap().value
    };
    let (trained, untrained) = (loss(small().iterations(6).learning_rate(0.05)), loss(small().iterations(0)));
    assert!(trained < 0.7 * untrained, "{trained} {untrained}");
}

#[test]
fn training_on_meaningless_labels_stops_early_and_keeps_the_best_dictionary() {
    let labels = Targets::new((0..60).map(|index| index / 3 % 2).collect(), 2).unwrap();
    let (data, ctx) =
        (Labelled::new(stripes::<f32>(60, 0).clips().clone(), labels).unwrap(), Context::default());
    let (mut trainer, mut fits) = (small().iterations(200).trainer(&data, &ctx).unwrap(), Vec::new());
    while let Some(ids) = trainer.next_batch() {
        trainer.step(data.statistics(&trainer, &ids, &ids).unwrap(), &ctx).unwrap();
        fits.push(trainer.clone().finish());
    }
    let Fitted { model, trace, .. } = trainer.finish();
    let &[.., best, second, last] = &trace.objective[..] else { panic!("{trace:?}") };
    assert!(trace.converged && trace.objective.len() < 50 && best < second.min(last), "{trace:?}");
    assert_eq!(model, fits.iter().find(|fit| fit.trace.objective.last() == Some(&best)).unwrap().model);
}

#[test]
fn no_episode_has_a_clip_of_a_held_out_group() {
    let targets = Targets::new((0..200).map(|clip| clip / 2 % 5).collect(), 6).unwrap();
    let episodes =
        Episodes::new(&targets.with_groups((0..200).map(|clip| clip / 4).collect()).unwrap(), 48, 0);
    let [known, held_out] = episodes.validation();
    assert!((30..=45).contains(&held_out.len()), "{held_out:?}");
    for episode in (0..30).map(|step| episodes.training(step)).chain([known]) {
        assert!((40..=48).contains(&episode.len()));
        assert!(episode.iter().all(|clip| held_out.iter().all(|other| clip / 4 != other / 4)));
    }
}

#[test]
fn with_no_group_to_spare_the_atoms_are_those_of_k_means() {
    let data = stripes::<f32>(6, 0);
    assert_eq!(small().fitted(&data).model, small().start().fitted(&data).model);
}

#[test]
fn silence_and_tiny_clips_are_ordinary() {
    for (bands, frames) in [(1, 1), (3, 2), (12, 9)] {
        let silence = Clips::new(DMatrix::<f32>::zeros(bands, 12 * frames), [frames; 12], Axes::default());
        let targets = Targets::new((0..12).map(|clip| clip % 2).collect(), 2).unwrap();
        let losses = small().fitted(&Labelled::new(silence.unwrap(), targets).unwrap()).trace.objective;
        assert!(losses.len() > 1 && losses.iter().all(|loss| (loss - 2f64.ln()).abs() < 0.1), "{losses:?}");
    }
}

#[test]
fn restored_trainers_and_workers_learn_the_same_dictionary() {
    let (data, settings) = (stripes::<f64>(60, 0), small().learning_rate(0.05));
    let (trainer, alone) = (settings.trainer(&data, &Context::default()).unwrap(), settings.fitted(&data));
    assert!(alone.trace.objective.last() < alone.trace.objective.first());
    let resumed = train_restoring(trainer.clone(), &data).finish();
    assert_eq!((&resumed.model, resumed.trace), (&alone.model, alone.trace));
    let shared = train_on_workers(trainer, &data).finish().model;
    assert!((shared.dictionary() - alone.model.dictionary()).amax() < 1e-6);
}

#[test]
fn bad_data_and_settings_are_named() {
    let data = stripes::<f32>(12, 0);
    assert!(small().refusal(data.clips()).contains("no labels"));
    assert!(small().learning_rate(f64::NAN).refusal(&data).contains("learning-rate"));
    assert!(small().stride_bands(0).check().unwrap_err().to_string().contains("stride-bands"));
}

#[test]
fn task_driven_patches_conform() {
    small().conforms_as_stage(&stripes::<f32>(45, 0));
}
