"""The origin of a run, from the inputs that it was read from."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from viewer.data.loading.files import Input, as_named
from viewer.data.model.manifest import Assumptions
from viewer.data.model.origin import FileState, Investigation, Origin, RunFile
from viewer.data.model.recording import Recording


def file_states(given: Input, inputs: Sequence[Input]) -> list[RunFile]:
    """Return an input's files as they are now, just before they are read."""
    files = []
    for path in given.files if given.format else ():
        is_piped = path == given.parts[0] and path.name.startswith("piped-")
        shown = given.shown if is_piped else as_named(str(path), inputs)
        with suppress(OSError):  # Reading it will say why.
            warning = given.format.confidential if given.format else ""
            files.append(RunFile(FileState.of(path), shown, given.named and path in given.parts, warning))
    return files


def investigation_of(inputs: Sequence[Input]) -> Investigation | None:
    return next((given.investigation for given in inputs if given.investigation), None)


def assumptions_for(
    inputs: Sequence[Input], word_size: int | None, clock_mhz: float | None, own: Sequence[str] | None
) -> Assumptions:
    """Return what the user gave, or else what was saved with the run."""
    saved = investigation.assumptions if (investigation := investigation_of(inputs)) else Assumptions()
    return Assumptions(
        word_size=word_size or saved.word_size,
        clock_mhz=clock_mhz or saved.clock_mhz,
        own=saved.own if own is None else tuple(own),
    )


def origin_of(
    inputs: Sequence[Input], files: list[list[RunFile]], recordings: list[Recording[Any]], assumptions: Assumptions
) -> Origin:
    """What was left out of the run is no part of its origin, and so is never saved."""
    kept = [file for own, recording in zip(files, recordings, strict=True) if recording.sources for file in own]
    return Origin(kept, assumptions, investigation_of(inputs))
