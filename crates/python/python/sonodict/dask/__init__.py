"""Training, scoring, tuning, detection and search on a Dask cluster."""

from importlib.util import find_spec

if find_spec("distributed") is None:
    raise ModuleNotFoundError("sonodict.dask needs Dask; install `sonodict[dask]`", name="distributed")

from ._cluster import Cluster, Fold, Trial
from ._shards import Traffic

__all__ = ["Cluster", "Fold", "Traffic", "Trial"]
