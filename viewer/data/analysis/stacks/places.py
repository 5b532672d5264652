"""Places in the source as the user reads them, in the file that really has them."""

from viewer.data.analysis.database import cached
from viewer.data.analysis.metadata import metadata, origin_text
from viewer.data.analysis.names import parse_source, short_source
from viewer.data.analysis.sources import Search, real_file_name
from viewer.data.analysis.stacks.folded_run import unfolded
from viewer.data.model.origin import Origin
from viewer.data.run import Run


def short_place(run: Run, src: str | None) -> str | None:
    """Return `Shop.java:40` for `shop/Sessions.java:40`, if Shop.java is at hand and declares that class.

    The JVM records classes and not files. Any other runtime's place is only shortened.
    """
    if not (metadata(run).vocabulary.locate_source and src and (span := parse_source(src))):
        return short_source(src)
    return short_source(_real_file(unfolded(run), span.file) + src.removeprefix(span.file))


@cached
def _real_file(run: Run, name: str) -> str:
    search = Search([], metadata(run).vocabulary.locate_source)
    return real_file_name(Origin.from_text(origin_text(run)), name, search)
