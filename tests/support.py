"""Paths of the sample files, and short ways to ask a run."""

import csv
import os
import struct
import subprocess
import tarfile
from pathlib import Path

from tests.warm import warm_python
from viewer.data import load
from viewer.data.findings.ranking import findings
from viewer.data.loading.load import Options, open_run

SAMPLES = Path(__file__).parent / "samples"
EXAMPLES = Path(__file__).parent.parent / "resources" / "examples"
LEAK = EXAMPLES / "ghc"
FIXED = SAMPLES / "ghc" / "fixed"
FAULTS = SAMPLES / "faults"
SWEEP = SAMPLES / "sweep"
SAVED = SAMPLES / "released" / "version-1.heapglass"
RECORDED = SAMPLES / "released" / "process-1"
GHC = SAMPLES / "ghc" / "9.10.3"
DEMO = [str(LEAK / "tally.eventlog"), str(LEAK / "tally-json.hp")]


def findings_of(*paths, **options):
    with load(*paths, **options) as run:
        return findings(run)


def alone(*words, **more):
    """Runs a command in a process of its own, with no display."""
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    env = {key: value for key, value in os.environ.items() if key not in hidden}
    command = [warm_python(), "-m", "viewer", *map(str, words)]
    return subprocess.run(
        command, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | more, env=env, check=False
    )


def load_in_memory(path):
    """What `summary` does, which is quicker than `load` where a test opens hundreds of files."""
    return open_run([str(path)], Options(siblings=False), in_memory=True)


def finds(rule, *paths):
    """Whether one rule has a finding on these files."""
    with open_run(list(map(str, paths)), Options(siblings=False), in_memory=True) as run:
        return any(rule(run))


def unpacked(archive, folder):
    """Extracts a sample's tar file, and gives its files."""
    with tarfile.open(archive) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)  # It came with Python 3.11.4.
        files.extractall(folder)
    return sorted(path for path in folder.rglob("*") if path.is_file())


def records(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def rows(run, query):
    return run.sql(query).fetchall()


def one(run, query):
    """The only row of a query, or its only value."""
    [row] = rows(run, query)
    return row[0] if len(row) == 1 else row


def problems(run):
    return [message for (message,) in rows(run, "SELECT message FROM problems")]


def heap_profile(samples, flags="-hy"):
    """The text of a .hp, from a {label: bytes} for each tenth of a second."""
    lines = [f'JOB "prog +RTS {flags}"', 'DATE "Fri Dec 25 10:48 2026"', 'SAMPLE_UNIT "seconds"', 'VALUE_UNIT "bytes"']
    for tenths, bands in enumerate([{}, *samples, {}]):
        time = f"{tenths / 10:.6f}"
        lines += [
            f"BEGIN_SAMPLE {time}",
            *(f"{label}\t{int(size)}" for label, size in bands.items()),
            f"END_SAMPLE {time}",
        ]
    return "\n".join(lines) + "\n"


def report(stacks):
    """The text of a -P report, from (depth, name, bytes) for each row."""
    width = max(len(name) + depth for depth, name, _ in stacks) + 12
    lines = [
        "\tFri Dec 25 10:48 2026 Time and Allocation Profiling Report  (Final)\n\n\t   prog +RTS -P -RTS\n",
        f"\ttotal time  =  1.00 secs   ({len(stacks)} ticks @ 1000 us, 1 processor)",
        f"\ttotal alloc = {sum(size for *_, size in stacks):,} bytes  (excludes profiling overheads)\n",
        f"{'COST CENTRE':{width}}MODULE SRC no. entries %time %alloc %time %alloc ticks bytes\n",
    ]
    for number, (depth, name, size) in enumerate(stacks, 1):
        lines.append(
            f"{' ' * depth + name:{width}}Main Main.hs:{number}:1 {number} 1 0.0 0.0 0.0 0.0 {min(size, 1)} {size}"
        )
    return "\n".join(lines) + "\n"


def gc_log(collections):
    """The text of a -S log, from (allocated, live, pause, end, generation) for each row."""
    lines = ["    Alloc    Copied     Live     GC     GC      TOT      TOT  Page Flts"]
    for allocated, live, pause, end, generation in collections:
        times = f"{pause:6.3f} {pause:6.3f} {end:8.3f} {end:8.3f}"
        lines.append(f"{allocated:9} {live:9} {live:9} {times}    0    0  (Gen:  {generation})")
    return "\n".join(lines) + "\n"


def massif(sizes):
    """The text of a massif file, from the size at each snapshot."""
    lines = ["desc: (none)", "cmd: ./program", "time_unit: i"]
    for number, size in enumerate(sizes):
        lines += ["#-----------", f"snapshot={number}", "#-----------", f"time={number * 1000}", f"mem_heap_B={size}"]
        lines += ["mem_heap_extra_B=0", "mem_stacks_B=0", "heap_tree=detailed"]
        lines += [f"n{int(size > 0)}: {size} (heap allocation functions) malloc/new/new[], --alloc-fns, etc."]
        lines += [f" n0: {size} 0x1091B8: load (a.c:3)"] * (size > 0)
    return "\n".join(lines) + "\n"


def titled(table, title):
    return next(column for column in table.columns if column.title == title and column.shown)


def cell(table, name, title):
    """The value under a shown column, in the first row of that name."""
    row = next(row for row in table.rows() if table.columns[0].values[row] == name)
    return titled(table, title).values[row]


def names(table):
    return [table.columns[0].values[row] for row in table.rows(zero_cost=False)]


def eventlog(*events, sizes=()):
    """A file of (id, seconds, payload) events. Ids without a size are of variable length."""
    sizes = dict.fromkeys((event[0] for event in events), 0xFFFF) | dict(sizes)
    table = b"".join(b"etb\0" + struct.pack(">HHII", event, size, 0, 0) + b"ete\0" for event, size in sizes.items())
    body = b"".join(
        struct.pack(">HQ", event, round(time * 1e9))
        + (struct.pack(">H", len(data)) if sizes[event] == 0xFFFF else b"")
        + data
        for event, time, data in events
    )
    return b"hdrbhetb" + table + b"hetehdredatb" + body + b"\xff\xff"
