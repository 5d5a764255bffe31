"""Saving a model without losing another file."""

import errno
import os

from . import _native
from ._recordings import Path


def save_model(model: _native.Model, path: Path, force: bool) -> None:
    """Replaces a file that is neither a model nor empty only with `force`."""
    if not force and os.path.isfile(path) and os.path.getsize(path) > 0:
        try:
            _native.Model.load(path)
        except ValueError as error:
            remedy = "it does not open as a model; name another file, or replace it with `force=True`"
            raise FileExistsError(errno.EEXIST, remedy, os.fspath(path)) from error
    model.save(path)
