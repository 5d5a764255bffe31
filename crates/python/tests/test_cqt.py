import numpy as np
import pytest

import sonodict


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("sr", [8000, 44100])
def test_a_unit_cosine_reads_one_half_in_its_band_at_any_rate(dtype, sr):
    spectrogram = sonodict.cqt(np.cos(2 * np.pi * 440 * np.arange(2 * sr) / sr).astype(dtype), sr)
    frequencies = sonodict.cqt_frequencies()
    assert (spectrogram.shape, spectrogram.dtype) == ((len(frequencies), 100), dtype)
    assert frequencies[spectrogram[:, 50].argmax()] == pytest.approx(440)
    assert spectrogram[:, 50].max() == pytest.approx(0.5, rel=0.01)


def test_settings_shape_the_grid():
    grid = {"fmin": 100, "fmax": 800, "bands_per_octave": np.int64(4)}
    assert sonodict.cqt(np.zeros(8000), 8000.0, hop_seconds=0.1, **grid).shape == (12, 10)
    np.testing.assert_allclose(sonodict.cqt_frequencies(**grid)[::4], [100, 200, 400])


def test_strided_samples_give_the_same_result():
    stereo = np.random.default_rng(0).normal(size=(4000, 2))
    np.testing.assert_array_equal(sonodict.cqt(stereo[:, 0], 8000), sonodict.cqt(stereo[:, 0].copy(), 8000))


@pytest.mark.parametrize(
    ("y", "sr", "settings", "error", "words"),
    [
        (np.zeros(99, np.int16), 8000, {}, TypeError, "int16"),
        (np.zeros((2, 99)), 8000, {}, ValueError, "channels"),
        (np.full(99, np.nan), 8000, {}, ValueError, "NaN"),
        (np.zeros(99), -1, {}, ValueError, "`sr`"),
        (np.zeros(99), 8000, {"fmin": 500, "fmax": 400}, ValueError, "fm"),
        (np.zeros(99), 8000, {"fmax": np.inf}, ValueError, "`fmax`"),
        (np.zeros(99), 8000, {"mode": "peak"}, ValueError, "energy"),
    ],
)
def test_bad_input_is_named(y, sr, settings, error, words):
    with pytest.raises(error, match=words):
        sonodict.cqt(y, sr, **settings)


def test_a_bandwidth_offset_shortens_the_lowest_window() -> None:
    click = np.zeros(16000)
    click[8000] = 1
    rows = [sonodict.cqt(click, 8000, bandwidth_offset=hz)[0] for hz in (0, 20)]
    constant, variable = (np.count_nonzero(row > 0.1 * row.max()) for row in rows)
    assert constant > 50
    assert variable < 7
