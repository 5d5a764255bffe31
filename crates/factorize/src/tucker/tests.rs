use super::batch::{Point, Problem};
use super::coder::{Coder, Effort};
use super::dictionaries::{Dictionaries, SPECTRAL, TEMPORAL};
use super::stack::{Block, Stack};
use super::*;
use crate::fixtures::*;
use approx::assert_relative_eq;
use sonodict_core::{
    Axes, Clips, Context, DMatrix, Featurizer, Fitted, Random, Real, Restore, Result, Save, Source,
    Statistics, Trainer, conformance, train,
};
use sonodict_kernels::{Filter, resample};
use std::borrow::Cow;

/// Atoms that are each alone in some rows, which makes them identifiable.
fn bumps(rows: usize, atoms: usize) -> DMatrix<f64> {
    let width = rows as f64 / atoms as f64;
    DMatrix::from_fn(rows, atoms, |row, atom| {
        (1.0 - ((row as f64 + 0.5) / width - atom as f64 - 0.5).abs() * 1.3).max(0.0)
    })
}

/// Clips of 20 x 15 from five spectral and three temporal bumps, each made when it is read.
struct Planted {
    clips: usize,
    noise: f64,
}

impl<T: Real> Source<T> for Planted {
    fn len(&self) -> usize {
        self.clips
    }

    fn read(&self, indices: &[usize]) -> Result<Cow<'_, Clips<T>>> {
        let clip = |&index: &usize| {
            let seed = 2 * index as u64;
            let core = uniform::<f64>(5, 3, seed).map(|value| (value - 0.7).max(0.0) * 10.0);
            (bumps(20, 5) * core * bumps(15, 3).transpose() + uniform(20, 15, seed + 1) * self.noise)
                .map(T::of)
        };
        Clips::from_matrices(&indices.iter().map(clip).collect::<Vec<_>>(), Axes::default()).map(Cow::Owned)
    }
}

fn planted<T: Real>(clips: usize, noise: f64) -> Clips<T> {
    Planted { clips, noise }.read_all().unwrap().into_owned()
}

fn small() -> Tucker2 {
    Tucker2::default().atoms(5).time_atoms(3)
}

/// Two stacks, as with labels, and a random point.
fn coupled(seed: u64) -> (Problem<f64>, Point<f64>) {
    let mut seeds = Random::new(seed, 0);
    let (mut stacks, mut terms) = (Vec::new(), Vec::new());
    for (rows, frames) in [(7, 5), (3, 4)] {
        let clips =
            Clips::new(uniform(rows, 16 * frames, seeds.bits()), [frames; 16], Axes::default()).unwrap();
        stacks.push(Stack::new(&clips, frames).unwrap());
        let atoms = [uniform(rows, 11, seeds.bits()), uniform(frames, 6, seeds.bits())];
        terms.push(Dictionaries { atoms, penalties: [0.02, 0.03] });
    }
    let cores = vec![Block(uniform(6 * 16, 11, seeds.bits()) * 0.05)];
    (Problem { stacks, sparsity: 0.1, ridge: 0.05 }, Point { terms, cores })
}

/// The objective, straight from its definition.
fn objective(problem: &Problem<f64>, point: &Point<f64>) -> f64 {
    let mut total = 0.0;
    for lane in 0..16 {
        let core = point.cores[0].lane(lane).transpose();
        total += (problem.sparsity * core.sum() + 0.5 * problem.ridge * core.norm_squared()) / 16.0;
        for (stack, Dictionaries { atoms: [wf, wt], penalties }) in problem.stacks.iter().zip(&point.terms) {
            let misfit = (stack.blocks[0].lane(lane) - wf * &core * wt.transpose()).norm_squared();
            total +=
                0.5 * (misfit + penalties[0] * wf.norm_squared() + penalties[1] * wt.norm_squared()) / 16.0;
        }
    }
    total
}

