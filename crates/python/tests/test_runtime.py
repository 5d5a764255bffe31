"""Threads, signals and memory."""

import multiprocessing
import signal
import sys
import threading
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from sonodict import NMF, SonodictWarning, SparseNMF


def test_other_threads_run_during_an_endless_fit_and_ctrl_c_ends_it(planted):
    main, done = threading.get_ident(), threading.Event()

    def interrupt_inside_the_extension():
        # Seeing the same instruction twice takes the GIL twice while the main thread is in one call.
        seen = None
        while not done.wait(0.05):
            frame = sys._current_frames()[main]
            if frame.f_code.co_name == "_learn" and seen == frame.f_lasti:
                return signal.raise_signal(signal.SIGINT)
            seen = frame.f_lasti

    thread = threading.Thread(target=interrupt_inside_the_extension)
    # A shell's background jobs start with the signal ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    thread.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            NMF(3, max_iter=10**9, tol=0, n_init=10_000).fit(planted[0])
    finally:
        done.set()
        thread.join()
        signal.signal(signal.SIGINT, handler)
    assert NMF(3, max_iter=2).fit(planted[0]).n_iter_ == 2


def test_a_warning_that_is_an_error_stops_the_fit(planted):
    with warnings.catch_warnings(), pytest.raises(SonodictWarning):
        warnings.simplefilter("error")
        SparseNMF(2, sparsity=1e6).fit(planted[0])


def test_threads_share_a_model_and_their_number_changes_no_bit(planted, monkeypatch):
    X, results = np.tile(planted[0], (20, 1)), []
    for threads in ("1", "3"):
        monkeypatch.setenv("RAYON_NUM_THREADS", threads)
        with ThreadPoolExecutor(2) as pool:
            results += pool.map(SparseNMF(6, max_iter=2).fit(X).transform, [X, X])
    assert all(np.array_equal(result, results[0]) for result in results)


@pytest.mark.skipif(sys.platform != "linux", reason="forking is only safe on Linux")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_starts_threads_of_its_own(planted):
    model = NMF(3).fit(planted[0])
    with multiprocessing.get_context("fork").Pool(1) as pool:
        in_child = pool.apply_async(model.transform, [planted[0]]).get(timeout=60)
    np.testing.assert_array_equal(in_child, model.transform(planted[0]))


def test_numpy_copies_neither_input_nor_output():
    X = np.random.default_rng(0).random((20_000, 32), np.float32)
    X.flags.writeable = False
    model = NMF(16, max_iter=1).fit(X[:50])
    tracemalloc.start()
    model.fit_transform(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < X.nbytes / 4
