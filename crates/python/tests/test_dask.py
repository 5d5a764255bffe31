"""A real cluster of two worker processes."""

import json
import os
import signal
import subprocess
import sys
import tomllib
from dataclasses import astuple

import numpy as np
import pytest
from conftest import write_wav
from distributed import Client, wait
from sklearn.base import clone

import sonodict
from sonodict import SonodictWarning, SoundClassifier
from sonodict.dask import Cluster
from sonodict.dask._shards import Shards

SPARSE_NMF = 'kind = "sparse-nmf"\natoms = 8\nsparsity = 0.05\niterations = 3\ntolerance = 0\n'
SMALL_PATCHES = {"patches": 300, "atoms": 4}
LEARNERS = {
    "sparse-nmf": SPARSE_NMF,
    "tdl": 'kind = "tdl"\natoms = 8\nsparsity = 0.05\niterations = 2\ntolerance = 0\n',
    "tucker": 'kind = "tucker"\natoms = 6\ntime-atoms = 2\nonline = true\nbatch-clips = 12\nepochs = 2\n',
}


@pytest.fixture
def mortal_cluster():
    """Its workers stay dead. Dask's own restart of one can stall on a busy machine."""
    with Client(n_workers=0, dashboard_address="127.0.0.1:0") as client:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", client.scheduler.address]
        options = ["--no-nanny", "--no-dashboard", "--nthreads=1", "--host=127.0.0.1"]
        workers = [subprocess.Popen([*command, *options]) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            yield Cluster(client, shard_clips=8)
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def assert_alike(spread, alone, paths, labels):
    assert spread.traces_[0]["objective"] == pytest.approx(alone.traces_[0]["objective"], rel=0.01)
    assert spread.score(paths, labels) == pytest.approx(alone.score(paths, labels), abs=0.01)
    np.testing.assert_allclose(spread.predict_proba(paths), alone.predict_proba(paths), atol=0.01)
    assert spread.recipe_ == alone.recipe_


@pytest.mark.parametrize("learner", LEARNERS)
def test_training_on_the_workers_matches_one_process(cluster, learner, recipe, paths, tones):
    alone = SoundClassifier(recipe.replace(SPARSE_NMF, LEARNERS[learner])).fit(paths, tones[1])
    assert_alike(cluster.fit(clone(alone), paths, tones[1]), alone, paths, tones[1])
    assert alone.traces_[0]["step"] == learner and cluster.traffic.steps >= 6


def test_more_passes_bring_no_more_clips_to_the_client(cluster, recipe, folder):
    cluster.fit(SoundClassifier(recipe, {"iterations": 1}), folder)
    one = cluster.traffic
    cluster.fit(SoundClassifier(recipe, {"iterations": 3}), folder)
    assert cluster.traffic.steps == 3 * one.steps > 0
    assert cluster.traffic.clip_bytes == one.clip_bytes
    assert cluster.traffic.statistics_bytes > 2 * one.statistics_bytes > 0


def test_many_shards_on_a_scheduler_given_by_address_train_the_same_model(cluster, recipe, tones):
    alone = SoundClassifier(recipe, {"batch-columns": 10_000}).fit(*tones)
    with Cluster(cluster.client.scheduler.address, shard_clips=2) as other:
        assert_alike(other.fit(clone(alone), *tones), alone, *tones)


def test_a_cluster_with_no_worker_yet_gets_work_for_many(recipe, paths, tones):
    classifier = SoundClassifier(recipe).fit(paths, tones[1])
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with Cluster(n_workers=0, **options) as cluster:
        assert len(cluster._runs(paths)) >= len(paths) // 2
        cluster.client.cluster.adapt(minimum=0, maximum=1)
        np.testing.assert_array_equal(cluster.predict(classifier, paths), tones[1])


def test_a_model_from_the_cluster_remembers_its_channel(cluster, recipe, paths, tones):
    assert cluster.fit(SoundClassifier(recipe, channel=0), paths, tones[1])._model.channel() == 0


def test_a_learner_without_statistics_is_given_the_clips(cluster, recipe, tones):
    alone = SoundClassifier(recipe.replace(SPARSE_NMF, 'kind = "nmf"\natoms = 8\n')).fit(*tones)
    assert_alike(cluster.fit(clone(alone), *tones), alone, *tones)


def test_features_and_predictions_equal_those_of_one_process(cluster, recipe, paths, monkeypatch):
    classifier = SoundClassifier(recipe).fit(paths, np.repeat([10, 2, 33], 12))
    monkeypatch.chdir(paths[0].parents[1])
    relative = [path.relative_to(paths[0].parents[1]) for path in paths]
    for method in ("features", "predict_proba", "predict"):
        np.testing.assert_array_equal(
            getattr(cluster, method)(classifier, relative), getattr(classifier, method)(paths)
        )


def test_folds_score_as_on_the_command_line(cluster, command_line, recipe, folder, tmp_path):
    (tmp_path / "weak.toml").write_text(recipe.replace("atoms = 8", "atoms = 1"))
    command_line("evaluate", folder, "--recipe", tmp_path / "weak.toml", "--json", tmp_path / "scores.json")
    expected = json.loads((tmp_path / "scores.json").read_text())["folds"]
    folds = cluster.evaluate(SoundClassifier(tmp_path / "weak.toml"), folder)
    assert [fold.macro_f1 for fold in folds] == pytest.approx([fold["macro_f1"] for fold in expected])
    assert min(fold.macro_f1 for fold in folds) < 1


def test_tuning_finds_that_one_atom_is_too_few(cluster, recipe, folder):
    weak = SoundClassifier(recipe.replace("atoms = 8", "atoms = 1") + "[tune]\natoms = [1, 8]\n")
    best, start = cluster.tune(weak, folder, inner_folds=2)
    assert (best.changes, start.changes) == (["atoms=8"], [])
    assert tomllib.loads(best.recipe)["steps"][1]["atoms"] == 8


def test_errors_and_warnings_on_workers_reach_the_caller(cluster, recipe, paths, tones, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.wav"):
        cluster.fit(SoundClassifier(recipe), [*paths[1:], tmp_path / "absent.wav"], tones[1])
    signed = SoundClassifier(recipe, {"compression": "log"})
    with pytest.raises(ValueError, match="negative"):
        cluster.fit(signed, paths, tones[1])
    with pytest.warns(SonodictWarning, match="sparsity"):
        cluster.evaluate(SoundClassifier(recipe, {"sparsity": 1e6}), paths, tones[1], folds=2)


@pytest.mark.parametrize("patches", [False, True])
def test_training_finishes_when_a_worker_is_killed_midway(
    mortal_cluster, recipe, patches, paths, tones, monkeypatch
):
    cluster, statistics, killed = mortal_cluster, Shards.statistics, []

    def kill_a_holder_at_the_third_step(shards, *arguments):
        if shards.traffic.steps == 3:
            (holder, *_), *_ = cluster.client.who_has(shards.futures[:1]).values()
            killed.append(cluster.client.run(os.getpid)[holder])
            os.kill(killed[0], signal.SIGKILL)
        return statistics(shards, *arguments)

    monkeypatch.setattr(Shards, "statistics", kill_a_holder_at_the_third_step)
    alone = SoundClassifier(*(("default", SMALL_PATCHES) if patches else (recipe,))).fit(paths, tones[1])
    assert_alike(cluster.fit(clone(alone), paths, tones[1]), alone, paths, tones[1])
    assert len(killed) == 1 and cluster.traffic.steps > 4
    assert killed[0] not in cluster.client.run(os.getpid).values()


def lengthened(tones, times):
    return [(np.tile(samples, times), rate) for samples, rate in tones[0]], tones[1]


@pytest.mark.parametrize("name", ["default", "fast"])
def test_the_patch_recipes_match_one_process(cluster, name, tones):
    alone = SoundClassifier(name, SMALL_PATCHES).fit(*tones)
    spread = cluster.fit(clone(alone), *tones)
    assert_alike(spread, alone, *tones)
    # These go to a narrow head, whose features the workers have chosen.
    halved = [(samples[::2], rate // 2) for samples, rate in tones[0][::6]]
    with pytest.warns(SonodictWarning, match="bands that they have"):
        np.testing.assert_allclose(spread.predict_proba(halved), alone.predict_proba(halved), atol=0.01)


@pytest.mark.parametrize("name", ["default", "fast"])
def test_the_bytes_moved_do_not_grow_with_the_length_of_the_clips(cluster, name, tones):
    classifier, moved = SoundClassifier(name, SMALL_PATCHES | {"segments": 1, "hop-seconds": 0.02}), []
    for times in (1, 6):
        cluster.fit(classifier, *lengthened(tones, times))
        moved.append(np.array(astuple(cluster.traffic)[1:]))
    assert moved[0].all() and (moved[1] < 1.05 * moved[0]).all()


@pytest.fixture(scope="module")
def tapes(tones, tmp_path_factory):
    """Five recordings of all the tones, each in another order."""
    folder, random = tmp_path_factory.mktemp("tapes"), np.random.default_rng(0)
    for index in range(5):
        write_wav(folder / f"{index}.wav", np.concatenate([tones[0][at][0] for at in random.permutation(36)]))
    return sorted(folder.iterdir())


def test_detection_and_search_equal_those_of_one_process(cluster, recipe, tones, paths, tapes):
    classifier = SoundClassifier(recipe).fit(*tones)
    events = sonodict.detect(classifier, tapes, threshold=0.5)
    assert all(events) and cluster.detect(classifier, tapes, threshold=0.5) == events
    with pytest.warns(SonodictWarning, match="lost"):
        hits = [
            search(paths[:3], ["lost.wav", *tapes], top=40).hits
            for search in (sonodict.search, cluster.search)
        ]
    assert hits[0] == hits[1] and len({hit.recording for hit in hits[0]}) == 5


def test_an_archive_loses_nothing_when_a_worker_is_killed(mortal_cluster, recipe, tones, tapes, monkeypatch):
    cluster = mortal_cluster
    classifier, gather = SoundClassifier(recipe).fit(*tones), cluster.client.gather

    def kill_the_holder_of_a_result(futures):
        wait(futures[:1])
        (holder, *_), *_ = cluster.client.who_has(futures[:1]).values()
        os.kill(cluster.client.run(os.getpid)[holder], signal.SIGKILL)
        return gather(futures)

    monkeypatch.setattr(cluster.client, "gather", kill_the_holder_of_a_result)
    assert cluster.detect(classifier, tapes) == sonodict.detect(classifier, tapes)
