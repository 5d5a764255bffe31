"""The library's warnings, which the extension sends here."""

import warnings
from collections.abc import Callable
from contextvars import ContextVar
from inspect import currentframe


class SonodictWarning(UserWarning):
    """Something about the data or the settings is suspect, but the work goes on."""


# A cluster's tasks set this, so that their warnings reach the client and not a worker's log.
forward: ContextVar[Callable[[Warning], None] | None] = ContextVar("forward", default=None)


def warn(message: str) -> None:
    """Warns, in the name of the first caller outside this package."""
    if send := forward.get():
        send(SonodictWarning(message))
        return
    frame, level = currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("sonodict."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, SonodictWarning, stacklevel=level)
