use super::*;
use crate::FixedAtoms;
use crate::fixtures::*;
use sonodict_core::State;
use sonodict_core::{
    Checkpoints, Clips, Context, DMatrix, Factorize, Fit, Random, Restore, Result, Save, Stage, conformance,
};
use std::sync::{Arc, Mutex};

/// Twelve rows, six atoms, and columns that each mix two of them.
fn planted(columns: usize, signed: bool) -> (DMatrix<f64>, DMatrix<f64>) {
    let mut random = Random::new(1, 0);
    let mut atoms = DMatrix::from_fn(12, 6, |_, _| random.normal::<f64>());
    atoms.apply(|value| *value = if signed { *value } else { value.max(0.0) });
    atoms.column_iter_mut().for_each(|mut atom| atom /= atom.norm());
    let mut codes = DMatrix::zeros(6, columns);
    for mut code in codes.column_iter_mut() {
        random.sample(6, 2).into_iter().for_each(|atom| code[atom] = 0.1 + 2.0 * random.uniform::<f64>());
    }
    (&atoms * codes, atoms)
}

fn small() -> SparseNmf {
    SparseNmf::default().atoms(6).sparsity(0.1).iterations(3).tolerance(0.0).batch_columns(64)
}

#[test]
fn a_pass_visits_every_clip_once_and_in_a_new_order() {
    for clips in [1, 2, 9, 64, 100] {
        let mut passes = BatchSchedule::new(clips, 1.0, 10, 2, 3).unwrap();
        let mut seen = Vec::new();
        while let Some(batch) = passes.batch() {
            seen.extend(batch);
            passes.advance().unwrap();
        }
        assert!(clips < 64 || seen[..clips] != seen[clips..]);
        for pass in seen.chunks_mut(clips) {
            pass.sort_unstable();
            assert!(pass.iter().copied().eq(0..clips));
        }
        assert_eq!(seen.len(), 2 * clips);
    }
}

#[test]
fn more_atoms_than_columns_give_the_same_codes_on_every_instruction_set() {
    let mut random = Random::new(4, 0);
    let data = DMatrix::from_fn(40, 20, |_, _| random.uniform::<f32>().powi(3));
    let factors = small().atoms(64).iterations(10).factorize(data.clone(), &Context::default()).unwrap();
    let dictionary = factors.model.dictionary();
    for_each_instruction_set(|| {
        let restored = SparseNmfModel::restore(&factors.model.save().unwrap()).unwrap();
        for model in [restored, small().with_dictionary(dictionary.clone()).unwrap()] {
            assert!((model.transform_matrix(data.as_view()).unwrap() - &factors.activations).amax() < 0.05);
        }
    });
}

#[test]
fn a_sweep_equals_plain_coordinate_descent() {
    let mut random = Random::new(2, 0);
    let [w, v, h] =
        [(7, 37), (7, 90), (37, 90)].map(|(r, c)| DMatrix::from_fn(r, c, |_, _| random.normal::<f64>()));
    let mut expected = w.clone();
    for atom in 0..37 {
        expected.column_mut(atom).fill(0.0);
        let best = ((&v - &expected * &h) * h.row(atom).transpose()).normalize();
        expected.set_column(atom, &best);
    }
    for_each_instruction_set(|| {
        let mut swept = w.clone();
        atoms::sweep(&mut swept, &(&h * h.transpose()), &(&v * h.transpose()), true, 0);
        assert!((swept - &expected).amax() < 1e-10);
    });
}

#[test]
fn planted_atoms_are_recovered() {
    let worst = |found: &DMatrix<f64>, atoms: DMatrix<f64>| {
        (found.transpose() * atoms).column_iter().map(|cosines| cosines.amax()).fold(1.0, f64::min)
    };
    let (data, atoms) = planted(600, false);
    let factors = small().iterations(15).restarts(3).factors(data);
    assert!(worst(factors.model.dictionary(), atoms) > 0.98);
    let (data, atoms) = planted(600, true);
    let settings = SparsePca::default().atoms(6).sparsity(0.1).batch_columns(64).restarts(3);
    assert!(worst(settings.factors(data).model.dictionary(), atoms) > 0.98);
}

