"""Learn to tell sounds apart from a few labelled recordings, with a dictionary you can look at.

`SoundClassifier` goes from recordings to labels. `cqt` and the scikit-learn estimators are its parts,
and `sonodict.dask` runs it on a cluster.
"""

from ._classifier import SoundClassifier
from ._cqt import cqt, cqt_frequencies
from ._detect import Event, Predictor, detect
from ._events import EventDetector, read_annotations
from ._matrices import NMF, KernelNMF, KernelPCA, SparseNMF
from ._native import VERSION, recipe_names
from ._novelty import NoveltyDetector
from ._search import Hit, Ranking, discover, search
from ._spectrograms import ConvNMF, Tucker2
from ._survey import write_survey
from ._task_driven import TaskDrivenClassifier
from ._warnings import SonodictWarning

__version__ = VERSION

__all__ = [
    "NMF",
    "ConvNMF",
    "Event",
    "EventDetector",
    "Hit",
    "KernelNMF",
    "KernelPCA",
    "NoveltyDetector",
    "Predictor",
    "Ranking",
    "SonodictWarning",
    "SoundClassifier",
    "SparseNMF",
    "TaskDrivenClassifier",
    "Tucker2",
    "cqt",
    "cqt_frequencies",
    "detect",
    "discover",
    "read_annotations",
    "recipe_names",
    "search",
    "write_survey",
]
