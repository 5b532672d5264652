"""Kinds, reasons and phases of pauses as parts of the selection: their words, and the clicks that pick them."""

from dataclasses import replace

from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import Change
from viewer.data.run import Run


def pause_word(run: Run, name: str) -> str:
    """Return a kind, reason, scope or collector as it is shown. SQL and exported rows keep the recorded name."""
    vocabulary = metadata(run).vocabulary
    return vocabulary.pause_kinds.get(name) or vocabulary.shorten(name)


def phase_name(path: str) -> str:
    """Return the last part of a phase's path, such as `Compact` of `Sweep/Compact`."""
    return path.rpartition("/")[2]


def toggling_phase(path: str) -> Change:
    """Return the change that selects a phase, or drops it if it is selected."""
    return lambda selection: replace(selection, phase=None if selection.phase == path else path)
