"""Compiled kernels give what their source gives when it is interpreted, whatever the bytes.

The compiled ones check every index, so a read outside a buffer would raise here.
"""

import random
import runpy

import numpy as np
import pytest

from tests.damage import damaged
from tests.support import EXAMPLES, GHC, SAMPLES
from viewer.data import kernels
from viewer.data.importers.ghc.eventlog.header import read_header
from viewer.data.kernels import (
    eventlog_collections,
    eventlog_framing,
    eventlog_threads,
    heaptrack_events,
    jvm_log_lines,
)

EVENTLOGS = [*sorted(EXAMPLES.rglob("*.eventlog")), *sorted(SAMPLES.rglob("*.eventlog"))]
EVENTLOGS.remove(SAMPLES / "reports/after-upload.eventlog")  # Its header is refused before any kernel runs.
needs_a_compiler = pytest.mark.skipif(not kernels.all_compiled(), reason="the kernels are not compiled")
COMPILED = vars(eventlog_framing) | vars(eventlog_collections) | vars(eventlog_threads)
INTERPRETED = {name: value for source in kernels.sources() for name, value in runpy.run_path(source).items()}


def everything_found(kernel, sizes, data):
    table = np.full(1 << 16, -1, np.int32)
    table[list(sizes)] = list(sizes.values())
    walker, pairer = kernel["Walker"](table.data, 167 in sizes, 0), kernel["Pairer"](table.data)
    scheduler = kernel["Scheduler"](table.data)
    columns = [np.empty(len(data) // 10 + 1, kind) for kind in (np.int32, np.uint16, np.uint16)]
    count = walker.walk(data, True, *(column.data for column in columns))
    events = [column[:count].data for column in columns]
    return [
        [walker.offset, walker.finished, walker.lost, walker.tears, walker.first_tear, walker.skips, walker.first_skip],
        *(column[:count] for column in columns),
        *pairer.read(data, *events),
        pairer.finish(),
        scheduler.read(data, *events),
        scheduler.threads.intervals(),
        scheduler.capabilities.intervals(),
    ]


def assert_both_agree(sizes, data):
    np.testing.assert_equal(everything_found(COMPILED, sizes, data), everything_found(INTERPRETED, sizes, data))


def split(path):
    sizes, start = read_header(data := path.read_bytes())
    return sizes, data[start:]


@needs_a_compiler
@pytest.mark.parametrize("path", EVENTLOGS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_both_builds_agree_on_whole_and_damaged_files(path):
    sizes, data = split(path)
    assert_both_agree(sizes, data)
    for seed in range(3):
        assert_both_agree(sizes, damaged(data[:40_000], random.Random(seed)))


@needs_a_compiler
@pytest.mark.parametrize("seed", range(20))
def test_both_builds_agree_when_the_header_lies_about_sizes(seed):
    chance, (sizes, data) = random.Random(seed), split(GHC / "workers-timeprof.eventlog")
    sizes |= {event: chance.choice([0, 1, 5, 300, 0xFFFF]) for event in chance.sample([1, 2, 9, 18, 49, 51, 53], 2)}
    assert_both_agree(sizes, data[: chance.randrange(len(data))])


@needs_a_compiler
@pytest.mark.parametrize("seed", range(10))
def test_both_builds_split_a_damaged_jvm_log_alike(seed):
    text = damaged((SAMPLES / "jvm/unified/21-g1-decorators-all.log").read_bytes(), random.Random(seed)) + b"[1\nGC(\n"
    interpreted = runpy.run_path(kernels.sources()[0].with_name("jvm_log_lines.py"))["Splitter"]
    np.testing.assert_equal(jvm_log_lines.Splitter(text).split(), interpreted(text).split())


@needs_a_compiler
@pytest.mark.parametrize("seed", range(6))
def test_both_builds_replay_a_damaged_heaptrack_file_alike(seed):
    def replayed(kernel):
        letters, numbers, seconds = kernel["split_lines"](text)
        kinds, stacks = np.array([[16.0 * kind, kind % 3, 0] for kind in range(8)]), np.zeros(3 * 8)
        ledger = kernel["Ledger"]()
        ledger.load(letters.data, numbers.data, kinds.ravel().data, stacks.data)
        ledger.replay(0, len(letters))
        return letters, numbers, seconds, kinds, stacks, ledger.peak_live, ledger.unmatched

    text = damaged((SAMPLES / "heaptrack/sessions.txt").read_bytes()[:5000], random.Random(seed)) + b"\n+\na 1 \n"
    interpreted = runpy.run_path(kernels.sources()[0].with_name("heaptrack_events.py"))
    np.testing.assert_equal(replayed(vars(heaptrack_events)), replayed(interpreted))


def test_an_edited_kernel_is_not_run_from_its_old_build(tmp_path, monkeypatch):
    monkeypatch.delenv("HEAPGLASS_INTERPRETED", raising=False)
    (source := tmp_path / "loop.py").write_text("a = 1")
    kernels.compiled_file(source).touch()
    assert kernels.runs_compiled(source)
    source.write_text("a = 2")
    assert not kernels.runs_compiled(source)


def test_an_interpreted_build_says_so_and_warns_before_a_large_file(heapglass, monkeypatch):
    def is_advised():
        return "C compiler" in heapglass("summary", GHC / "workers.eventlog")[2]

    monkeypatch.setenv("HEAPGLASS_INTERPRETED", "1")
    assert ("interpreted" in heapglass("--version")[1], is_advised()) == (True, False)
    monkeypatch.setattr(kernels, "LARGE_FILE_BYTES", 100_000)
    assert is_advised()
