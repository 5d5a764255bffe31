//! Scores on test clips that another place or device has changed.

use super::outcome::Outcome;
use crate::data::corpus::Spectrograms;
use rayon::prelude::*;
use serde::Serialize;
use sonodict_core::most_probable;
use sonodict_core::{Clips, Context, Result, Source, Split};
use sonodict_kernels::copied;
use sonodict_linear::Scores;
use sonodict_pipeline::conditions::{Condition, Noises, Powers};

/// The score of all test clips together under one change. See [`System::with_stress`](crate::System::with_stress).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct StressScore {
    /// What was done to the test clips.
    pub condition: String,
    /// The share of right labels.
    pub accuracy: f64,
    /// The mean F1 of the classes.
    pub macro_f1: f64,
    /// The share of clips with a wrong label and a confidence over 0.9.
    pub sure_and_wrong: f64,
}

/// The changes that apply to clips whose top band lies at `top_hz`, if their bands have frequencies.
fn conditions(top_hz: Option<f64>, backgrounds: bool) -> Vec<(&'static str, Option<Condition>)> {
    let reaches = |hz: f64| top_hz.is_some_and(|top_hz| top_hz > hz);
    let all = [
        ("white noise at 20 dB", Condition::Noise { snr_db: 20.0, slope: 0.0 }, true),
        ("white noise at 10 dB", Condition::Noise { snr_db: 10.0, slope: 0.0 }, true),
        ("pink noise at 10 dB", Condition::Noise { snr_db: 10.0, slope: -1.0 }, true),
        ("backgrounds at 10 dB", Condition::Background { snr_db: 10.0 }, backgrounds),
        ("a room of 0.6 s", Condition::Room { seconds: 0.6, share: 1.0 }, true),
        ("a telephone", Condition::Filter { low_hz: 300.0, high_hz: 3400.0, order: 4 }, reaches(3400.0)),
        ("a rate of 16 kHz", Condition::Bandwidth { hz: 8000.0 }, reaches(8000.0)),
        ("a rate of 8 kHz", Condition::Bandwidth { hz: 4000.0 }, reaches(4000.0)),
        ("clipping by 12 dB", Condition::Clipping { depth_db: 12.0 }, true),
        ("silence after", Condition::Silence { lengths: 4 }, true),
    ];
    let applicable = all.into_iter().filter(|row| row.2).map(|(name, condition, _)| (name, Some(condition)));
    std::iter::once(("unchanged", None)).chain(applicable).collect()
}

/// Has each split's model label its test clips under each condition.
pub(super) fn scores(
    spectrograms: &Spectrograms,
    splits: &[Split],
    outcomes: &[Outcome],
    noises: &Noises,
    ctx: &Context,
) -> Result<Vec<StressScore>> {
    let targets = (spectrograms as &dyn Source<f32>).require_targets()?;
    let tests = Vec::from_iter(
        splits
            .iter()
            .zip(outcomes)
            .flat_map(|(split, outcome)| split.test.iter().map(|&clip| (clip, &outcome.model))),
    );
    let truth = Vec::from_iter(tests.iter().map(|test| targets.labels()[test.0]));
    let top_hz =
        spectrograms.read(&[0])?.axes().frequencies_hz.as_ref().and_then(|bands| bands.last().copied());
    let (conditions, mut scores) = (conditions(top_hz, noises.backgrounds.is_some()), Vec::new());
    for &(name, condition) in &conditions {
        let answer = |&(clip, model): &(usize, &sonodict_model::Model)| {
            let (spectrogram, mut random) =
                (spectrograms.read(&[clip])?, ctx.fork(u64::from_le_bytes(*b"stress  ")).random(clip as u64));
            let mut powers = Powers::new(&copied(spectrogram.matrix()), spectrogram.axes());
            condition.iter().try_for_each(|&condition| powers.change(condition, noises, &mut random))?;
            let prediction = model
                .predict_spectrogram(&Clips::single(powers.magnitudes(), spectrogram.axes().clone())?)?;
            ctx.check_cancelled().map(|()| (most_probable(&prediction.probabilities), prediction.confidence))
        };
        let (predicted, confidences): (Vec<usize>, Vec<f32>) =
            tests.par_iter().map(answer).collect::<Result<Vec<_>>>()?.into_iter().unzip();
        let Scores { accuracy, macro_f1, .. } = Scores::new(&truth, &predicted, targets.classes())?;
        let sure_and_wrong =
            (0..tests.len()).filter(|&at| predicted[at] != truth[at] && confidences[at] > 0.9).count();
        scores.push(StressScore {
            condition: name.into(),
            accuracy,
            macro_f1,
            sure_and_wrong: sure_and_wrong as f64 / tests.len() as f64,
        });
        ctx.progress("stress", scores.len(), conditions.len())?;
    }
    Ok(scores)
}
