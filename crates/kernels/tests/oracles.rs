//! The kernels against plain oracles.

use approx::assert_relative_eq;
use nalgebra::DMatrix;
use sonodict_kernels::{self as kernels, Cholesky, Element, Random, Real, Simd, WithSimd, view, view_mut};

fn noise(rows: usize, columns: usize) -> DMatrix<f64> {
    let mut random = Random::new(rows as u64, columns as u64);
    DMatrix::from_fn(rows, columns, |_, _| random.uniform())
}

#[test]
fn products_match_the_plain_product_however_they_are_cut() {
    for (rows, depth, columns) in [(5, 7, 500), (9, 5000, 6), (3, 0, 2), (0, 3, 2)] {
        let (a, b) = (noise(depth, rows), noise(depth, columns));
        assert_relative_eq!(kernels::product(view(&a).transpose(), view(&b)), a.tr_mul(&b), epsilon = 1e-9);
    }
}

/// Small whole numbers keep every sum exact, in any order.
fn check_product<T: Real>(rows: usize, depth: usize, columns: usize) {
    let whole = |rows, columns| noise(rows + 2, columns + 2).map(|value| T::of((8.0 * value).floor() - 3.0));
    let (a, b, before) = (whole(rows, depth), whole(depth, columns), whole(rows, columns));
    let (a_by_rows, b_by_rows) = (a.transpose(), b.transpose());
    let (mut replaced, mut added) = (before.clone(), before.clone());
    for (row, column) in (1..=rows).flat_map(|row| (1..=columns).map(move |column| (row, column))) {
        let sum: T = (1..=depth).map(|inner| a[(row, inner)] * b[(inner, column)]).sum();
        replaced[(row, column)] = sum;
        added[(row, column)] -= sum + sum;
    }
    for a in [view(&a), view(&a_by_rows).transpose()] {
        for b in [view(&b), view(&b_by_rows).transpose()] {
            let (a, b) = (a.submatrix(1, 1, rows, depth), b.submatrix(1, 1, depth, columns));
            let mut out = before.clone();
            kernels::gemm_add(view_mut(&mut out).submatrix_mut(1, 1, rows, columns), T::of(-2.0), a, b);
            assert!(out == added, "adding {rows} x {depth} x {columns}");
            out.view_mut((1, 1), (rows, columns)).fill(T::nan());
            kernels::gemm(view_mut(&mut out).submatrix_mut(1, 1, rows, columns), a, b);
            assert!(out == replaced, "replacing {rows} x {depth} x {columns}");
        }
    }
}

#[test]
fn products_match_plain_loops_for_every_tile_layout_and_instruction_set() {
    let edges = [0, 1, 3, 8, 13, 16, 23, 40, 64, 67]
        .map(|rows| [0, 1, 2, 3, 4, 5, 6, 20].map(|columns| (rows, 9, columns)));
    let blocks = [(5, 0, 3), (7, 1, 9), (150, 530, 7), (140, 513, 19), (70, 600, 1), (1, 600, 30)];
    kernels::for_each_instruction_set(|| {
        for &(rows, depth, columns) in edges.as_flattened().iter().chain(&blocks) {
            check_product::<f32>(rows, depth, columns);
            check_product::<f64>(rows, depth, columns);
        }
    });
}

