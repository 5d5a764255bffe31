use super::axis::Axis;
use super::canvas::base64;
use super::*;
use sonodict_core::DMatrix;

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
fn base64_pads_short_groups() {
    assert_eq!([base64(b"f"), base64(b"fo"), base64(b"foobar")], ["Zg==", "Zm8=", "Zm9vYmFy"]);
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
