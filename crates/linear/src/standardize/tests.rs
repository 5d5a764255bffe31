use super::*;
use crate::fixtures::*;
use sonodict_core::{Axes, conformance};

#[test]
fn rows_get_zero_mean_and_unit_variance_at_any_scale() -> Result<()> {
    for scale in [1e-10, 1.0, 1e10] {
        let clips = Clips::from_columns(blobs::<f32>(3, 200, 2, 0).0 * scale)?;
        let scaled = Standardize::default().fitted(&clips).model.transform(&clips)?.into_matrix();
        assert!(scaled.column_mean().amax() < 1e-5);
        assert!(scaled.column_variance().add_scalar(-1.0).amax() < 1e-5);
    }
    Ok(())
}

#[test]
fn without_centring_zeros_and_axes_are_kept() -> Result<()> {
    let axes = Axes::new(0.02).with_frequencies_hz(vec![440.0]);
    let clips = Clips::single(DMatrix::from_row_slice(1, 2, &[0.0f64, 4.0]), axes.clone())?;
    let scaled = Standardize::default().center(false).fitted(&clips).model.transform(&clips)?;
    assert_eq!((scaled.as_slice(), scaled.axes()), ([0.0, 2.0].as_slice(), &axes));
    Ok(())
}

#[test]
fn quiet_and_constant_rows_are_not_blown_up() -> Result<()> {
    let clips = Clips::from_columns(DMatrix::from_row_slice(3, 2, &[-3.0f64, 3.0, 0.0, 1e-12, 0.1, 0.1]))?;
    let deviations =
        DMatrix::from_row_slice(1, 3, Standardize::default().floor(0.1).fitted(&clips).model.deviations());
    assert_close(&deviations, &DMatrix::from_row_slice(1, 3, &[3.0, 0.1, 1.0]), 1e-9);
    assert_eq!(
        Standardize::default().fitted(&Clips::from_columns(DMatrix::<f32>::zeros(1, 3))?).model.deviations(),
        [1.0]
    );
    Ok(())
}

#[test]
fn a_trainer_restored_at_every_step_gives_the_same_model() -> Result<()> {
    let clips = Clips::from_columns(blobs::<f32>(3, 200, 2, 1).0)?;
    let trainer = StandardizeTrainer::new(Standardize::default(), clips.len())?;
    assert!(trainer.model::<f32>().is_err());
    assert_eq!(train_restoring(trainer, &clips).model()?, Standardize::default().fitted(&clips).model);
    Ok(())
}

#[test]
fn the_standardiser_conforms() {
    Standardize::default().conforms_as_stage(&conformance::sample::<f32>(7, 70, 3));
}