#[test]
fn eigenvectors_are_orthonormal_and_rebuild_the_matrix() {
    let gram = |rows, columns| noise(rows, columns) * noise(rows, columns).transpose();
    let graded = |row: usize, column: usize| 0.01f64.powi((row + column) as i32);
    let mut cases = vec![DMatrix::zeros(3, 3), DMatrix::identity(20, 20), DMatrix::from_element(33, 33, 1.0)];
    cases.extend([
        gram(0, 1),
        gram(1, 1),
        gram(2, 2),
        gram(17, 40),
        gram(40, 3),
        gram(150, 150).add_scalar(-40.0),
    ]);
    cases.push(gram(50, 50).map_with_location(|row, column, value| value * graded(row, column)));
    cases.push(gram(50, 50).map_with_location(|row, column, value| value * graded(49 - row, 49 - column)));
    cases.push(DMatrix::from_fn(21, 21, |row, column| f64::from(row.abs_diff(column) == 1)));
    cases.push(DMatrix::from_fn(90, 90, |row, column| (-(row.abs_diff(column).pow(2) as f64) / 500.0).exp()));
    kernels::for_each_instruction_set(|| {
        for (matrix, scale) in
            cases.iter().flat_map(|matrix| [(matrix, 1.0), (matrix, 1e200), (matrix, 1e-200)])
        {
            let mut lower = matrix * scale;
            lower.fill_upper_triangle(f64::NAN, 1);
            let (values, vectors) = kernels::symmetric_eigen(&lower).unwrap();
            assert!(values.is_sorted_by(|a, b| a >= b));
            let size = values.len();
            let leading = kernels::leading_eigen(&lower, 18).unwrap().1;
            assert_eq!(leading, vectors.columns(0, size.min(18)));
            assert_relative_eq!(vectors.tr_mul(&vectors), DMatrix::identity(size, size), epsilon = 1e-13);
            let scaled = vectors.map_with_location(|_, column, value| value * values[column] / scale);
            assert_relative_eq!(scaled * vectors.transpose(), matrix, epsilon = 1e-13 * matrix.norm());
        }
    });
    assert!(kernels::symmetric_eigen(&DMatrix::from_element(2, 2, f64::NAN)).is_err());
}

#[test]
fn vector_kernels_match_plain_loops_on_every_instruction_set() {
    struct Both<'a>(&'a mut [f32], &'a [f32]);
    impl WithSimd for Both<'_> {
        type Output = f32;
        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) -> f32 {
            kernels::axpy(simd, self.0, 2.0, self.1);
            kernels::dot(simd, self.0, self.1)
        }
    }
    kernels::for_each_instruction_set(|| {
        for length in [0, 1, 15, 16, 67, 130] {
            let x: Vec<f32> = (0..length).map(|i| (i % 9) as f32).collect();
            let expected: f32 = x.iter().map(|x| (1.0 + 2.0 * x) * x).sum();
            assert_eq!(kernels::dispatch(Both(&mut vec![1.0; length], &x)), expected);
        }
    });
}

#[test]
fn fast_exp_and_ln_match_the_standard_ones() {
    for step in -8600..8700 {
        let x = step as f32 / 100.0;
        assert_relative_eq!(x.exp_fast(), x.exp(), epsilon = 0.0, max_relative = 2.0 * f32::EPSILON);
        assert_relative_eq!(
            x.exp().ln_fast(),
            x.exp().ln(),
            epsilon = 0.0,
            max_relative = 2.0 * f32::EPSILON
        );
    }
    assert_eq!((-1e30f32).exp_fast(), 0.0);
}

#[test]
fn the_softmax_follows_its_formula_where_exponentials_would_overflow() {
    let scores = [1000.0, 1000.0 + 3f64.ln(), -1e30];
    let (mut probabilities, mut slopes) = (scores, scores);
    assert_relative_eq!(kernels::softmax(&mut probabilities), 1000.0 + 4f64.ln());
    assert_relative_eq!(probabilities[..], [0.25, 0.75, 0.0], epsilon = 1e-12);
    assert_relative_eq!(kernels::cross_entropy(&mut slopes, 0), 4f64.ln(), epsilon = 1e-12);
    assert_relative_eq!(slopes[..], [-0.75, 0.75, 0.0], epsilon = 1e-12);
}

#[test]
fn cholesky_factors_solve_whiten_and_refuse_an_indefinite_matrix() {
    for size in [1, 5, 150] {
        let (gram, sides) = (noise(size, 200) * noise(size, 200).transpose(), noise(size, 3));
        assert_relative_eq!(
            &gram * Cholesky::new(gram.clone()).unwrap().solve(sides.clone()),
            sides,
            epsilon = 1e-9
        );
        let whitener = kernels::whitener(&gram).unwrap();
        assert_relative_eq!(
            &whitener * &gram * whitener.transpose(),
            DMatrix::identity(size, size),
            epsilon = 1e-9
        );
        assert!(Cholesky::new(-gram).is_none());
    }
}

#[test]
fn the_peak_is_the_largest_magnitude_wherever_it_lies() {
    for place in 0..70 {
        assert_eq!(
            kernels::peak(&Vec::from_iter((0..70).map(|at| if at == place { -2.0f32 } else { 1.0 }))),
            2.0
        );
    }
}
