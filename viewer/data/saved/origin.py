"""The files and the saved investigation that an open run came from."""

from viewer.data.analysis.database import cached
from viewer.data.analysis.metadata import origin_text
from viewer.data.model.manifest import Bookmark
from viewer.data.model.origin import Origin
from viewer.data.run import Run


@cached
def origin(run: Run) -> Origin:
    return Origin.from_text(origin_text(run))


def saved_bookmarks(run: Run) -> list[Bookmark]:
    """Return the bookmarks of the saved file that a run was opened from. Any other run has none."""
    investigation = origin(run).investigation
    return investigation.bookmarks if investigation else []


def checksums(run: Run) -> list[int]:
    """Return what tells a run's files from those of another execution, in whatever order they were opened."""
    return sorted(file.state.checksum_of_ends for file in origin(run).files)
