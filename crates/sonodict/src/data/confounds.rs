//! Properties of the files, not of the sounds, that give a label away.

use sonodict_pipeline::safeguards::quantile;

/// What is known of one clip besides its sound. Zero stands for unknown.
#[derive(Clone, Copy, Default)]
pub(crate) struct Properties {
    pub(crate) rate_hz: f64,
    pub(crate) channels: f64,
    pub(crate) bandwidth_hz: f64,
    pub(crate) seconds: f64,
}

/// A warning for each property that alone tells a class from the others. `clips` has each clip's class.
pub(crate) fn warnings(clips: &[(usize, Properties)], classes: &[String]) -> Vec<String> {
    let warning = |name: &str, unit: &str, remedy: &str, property: fn(&Properties) -> f64| {
        let values = Vec::from_iter(
            clips.iter().map(|(class, clip)| (*class, property(clip))).filter(|clip| clip.1 > 0.0),
        );
        let mut given_away =
            (0..classes.len()).filter_map(|class| Some((class, range_of_its_own(&values, class)?)));
        let (class, range) = given_away.next()?;
        let [low, high] = range.map(|value| (100.0 * value).round() / 100.0);
        let range = if low == high { format!("{low}") } else { format!("{low} to {high}") };
        let others = match given_away.count() {
            0 => String::new(),
            more => format!(", and {more} more of the classes"),
        };
        Some(format!(
            "{name} alone predicts the label `{}` ({range} {unit}){others}, so a score may only measure that; {remedy}",
            classes[class]
        ))
    };
    let same_device = "record every class with the same devices, or set `fmax` to what all clips have";
    // A lower rate is a lower bandwidth too.
    let band = warning("the sample rate", "Hz", same_device, |clip| clip.rate_hz)
        .or_else(|| warning("the bandwidth", "Hz", same_device, |clip| clip.bandwidth_hz));
    let channels = warning(
        "the number of channels",
        "in each file",
        "record every class with the same devices",
        |clip| clip.channels,
    );
    let length = warning(
        "the length",
        "s",
        "cut all classes in the same way, unless new clips will differ like this too",
        |clip| clip.seconds,
    );
    [band, channels, length].into_iter().flatten().collect()
}

/// The range that holds nine tenths of a class's values, if hardly any other clip comes near it.
fn range_of_its_own(values: &[(usize, f64)], class: usize) -> Option<[f64; 2]> {
    /// Fewer clips fall apart by chance.
    const LEAST_CLIPS: usize = 4;
    const NEAR: f64 = 1.08;
    let own = Vec::from_iter(values.iter().filter(|clip| clip.0 == class).map(|clip| clip.1));
    let [low, high] = [0.05, 0.949].map(|share| quantile(own.clone(), share));
    let others = values.len() - own.len();
    let near =
        values.iter().filter(|clip| clip.0 != class && (low / NEAR..=high * NEAR).contains(&clip.1)).count();
    (own.len().min(others) >= LEAST_CLIPS && 10 * near < own.len().min(others)).then_some([low, high])
}