#[test]
fn in_one_batch_the_objective_never_rises_and_ends_on_that_of_the_factors() {
    let (data, _) = planted(80, false);
    for restarts in [1, 2] {
        let settings = small().atoms(9).ridge(0.05).iterations(25).batch_columns(80).restarts(restarts);
        let factors = settings.factors(data.clone());
        let (w, h, trace) = (factors.model.dictionary(), &factors.activations, &factors.trace.objective);
        assert!(trace.len() == 26 && trace.windows(2).all(|pair| pair[1] <= pair[0] * (1.0 + 1e-10)));
        let objective = 0.5 * (&data - w * h).norm_squared() + 0.1 * h.sum() + 0.025 * h.norm_squared();
        assert!((trace[25] - objective).abs() < 1e-9 * objective);
        assert!(w.min() >= 0.0 && w.column_iter().all(|atom| (atom.norm() - 1.0).abs() < 1e-12));
    }
}

#[test]
fn the_tolerance_ends_training_early() {
    let trace = small().iterations(500).tolerance(1e-2).factors(planted(200, false).0).trace;
    assert!(trace.converged && trace.objective.len() < 50);
}

#[test]
fn scaling_the_data_and_the_penalty_scales_only_the_codes() {
    let data = planted(200, false).0;
    let run = |scale: f64| {
        let data = data.map(|value| (value * scale) as f32);
        small().sparsity(0.1 * scale).factors(data).activations / scale as f32
    };
    assert!((run(1e-10) - run(1.0)).amax() < 1e-2 && (run(1e10) - run(1.0)).amax() < 1e-2);
}

#[test]
fn a_higher_penalty_gives_sparser_codes() {
    let active = |sparsity| {
        let factors = small().atoms(10).sparsity(sparsity).factors(planted(200, false).0);
        factors.activations.iter().filter(|&&value| value > 0.0).count()
    };
    assert!(active(0.0) > active(0.3) && active(0.3) > active(1.5));
}

#[test]
fn silence_and_more_atoms_than_columns_give_unit_atoms() {
    let mut data = planted(9, false).0;
    data.row_mut(3).fill(0.0);
    data.column_mut(4).fill(0.0);
    for data in [data, DMatrix::zeros(12, 9)] {
        let factors = small().atoms(20).factors(data);
        assert!(factors.model.dictionary().column_iter().all(|atom| (atom.norm() - 1.0).abs() < 1e-9));
        assert_eq!(factors.activations.column(4).sum(), 0.0);
    }
}

#[derive(Default)]
struct Record {
    states: Mutex<Vec<(u64, State)>>,
}

impl Checkpoints for Record {
    fn load(&self, key: u64) -> Result<Option<State>> {
        Ok(self.states.lock().unwrap().iter().rfind(|stored| stored.0 == key).map(|stored| stored.1.clone()))
    }

    fn store(&self, key: u64, state: &State) -> Result<()> {
        self.states.lock().unwrap().push((key, state.clone()));
        Ok(())
    }
}

#[test]
fn a_penalty_that_silences_every_code_is_named() {
    let said = |settings: SparseNmf| warnings(|ctx| settings.factorize(planted(30, false).0, ctx));
    assert!(said(small()).is_empty() && said(small().sparsity(1e3)).contains("`sparsity` 1000"));
}

#[test]
fn training_resumes_from_a_checkpoint_to_the_same_bits() {
    let (data, record) = (conformance::sample::<f32>(10, 30, 3), Arc::new(Record::default()));
    let ctx = Context::default().with_checkpoints(record.clone());
    let settings = small().clip_columns(Some(5));
    let whole = settings.fit(&data, &ctx).unwrap();
    let steps = record.states.lock().unwrap().len();
    record.states.lock().unwrap().truncate(4);
    let resumed = settings.fit(&data, &ctx).unwrap();
    assert_eq!(record.states.lock().unwrap().len(), steps);
    assert_eq!((resumed.model.dictionary(), resumed.trace), (whole.model.dictionary(), whole.trace));
}

