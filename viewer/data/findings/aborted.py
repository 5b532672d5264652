"""Collections that gave up again and again."""

from collections.abc import Iterator

from viewer.data.findings.finding import Finding, at_pause
from viewer.data.index.about import about
from viewer.data.index.pauses import pauses
from viewer.data.index.tracks import main_track
from viewer.data.run import Run

_REPEATED = 2


def find(run: Run) -> Iterator[Finding]:
    track = main_track(run)
    if not (track and track.pauses):
        return
    found = pauses(run, track.id)
    if (count := int(found["aborted"].sum())) >= _REPEATED:
        first = int(found["aborted"].argmax())
        text = f"They gave up and freed nothing; the first is at {track.when(found.start[first])}."
        title = f"{count:,} of {len(found):,} collections were aborted"
        strength = 1 + count / len(found)
        yield Finding(
            "aborted", "collections", title, text, about(run).advice("aborted"), strength, at_pause(found, first)
        )
