use super::describe::pool;
use super::ridge::Ridge;
use super::*;
use sonodict_core::Random;
use sonodict_core::{Context, DMatrix};

#[test]
fn the_ridge_equals_a_plain_fit_to_the_kept_vectors_and_scores_each_as_if_left_out() {
    let mut random = Random::new(0, 0);
    let vectors = DMatrix::from_fn(20, 130, |_, _| 0.2 * random.normal::<f32>());
    let weights = Vec::from_iter((0..130).map(|_| 0.2 + random.uniform::<f64>()));
    let targets = Vec::from_iter((0..130).map(|at| (at % 7 != 3).then_some(f64::from(at % 2))));
    let dense = Vec::from_iter(targets.iter().map(|target| target.unwrap_or(0.7)));
    let left_out = Vec::from_iter((0..130).rev().filter(|&at| targets[at].is_none()));
    let solution =
        Ridge::new(vectors.clone(), &weights, 0.5, &Context::default()).unwrap().solve(&dense, &left_out);

    let vectors = vectors.cast::<f64>();
    let plain = |left_out: Option<usize>| {
        let (mut normal, mut side) = (0.5 * DMatrix::<f64>::identity(20, 20), DMatrix::zeros(20, 1));
        for at in (0..130).filter(|&at| Some(at) != left_out) {
            if let Some(target) = targets[at] {
                normal += weights[at] * vectors.column(at) * vectors.column(at).transpose();
                side += weights[at] * target * vectors.column(at);
            }
        }
        normal.cholesky().unwrap().solve(&side)
    };
    assert!((DMatrix::from_vec(20, 1, solution.coefficients).cast::<f64>() - plain(None)).amax() < 1e-4);
    for (at, &score) in solution.scores.iter().enumerate() {
        assert!((f64::from(score) - vectors.column(at).dot(&plain(Some(at)))).abs() < 1e-4, "{at}");
    }
}

const ROWS: usize = 16;

/// 32 frames in which one band after another is loud.
fn sweep() -> Vec<f32> {
    (0..32 * ROWS).map(|at| if at % ROWS == at / ROWS / 2 { 100.0 } else { 0.0 }).collect()
}

/// Noise with a sweep every `period` frames, from frame 48 on.
fn recording(frames: usize, period: usize, random: &mut Random) -> Vec<f32> {
    let mut powers = Vec::from_iter((0..frames * ROWS).map(|_| random.uniform::<f32>()));
    for first in (48..frames - 32).step_by(period) {
        powers[first * ROWS..].iter_mut().zip(sweep()).for_each(|(power, sweep)| *power += sweep);
    }
    powers
}

/// A learner whose backgrounds are pieces of `powers`.
fn learner(powers: &[f32], random: &mut Random) -> MatcherTrainer {
    let grid = WindowGrid::new(ROWS, 32, 32);
    let piece = |_| {
        powers[ROWS * random.below(powers.len() / ROWS - grid.piece_frames())..][..ROWS * grid.piece_frames()]
            .to_vec()
    };
    let backgrounds = Vec::from_iter((0..200).map(piece));
    MatcherTrainer::new(
        grid,
        &[Example::new(sweep(), ROWS, true).unwrap()],
        &backgrounds,
        &Context::default(),
    )
    .unwrap()
}

fn peaks(matcher: &Matcher, powers: &[f32], piece_frames: usize) -> Vec<Peak> {
    let (mut stream, mut peaks) = (PeakStream::default(), Vec::new());
    for piece in powers.chunks(piece_frames * ROWS) {
        stream.push(matcher, piece, false, &mut |peak| peaks.push(peak)).unwrap();
    }
    stream.push(matcher, &[], true, &mut |peak| peaks.push(peak)).unwrap();
    peaks
}

#[test]
fn a_stream_gives_the_peaks_of_the_whole_recording_however_it_is_cut() {
    let mut random = Random::new(1, 0);
    let powers = recording(2400, 500, &mut random);
    let matcher = learner(&powers, &mut random).first_matcher(&Context::default()).unwrap();
    let WindowGrid { step, window, separation, .. } = matcher.encoder.grid;
    let summaries = matcher.encoder.summaries(&powers, 0..2400 / step).unwrap();
    let scores = Vec::from_iter(summaries.windows(window).map(|steps| matcher.score(&pool(steps))));
    let is_peak = |&at: &usize| {
        let near = &scores[at.saturating_sub(separation)..scores.len().min(at + separation + 1)];
        near.iter().all(|&score| score <= scores[at])
    };
    let plain = Vec::from_iter((0..scores.len()).filter(is_peak).map(|at| (at * step, scores[at])));
    for piece_frames in [37, 2400] {
        let found = peaks(&matcher, &powers, piece_frames);
        assert_eq!(Vec::from_iter(found.iter().map(|peak| (peak.frames.start, peak.score))), plain);
    }
}

#[test]
fn occurrences_beyond_the_ten_best_are_not_learned_as_mistakes() {
    let (mut random, ctx) = (Random::new(2, 0), Context::default());
    let powers = recording(16_000, 600, &mut random);
    let learner = learner(&powers, &mut random);
    let found = peaks(&learner.first_matcher(&ctx).unwrap(), &powers, 16_000);
    let mut candidates = Vec::from_iter(found.into_iter().map(|peak| Candidate { peak, verdict: None }));
    learner.refit(&mut candidates, &ctx).unwrap();
    candidates.retain(|candidate| candidate.peak.confidence() > 0.5);
    assert_eq!(candidates.len(), 27);
    assert!(candidates.iter().all(|candidate| (candidate.peak.frames.start % 600).abs_diff(48) <= 16));
}

#[test]
fn missing_examples_and_wrong_lengths_are_refused() {
    let (grid, ctx) = (WindowGrid::new(ROWS, 32, 32), Context::default());
    let (sound, piece) =
        ([Example::new(sweep(), ROWS, true).unwrap()], vec![1.0; ROWS * grid.piece_frames()]);
    let refusal =
        |sounds: &[Example], piece: &[f32]| MatcherTrainer::new(grid, sounds, &[piece.to_vec()], &ctx).err();
    assert!(matches!(refusal(&[], &piece), Some(crate::Error::Data { .. })));
    assert!(matches!(refusal(&sound, &piece[1..]), Some(crate::Error::Shape { .. })));
}
