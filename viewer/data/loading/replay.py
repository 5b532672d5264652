"""Keep the import of a file that has not changed, while a run is followed.

An importer's work is its recordings and what it did to the store: the rows that it added, the ids that it took and
the files of its graphs. That is done to the next store too, if that has so far given out exactly the same ids.
"""

import io
import os
import pickle
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, cast

from viewer.data.loading.files import Input
from viewer.data.model.recording import Recording
from viewer.data.model.store import Store
from viewer.data.reading.memo import Memo

Recordings = dict[str, Recording[Any]]
_GRAPH_FILES = "graph-*"


@dataclass
class _KeptImport:
    """What reading one input did."""

    pickled: bytes  # its recordings and its rows, since linking changes the originals
    new_keys: list[list[Hashable]]  # of each of the store's interners
    next_ids: tuple[int, ...]
    graph_files: list[Path]  # in the folder of the latest run, which is open until the next one is ready
    lookups: dict[Callable[[], Hashable], int]  # the hash of what each found


class Replayer:
    """Reads the inputs of one import into its store, or replays what an earlier import has kept of them."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._key_counts = [0 for _ in store.interners]
        self._hash_of_keys = 0

    def read(self, given: Input, read_anew: Callable[[], Recordings]) -> Recordings:
        """Return the recordings of an input."""
        memo, known = Memo.current, given.format
        if not (memo and known and (known.snapshot or known.is_written_whole)):
            return read_anew()
        self._take_new_keys()
        states = tuple(map(_state, given.files))
        key = known, given.shown, given.named, states, self._hash_of_keys, self._store.next_ids
        kept: _KeptImport | None = memo.get(key)
        if kept and _still_holds(kept):
            return self._replay(kept)
        earlier_files = set(self._store.folder.glob(_GRAPH_FILES))
        with self._store.journal() as rows:
            recordings = read_anew()
        lookups = [lookup for recording in recordings.values() for lookup in recording.lookups.items()]
        kept = _KeptImport(
            pickled=self._pickled((recordings, rows)),
            new_keys=self._take_new_keys(),
            next_ids=self._store.next_ids,
            graph_files=list(set(self._store.folder.glob(_GRAPH_FILES)) - earlier_files),
            lookups=dict(lookups),
        )
        memo.keep(key, kept)
        return recordings

    def _take_new_keys(self) -> list[list[Hashable]]:
        """Return what each interner has gained since the last call, and add that to the hash of all keys."""
        interners = self._store.interners
        new_keys = [list(islice(keys, count, None)) for keys, count in zip(interners, self._key_counts, strict=True)]
        self._key_counts = list(map(len, interners))
        self._hash_of_keys = hash((self._hash_of_keys, *map(tuple, new_keys)))
        return new_keys

    def _replay(self, kept: _KeptImport) -> Recordings:
        store = self._store
        for interner, keys in zip(store.interners, kept.new_keys, strict=True):
            interner.update(zip(keys, range(len(interner), len(interner) + len(keys)), strict=True))
        self._take_new_keys()
        store.next_ids = kept.next_ids
        for file in kept.graph_files:
            os.link(file, store.folder / file.name)
        kept.graph_files = [store.folder / file.name for file in kept.graph_files]
        recordings, rows = _Unpickler(io.BytesIO(kept.pickled), store).load()
        for table, columns in rows:
            store.add(table, **columns)
        return cast(Recordings, recordings)

    def _pickled(self, value: object) -> bytes:
        _Pickler(file := io.BytesIO(), self._store).dump(value)
        return file.getvalue()


def _state(path: Path) -> Hashable:
    """Return what differs once a file has been written to or replaced."""
    status = path.stat()
    return path, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def _still_holds(kept: _KeptImport) -> bool:
    has_graphs = all(file.exists() for file in kept.graph_files)
    return has_graphs and all(hash(look_up()) == found for look_up, found in kept.lookups.items())


class _Pickler(pickle.Pickler):
    """Leaves out the store and its interners."""

    def __init__(self, file: io.BytesIO, store: Store) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._places = {id(part): place for place, part in enumerate([store, *store.interners])}

    def persistent_id(self, value: object) -> int | None:
        return self._places.get(id(value))


class _Unpickler(pickle.Unpickler):
    """Puts another store in their place."""

    def __init__(self, file: io.BytesIO, store: Store) -> None:
        super().__init__(file)
        self._parts = [store, *store.interners]

    def persistent_load(self, place: int) -> object:
        return self._parts[place]
