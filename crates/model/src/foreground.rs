//! Splits a window into what stands out and what is steady.

/// The background is taken to reach this many times a band's lower quartile.
const OVER_QUARTILE: f32 = 3.0;
/// The foreground keeps this share of each magnitude, since a band of zeros would be novel itself.
const KEPT: f32 = 0.1;
/// The least share of the energy that counts as a foreground.
const LEAST_SHARE: f64 = 0.2;

/// The magnitudes of the foreground and of the background of `frames`, unless little stands out.
pub(crate) fn split(frames: &[f32], bands: usize) -> Option<[Vec<f32>; 2]> {
    let background = |band: usize| {
        let mut own = Vec::from_iter(frames[band..].iter().step_by(bands).copied());
        let quiet = own.len() / 4;
        OVER_QUARTILE * *own.select_nth_unstable_by(quiet, f32::total_cmp).1
    };
    let levels = Vec::from_iter((0..bands).map(background));
    let [mut foreground, mut steady] = [frames.to_vec(), frames.to_vec()];
    for (above, below) in foreground.chunks_exact_mut(bands).zip(steady.chunks_exact_mut(bands)) {
        for ((above, below), &level) in above.iter_mut().zip(below).zip(&levels) {
            *above *= (1.0 - (level / *above).powi(2)).max(KEPT * KEPT).sqrt();
            *below = below.min(level);
        }
    }
    let [own, all] = [&foreground[..], frames].map(sonodict_kernels::length);
    (own * own > LEAST_SHARE * all * all).then_some([foreground, steady])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_brief_sound_is_parted_from_a_steady_one_which_alone_has_no_foreground() {
        let frames = Vec::from_iter((0..20).flat_map(|time| [1.0, if time < 5 { 4.0 } else { 0.0 }]));
        let [brief, steady] = split(&frames, 2).unwrap();
        assert!(brief[0] < 0.11 && brief[1] == 4.0 && steady[..2] == [1.0, 0.0]);
        assert!(split(&[1.0; 40], 2).is_none());
    }
}
