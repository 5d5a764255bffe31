use super::*;
use crate::fixtures::*;
use sonodict_core::{DMatrix, Piece, Random, Real, Registry, Restore, Result, Save, conformance};
use sonodict_kernels::length;

/// Positive and strongly correlated, as spectra are, unless `centred`.
fn random<T: Real>(rows: usize, columns: usize, centred: bool, seed: u64) -> DMatrix<T> {
    if centred { normal(rows, columns, seed) } else { uniform(rows, columns, seed) }
}

fn double<T: Real>(matrix: &DMatrix<T>) -> DMatrix<f64> {
    matrix.map(Real::as_f64)
}

/// The largest violation of the optimality conditions, relative to the atom's and the column's length.
fn violation<T: Real>(coder: &SparseCoder<T>, data: &DMatrix<T>, codes: &DMatrix<T>) -> f64 {
    let ElasticNet { sparsity, ridge, signed } = *coder.settings();
    let (w, v, h) = (double(coder.dictionary()), double(data), double(codes));
    let pull = w.transpose() * (&v - &w * &h) - &h * ridge;
    let errors = h.map_with_location(|atom, column, value| {
        assert!(signed || value >= 0.0);
        let pull = pull[(atom, column)];
        let error = match value {
            0.0 => (if signed { pull.abs() } else { pull }) - sparsity,
            _ => (pull - sparsity * value.signum()).abs(),
        };
        error / (length(w.column(atom).as_slice()) * length(v.column(column).as_slice())).max(1e-300)
    });
    errors.max()
}

fn assert_optimal<T: Real>(settings: &ElasticNet, dictionary: DMatrix<T>, data: &DMatrix<T>, limit: f64) {
    let shape = dictionary.shape();
    let coder = settings.coder(dictionary).unwrap();
    let violation = violation(&coder, data, &coder.encode(data.as_view()).unwrap());
    assert!(violation < limit, "{violation:e} with {settings:?} on {shape:?}");
}

fn all_penalties() -> impl Iterator<Item = ElasticNet> {
    let penalties = [(0.0, 0.0), (1e-3, 0.0), (0.3, 0.0), (0.1, 0.5), (0.0, 2.0)];
    let both = |(sparsity, ridge)| [false, true].map(|signed| ElasticNet { sparsity, ridge, signed });
    penalties.into_iter().flat_map(both)
}

#[test]
fn codes_satisfy_the_optimality_conditions_on_every_instruction_set() {
    for_each_instruction_set(|| {
        for settings in all_penalties() {
            for (rows, atoms) in [(1, 1), (1, 5), (7, 3), (5, 200), (12, 12), (24, 150), (90, 80)] {
                for centred in [false, true] {
                    let (w, v) = (random(rows, atoms, centred, 1), random(rows, 5, centred, 2));
                    assert_optimal::<f64>(&settings, double(&w), &double(&v), 1e-9);
                    assert_optimal::<f32>(&settings, w, &v, 1e-4);
                }
            }
        }
    });
}

#[test]
fn codes_match_coordinate_descent() {
    let (w, v) = (random::<f64>(10, 16, true, 3), random::<f64>(10, 1, true, 4));
    let mut h = DMatrix::zeros(16, 1);
    for atom in (0..16).cycle().take(16 * 2000) {
        h[atom] = 0.0;
        let pull = w.column(atom).dot(&(&v - &w * &h));
        h[atom] = (pull - 0.2).max(0.0) / (w.column(atom).norm_squared() + 0.1);
    }
    let coder = ElasticNet::default().sparsity(0.2).ridge(0.1).coder(w).unwrap();
    assert!((coder.encode(v.as_view()).unwrap() - h).amax() < 1e-9);
}

#[test]
fn repeated_nearly_repeated_and_empty_atoms_do_no_harm() {
    let (base, noise) = (random::<f32>(16, 10, false, 5), random::<f32>(16, 60, true, 6));
    let w = DMatrix::from_fn(16, 60, |row, atom| match atom / 10 {
        0 | 1 => base[(row, atom % 10)],
        2 => 3.0 * base[(row, atom % 10)],
        3 => base[(row, atom % 10)] + 1e-6 * noise[(row, atom)],
        4 => base[(row, atom % 10)] + base[(row, (atom + 1) % 10)],
        _ => 0.0,
    });
    for settings in all_penalties() {
        assert_optimal(&settings, w.clone(), &random(16, 40, false, 7), 1e-4);
    }
}

