"""How to record a run again, if `heapglass record` left it in a folder on this computer."""

from collections.abc import Sequence
from pathlib import Path

from viewer.data.errors import Unreadable
from viewer.data.importers.process import decode
from viewer.data.model.process import SUFFIX
from viewer.data.model.recording_order import RecordingOrder
from viewer.data.run import Run
from viewer.data.saved.origin import origin


def order_to_repeat(run: Run, opened: Sequence[str]) -> RecordingOrder | None:
    """Return the order that made a run, given the paths by which it was opened.

    Saved files and archives come from other people, so their commands are never offered. Their files are unpacked
    elsewhere, and only a process file that lies in or beside what was opened counts.
    """
    if origin(run).investigation:
        return None
    folders = {path.resolve() if path.is_dir() else path.parent.resolve() for path in map(Path, opened)}
    files = (Path(file.state.path) for file in origin(run).files)
    beside = [file for file in files if file.suffix == SUFFIX and file.parent.resolve() in folders]
    if not beside:
        return None
    try:
        process = decode(beside[0].read_bytes())
    except (OSError, Unreadable):
        return None
    if process.flags:  # One run of --vary is repeated only with its fellows.
        return None
    options = [f"--by={breakdown}" for breakdown in process.breakdowns]
    if process.interval is not None:
        options.append(f"--interval={process.interval:f}".rstrip("0").rstrip(".") + "s")
    return RecordingOrder(
        name=process.program,
        directory=Path(process.directory) if process.directory else beside[0].parent.parent,
        command=tuple(process.command),
        options=tuple(options),
    )
