"""What advice needs to know of a run that `heapglass record` made, in order to give the next command."""

from pathlib import Path
from typing import NamedTuple

from viewer.data.analysis.database import cached
from viewer.data.analysis.metadata import metadata, origin_text
from viewer.data.model.origin import Origin
from viewer.data.model.process import SUFFIX
from viewer.data.run import Run
from viewer.data.shell import quoted


class RecordingFolder(NamedTuple):
    """A folder that `record` has filled."""

    folder: str  # as the user named it
    program: str  # the first word of its command, quoted for a shell


@cached
def recording_of(run: Run) -> RecordingFolder | None:
    """Return it unless the run was recorded by hand, or comes from a saved file or an archive."""
    command = metadata(run).values.get("command", "").split()
    process_files = (Path(file.shown) for file in Origin.from_text(origin_text(run)).files)
    found = next((path for path in process_files if path.suffix == SUFFIX and path.is_file()), None)
    return RecordingFolder(str(found.parent), quoted(command[0])) if found and command else None