#[test]
fn overcomplete_least_squares_fits_what_the_atoms_span() {
    let w = random::<f32>(20, 100, false, 8);
    let v = &w * random::<f32>(100, 30, false, 9);
    let codes = ElasticNet::default().coder(w.clone()).unwrap().encode(v.as_view()).unwrap();
    assert!((&w * codes - &v).norm() < 1e-4 * v.norm());
}

#[test]
fn codes_scale_with_the_data_and_against_the_atoms() {
    let (w, v) = (random::<f32>(12, 30, false, 10), random::<f32>(12, 9, false, 11));
    let encode = |data: f32, atoms: f32| {
        let coder =
            ElasticNet::default().sparsity(0.1 * f64::from(data) * f64::from(atoms)).coder(&w * atoms);
        coder.unwrap().encode((&v * data).as_view()).unwrap() * (atoms / data)
    };
    for (data, atoms) in [(1e-10, 1.0), (1e10, 1.0), (1e-25, 1e-25), (1e25, 1e25), (1e10, 1e-10), (1e36, 1.0)]
    {
        assert!((encode(data, atoms) - encode(1.0, 1.0)).amax() < 1e-4, "{data} {atoms}");
    }
}

#[test]
fn a_code_has_the_same_bits_in_any_batch_even_where_it_is_not_unique() {
    let coder = ElasticNet::default().coder(random::<f32>(6, 90, false, 12)).unwrap();
    let v = random::<f32>(6, 70, false, 13);
    let together = coder.encode(v.as_view()).unwrap();
    for column in 0..70 {
        assert_eq!(coder.encode(v.columns(column, 1)).unwrap(), together.columns(column, 1));
    }
}

#[test]
fn any_warm_start_ends_at_an_optimum() {
    let (w, v) = (random::<f32>(14, 50, false, 14), random::<f32>(14, 40, false, 15));
    for settings in all_penalties() {
        let coder = settings.coder(w.clone()).unwrap();
        let (mut random, mut codes) = (Random::new(0, 0), DMatrix::zeros(50, 40));
        // Up to 39 words a column, of which some name no atom, and then the word that ends a column.
        let words = |count| Vec::from_iter((0..count).map(|_| random.below(140)).chain([u32::MAX as usize]));
        let start = Supports::from_numbers(&Vec::from_iter((0..40).flat_map(words)));
        let mut visit =
            |index, code: SparseCode<f32>| code.entries().for_each(|(atom, h)| codes[(atom, index)] = h);
        coder.solver().solve(v.as_slice(), &start, &mut visit).unwrap();
        assert!(violation(&coder, &v, &codes) < 1e-4, "{settings:?}");
    }
}

#[test]
fn bad_input_is_named() {
    let message = |result: Result<DMatrix<f32>>| result.unwrap_err().to_string();
    let coder = ElasticNet::default().coder(DMatrix::from_element(4, 2, 1.0f32)).unwrap();
    assert!(message(coder.encode(DMatrix::zeros(3, 1).as_view())).contains("3 rows"));
    assert!(message(coder.encode(DMatrix::from_element(4, 1, f32::NAN).as_view())).contains("NaN"));
    assert!(message(coder.encode(DMatrix::from_element(4, 1, f32::MAX).as_view())).contains("too large"));
    let negative = ElasticNet::default().sparsity(-1.0).coder(DMatrix::<f32>::identity(2, 2));
    assert!(negative.unwrap_err().to_string().contains("sparsity"));
    assert!(ElasticNet::default().coder(DMatrix::<f32>::zeros(0, 2)).is_err());
}

