use super::axis::Axis;
use super::panel::band_ticks;
use super::picture::built_in_fonts;
use super::*;
use resvg::usvg::FontdbResolver;
use sonodict_core::{Axes, Clips, DMatrix};

fn labels(values: [f64; 2], logarithmic: bool) -> Vec<String> {
    Axis::covering(values, (0.0, 200.0), logarithmic).ticks(40.0).into_iter().map(|tick| tick.1).collect()
}

fn decode(file: Vec<u8>) -> (u32, Vec<u8>) {
    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    (reader.next_frame(&mut pixels).unwrap().width, pixels)
}

#[test]
fn ticks_are_round_and_short() {
    assert_eq!(labels([0.05, 0.41], false), ["0.1", "0.2", "0.3", "0.4"]);
    assert_eq!(labels([-1.0, 1.0], false), ["-1", "-0.5", "0", "0.5", "1"]);
    assert_eq!(labels([20.0, 16_000.0], true), ["100", "1k", "10k"]);
}

#[test]
fn odd_values_give_a_picture_with_finite_coordinates() {
    let cases = [
        vec![],
        vec![0.0],
        vec![3.0, 3.0],
        vec![f64::NAN, 1.0, f64::INFINITY],
        vec![-1e308, 1e308],
        vec![1e-300, 1e300],
    ];
    for values in cases {
        let svg = Chart::new("", "").logarithmic().line("", values.iter().map(|&value| (value, value))).svg();
        assert!(!svg.contains("NaN") && !svg.contains("inf"), "{values:?}");
    }
}

#[test]
fn text_cannot_become_markup() {
    let svg = Chart::new("<a>&\u{1}", "\"<b>").line("</svg>", [(0.0, 1.0)]).svg();
    assert!(svg.contains("&lt;a&gt;&amp;\u{fffd}") && !svg.contains("<b>"));
    assert_eq!(svg.matches("</svg>").count(), 1);
}

#[test]
fn a_png_has_the_lowest_band_at_the_bottom_and_levels_in_decibels() {
    let magnitudes = DMatrix::from_row_slice(2, 2, &[5.0, 0.05, 0.0, 5e-6]);
    assert_eq!(decode(spectrogram_png(magnitudes.as_view()).unwrap()), (2, vec![0, 0, 255, 127]));
    assert!(spectrogram_png((-magnitudes).as_view()).is_err());
}

#[test]
fn a_click_survives_in_the_picture_of_a_long_recording() {
    let magnitudes = DMatrix::from_fn(1, 20_000, |_, frame| f32::from(frame == 19_999));
    let (width, pixels) = decode(spectrogram_png(magnitudes.as_view()).unwrap());
    assert_eq!((width, pixels[6666], pixels[6665]), (6667, 255, 0));
}

#[test]
fn frequency_ticks_are_round_and_lie_at_their_bands() {
    let octaves = Axes::new(0.01).with_frequencies_hz(vec![125.0, 250.0, 500.0, 1000.0, 2000.0]);
    let ticks = band_ticks(&octaves, 5, 300.0);
    assert_eq!(ticks[..3], [(3.0, "1 kHz".into()), (2.0, "500 Hz".into()), (4.0, "2 kHz".into())]);
    let narrow = Axes::new(0.01).with_frequencies_hz(vec![41_000.0, 42_000.0, 43_000.0]);
    assert!(band_ticks(&narrow, 3, 100.0).contains(&(1.0, "42 kHz".into())));
    assert_eq!(band_ticks(&Axes::default(), 1, 100.0), [(0.0, "band 0".into())]);
}

#[test]
fn a_spectrogram_of_any_shape_has_one_size_and_its_cells_where_the_axes_say() {
    for (bands, frames) in [(2, 2), (3, 5000), (900, 4)] {
        let top_right = |band: usize, frame: usize| f32::from(2 * band + 1 >= bands && 2 * frame >= frames);
        let clip = Clips::single(DMatrix::from_fn(bands, frames, top_right), Axes::new(0.5)).unwrap();
        let picture = spectrogram(&clip, "Zażółć 鳥").unwrap();
        let (width, bytes) = decode(picture.png());
        let red = |x: usize, y: usize| bytes[3 * (1000 * y + x)];
        assert_eq!((width, bytes.len()), (1000, 3 * 1000 * 440));
        assert!(red(900, 60) > 240 && [red(100, 60), red(900, 400), red(100, 400)] == [6; 3]);
        // Each margin has writing in it.
        let has_ink = |xs: std::ops::Range<usize>, ys: std::ops::Range<usize>| {
            xs.into_iter().any(|x| ys.clone().any(|y| red(x, y) < 200))
        };
        assert!(has_ink(100..900, 418..440) && has_ink(0..60, 38..410));
        assert!(picture.svg().contains(">0 s<") && picture.svg().contains(">band 0<"));
    }
    assert!(spectrogram(&Clips::from_columns(DMatrix::from_element(2, 2, -1.0)).unwrap(), "").is_err());
}

fn titled(title: &str) -> Picture {
    spectrogram(&Clips::from_columns(DMatrix::from_element(2, 2, 1.0)).unwrap(), title).unwrap()
}

#[test]
fn latin_greek_and_cyrillic_letters_appear_on_a_system_with_no_fonts() {
    let fonts = FontdbResolver::new(built_in_fonts);
    // A letter that the font lacks would look like the last of these, which no font has.
    let pictures = ["ż", "λ", "ж", "\u{1}<&", "\u{10fffd}"].map(|title| titled(title).png_with(&fonts));
    assert_eq!(std::collections::HashSet::<_>::from_iter(&pictures).len(), pictures.len());
}

#[test]
#[ignore = "needs a system font with Chinese characters"]
fn other_scripts_appear_in_the_fonts_of_the_system() {
    assert!(titled("鳥").png() != titled("犬").png());
}
