"""A run's own code. model/found_own_code.py says how it is found."""

from functools import partial

from viewer.data.analysis.database import cached, rows
from viewer.data.analysis.metadata import metadata, origin_text
from viewer.data.analysis.sources import Search, find_source
from viewer.data.analysis.stacks.folded_run import unfolded
from viewer.data.model.found_own_code import OwnCode, read_own_code
from viewer.data.model.origin import Origin
from viewer.data.reading.source_code import text_of
from viewer.data.run import Run


def own_code(run: Run) -> OwnCode:
    """Return the run's own code, which is the same however it is folded."""
    return _own_code(unfolded(run))


@cached
def _own_code(run: Run) -> OwnCode:
    vocabulary, origin = metadata(run).vocabulary, Origin.from_text(origin_text(run))

    def source_text(name: str) -> bytes | None:
        source = find_source(origin, name, Search([], vocabulary.locate_source))
        return text_of(source.path) if source else None

    return read_own_code(partial(rows, run), vocabulary, origin.assumptions.own, source_text)
