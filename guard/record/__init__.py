"""Writes `released/` from a release. See `__main__`."""
