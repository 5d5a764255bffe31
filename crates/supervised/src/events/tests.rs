use super::crops::Crop;
use super::decode::{Decoder, Rule};
use super::features::STEP;
use super::network::{Cascade, Network, Pass};
use super::train::{MARKED_SHARE, into_gradient};
use super::*;
use approx::assert_abs_diff_eq;
use sonodict_core::Random;
use sonodict_core::fixtures::{finite_difference, normal, uniform};
use sonodict_core::{Context, Restore, Save};
use sonodict_kernels::for_each_instruction_set;

const INPUTS: usize = 7;
const CHANNELS: usize = 5;
const OUTPUTS: usize = 6;

/// A network, and a pass of 70 columns through it.
fn passed(dropout: f64) -> (Network, Pass) {
    let (mut network, mut pass) =
        (Network::new(INPUTS, CHANNELS, OUTPUTS, &mut Random::new(0, 0)), Pass::default());
    network.weights = (0.3 * normal::<f32>(network.size(), 1, 1)).data.into();
    pass.input = normal(INPUTS, 70, 2).data.into();
    pass.forward(&network, dropout, &mut Random::new(3, 0));
    (network, pass)
}

#[test]
fn the_cascade_gives_the_outputs_of_a_whole_pass_however_it_is_fed() {
    let (network, pass) = passed(0.0);
    for columns in [1, 2, 33, 70] {
        let mut cascade = Cascade::default();
        let mut outputs = Vec::from_iter(
            pass.input.chunks(columns * INPUTS).flat_map(|input| cascade.push(&network, input, false)),
        );
        assert_eq!(outputs.len(), (70 - 31) * OUTPUTS);
        outputs.extend(cascade.push(&network, &[], true));
        assert_eq!(outputs, pass.output);
    }
}

/// The formula in the documentation of `network`.
fn plain_outputs(weights: &[f64], input: &[f32]) -> Vec<f64> {
    let mut weights = weights.iter();
    let mut convolve = |input: &[Vec<f64>], rows: usize, shifts: &[isize]| {
        let mut out = vec![vec![0.0; rows]; input.len()];
        for &shift in shifts {
            for from in 0..input[0].len() {
                for (row, weight) in (0..rows).zip(&mut weights) {
                    for (time, column) in out.iter_mut().enumerate() {
                        let source = time.checked_add_signed(shift).and_then(|time| input.get(time));
                        column[row] += weight * source.map_or(0.0, |source| source[from]);
                    }
                }
            }
        }
        (0..rows)
            .zip(&mut weights)
            .for_each(|(row, bias)| out.iter_mut().for_each(|column| column[row] += bias));
        out
    };
    let rectified =
        |hidden: &[Vec<f64>]| Vec::from_iter(hidden.iter().map(|h| h.iter().map(|h| h.max(0.0)).collect()));
    let columns =
        Vec::from_iter(input.chunks(INPUTS).map(|column| column.iter().map(|&x| x.into()).collect()));
    let mut hidden = convolve(&columns, CHANNELS, &[0]);
    for dilation in [1, 2, 4, 8, 16] {
        let changes = convolve(&rectified(&hidden), CHANNELS, &[-dilation, 0, dilation]);
        hidden.iter_mut().flatten().zip(changes.concat()).for_each(|(value, change)| *value += change);
    }
    convolve(&rectified(&hidden), OUTPUTS, &[0]).concat()
}