fn slope(problem: &Problem<f64>, point: &Point<f64>, value: impl Fn(&mut Point<f64>) -> &mut f64) -> f64 {
    finite_difference(1e-4, |shift| {
        let mut moved = point.clone();
        *value(&mut moved) += shift;
        objective(problem, &moved)
    })
}

#[test]
fn dictionary_gradients_match_finite_differences() {
    let (problem, point) = coupled(0);
    for (index, (term, stack)) in point.terms.iter().zip(&problem.stacks).enumerate() {
        let (clips, cores) = (&stack.blocks[0], &point.cores[0]);
        let spectral = term.spectral_moments(&term.pool_time(clips), cores, &term.gram(TEMPORAL));
        for (mode, moments) in [(SPECTRAL, spectral), (TEMPORAL, term.temporal_moments(clips, cores))] {
            let atoms = &term.atoms[mode];
            let gradient = (atoms * moments.gram - moments.cross) / 16.0 + atoms * term.penalties[mode];
            for at in 0..atoms.len() {
                let expected = slope(&problem, &point, |point| &mut point.terms[index].atoms[mode][at]);
                assert_relative_eq!(gradient[at], expected, epsilon = 1e-8);
            }
        }
    }
}

#[test]
fn solved_cores_meet_the_kkt_conditions_by_finite_differences() {
    for_each_instruction_set(|| {
        let (problem, mut point) = coupled(1);
        let projected = point
            .terms
            .iter()
            .zip(&problem.stacks)
            .map(|(term, stack)| term.project(&term.pool_time(&stack.blocks[0])).0);
        let coder = Coder::new(&point.terms, problem.sparsity, problem.ridge);
        point.cores[0] = coder.encode(&Block(projected.sum()), Effort::Tolerance(1e-10));
        assert!(point.cores[0].0.max() > 0.0);
        for at in (0..point.cores[0].0.len()).step_by(7) {
            let slope = slope(&problem, &point, |point| &mut point.cores[0].0[at]);
            assert!(slope.min(point.cores[0].0[at]).abs() < 1e-7, "entry {at} has slope {slope}");
        }
    });
}

#[test]
fn an_iteration_reports_the_true_objective_and_never_raises_it() {
    for seed in 0..5 {
        let (problem, mut point) = coupled(seed);
        let mut last = objective(&problem, &point);
        for _ in 0..20 {
            let value = problem.iterate(&mut point, 2);
            assert_relative_eq!(value, objective(&problem, &point), max_relative = 1e-10);
            assert!(value <= last);
            last = value;
        }
    }
}

#[test]
fn the_trace_never_rises_and_ends_at_the_models_objective() {
    let clips = planted::<f64>(40, 0.3);
    let Fitted { model, trace, .. } = small().iterations(120).tolerance(0.0).fitted(&clips);
    assert_eq!(trace.objective.len(), 120);
    assert!(trace.objective.windows(2).all(|pair| pair[1] <= pair[0] * (1.0 + 1e-12)));
    assert_relative_eq!(model.objective(&clips).unwrap(), trace.objective[119], max_relative = 1e-3);
}

#[test]
fn planted_dictionaries_are_recovered() {
    let model = small().sparsity(Some(0.01)).iterations(500).fitted(&planted::<f32>(60, 0.0)).model;
    for (truth, found) in [(bumps(20, 5), model.spectral_atoms()), (bumps(15, 3), model.temporal_atoms())] {
        for atom in truth.column_iter() {
            let found = found.map(f64::from);
            let best = found.column_iter().map(|other| atom.angle(&other).cos()).fold(0.0, f64::max);
            assert!(best > 0.99, "the nearest atom has cosine {best}");
        }
    }
}

#[test]
fn both_dictionaries_may_be_overcomplete() {
    let clips = planted::<f32>(30, 0.1);
    let model = small().atoms(27).time_atoms(9).frames(Some(6)).fitted(&clips).model;
    assert_eq!((model.spectral_atoms().shape(), model.temporal_atoms().shape()), ((20, 27), (6, 9)));
    let resized = resample(clips.clip_slice(3), 20, 6, Filter::Area);
    let core = &model.cores(&clips).unwrap()[3];
    let residual = model.spectral_atoms() * core * model.temporal_atoms().transpose() - &resized;
    assert!(residual.norm() < 0.15 * resized.norm());
    assert!(core.iter().filter(|&&value| value > 0.0).count() < core.len() / 3);
}

