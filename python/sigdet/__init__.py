"""Learns a signal detector from a few examples, holds its false-alarm rate, and scans."""

from . import stats, tfr
from ._detector import Detector
from ._native import VERSION
from ._notes import SigdetWarning
from ._reading import read, read_events
from ._svc import SVC
from ._types import Recording

__all__ = ["SVC", "Detector", "Recording", "SigdetWarning", "read", "read_events", "stats", "tfr"]
__version__ = VERSION
