"""The recorder of each runtime."""

from viewer.recording.ghc import GhcRecorder
from viewer.recording.go import GoRecorder
from viewer.recording.jvm import JvmRecorder
from viewer.recording.massif import MassifRecorder
from viewer.recording.node import NodeRecorder
from viewer.recording.recorder import Recorder

#: The first to recognise a program records it. Any native one can run under massif, so that comes last.
RECORDERS: tuple[type[Recorder], ...] = (JvmRecorder, NodeRecorder, GhcRecorder, GoRecorder, MassifRecorder)
