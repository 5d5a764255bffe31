import csv
import pickle

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

import sonodict
from sonodict import SonodictWarning, SoundClassifier


@pytest.fixture(scope="module")
def trained(recipe, folder):
    return SoundClassifier(recipe).fit(folder)


def test_a_folder_paths_and_samples_train_one_model(trained, recipe, tones, paths):
    recordings, labels = tones
    expected = trained.predict_proba(paths)
    assert trained.score(paths, labels) == 1
    bare = [samples for samples, _ in recordings]
    for X, sr in [
        (paths, None),
        (np.array([str(path) for path in paths]), None),
        (recordings, None),
        (bare, 8000),
    ]:
        np.testing.assert_allclose(
            SoundClassifier(recipe, sr=sr).fit(X, labels).predict_proba(X), expected, atol=1e-3
        )


@pytest.mark.parametrize("layout", [np.stack, np.column_stack])
def test_channels_are_averaged_or_picked_in_either_layout(recipe, tones, layout):
    classifier = SoundClassifier(recipe, sr=8000).fit(*tones)
    left, right = tones[0][0][0][:4000], tones[0][-1][0][:4000]
    stereo = layout([left, right])
    for channel, mono in [(None, (left + right) / 2), (1, right)]:
        features = classifier.set_params(channel=channel).features([stereo, (stereo, 8000), mono])
        np.testing.assert_array_equal(features[:2], features[[2, 2]])
    with pytest.raises(ValueError, match="no channel 1"):
        classifier.predict([layout([left])])
    with pytest.warns(SonodictWarning, match="cancel"):
        classifier.set_params(channel=None).predict([layout([left, -left])])
    with pytest.raises(ValueError, match="`sr`"):
        classifier.set_params(sr=None).predict([stereo])


def test_a_loaded_model_takes_the_channel_that_it_was_trained_on(recipe, tones, tmp_path):
    noise = np.random.default_rng(0).normal(size=8000)
    stereo = [np.stack([noise[: len(samples)], samples]) for samples, _ in tones[0]]
    SoundClassifier(recipe, sr=8000, channel=1).fit(stereo, tones[1]).save(tmp_path / "model")
    loaded = SoundClassifier.load(tmp_path / "model", sr=8000)
    np.testing.assert_array_equal(loaded.features(stereo), loaded.features([each[1:] for each in stereo]))


def test_no_spectrogram_is_taken_for_channels_nor_channels_for_many_recordings(recipe, tones):
    classifier = SoundClassifier(recipe, sr=8000).fit(*tones)
    magnitudes = sonodict.cqt(*tones[0][0], fmin=100, fmax=3200, bands_per_octave=6)
    assert classifier.predict([magnitudes, magnitudes[:, 10:12]]).tolist() == ["high", "high"]
    with pytest.raises(ValueError, match="decibels"):
        classifier.predict([np.tile(20 * np.log10(magnitudes) + 30, 20)])
    with pytest.raises(ValueError, match="put it in a list"):
        classifier.predict(np.column_stack([tones[0][0][0]] * 2))


def test_spectrograms_are_recordings_too(trained, recipe, tones, paths):
    spectrograms = [sonodict.cqt(y, sr, fmin=100, fmax=3200, bands_per_octave=6) for y, sr in tones[0]]
    np.testing.assert_allclose(trained.features(spectrograms), trained.features(paths), atol=0.01)
    on_arrays = SoundClassifier(recipe, frame_seconds=0.02).fit(spectrograms, tones[1])
    assert on_arrays.score(spectrograms, tones[1]) == 1
    with pytest.raises(ValueError, match="trained on arrays"):
        on_arrays.predict(paths[0])


def test_numbers_as_labels_keep_their_type_and_order(recipe, tones):
    labels = np.repeat([10, 2, 33], 12)
    classifier = SoundClassifier(recipe).fit(tones[0], labels)
    assert classifier.classes_.tolist() == [2, 10, 33]
    assert classifier.predict_proba(tones[0][:1]).argmax() == 1
    np.testing.assert_array_equal(classifier.predict(tones[0]), labels)


def test_saving_and_pickling_keep_every_bit(trained, paths, tmp_path):
    trained.save(tmp_path / "model")
    for copy in [SoundClassifier.load(tmp_path / "model"), pickle.loads(pickle.dumps(trained))]:
        np.testing.assert_array_equal(copy.predict_proba(paths), trained.predict_proba(paths))
        assert (copy.recipe_, copy.classes_.tolist()) == (trained.recipe_, ["high", "low", "middle"])