#[test]
fn more_sparsity_gives_fewer_entries_and_not_larger_atoms() {
    let clips = planted::<f32>(30, 0.5);
    let used = |sparsity| {
        let model = small().atoms(8).sparsity(Some(sparsity)).fitted(&clips).model;
        assert!(model.spectral_atoms().norm_squared() < 2.0 * 8.0);
        model.features(&clips).unwrap().iter().filter(|&&value| value > 0.0).count()
    };
    assert!(used(0.01) > used(0.5) && used(0.5) > used(3.0));
}

#[test]
fn the_answer_scales_with_the_input() {
    let clips = planted::<f32>(20, 0.2);
    let value = |scale: f32| {
        let scaled = clips.with_columns(clips.matrix() * scale).unwrap();
        small().fitted(&scaled).model.objective(&scaled).unwrap() / f64::from(scale).powi(2)
    };
    assert_relative_eq!(value(1e-10), value(1.0), max_relative = 1e-2);
    assert_relative_eq!(value(1e10), value(1.0), max_relative = 1e-2);
}

#[test]
fn silence_and_single_frames_give_finite_features() {
    let mut gappy = planted::<f32>(1, 0.1).into_matrix();
    gappy.row_mut(3).fill(0.0);
    gappy.column_mut(4).fill(0.0);
    let (silent, single) = (DMatrix::zeros(20, 9), DMatrix::from_element(20, 1, 1.0));
    for matrices in [vec![&gappy, &silent, &single], vec![&silent], vec![&single]] {
        let clips = Clips::from_matrices(matrices, Axes::default()).unwrap();
        for online in [false, true] {
            let features = small().online(Some(online)).fitted(&clips).model.features(&clips).unwrap();
            assert_eq!(features.max() > 0.0, clips.matrix().max() > 0.0);
        }
    }
}

#[test]
fn bad_settings_and_data_are_named() {
    let clips = planted::<f32>(3, 0.1);
    let fails = |settings: Tucker2, clips: &Clips, word: &str| {
        let message = settings.refusal(clips);
        assert!(message.contains(word), "{message}");
    };
    fails(small().time_atoms(0), &clips, "time-atoms");
    fails(small().frames(Some(0)), &clips, "frames");
    fails(small().frames(Some(1 << 20)), &clips, "the data's 15 frames");
    fails(small().atoms(16_384).time_atoms(16_384), &clips, "over the limit");
    fails(small().sparsity(Some(f64::NAN)), &clips, "sparsity");
    fails(small().temporal_penalty(Some(0.0)), &clips, "temporal-penalty");
    fails(small(), &clips.with_columns(-clips.matrix()).unwrap(), "negative");
    fails(small(), &clips.with_columns(clips.matrix() * 1e30).unwrap(), "too large");
    fails(small(), &clips.select(&[]).unwrap(), "no clips");
    let state =
        small().fitted(&clips).model.save().unwrap().with_matrix("temporal", &DMatrix::<f32>::zeros(2, 2));
    assert!(Tucker2Model::<f32>::restore(&state).is_err());
}

#[test]
fn resizing_averages_over_the_time_covered() {
    let resized = |values: &[f64], frames| resample(values, 1, frames, Filter::Area);
    assert_relative_eq!(resized(&[3.0, 0.0, 6.0], 2).as_slice(), [2.0, 4.0].as_slice());
    assert_relative_eq!(resized(&[2.0, 4.0], 3).as_slice(), [2.0, 3.0, 4.0].as_slice());
    assert_eq!(resized(&[1.0, 5.0, 2.0], 3).as_slice(), [1.0, 5.0, 2.0]);
}

