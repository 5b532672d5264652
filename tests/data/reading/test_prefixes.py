"""A log collector's prefix is found from where a format's own lines start."""

import re
from itertools import count

import pytest

from tests.damage import TEXT_SAMPLES
from tests.support import EXAMPLES, GHC, LEAK, SAMPLES
from viewer.data.importers import formats_with_signs_in
from viewer.data.loading.detect import detect
from viewer.data.reading import unpack
from viewer.data.reading.prefixes import Prefixes
from viewer.data.reading.source import Source

COLLECTORS = {
    "journal": lambda n: f"2026-12-25T10:48:{n % 60:02}+0000 host prog[{123 + n // 50}]: ",
    "syslog at a new year": lambda n: f"{'Dec 31' if n < 7 else 'Jan  1'} 10:48:01 host prog: ",
    "CI": lambda n: f"build\tRun tests\t2026-12-25T10:48:01.{n:07}Z ",
    "kubectl": lambda n: "[pod/app-7d9f/app] ",
    "BuildKit": lambda n: f"#12 {n / 7:.4g} ",
    "kernel": lambda n: f"[{n / 3:12.6f}] ",
    "levels": lambda n: f"10:48:01,{n % 1000:03} {'WARN' if n % 5 else 'DEBUG':5} [main] - ",
    "epoch": lambda n: f"{1798195463 + n} ",
    "grep": lambda n: "logs/out.txt:",
    "mail": lambda n: "> ",
}
LOGS = [
    LEAK / "tally.hp",
    GHC / "workers-nonmoving.gclog",
    GHC / "workers-n4.stats",
    EXAMPLES / "mercury/logscan.stderr.txt",
    SAMPLES / "xsb/v5.0/leak-indirection-vec.log",
    SAMPLES / "spidermonkey/gctimer/2011-06-leaky.dat",
    SAMPLES / "spidermonkey/detailed/sm102-timeslices.txt",
    SAMPLES / "spidermonkey/profile/sm102-timeslices.log",
]


def read_back(path, sample, collector, first=0):
    """Whether a sample, with prefixes from a line on, is its own format and text again. Its margin may go too."""
    lines = sample.read_bytes().splitlines()
    path.write_bytes(b"".join(collector(n).encode() * (n >= first) + line + b"\n" for n, line in enumerate(lines)))
    known = detect(path)
    assert known is detect(sample)
    read = [line for _, line in Source([path], line_start=known.line_start).lines()]
    assert [line.strip() for line in read] == [line.strip() for line in lines]
    margins = {len(line) - len(back) for line, back in zip(lines[first:], read[first:], strict=True) if back.strip()}
    return len(margins) == 1


@pytest.mark.parametrize("sample", TEXT_SAMPLES, ids=lambda path: path.name)
def test_any_collector_on_any_format(tmp_path, sample):
    for name in ("journal", "CI", "kubectl", "BuildKit", "mail"):
        assert read_back(tmp_path / "log", sample, COLLECTORS[name]), name


@pytest.mark.parametrize("sample", LOGS, ids=lambda path: path.name)
@pytest.mark.parametrize("share", [0, 0.6])
def test_odd_prefixes_that_may_start_part_way_down(tmp_path, sample, share):
    first = int(share * sample.read_bytes().count(b"\n"))
    for name, collector in COLLECTORS.items():
        assert read_back(tmp_path / "log", sample, collector, first), name


def test_a_prefix_that_starts_in_a_later_piece():
    prefixes, numbers = Prefixes(re.compile(rb"gc \d")), count()
    bare = b"".join(b"gc %d\n  detail\n" % next(numbers) for _ in range(9))
    assert prefixes.strip(bare) == bare
    assert prefixes.strip(re.sub(rb"(?m)^(?=.)", b"web | ", bare)) == bare


def test_lines_that_ran_together_teach_no_prefix():
    text = b"SAMPLE 1\nmain 5\nmain SAMPLE 2\nother 6\nSAMPLE 3\nmain 7\nSAMPLE 4\n"
    assert Prefixes(re.compile(rb"SAMPLE ")).strip(text) == text


def test_a_counter_before_some_lines_takes_no_column_from_others():
    text = b"".join(b"%d [Time: 1]\n10 20 words\ntotal\n" % n for n in range(9))
    assert Prefixes(re.compile(rb"\[Time")).strip(text) == text


@pytest.mark.parametrize("first", [0, 3, 6])
def test_a_prefix_is_found_where_the_formats_own_lines_are_rare(first):
    samples = [b"SAMPLE %d\n" % n + b"band 8\n" * 5000 for n in range(7)]
    text = b"".join(samples[:first]) + re.sub(rb"(?m)^(?=.)", b"web | ", b"".join(samples[first:]))
    assert Prefixes(re.compile(rb"SAMPLE ")).strip(text) == b"".join(samples)


@pytest.mark.parametrize("sample", ["v8/server.heapprofile", "spidermonkey/firefox/ff153-markers-trimmed.json"])
def test_a_line_that_is_longer_than_a_block_loses_nothing(sample, monkeypatch):
    path = SAMPLES / sample
    line_start = next(formats_with_signs_in(path.read_bytes(), binary=False)).line_start
    for block_bytes in range(1000, 1040):
        monkeypatch.setattr(unpack, "BLOCK_BYTES", block_bytes)
        assert Source([path], line_start=line_start).whole() == path.read_bytes()
