"""Measures what sparse NMF costs on a cluster, and works out a million such clips on 100 workers.

Usage: python crates/python/cluster_costs.py DATA [RECORDING...]

Given long recordings, it also times `detect` and `search` along them on one worker and on two.
"""

import os
import sys
import time
from functools import partial

from sonodict import SoundClassifier, _native, _recipes
from sonodict.dask import Cluster

SAMPLE, SHARDS, ATOMS = 100, 25, 256
CLIPS, WORKERS, PASSES, STEPS_IN_PASS = 1_000_000, 100, 3, 50
# The clips in one step of `standardize`.
SCALING_CLIPS = 64


def timed(clock, function, *arguments):
    start = clock()
    result = function(*arguments)
    return clock() - start, result


def classifier(passes):
    """Each pass is one step over all clips."""
    settings = {"atoms": ATOMS, "iterations": passes, "tolerance": 0, "batch-columns": 1 << 24}
    return SoundClassifier("sparse-nmf", settings, cache=False)


def clip_costs(paths, labels):
    """Processor seconds for a clip's spectrogram, for a pass over it, and for all else in its fit."""
    recipe, targets = classifier(1)._recipe(), (labels, range(len(paths)), max(labels) + 1)
    reading, clips = timed(time.process_time, _native.spectrograms, recipe, paths, classifier(1)._reading())
    short, long = (
        timed(time.process_time, _native.fit, _recipes.changed(recipe, {"iterations": n}), clips, targets, 0)[
            0
        ]
        for n in (1, 5)
    )
    one_pass = (long - short) / 4
    return [cost / len(paths) for cost in (reading, one_pass, short - one_pass)], clips.nbytes / len(paths)


def shard_costs(paths, labels):
    """Seconds, bytes out and bytes back for a step's visit to a shard so small that little else counts."""
    local = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with Cluster(shard_clips=1, **local) as cluster:

        def totals(passes):
            seconds, _ = timed(time.perf_counter, cluster.fit, classifier(passes), paths, labels)
            return seconds, cluster.traffic.trainer_bytes, cluster.traffic.statistics_bytes

        _, short, long = totals(1), totals(1), totals(5)
    return [(more - less) / (4 * len(paths)) for less, more in zip(short, long, strict=True)]


def archive_seconds(paths, labels, archive, workers):
    """Seconds for `detect`, and for a search that has no index to read."""
    model = SoundClassifier(cache=False).fit(paths, labels)
    examples = [path for path, label in zip(paths, labels, strict=True) if label == labels[0]][:5]
    with Cluster(n_workers=workers, threads_per_worker=1, dashboard_address="127.0.0.1:0") as cluster:
        cluster.detect(model, paths[:8])
        jobs = partial(cluster.detect, model), partial(cluster.search, examples, cache=False)
        return [timed(time.perf_counter, job, archive)[0] for job in jobs]


def main(data, *archive):
    os.environ["RAYON_NUM_THREADS"] = "1"
    corpus = _native.Corpus.open(data, classifier(1)._reading())
    paths, labels = corpus.paths(), corpus.labels()
    many, few = (slice(None, None, max(1, len(paths) // count)) for count in (SAMPLE, SHARDS))
    (reading, one_pass, rest), clip_bytes = clip_costs(paths[many], labels[many])
    print(f"a clip: spectrogram {reading * 1e3:.1f} ms ({clip_bytes / 1e3:.0f} kB), ", end="")
    print(f"a pass {one_pass * 1e3:.2f} ms, the rest {rest * 1e3:.2f} ms")
    visit, sent, back = shard_costs(paths[few], labels[few])
    print(f"a shard in a step: {visit * 1e3:.1f} ms, {sent / 1e3:.0f} kB out, {back / 1e3:.0f} kB back")

    # One shard a worker. Visits are counted as if none of their cost ran in parallel.
    visits, work = WORKERS * STEPS_IN_PASS, (reading + PASSES * one_pass + rest) * CLIPS / WORKERS
    print(f"{CLIPS} clips, {WORKERS} one-core workers, {PASSES} passes of {STEPS_IN_PASS} steps:")
    print(f"  {work:.0f} s of work on each worker, holding {clip_bytes * CLIPS / WORKERS / 1e6:.0f} MB")
    print(f"  {PASSES * visits * visit:.0f} s of visits, moving {visits * (sent + back) / 1e9:.1f} GB a pass")
    print(f"  {CLIPS / SCALING_CLIPS * visit:.0f} s of visits to scale the slices")
    for workers in (1, 2) if archive else ():
        detect, search = archive_seconds(paths[many], labels[many], list(archive), workers)
        print(f"the archive on {workers} of the workers: detect {detect:.1f} s, search {search:.1f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
