"""What the importers warn of in a run's figures."""

from viewer.data.analysis.metadata import metadata
from viewer.data.model.caveats import Caveats, from_rows
from viewer.data.run import Run


def caveats(run: Run) -> Caveats:
    """Return the caveats of the main track's execution, each with its reason."""
    return from_rows(metadata(run).values)
