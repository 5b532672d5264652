"""The source files that a run names, by whose code they hold."""

from collections import defaultdict
from collections.abc import Iterator

from viewer.data.analysis.database import rows
from viewer.data.analysis.graph.owners import holdings
from viewer.data.analysis.graph.places import own_files
from viewer.data.analysis.graph.snapshots import snapshot_series
from viewer.data.analysis.names import parse_source
from viewer.data.analysis.stacks.code import procedures, source_names
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.model.file_names import short_file
from viewer.data.model.own_code import Code
from viewer.data.run import Run

_TOP_LEVEL = "<module>"  # stands for a file's code, of which only the place decides whether it is own


def own_source_names(run: Run) -> list[str]:
    """Return the files that hold some of the program's own procedures."""
    is_own = own_code(run).procedures
    return sorted(file for file, held in _procedures_by_file(run).items() if is_own[held].any())


def source_names_to_keep(run: Run) -> list[str]:
    """Return the files to copy with a run, its own first. The standard library's are left out: no fix edits them."""
    standard = _standard_files(run)
    others = [name for name in source_names(run) if name not in standard]
    return list(dict.fromkeys([*own_source_names(run), *_files_of_own_owners(run), *others]))


def _standard_files(run: Run) -> set[str]:
    """Return the standard library's files: by their procedures, or else by the types that are declared in them."""
    own, is_standard = own_code(run), dict[str, bool]()
    for name, module, src in rows(run, "SELECT DISTINCT name, module, src FROM private.bands WHERE src IS NOT NULL"):
        if span := parse_source(src):
            is_standard[span.file] = own.is_standard(Code(name, module, src, is_type=True))
    is_standard |= {file: bool(own.standard[held].all()) for file, held in _procedures_by_file(run).items()}
    return {file for file in is_standard if is_standard[file]}


def _files_of_own_owners(run: Run) -> Iterator[str]:
    """Yield the files whose variables are owners. Such a file may have no procedure that allocates."""
    for *_, snapshot in snapshot_series(run).values():
        named = {owner.rpartition(" in ")[2] for owner, holding in holdings(run, snapshot).items() if holding.is_own}
        yield from (file for file in own_files(run, snapshot, _TOP_LEVEL) if short_file(file) in named)


def _procedures_by_file(run: Run) -> dict[str, list[int]]:
    held = defaultdict(list)
    for procedure, src in enumerate(procedures(run).src):
        if span := parse_source(src):
            held[span.file].append(procedure)
    in_lines = "SELECT DISTINCT file, procedure FROM private.lines WHERE number > 0 AND file IS NOT NULL"
    for file, procedure in rows(run, in_lines):
        held[file].append(procedure)
    return held
