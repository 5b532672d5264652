"""The source files that a run names, by whose code they hold."""

from collections import defaultdict

from viewer.data.analysis.database import rows
from viewer.data.analysis.names import parse_source
from viewer.data.analysis.stacks.code import procedures, source_names
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.run import Run


def own_source_names(run: Run) -> list[str]:
    """Return the files that hold some of the program's own procedures."""
    is_own = own_code(run).procedures
    return sorted(file for file, held in _procedures_by_file(run).items() if is_own[held].any())


def source_names_to_keep(run: Run) -> list[str]:
    """Return the files to copy with a run, its own first. The standard library's are left out: no fix edits them."""
    is_standard = own_code(run).standard
    standard = {file for file, held in _procedures_by_file(run).items() if is_standard[held].all()}
    others = [name for name in source_names(run) if name not in standard]
    return list(dict.fromkeys([*own_source_names(run), *others]))


def _procedures_by_file(run: Run) -> dict[str, list[int]]:
    held = defaultdict(list)
    for procedure, src in enumerate(procedures(run).src):
        if span := parse_source(src):
            held[span.file].append(procedure)
    in_lines = "SELECT DISTINCT file, procedure FROM private.lines WHERE number > 0 AND file IS NOT NULL"
    for file, procedure in rows(run, in_lines):
        held[file].append(procedure)
    return held