#[test]
fn both_forms_conform() {
    let data = conformance::sample::<f32>(12, 37, 3);
    for online in [false, true] {
        let settings = small().iterations(20).online(Some(online));
        settings.conforms_as_featurizer(&data);
    }
}

#[test]
fn the_online_form_is_within_two_percent_of_the_batch_objective() {
    let data = planted::<f32>(700, 0.5);
    let batch = small().fitted(&data).model;
    let online = batch.settings().clone().online(Some(true)).fitted(&data).model;
    assert!(online.objective(&data).unwrap() < 1.02 * batch.objective(&data).unwrap());
}

#[test]
fn training_goes_on_from_a_saved_model() {
    let (data, ctx) = (planted::<f32>(300, 0.5), Context::default());
    let rough = small().iterations(1).fitted(&planted::<f32>(2, 0.5)).model;
    let saved = Tucker2Model::restore(&rough.save().unwrap()).unwrap();
    let resumed =
        train(Tucker2Trainer::resume(&saved, 300, 12, &ctx).unwrap(), &data, &ctx).unwrap().finish();
    assert_eq!(resumed.trace.objective.len(), 12);
    assert!(resumed.model.objective(&data).unwrap() < 0.8 * rough.objective(&data).unwrap());
}

#[test]
fn a_pass_visits_each_clip_once_and_a_restored_trainer_ends_the_same() {
    let (data, ctx) = (planted::<f32>(50, 0.5), Context::default());
    let start = Tucker2Trainer::new(&small().iterations(5).batch_clips(8).epochs(1), &data, &ctx).unwrap();
    let (mut trainer, mut seen) = (start.clone(), Vec::new());
    while let Some(ids) = trainer.next_batch() {
        trainer.step(trainer.statistics(&ids, &data.select(&ids).unwrap()).unwrap(), &ctx).unwrap();
        trainer = Tucker2Trainer::restore(&trainer.save().unwrap()).unwrap();
        seen.extend(ids);
    }
    seen.sort_unstable();
    assert_eq!(seen, Vec::from_iter(0..50));
    assert_eq!(trainer.save().unwrap(), train(start, &data, &ctx).unwrap().save().unwrap());
    assert!(trainer.step(Statistics::default(), &ctx).is_err());
}

#[test]
fn statistics_of_parts_merge_into_those_of_the_batch() {
    let data = planted::<f64>(25, 0.5);
    let trainer = Tucker2Trainer::new(&small().iterations(5).ridge(0.1), &data, &Context::default()).unwrap();
    let of = |ids: Vec<usize>| trainer.statistics(&ids, &data.select(&ids).unwrap()).unwrap();
    let mut merged = of((0..6).collect());
    merged.merge(of((6..25).collect())).unwrap();
    for (name, sum) in of((0..25).collect()).sums {
        assert_relative_eq!(merged.sum(&name).unwrap().as_slice(), sum.as_slice(), max_relative = 1e-9);
    }
}

#[test]
fn the_trainers_state_and_batches_do_not_grow_with_the_source() {
    let size = |clips| {
        let (data, ctx) = (Planted { clips, noise: 0.5 }, Context::default());
        let mut trainer = Tucker2Trainer::<f32>::new(&small().iterations(2), &data, &ctx).unwrap();
        let ids = trainer.next_batch().unwrap();
        trainer.step(data.statistics(&trainer, &ids, &ids).unwrap(), &ctx).unwrap();
        let sums = &trainer.save().unwrap().parts[1].parts[0];
        (ids.len(), sums.tensors.values().map(|tensor| tensor.values().as_bytes().len()).sum::<usize>())
    };
    assert_eq!(size(1 << 10), size(1 << 30));
}

#[test]
fn the_cross_product_of_tall_blocks_is_the_plain_one() {
    let block = |columns: usize| {
        super::stack::Block(sonodict_core::fixtures::normal::<f64>(30 * 16, columns, columns as u64))
    };
    let (left, right) = (block(7), block(5));
    for_each_instruction_set(|| {
        assert!((left.cross(&right) - left.0.transpose() * &right.0).amax() < 1e-10);
    });
}