fn doubles(values: &[f32]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

#[test]
fn the_network_computes_its_formula() {
    for_each_instruction_set(|| {
        let (network, pass) = passed(0.0);
        let expected = plain_outputs(&doubles(&network.weights), &pass.input);
        assert_abs_diff_eq!(doubles(&pass.output)[..], expected[..], epsilon = 1e-4);
    });
}

#[test]
fn the_gradient_is_that_of_finite_differences_with_all_or_some_events_marked() {
    for partial in [false, true] {
        let (network, mut pass) = passed(0.0);
        let heard = Vec::from_iter((0..200).map(|pair| pair % 3 == 0));
        let mut targets: Vec<f32> = uniform(400, 1, 4).data.into();
        (0..400).filter(|index| !heard[index / 2]).for_each(|index| targets[index] = 0.0);
        let crop = Crop { powers: Vec::new(), targets, heard, unknown: Vec::new() };
        into_gradient(&mut pass.output, &crop, partial);
        pass.backward(&network, 0.0);

        let loss = |weights: &[f64]| {
            let terms =
                plain_outputs(weights, &pass.input).into_iter().zip(doubles(&crop.targets)).enumerate();
            let entropies = terms.map(|(index, (logit, target))| {
                let share = if partial && !crop.heard[index / 2] { f64::from(MARKED_SHARE) } else { 1.0 };
                let marked = share / (1.0 + (-logit).exp());
                -target * marked.ln() - (1.0 - target) * (1.0 - marked).ln()
            });
            entropies.sum::<f64>()
        };
        for index in (0..network.size()).step_by(3) {
            let slope = finite_difference(1e-6, |step| {
                let mut weights = doubles(&network.weights);
                weights[index] += step;
                loss(&weights)
            });
            approx::assert_relative_eq!(
                f64::from(pass.gradient[index]),
                slope,
                epsilon = 2e-3,
                max_relative = 1e-3
            );
        }
    }
}

#[test]
fn the_gradient_allows_for_the_units_that_were_dropped() {
    let (network, mut pass) = passed(0.3);
    let mean = |weights: Vec<f32>| {
        let mut again = Pass::default();
        again.input.clone_from(&pass.input);
        again.forward(&Network { weights, ..network.clone() }, 0.3, &mut Random::new(3, 0));
        doubles(&again.output).iter().sum::<f64>()
    };
    // Scaling all weights at once moves every layer.
    let slope = finite_difference(1e-4, |step| {
        mean(network.weights.iter().map(|w| w * (1.0 + step as f32)).collect())
    });
    pass.output.fill(1.0);
    pass.backward(&network, 0.3);
    let ours: f32 = pass.gradient.iter().zip(&network.weights).map(|(slope, weight)| slope * weight).sum();
    approx::assert_relative_eq!(f64::from(ours), slope, max_relative = 0.01);
}

/// The onset and offset of the events in activities, where `#` is 1, and `!` is 1 with an onset.
fn decoded(rule: Rule, activities: &str) -> Vec<(f64, f64)> {
    let (mut decoder, mut found) = (Decoder::new(0, rule), Vec::new());
    activities
        .chars()
        .for_each(|mark| decoder.push([f32::from(mark != '.'), f32::from(mark == '!')], &mut found));
    decoder.finish(&mut found);
    found.iter().map(|span| (span.frames.start, span.frames.end)).collect()
}

#[test]
fn a_rule_bridges_pauses_drops_short_events_and_splits_at_onsets() {
    let plain = Rule { smoothing: 0, threshold: 0.5, onset_threshold: 0.5, longest_gap: 0.0, shortest: 0.5 };
    assert_eq!(decoded(plain, "##.###...#"), [(0.0, 1.5), (2.5, 5.5), (8.5, 9.5)]);
    assert_eq!(decoded(Rule { longest_gap: 1.0, ..plain }, "##.###...#"), [(0.0, 5.5), (8.5, 9.5)]);
    assert_eq!(decoded(Rule { shortest: 2.5, ..plain }, "##.###...#"), [(2.5, 5.5)]);
    assert_eq!(decoded(Rule { smoothing: 1, ..plain }, "..###.###...#.."), [(1.5, 8.5)]);
    assert_eq!(decoded(Rule { shortest: 2.0, ..plain }, ".!###!###."), [(0.5, 5.0), (5.0, 8.5)]);
}

/// Two classes, each loud in one of four bands for 30 frames, at periods that make them overlap at times.
fn excerpt(frames: usize, seed: u64) -> Excerpt {
    let (mut powers, mut marks) =
        (Vec::from(uniform::<f32>(4, frames, seed).add_scalar(0.5).data), Vec::new());
    for (class, period) in [(0, 90), (1, 140)] {
        for first in (20 + 3 * seed as usize..frames - 40).step_by(period) {
            (first..first + 30).for_each(|frame| powers[4 * frame + 2 * class] *= 300.0);
            marks.push(FrameEvent {
                class,
                frames: first as f64 - 0.5..first as f64 + 29.5,
                confidence: 1.0,
            });
        }
    }
    marks.sort_by(|one, other| one.frames.start.total_cmp(&other.frames.start));
    Excerpt { powers, marks, unknown: Vec::new(), held_out: seed == 0 }
}

fn trained(excerpts: &[Excerpt], partial: bool) -> EventModel {
    EventModel::fit(
        excerpts,
        4,
        2,
        EventTraining { channels: 16, updates: 200, partial },
        &Context::default(),
    )
    .unwrap()
    .0
}

fn found(model: &EventModel, powers: &[f32], piece_frames: usize) -> Vec<FrameEvent> {
    let mut stream = EventStream::new(model);
    let mut found = Vec::from_iter(
        powers.chunks(4 * piece_frames).flat_map(|piece| stream.push(model, piece, false).unwrap()),
    );
    found.extend(stream.push(model, &[], true).unwrap());
    found.sort_by(|one, other| {
        (one.class, one.frames.start).partial_cmp(&(other.class, other.frames.start)).unwrap()
    });
    found
}

#[track_caller]
fn assert_finds(model: &EventModel, mut excerpt: Excerpt) {
    excerpt.marks.sort_by_key(|mark| mark.class);
    let times = |spans: &[FrameEvent]| {
        Vec::from_iter(spans.iter().flat_map(|span| [span.frames.start, span.frames.end]))
    };
    assert_abs_diff_eq!(
        times(&found(model, &excerpt.powers, 1000))[..],
        times(&excerpt.marks)[..],
        epsilon = 3.0
    );
}

#[test]
fn overlapping_events_are_found_however_the_frames_arrive() {
    let model = trained(&[excerpt(1000, 0), excerpt(2000, 1), excerpt(301, 2)], false);
    assert_finds(&model, excerpt(3001, 5));
    let powers = excerpt(3001, 5).powers;
    for_each_instruction_set(|| {
        let whole = found(&model, &powers, 3001);
        for piece_frames in [3, STEP * 31, 997] {
            assert_eq!(found(&model, &powers, piece_frames), whole);
        }
    });
    assert_eq!(found(&model, &[], 1), []);
}

#[test]
fn unmarked_events_are_background_unless_the_marks_are_partial() {
    let mut some = excerpt(20_000, 1);
    some.marks = some
        .marks
        .iter()
        .filter(|mark| (mark.frames.start as u64).wrapping_mul(2_654_435_761) % 97 < 20)
        .cloned()
        .collect();
    assert_finds(&trained(std::slice::from_ref(&some), true), excerpt(3000, 5));
    let new = excerpt(3000, 5);
    assert!(found(&trained(&[some], false), &new.powers, 1000).len() < new.marks.len() / 2);
}

#[test]
fn a_saved_model_is_restored_and_a_damaged_one_refused() {
    let training = EventTraining { channels: 3, updates: 2, partial: false };
    let model = EventModel::fit(&[excerpt(200, 1)], 4, 2, training, &Context::default()).unwrap().0;
    assert_eq!(EventModel::restore(&model.save().unwrap()).unwrap(), model);
    let no_threshold = [Rule { threshold: 0.0, ..model.rules[0] }; 2];
    for damaged in [
        model.save().unwrap().with("channels", &4),
        model.save().unwrap().with("rules", &&model.rules[1..]),
        model.save().unwrap().with("rules", &no_threshold),
    ] {
        assert!(EventModel::restore(&damaged).is_err());
    }
}

#[test]
fn excerpts_that_cannot_be_learned_from_are_refused() {
    let training = EventTraining { channels: 3, updates: 2, partial: false };
    let refusal = |excerpt, rows, classes| {
        EventModel::fit(&[excerpt], rows, classes, training, &Context::default()).err()
    };
    assert!(matches!(refusal(excerpt(1000, 0), 7, 2), Some(crate::Error::Shape { .. })));
    assert!(matches!(refusal(excerpt(1000, 0), 4, 1), Some(crate::Error::Data { .. })));
    assert!(matches!(
        refusal(Excerpt { held_out: true, ..excerpt(1000, 0) }, 4, 2),
        Some(crate::Error::Data { .. })
    ));
}
