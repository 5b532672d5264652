"""What one file holds. This is all that an importer writes to."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, cast

from typing_extensions import TypeVar

from viewer.data.array_types import LineNumbers, NodeIds
from viewer.data.model.caveats import Caveats
from viewer.data.model.holding_paths import HoldingPath
from viewer.data.model.profile import Profile
from viewer.data.model.series import Series
from viewer.data.model.store import CounterKind, Procedure, Store
from viewer.data.model.track import Clock, Track
from viewer.data.model.tree import Tree
from viewer.data.reading import damage

_ROWS_PER_WRITE = 100_000

#: What an importer leaves for its runtime's linker. Each runtime has a class of its own for it.
Evidence = TypeVar("Evidence", covariant=True, default=object)
Found = TypeVar("Found", bound=Hashable)


@dataclass
class Problem:
    """Where one kind of damage was first met in a file, and how often."""

    path: str
    place: str | None
    unfinished: bool
    harmless: bool
    count: int = 0


class RowWriter:
    """Collects the rows of a line-by-line parser, and writes them as columns."""

    def __init__(self, store: Store, table: str, columns: list[str]) -> None:
        self._store, self._table, self._columns = store, table, columns
        self._rows: list[tuple[Any, ...]] = []

    def add(self, *values: Any) -> None:
        self._rows.append(values)
        if len(self._rows) >= _ROWS_PER_WRITE:
            self.flush()

    def flush(self) -> None:
        if self._rows:
            self._store.add(self._table, **dict(zip(self._columns, zip(*self._rows, strict=True), strict=True)))
            self._rows = []


class Recording(Generic[Evidence]):
    """Long tables stream into the store. The rest stays here, for linking to change or drop."""

    evidence: Evidence = cast(Any, None)  # until the importer sets it

    def __init__(self, store: Store, path: str, *, named: bool) -> None:
        self.store = store
        self.path = path
        self.named = named  # by the user, and not merely found beside such a file
        self.another_run = False  # than the first file's, so it is left out in whole or in part
        self.sources: list[tuple[str, str]] = []  # the path of each file that was read, and its format
        self.problems: dict[str, Problem] = {}
        self.notes: list[str] = []  # what was assumed or is approximate, though nothing is wrong
        self.metadata: dict[str, str] = {}  # program, command, version, date
        self.caveats: Caveats = {}
        self.lacks_end = False  # It is without what its runtime writes at an orderly exit, though no record is cut.
        self.tracks: list[Track] = []
        self.joined_tracks: list[Track] = []  # on which linking put its contents, if some are other files' tracks
        self.series: list[Series] = []
        self.tree: Tree | None = None
        self.profiles: list[Profile] = []  # their nodes are those of `tree`
        self.holding_paths: list[HoldingPath] = []
        #: Columns by their table's name. They wait here, since their `node` is one of `tree`.
        self.rows_at_nodes: dict[str, dict[str, Any]] = {}
        self.lookups: dict[Callable[[], Hashable], int] = {}  # the hash of what each found
        self._rows: list[RowWriter] = []

    @property
    def format_name(self) -> str:
        """The format of the first of `sources`. There must be one, so the file must not have been left out."""
        _path, name = self.sources[0]
        return name

    def look_up(self, find: Callable[[], Found]) -> Found:
        """Return what a function finds in other files. Following reads this file again when that changes."""
        self.lookups[find] = hash(found := find())
        return found

    def add_source(self, format_name: str, path: Path | None = None) -> None:
        """List a format in `sources`: of this file, or of another that was read with it."""
        source = (str(path or self.path), format_name)
        if source not in self.sources:
            self.sources.append(source)

    def problem(
        self,
        message: str,
        place: int | str | None = None,
        *,
        unfinished: bool = False,
        harmless: bool = False,
        count: int = 1,
    ) -> None:
        """Say what is lost or doubted, and what that does to the figures. Repeats of a message are counted.

        A number as `place` is a line. `unfinished` marks what a program that is still running would also cause.
        The file's sizes, pauses and totals become lower bounds, unless the problem is `harmless` to them.
        """
        where = f"line {place}" if isinstance(place, int) else place
        self.problems.setdefault(message, Problem(self.path, where, unfinished, harmless)).count += count

    def problem_at(self, message: str, lines: LineNumbers, *, unfinished: bool = False, harmless: bool = False) -> None:
        """List a problem that each of these lines has, if there are any."""
        if len(lines):
            self.problem(message, int(lines.min()), unfinished=unfinished, harmless=harmless, count=len(lines))

    def track(self, name: str, clock: Clock, **details: Any) -> Track:
        self.tracks.append(track := Track(next(self.store.track_ids), name, clock, **details))
        return track

    def new_series(self, track: Track, breakdown: str, unit: str, **details: Any) -> Series:
        series = Series(self.store, next(self.store.series_ids), track, self.path, breakdown, unit, **details)
        self.series.append(series)
        return series

    def procedure(self, name: str, module: str | None = None, src: str | None = None, label: str | None = None) -> int:
        """Return the id of a procedure, the same in all files of the run. `src` is FILE:LINE, and may go on."""
        return self.store.procedures[Procedure(name, label or name, module, src)]

    def counter(self, name: str, unit: str | None, topic: str, *, adds: bool) -> int:
        """Return the id of a counter. One topic makes one chart; over a range, values are summed if it `adds`."""
        return self.store.counter_kinds[CounterKind(name, unit, topic, adds)]

    def rows(self, table: str, columns: str) -> RowWriter:
        """Return a writer for the blank-separated `columns` of a table. For arrays, use `store.add`."""
        self._rows.append(rows := RowWriter(self.store, table, columns.split()))
        return rows

    def move_nodes(self, moved: NodeIds) -> None:
        """Point the bands and costs at the nodes of another tree. What moves to -1 has no node there."""
        for band in (band for series in self.series for band in series.bands):
            if band.node is not None:
                band.node = int(moved[band.node]) if moved[band.node] >= 0 else None
        for profile in (profile for profile in self.profiles if "node" in profile.rows):
            nodes = profile.rows["node"] = moved[profile.rows["node"]]
            profile.rows = {name: values[nodes >= 0] for name, values in profile.rows.items()}
        for columns in self.rows_at_nodes.values():
            columns["node"] = moved[columns["node"]]

    def flush(self) -> None:
        for rows in self._rows:
            rows.flush()
        for series in self.series:
            series.flush()

    def leave_out(self, reason: str | None) -> None:
        """Take this file out of the run, with a notice unless `reason` is None."""
        self.sources, self.tracks, self.series, self.notes = [], [], [], []
        self.tree, self.profiles, self.metadata, self.caveats = None, [], {}, {}
        # Damage to its packing says that the run lacks something.
        self.problems = {text: problem for text, problem in self.problems.items() if damage.is_of_packing(text)}
        self.holding_paths, self.joined_tracks, self.rows_at_nodes = [], [], {}
        if reason:
            self.problem(f"Left out: {reason}")
