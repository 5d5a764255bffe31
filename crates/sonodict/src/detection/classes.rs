//! Where in frequency a class lies, and what is familiar to a scorer.

use crate::data::marks::Mark;
use sonodict_core::{Axes, Context, most_probable};
use sonodict_kernels::normalize;
use sonodict_model::scorer::{Decoding, SoundClass};
use sonodict_pipeline::safeguards::{VectorNovelty, quantile};
use sonodict_supervised::windows::{Direction, Profile, Window};
use std::sync::Arc;

/// The windows that novelty compares with.
pub(super) const FAMILIAR_WINDOWS: usize = 512;

/// The median bounds of the `marks` that have any, unless those leave out next to no band.
pub(super) fn marked_band_hz<'a>(marks: impl Iterator<Item = &'a Mark>, axes: &Axes) -> Option<(f64, f64)> {
    let (lows, highs): (Vec<f64>, Vec<f64>) = marks.filter_map(|mark| mark.band_hz).unzip();
    let (low, high) = (!lows.is_empty()).then(|| (quantile(lows, 0.5), quantile(highs, 0.5)))?;
    let bands_hz = axes.frequencies_hz.as_ref()?;
    let within = bands_hz.iter().filter(|hz| (low..=high).contains(hz)).count();
    (10 * within < 9 * bands_hz.len()).then_some((low, high))
}

/// A class whose occurrences rise over their background as `foregrounds` do. Its band is the `marked` one, or else that
/// in which they rise at least half as far as where they rise most.
pub(super) fn sound_class(
    decoding: Decoding,
    foregrounds: impl Iterator<Item = Profile>,
    marked: Option<(f64, f64)>,
    axes: &Axes,
) -> SoundClass {
    let mut profile = Profile::default();
    for mut own in foregrounds.map(|own| own.map(|db| db * db)) {
        normalize(&mut own);
        profile.iter_mut().zip(own).for_each(|(sum, share)| *sum += share);
    }
    let (parts, bands_hz) = (profile.len(), axes.frequencies_hz.as_deref().unwrap_or_default());
    let edge_hz =
        |part: usize| bands_hz.get((part * bands_hz.len() / parts).min(bands_hz.len().max(1) - 1)).copied();
    let edges_hz = |parts: std::ops::Range<usize>| {
        let below =
            (parts.start * bands_hz.len() / profile.len()).checked_sub(1).map_or(0.0, |band| bands_hz[band]);
        edge_hz(parts.end).map(|high| (below.round(), high.round()))
    };
    let best = most_probable(&profile);
    let is_out = |share: &f32| *share < 0.25 * profile[best];
    let first = profile[..best].iter().rposition(is_out).map_or(0, |part| part + 1);
    let found = edges_hz(first..profile[best..].iter().position(is_out).map_or(parts, |part| best + part));
    let is_marked = |part: usize| {
        marked.zip(edges_hz(part..part + 1)).is_none_or(|(own, it)| own.0 < it.1 && it.0 < own.1)
    };
    let mut profile = std::array::from_fn(|part| if is_marked(part) { profile[part] } else { 0.0 });
    normalize(&mut profile);
    SoundClass { decoding, usual_score: 0.0, profile, band_hz: marked.or(found) }
}

/// The novelty that compares with a random choice of `windows`, each with its group.
pub(super) fn novelty(
    direction: &Direction,
    windows: &[(&Window, usize)],
    ctx: &Context,
) -> Option<Arc<VectorNovelty>> {
    let chosen = ctx.random(8).sample(windows.len(), FAMILIAR_WINDOWS);
    let (windows, groups): (Vec<&Window>, Vec<usize>) = chosen.into_iter().map(|at| windows[at]).unzip();
    VectorNovelty::fit(&direction.of(&windows), &groups).map(Arc::new)
}
