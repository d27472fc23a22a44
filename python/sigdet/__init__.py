"""Learns a signal detector from a few examples, holds its false-alarm rate, and scans."""

from . import stats, tfr
from ._detector import Detector
from ._native import VERSION
from ._notes import SigdetWarning
from ._svc import SVC

__all__ = ["SVC", "Detector", "SigdetWarning", "stats", "tfr"]
__version__ = VERSION
