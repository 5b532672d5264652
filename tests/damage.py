"""A sample of every format, and ways to damage them: for the property tests and for `scripts/fuzz`."""

import io

from tests.support import EXAMPLES, GHC, LEAK, SAMPLES, load_in_memory
from viewer.data import ProfileError
from viewer.data.analysis.selection import Selection
from viewer.export.summary import summary_json
from viewer.export.tables import write_csv
from viewer.views.registry import VIEWS

MONKEY = SAMPLES / "spidermonkey"
TEXT_SAMPLES = [
    SAMPLES / "jvm/histogram/8-jmap.histo",
    LEAK / "tally.hp",
    GHC / "phases-hr.hp",
    LEAK / "tally.prof",
    GHC / "phases-hc.prof",
    GHC / "names-json.prof",
    GHC / "workers-nonmoving.gclog",
    GHC / "names-hy.stats",
    GHC / "workers-n4.stats",
    GHC / "workers-oneline.stats",
    SAMPLES / "massif/massif.out.fixed",
    EXAMPLES / "mercury/logscan.stderr.txt",
    EXAMPLES / "mercury/Prof.Snapshots",
    EXAMPLES / "mercury/Prof.CallPair",
    EXAMPLES / "mercury/Prof.MemoryWords",
    SAMPLES / "mercury/tiny.mprof-c-m.txt",
    SAMPLES / "mercury/tiny.mprof-s.txt",
    SAMPLES / "xsb/v5.0/leak-indirection-vec.log",
    MONKEY / "gctimer/2011-06-leaky.dat",
    MONKEY / "gctimer/2011-06-three-numbers-with-output.txt",
    MONKEY / "testpilot/gcinfo.csv",
    MONKEY / "testpilot/gcinfo.json",
    MONKEY / "arena/js185-gcmeter-three-dumps.txt",
    MONKEY / "arena/js185-conservative-roots.txt",
    MONKEY / "detailed/sm102-timeslices.txt",
    MONKEY / "profile/sm102-timeslices.log",
    MONKEY / "firefox/ff153-markers-trimmed.json",
    MONKEY / "census/sm102-leaky-nested.json",
    SAMPLES / "jvm/unified/25-g1-start.log",
    SAMPLES / "jvm/unified/17-zgc-start.log",
    SAMPLES / "jvm/legacy/8-cms-details.log",
    SAMPLES / "jvm/legacy/8-g1-plain.log",
    SAMPLES / "v8/snapshots/owners.heapsnapshot",
    SAMPLES / "v8/server.heapprofile",
    SAMPLES / "v8/oom.log",
    SAMPLES / "v8/nvp-12-24-26.log",
    SAMPLES / "go/hog.heap.txt",
    SAMPLES / "go/waiting/counts.txt",
    SAMPLES / "go/waiting/stacks.txt",
    SAMPLES / "go/limit.gctrace.log",
]
EVENTLOGS = [
    GHC / f"{name}.eventlog" for name in ("phases-hi", "names", "workers-nonmoving", "phases-ticky", "phases-hb")
]
HEAP_DUMP = SAMPLES / "jvm/hprof/tiny.hprof"
HEAPTRACK = SAMPLES / "heaptrack/sessions.txt"  # It is written compressed, so no log collector ever sees its text.
PYTHON_SAMPLES = [SAMPLES / "python/version-1.pyheap", SAMPLES / "python/dumps/heap-2.tracemalloc"]
EVERY_SAMPLE = [
    *TEXT_SAMPLES,
    *EVENTLOGS,
    *PYTHON_SAMPLES,
    HEAP_DUMP,
    HEAPTRACK,
    EXAMPLES / "jvm/shop.jfr",
    SAMPLES / "go/hog.pb",
]
_ODD_PIECES = [
    b"\0",
    b"\xff",
    b"\n",
    b" ",
    b"-",
    b"9" * 30,
    b"0",
    b".",
    b",",
    b'"',
    b"{",
    b"}",
    b"1e999",
    b"nan",
    b"\t",
    b"(",
]


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice((1, 1, 2, 5, 20))):
        at, length = chance.randrange(len(data) + 1), chance.choice((0, 1, 1, 2, 8, 100, 1000))
        elsewhere = chance.randrange(len(data) + 1)
        pieces = (chance.randbytes(length), b"", chance.choice(_ODD_PIECES), data[elsewhere : elsewhere + length])
        data[at : at + length] = chance.choice(pieces)
    return bytes(data)


def opens_or_is_refused(path):
    """Show every view of a file. Returns whether it opened; anything but a refusal is raised."""
    try:
        run = load_in_memory(path)
    except ProfileError as error:
        assert path.name in str(error)
        return False
    with run:
        summary_json(run)
        for view in VIEWS.values():
            if (table := view.content(run, Selection()).exported()) is not None:
                write_csv(io.StringIO(), table, table.rows()[:50])
    return True
