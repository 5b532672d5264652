"""The recorder of each runtime whose entry names one."""

from pkgutil import resolve_name

from viewer.data.importers import ENTRIES
from viewer.recording.recorder import Recorder

_IN_TURN = sorted((entry.recorder for entry in ENTRIES if entry.recorder), key=lambda recorder: recorder.turn)
#: The first to recognise a program records it.
RECORDERS: list[type[Recorder]] = [resolve_name(f"{__package__}.{recorder.path}") for recorder in _IN_TURN]
