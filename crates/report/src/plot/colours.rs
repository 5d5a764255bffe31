//! The colours of all pictures, written `#rrggbb`.

pub(crate) const INK: &str = "#1c2330";
pub(crate) const MUTED: &str = "#667085";
pub(crate) const GRID: &str = "#e4e7ec";
/// Colours that stay apart under the common kinds of colour blindness.
pub(crate) const PALETTE: [&str; 8] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5f4b8b", "#555555"];
/// Evidence for a label.
pub(crate) const FOR: &str = PALETTE[1];
/// Evidence against a label.
pub(crate) const AGAINST: &str = PALETTE[0];

/// The red, green and blue of a colour.
pub(crate) fn rgb(colour: &str) -> [u8; 3] {
    let [_, channels @ ..] = u32::from_str_radix(&colour[1..], 16).unwrap_or(0).to_be_bytes();
    channels
}

/// The colour that lies `share` of the way from one to another.
pub(super) fn mix(from: [u8; 3], to: [u8; 3], share: f32) -> [u8; 3] {
    [0, 1, 2].map(|at| (f32::from(from[at]) + share * (f32::from(to[at]) - f32::from(from[at]))) as u8)
}

/// The colour of a spectrogram's cell. Its lightness rises steadily from silent, at 0, to loudest.
pub(crate) fn of_level(level: u8) -> [u8; 3] {
    const STOPS: [[u8; 3]; 6] =
        [[6, 6, 24], [52, 22, 104], [138, 38, 124], [220, 76, 92], [250, 158, 84], [252, 250, 200]];
    let place = f32::from(level) / 256.0 * (STOPS.len() - 1) as f32;
    mix(STOPS[place as usize], STOPS[place as usize + 1], place.fract())
}