#[test]
fn the_coder_conforms() {
    let mut registry = Registry::<f32>::empty();
    registry.stage::<SparseCoder>();
    let coder = ElasticNet::default().sparsity(0.1).coder(random(12, 20, false, 16)).unwrap();
    conformance::check(&Piece::stage(coder), conformance::sample::<f32>(12, 6, 3).clips(), &registry)
        .unwrap();
}

#[test]
fn of_atoms_that_point_one_way_only_the_first_or_the_cheapest_is_used() {
    let (base, noise) = (random::<f32>(16, 8, false, 17), random::<f32>(16, 24, true, 18));
    let w = noise.map_with_location(|row, atom, noise| {
        (base[(row, atom % 8)] + 1e-7 * noise) * [1.0, 1.0, 2.0][atom / 8]
    });
    let v = random::<f32>(16, 30, false, 19);
    for_each_instruction_set(|| {
        for (sparsity, first) in [(0.0, 0), (0.1, 16)] {
            let coder = ElasticNet::default().sparsity(sparsity).coder(w.clone()).unwrap();
            let restored = SparseCoder::<f32>::restore(&coder.save().unwrap()).unwrap();
            let codes = coder.encode(v.as_view()).unwrap();
            assert!(codes.rows(first, 8).max() > 0.0 && codes.clone().remove_rows(first, 8).max() == 0.0);
            assert_eq!(restored.encode(v.as_view()).unwrap(), codes);
        }
    });
}

#[test]
fn a_saved_coder_leaves_out_just_the_duplicates_that_it_lists() {
    let twice = DMatrix::from_element(1, 2, 1.0f32);
    let state = ElasticNet::default().coder(twice).unwrap().save().unwrap();
    let restored =
        |duplicates: [usize; 1]| SparseCoder::<f32>::restore(&state.clone().with("duplicates", &duplicates));
    let code = restored([0]).unwrap().encode(DMatrix::from_element(1, 1, 3.0).as_view()).unwrap();
    assert!(code.as_slice() == [0.0, 3.0] && restored([2]).is_err());
}

#[test]
fn slack_gives_a_code_that_is_exact_on_its_own_atoms_and_near_the_optimum() {
    let (w, v) = (random::<f64>(30, 200, false, 20), random::<f64>(30, 40, false, 21));
    let coder = ElasticNet::default().sparsity(0.1).coder(w.clone()).unwrap();
    let mut loose = DMatrix::zeros(200, 40);
    coder.solver().with_slack(1.0).solve_dense(v.as_slice(), loose.as_mut_slice()).unwrap();
    let pulls = w.transpose() * (&v - &w * &loose);
    assert!(
        pulls
            .iter()
            .zip(&loose)
            .all(|(pull, &value)| value == 0.0 || (value > 0.0 && (pull - 0.1).abs() < 1e-9))
    );
    let cost = |codes: &DMatrix<f64>| 0.5 * (&v - &w * codes).norm_squared() + 0.1 * codes.sum();
    let excess = cost(&loose) / cost(&coder.encode(v.as_view()).unwrap()) - 1.0;
    assert!(excess > 1e-9 && excess < 0.01, "{excess}");
}

#[test]
fn a_code_gives_the_inverse_gram_matrix_of_its_atoms_whichever_method_found_it() {
    for (rows, sparsity, sizes) in [(20, 0.5, 1..65), (100, 1e-3, 65..101)] {
        let (w, v) = (random::<f64>(rows, 90, true, 22), random::<f64>(rows, 3, true, 23));
        let coder = ElasticNet::default().sparsity(sparsity).signed(true).coder(w.clone()).unwrap();
        let visit = |_, code: SparseCode<f64>| {
            let (atoms, mut inverse) =
                (w.select_columns(&Vec::from_iter(code.entries().map(|own| own.0))), Vec::new());
            code.extend_with_inverse(&mut inverse);
            let size = atoms.ncols();
            let product = DMatrix::from_vec(size, size, inverse) * atoms.transpose() * atoms;
            assert!(sizes.contains(&size) && (product - DMatrix::identity(size, size)).amax() < 1e-8);
        };
        for_each_instruction_set(|| {
            coder.solver().solve(v.as_slice(), &Supports::default(), &mut visit.clone()).unwrap()
        });
    }
}
