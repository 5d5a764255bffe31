//! Maps values to pixels, and chooses round values to mark.

/// A range of values laid along a range of pixels.
pub(crate) struct Axis {
    values: (f64, f64),
    pixels: (f64, f64),
    logarithmic: bool,
}

impl Axis {
    /// An axis that covers the finite `values`. It is logarithmic if that is asked for and all are positive.
    pub(crate) fn covering(
        values: impl IntoIterator<Item = f64>,
        pixels: (f64, f64),
        logarithmic: bool,
    ) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let range = finite.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (mut low, mut high) = range.unwrap_or((0.0, 1.0));
        if high - low <= 1e-9 * high.abs() {
            let margin = if low == 0.0 { 1.0 } else { 0.5 * low.abs() };
            (low, high) = (low - margin, high + margin);
        }
        Self { values: (low, high), pixels, logarithmic: logarithmic && low > 0.0 }
    }

    pub(crate) fn at(&self, value: f64) -> f64 {
        let warp = |value: f64| if self.logarithmic { value.ln() } else { value / 2.0 };
        let share = (warp(value) - warp(self.values.0)) / (warp(self.values.1) - warp(self.values.0));
        self.pixels.0 + share * (self.pixels.1 - self.pixels.0)
    }

    /// Round values about `spacing` pixels apart or more, with their labels.
    pub(crate) fn ticks(&self, spacing: f64) -> Vec<(f64, String)> {
        let ((low, high), most) = (self.values, ((self.pixels.1 - self.pixels.0).abs() / spacing).max(2.0));
        let inside = |value: &f64| (low - 1e-9 * low.abs()..=high + 1e-9 * high.abs()).contains(value);
        let values: Vec<f64> = if self.logarithmic && high > 5.0 * low {
            let decades = (high.log10() - low.log10()).max(1.0);
            let digits: &[f64] = if 3.0 * decades <= most { &[1.0, 2.0, 5.0] } else { &[1.0] };
            let powers = (low.log10().floor() as i32..=high.log10().ceil() as i32)
                .step_by((decades / most).ceil() as usize);
            powers
                .flat_map(|power| digits.iter().map(move |digit| digit * 10f64.powi(power)))
                .filter(inside)
                .collect()
        } else {
            let least = high / most - low / most;
            let steps = [1.0, 2.0, 5.0, 10.0].map(|digit| digit * 10f64.powf(least.log10().floor()));
            let step = steps.into_iter().find(|&step| step >= least).unwrap_or(least);
            (0..=most as usize + 1)
                .map(|turn| ((low / step).floor() + turn as f64) * step)
                .filter(inside)
                .collect()
        };
        values.into_iter().map(|value| (value, label(value))).collect()
    }
}

/// The shortest form of a round number: `0.3`, `2k`, `5e-7`.
fn label(value: f64) -> String {
    let rounded = |value: f64| format!("{value:.5e}").parse().unwrap_or(value) + 0.0;
    match value.abs() {
        0.0 | 1e-3..1e3 => rounded(value).to_string(),
        1e3..1e6 => format!("{}k", rounded(value / 1e3)),
        _ => format!("{:e}", rounded(value)),
    }
}
