use super::*;
use crate::fixtures::*;

fn rosenbrock(x: &[f64], gradient: &mut [f64]) -> f64 {
    let (valley, offset) = (x[1] - x[0] * x[0], x[0] - 1.0);
    gradient.copy_from_slice(&[2.0 * offset - 400.0 * valley * x[0], 200.0 * valley]);
    100.0 * valley * valley + offset * offset
}

#[test]
fn it_descends_rosenbrocks_valley_without_rising() {
    for start in [[-1.2, 1.0], [3.0, -4.0], [0.0, 0.0]] {
        let mut solver = Lbfgs::new(start.to_vec());
        let values: Vec<_> = std::iter::from_fn(|| solver.step(&rosenbrock)).take(100).collect();
        assert!(
            never_rises(&values, 0.0) && solver.point().iter().all(|x| (x - 1.0).abs() < 1e-6),
            "{values:?}"
        );
    }
}

#[test]
fn an_exact_preconditioner_solves_a_quadratic_in_two_steps() {
    struct Bowl([f64; 3]);
    impl Objective<f64> for Bowl {
        fn evaluate(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
            (0..3).for_each(|axis| gradient[axis] = self.0[axis] * point[axis]);
            0.5 * dot(point, gradient)
        }
        fn precondition(&self, gradient: &mut [f64]) {
            (0..3).for_each(|axis| gradient[axis] /= self.0[axis]);
        }
    }
    let (bowl, mut solver) = (Bowl([1e-3, 1.0, 1e3]), Lbfgs::new(vec![1.0; 3]));
    solver.step(&bowl);
    assert!(solver.step(&bowl).unwrap() < 1e-20);
}

#[test]
fn a_restored_solver_takes_the_same_steps() -> Result<()> {
    let mut solver = Lbfgs::new(vec![-1.2, 1.0]);
    for _ in 0..15 {
        assert_eq!(Lbfgs::restore(&solver.save()?)?.step(&rosenbrock), solver.step(&rosenbrock));
    }
    assert!(Lbfgs::<f64>::restore(&solver.save()?.with_vector("point", &[0.0])).is_err());
    Ok(())
}

#[test]
fn it_stays_put_at_a_minimum_and_on_nan() {
    let mut solver = Lbfgs::new(vec![1.0, 1.0]);
    assert_eq!(solver.step(&rosenbrock), None);
    solver.objective_changed();
    let broken = |_: &[f64], gradient: &mut [f64]| {
        gradient.fill(1.0);
        f64::NAN
    };
    assert_eq!((solver.step(&broken), solver.point()), (None, [1.0, 1.0].as_slice()));
}
