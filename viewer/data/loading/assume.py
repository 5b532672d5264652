"""Turn words, cells and megacycles into bytes and seconds, given a word size or a clock rate."""

import shutil
from contextlib import closing

from viewer.data.model.store import Store
from viewer.data.run import Run
from viewer.data.run_database import DATABASE, RunDatabase, connect

_IN_WORDS = "IN ('words', 'cells')"


def apply_assumptions(store: Store, word_size: int | None, clock_mhz: float | None) -> None:
    if word_size and _scale_to_bytes(store, word_size):
        store.add("metadata", name="word_size", value=str(word_size))
        store.add("notes", text=f"Sizes in bytes assume a word of {word_size} bytes; the files record words or cells.")
    if clock_mhz:
        _assume_clock_rate(store, clock_mhz)


def copy_in_bytes(run: Run, word_size: int) -> Run:
    """Return a copy of a run, with the same ids, in which words and cells are bytes. It is closed with the run."""
    memory_limit = run.database.memory_limit
    folder = run.database.folder / "in-bytes"
    folder.mkdir()
    shutil.copyfile(run.database.folder / DATABASE, folder / DATABASE)
    with closing(Store(folder, connect(folder, memory_limit, read_only=False))) as store:
        if _scale_to_bytes(store, word_size):
            store.add("metadata", name="shown_word_size", value=str(word_size))
        store.commit()
    copy = Run(RunDatabase(folder, memory_limit), run.runtime_named)
    run.derived_runs.append(copy)
    return copy


def _scale(store: Store, table: str, columns: str, factor: float, where: str) -> None:
    changes = ", ".join(f"{column} = {column} * $1" for column in columns.split())
    store.execute(f"UPDATE private.{table} SET {changes} WHERE {where}", factor)


def _scale_to_bytes(store: Store, size: int) -> bool:
    """Multiply all words and cells by the word size, and return whether there were any."""
    [(needed,)] = store.rows(
        f"""SELECT EXISTS (FROM private.tracks WHERE size_unit {_IN_WORDS})
            OR EXISTS (FROM private.series WHERE unit {_IN_WORDS})
            OR EXISTS (FROM private.counter_kinds WHERE unit {_IN_WORDS})
            OR EXISTS (FROM private.profiles WHERE 'words' IN columns)"""
    )
    if not needed:
        return False
    tracks = f"track IN (SELECT track FROM private.tracks WHERE size_unit {_IN_WORDS})"
    _scale(store, "pauses", "before live copied reclaimed", size, tracks)
    _scale(store, "heap", "live used reserved allocated slop fragmentation returned", size, tracks)
    series = f"series IN (SELECT series FROM private.series WHERE unit {_IN_WORDS})"
    _scale(store, "sizes", "size", size, series)
    _scale(store, "cutoffs", "size", size, series)
    counters = f"counter IN (SELECT counter FROM private.counter_kinds WHERE unit {_IN_WORDS})"
    _scale(store, "counters", "value", size, counters)
    for table, unit in (("tracks", "size_unit"), ("series", "unit"), ("counter_kinds", "unit")):
        store.execute(f"UPDATE private.{table} SET {unit} = 'bytes' WHERE {unit} {_IN_WORDS}")
    in_words = "profile IN (SELECT profile FROM private.profiles WHERE 'words' IN columns)"
    store.execute(f"UPDATE private.costs SET bytes = words * $1, total_bytes = total_words * $1 WHERE {in_words}", size)
    for bytes_column, words_column in (("bytes", "words"), ("total_bytes", "total_words")):
        store.execute(
            "UPDATE private.profiles SET columns = columns || [?] WHERE ? IN columns", bytes_column, words_column
        )
    return True


def _assume_clock_rate(store: Store, megahertz: float) -> None:
    in_cycles = "SELECT track FROM private.tracks WHERE pause_unit = 'megacycles'"
    if not store.rows(in_cycles):
        return
    timed = f"track IN ({in_cycles} AND clock <> 'count')"
    _scale(store, "pauses", "duration wait budget", 1 / megahertz, f"track IN ({in_cycles})")
    _scale(store, "phases", "duration", 1 / megahertz, f"track IN ({in_cycles})")
    for table, column in (("pauses", "start"), ("heap", "time"), ("counters", "time"), ("tracks", "stop")):
        _scale(store, table, column, 1 / megahertz, timed)
    store.execute("UPDATE private.tracks SET pause_unit = 'seconds'")
    store.add("metadata", name="clock_mhz", value=f"{megahertz:g}")
    store.add("notes", text=f"Times assume a clock rate of {megahertz:g} MHz; the file records megacycles.")
