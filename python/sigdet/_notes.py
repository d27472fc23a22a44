"""The command line's notes, as warnings."""

import sys
import warnings


class SigdetWarning(UserWarning):
    """Something was inferred, left out, or looks wrong. The job went on."""


def warn(note: str) -> None:
    """Warns at the line that called the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(note, SigdetWarning, stacklevel=level)
