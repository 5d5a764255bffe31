//! Once they are made, streams do not allocate. A counting allocator watches the calling thread.

use allocation_counter::measure;
use sonodict_kernels::Random;
use sonodict_tfr::{Cqt, CqtMode, Mel, Plan, Stft};

/// Noise in blocks of every size from none to several times what a stream takes in at once.
fn blocks(random: &mut Random) -> Vec<Vec<f32>> {
    let sizes = [0, 1, 128, 30_000].into_iter().chain([128; 60]).chain([8191, 8193, 1, 777]);
    sizes.map(|size| (0..size).map(|_| random.normal()).collect()).collect()
}

fn random_front_end(random: &mut Random) -> Plan {
    let rate_hz = [1000, 8000, 44_100][random.below(3)];
    let hop_seconds = 0.0005 * 2000f64.powf(random.uniform());
    let cqt = Cqt::default()
        .fmin_hz(10.0 * 500f64.powf(random.uniform()))
        .bands_per_octave(1 + random.below(24))
        .q_scale(0.25 + 3.0 * random.uniform::<f64>())
        .bandwidth_offset_hz([0.0, 20.0][random.below(2)])
        .mode([CqtMode::Point, CqtMode::Energy][random.below(2)]);
    match random.below(5) {
        0 => Mel::default().bands(20).hop_seconds(hop_seconds).plan(rate_hz),
        1 => Stft::default().rate_hz(8000).front_end(rate_hz),
        _ => cqt.hop_seconds(hop_seconds).plan(rate_hz),
    }
    .unwrap()
}

#[test]
fn front_end_streams_and_their_clones_never_allocate() {
    let mut random = Random::new(0, 0);
    let blocks = blocks(&mut random);
    let defaults = [Cqt::default().plan(48_000).unwrap(), Mel::default().plan(48_000).unwrap()];
    for plan in defaults.into_iter().chain((0..30).map(|_| random_front_end(&mut random))) {
        let stream = plan.stream().unwrap();
        let mut frames = 0;
        for mut stream in [stream.clone(), stream] {
            let allocations = measure(|| {
                blocks.iter().for_each(|block| stream.process(block, |_| frames += 1).unwrap());
                stream.flush(|_| frames += 1);
                stream.process(&blocks[2], |_| {}).unwrap();
                stream.reset();
            });
            assert_eq!(allocations.count_total, 0, "{plan:?}");
        }
        assert_eq!(frames, 2 * plan.transform(&blocks.concat()).unwrap().ncols());
    }
}

#[test]
fn the_stft_never_allocates_in_either_direction() {
    let mut blocks = blocks(&mut Random::new(1, 0));
    // A power of two, a mixed length, and a prime, for which rustfft takes other algorithms.
    for (window, hop) in [(512, 128), (400, 160), (1009, 333)] {
        let stft = Stft::default().window_samples(window).hop_samples(hop);
        let plan = stft.plan::<f32>(16_000).unwrap();
        let (mut forward, mut inverse) = (plan.stream().clone(), plan.inverse_stream().unwrap().clone());
        let (mut filter, mut samples) = (plan.filter().unwrap().clone(), 0);
        let allocations = measure(|| {
            for block in &mut blocks {
                forward
                    .process(block, |spectrum| samples += inverse.process(spectrum).unwrap().len())
                    .unwrap();
                filter.process(block, |_| Ok(())).unwrap();
            }
            forward.flush(|spectrum| samples += inverse.process(spectrum).unwrap().len());
            samples += inverse.flush().len();
            filter.reset();
        });
        assert_eq!(allocations.count_total, 0);
        assert!(samples >= blocks.concat().len());
    }
}

#[test]
fn the_counter_sees_the_matrix_that_push_returns() {
    let mut stream = Mel::default().plan(8000).unwrap().stream().unwrap();
    assert_eq!(measure(|| drop(stream.push(&[0.0f32; 8000]))).count_total, 1);
}