#[test]
fn workers_that_share_each_batch_learn_the_same_dictionary() {
    let (data, ctx) = (conformance::sample::<f64>(10, 30, 3), Context::default());
    let settings = small().clip_columns(Some(7));
    let trainer = train_on_workers(settings.trainer(&data, &ctx).unwrap(), &data);
    let alone = settings.fit(&data, &ctx).unwrap().model;
    assert!((trainer.finish().model.dictionary() - alone.dictionary()).amax() < 1e-9);
}

#[test]
fn bad_values_and_settings_are_named() {
    let good = planted(20, false).0;
    assert!(small().complaint(planted(20, true).0).contains("negative"));
    assert!(small().atoms(0).complaint(good.clone()).contains("atoms"));
    assert!(small().beta(1.0).ridge(0.1).complaint(good.clone()).contains("ridge"));
    assert!(small().beta(f64::NAN).complaint(good.clone()).contains("beta"));
    assert!(small().batch_columns(0).complaint(good).contains("batch-columns"));
    assert!(small().atoms(16_384).complaint(planted(20, false).0).contains("the data's 20 columns"));
    let signed = Clips::from_columns(planted(20, true).0).unwrap();
    assert!(small().refusal(&signed).contains("clip 0"));
}

#[test]
fn the_learners_conform() {
    let data = conformance::sample::<f32>(12, 18, 3);
    for beta in [2.0, 1.0] {
        small().beta(beta).conforms_as_stage(&data);
    }
    SparsePca::default().atoms(14).iterations(2).conforms_as_stage(&data);
}

#[test]
fn the_default_penalty_follows_the_scale_of_the_data() {
    let data = planted(200, false).0.cast::<f32>();
    let follows = |activations: &dyn Fn(DMatrix<f32>) -> DMatrix<f32>| {
        let expected = activations(data.clone());
        assert!(expected.column_iter().filter(|code| code.amax() > 0.0).count() > 180);
        for scale in [2f32.powi(-20), 2f32.powi(20)] {
            assert!((activations(&data * scale) / scale - &expected).norm() < 0.02 * expected.norm());
        }
    };
    for beta in [0.0, 1.0, 2.0, 3.0] {
        follows(&|data| SparseNmf::default().atoms(6).beta(beta).factors(data).activations);
    }
    follows(&|data| SparsePca::default().atoms(6).factors(data).activations);
}

#[test]
fn a_few_loud_columns_and_much_silence_do_not_set_the_default_penalty() {
    let gain = |column: usize| [1e4, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0][column % 10];
    let data = DMatrix::from_fn(4, 100, |_, column| 3.0 * gain(column));
    let factors = SparseNmf::default().atoms(2).factors(data);
    assert!((factors.model.sparsity() - 0.3).abs() < 1e-12 && factors.activations.column(1).max() > 5.0);
}

#[test]
fn fixed_atoms_stay_and_free_ones_find_the_rest() {
    let (data, atoms) = planted(600, false);
    for beta in [2.0, 1.0] {
        let settings = small().beta(beta).iterations(60).restarts(3).sparsity(0.02);
        let fixed = FixedAtoms::new(&(atoms.columns(0, 4) * 1e-3));
        let found = settings.fixed_atoms(fixed).factors(data.clone()).model.dictionary().clone();
        assert!((found.columns(0, 4) - atoms.columns(0, 4)).amax() < 1e-12, "beta {beta}");
        assert!(
            (found.transpose() * &atoms).column_iter().all(|cosines| cosines.max() > 0.97),
            "beta {beta}"
        );
    }
}

#[test]
fn a_model_goes_through_serde_and_another_kind_is_refused() {
    let data = planted(40, false).0;
    let factors = small().factors(data.clone());
    let text = serde_json::to_string(&factors.model).unwrap();
    let model: SparseNmfModel<f64> = serde_json::from_str(&text).unwrap();
    assert!((model.transform_matrix(data.as_view()).unwrap() - factors.activations).amax() < 1e-9);
    assert!(serde_json::from_str::<crate::NmfModel<f64>>(&text).is_err());
}