def test_saving_replaces_only_a_model_or_an_empty_file_unless_forced(trained, paths, tmp_path):
    file = tmp_path / "file"
    file.touch()
    trained.save(file)
    trained.save(file)
    file.write_bytes(paths[0].read_bytes())
    with pytest.raises(FileExistsError, match="force"):
        trained.save(file)
    assert file.read_bytes() == paths[0].read_bytes()
    trained.save(file, force=True)
    assert SoundClassifier.load(file).recipe_ == trained.recipe_


def test_the_command_line_and_python_read_each_other(command_line, trained, recipe, folder, paths, tmp_path):
    trained.save(tmp_path / "ours")
    rows = list(csv.DictReader(command_line("predict", tmp_path / "ours", *paths).splitlines()))
    assert [row["label"] for row in rows] == trained.predict(paths).tolist()
    (tmp_path / "recipe.toml").write_text(recipe)
    command_line("train", folder, "--recipe", tmp_path / "recipe.toml", "--out", tmp_path / "theirs")
    theirs = SoundClassifier.load(tmp_path / "theirs")
    np.testing.assert_array_equal(theirs.predict_proba(paths), trained.predict_proba(paths))


def test_settings_reach_the_recipe_in_a_grid_search(recipe, tones, paths):
    grid = {"settings": [{"atoms": 1}, {"sparse-nmf.atoms": 6, "class_weights": True}]}
    search = GridSearchCV(SoundClassifier(recipe), grid, cv=2).fit(paths, tones[1])
    assert search.best_estimator_.features(paths).shape == (36, 6)
    assert "class-weights = true" in search.best_estimator_.recipe_


def test_every_built_in_recipe_opens():
    assert "default" in sonodict.recipe_names()
    for name in sonodict.recipe_names():
        with pytest.raises(ValueError, match="known keys"):
            SoundClassifier(name, {"colour": 1}).fit([], [])


def test_missing_and_damaged_files_raise_the_usual_exceptions(trained, tmp_path):
    (tmp_path / "text.wav").write_text("not audio")
    with pytest.raises(FileNotFoundError) as caught:
        trained.predict([tmp_path / "absent.wav"])
    assert caught.value.filename == str(tmp_path / "absent.wav")
    with pytest.raises(FileNotFoundError, match=r"(?s)one\.wav.*two\.wav"):
        trained.predict([tmp_path / "one.wav", tmp_path / "two.wav"])
    with pytest.raises(ValueError, match=r"text\.wav"):
        trained.predict([tmp_path / "text.wav"])
    with pytest.raises(ValueError, match="not a sonodict model"):
        SoundClassifier.load(tmp_path / "text.wav")
    with pytest.raises(NotFittedError):
        SoundClassifier().predict([tmp_path / "text.wav"])


@pytest.mark.parametrize(
    ("X", "y", "words"),
    [
        ([], [], "no recordings"),
        ([np.ones((3, 4))] * 2, None, "no labels"),
        ([np.ones((3, 4))] * 2, [0], "1 labels for 2 clips"),
        ([np.ones((3, 4))] * 2, [0, 0], "single class"),
        ([np.ones((3, 4)), -np.ones((3, 4))], [0, 1], "clip 1.*decibels"),
        ([np.ones((3, 4))] * 3, ["a", np.nan, "b"], "label at index 1 is nan"),
        ([np.ones((3, 4))] * 3, ["a", "b", None], "label at index 2 is None"),
        ([np.ones((3, 4))] * 3, np.ma.masked_equal([0, 1, -1], -1), "masked"),
        ([np.ma.masked_equal(np.eye(3), 1)] * 2, [0, 1], "masked"),
        ([(np.ma.masked_equal(np.arange(9.0), 1), 8000)] * 2, [0, 1], "masked"),
        ([np.zeros(800)] * 2, [0, 1], "`sr`"),
        (np.zeros(800), [0, 1], "list of paths"),
    ],
)
def test_bad_training_data_is_named(recipe, X, y, words):
    with pytest.raises(ValueError, match=words):
        SoundClassifier(recipe).fit(X, y)


def test_recordings_without_a_group_are_not_taken_for_one_group(recipe):
    with pytest.raises(ValueError, match="group at index 0 is nan"):
        SoundClassifier(recipe).fit([np.ones((3, 4))] * 2, [0, 1], [np.nan, np.nan])
