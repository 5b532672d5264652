"""The log that may belong to the Prof.* set of a folder."""

from collections.abc import Mapping
from pathlib import Path

_SET, _LOG = "mercury-prof-set", "mercury-report-stats"


def possible_parts(own: Mapping[Path, str], others: Mapping[Path, str]) -> list[Path]:
    """Return a folder's log, if the run is a set and there is only one. The linker tells whether its costs fit."""
    logs = [path for path, name in others.items() if name == _LOG]
    is_set_alone = set(own.values()) == {_SET}
    return logs if is_set_alone and len(logs) == 1 else []
