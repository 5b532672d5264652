"""Harmless ways to save a file again change nothing."""

import bz2
import gzip
import lzma
import re
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.damage import TEXT_SAMPLES
from tests.support import LEAK, load_in_memory, one, problems, rows
from tests.systems import needs_any_name
from viewer.data import load
from viewer.data.reading.unpack import zstd

VIEWS = ("pauses", "heap", "phases", "tree", "totals", "periods", "procedure_allocations", "calls", "counters")


def contents(path):
    with load_in_memory(path) as run:
        census = rows(run, "SELECT sample, time, name, size FROM census ORDER BY ALL")
        return [census, problems(run), *(rows(run, f"FROM {view} ORDER BY ALL") for view in VIEWS)]


def each_line(prefix, suffix=b""):
    return lambda data: b"".join(prefix + line + suffix + b"\n" for line in data.removesuffix(b"\n").split(b"\n"))


def as_text(encoding, mark=""):
    return lambda data: (mark + data.decode()).encode(encoding)


EDITS = {
    "title and trailer": lambda data: b"Results of the nightly run\n\n" + data + b"\n\nall done\n",
    "tabs to spaces": lambda data: data.expandtabs(),
}
CAPTURES = {
    "colour codes": each_line(b"\x1b[31m", b"\x1b[0m"),
    "CI stamps": each_line(b"2024-05-14T09:15:58.0029954Z "),
    "bracketed stamps": each_line(b"[09:15:58] "),
    "compose prefix": each_line(b"web-1  | "),
    "journal": each_line(b"2026-12-25T10:48:01+0000 host prog[123]: "),
    "BuildKit": each_line(b"#12 3.456 "),
}
LINE_ENDS = {"CRLF": lambda data: data.replace(b"\n", b"\r\n"), "CR": lambda data: data.replace(b"\n", b"\r")}
ENCODINGS = {
    "BOM": as_text("utf-8", "\ufeff"),
    "UTF-16": as_text("utf-16-le", "\ufeff"),
    "UTF-16 big-endian": as_text("utf-16-be", "\ufeff"),
    "UTF-16 without a mark": as_text("utf-16-le"),
    "UTF-16 big-endian without a mark": as_text("utf-16-be"),
}
PACKINGS = {"gzip": gzip.compress, "bzip2": bz2.compress, "xz": lzma.compress, "zstd": zstd.compress}
STAGES = (EDITS, CAPTURES, LINE_ENDS, ENCODINGS, PACKINGS)
EVERY_WAY = {name: way for stage in STAGES for name, way in stage.items()}


@cache
def clean(sample, folder):
    """Under another name, so that a file of a set is read alone."""
    (path := folder / f"clean-{TEXT_SAMPLES.index(sample)}").mkdir()
    (path / "profile").write_bytes(sample.read_bytes())
    return contents(path / "profile")


@pytest.mark.parametrize("sample", TEXT_SAMPLES, ids=lambda path: path.name)
@settings(max_examples=4)
@given(ways=st.tuples(*(st.sampled_from([*stage, None]) for stage in STAGES)))
def test_any_mix_of_ways_gives_the_same_rows(tmp_path_factory, sample, ways):
    data = sample.read_bytes()
    for way in filter(None, ways):
        data = EVERY_WAY[way](data)
    (path := tmp_path_factory.mktemp("resaved") / "profile").write_bytes(data)
    assert contents(path) == clean(sample, tmp_path_factory.getbasetemp())


@pytest.mark.parametrize("way", EVERY_WAY)
def test_each_way_alone(write, tmp_path_factory, way):
    sample = LEAK / "tally.prof"
    assert contents(write("profile", EVERY_WAY[way](sample.read_bytes()))) == clean(
        sample, tmp_path_factory.getbasetemp()
    )


@pytest.mark.parametrize("name", ["tally.hp", "tally.prof", "tally.gclog"])
def test_decimal_commas(write, name):
    assert contents(write(name, re.sub(rb"(?<=\d)\.(?=\d)", b",", (LEAK / name).read_bytes()))) == contents(LEAK / name)


@pytest.mark.parametrize(
    "name",
    ["a[1].hp", "it's größe 合計", "-x", *(pytest.param(name, marks=needs_any_name) for name in ('"*"', "\udcff.hp"))],
)
def test_any_name_will_do(write, name):
    write("a1.hp", "not this one")
    with load(write(name, (LEAK / "tally.hp").read_bytes())) as run:
        assert one(run, "SELECT count(DISTINCT sample) FROM census") == 33


def test_megabytes_of_other_output_may_come_first(write):
    with load(write("out.txt", b"working on it\n" * 500_000 + (LEAK / "tally.gclog").read_bytes())) as run:
        assert one(run, "SELECT count(*) FROM pauses") == 1543


@pytest.mark.parametrize("packing", ["gzip", "xz", "zstd"])
def test_cut_compression_keeps_what_came_before(write, packing):
    packed = PACKINGS[packing]((LEAK / "tally.eventlog").read_bytes())
    with load(write("cut", packed[: len(packed) * 3 // 4])) as run:
        assert 100 < one(run, "SELECT count(*) FROM pauses") <= 1543
        assert "The compressed data is cut off or damaged; whatever followed is lost." in problems(run)


@pytest.mark.parametrize("packing", PACKINGS)
def test_joined_archives_keep_what_came_before_a_damaged_one(write, packing):
    data, pack = (LEAK / "tally.gclog").read_bytes(), PACKINGS[packing]
    with load(write("joined", pack(data[:5000]) + pack(data[5000:]) + pack(data)[:12])) as run:
        assert one(run, "SELECT count(*) FROM pauses") == 1543
        assert problems(run) == ["The compressed data is cut off or damaged; whatever followed is lost."]


def test_damage_inside_a_zstd_frame_keeps_the_blocks_before_it(write):
    data, packer = (LEAK / "tally.gclog").read_bytes(), zstd.ZstdCompressor()
    with load(write("damaged", packer.compress(data[: len(data) // 2], packer.FLUSH_BLOCK) + b"\xff" * 50)) as run:
        assert 500 < one(run, "SELECT count(*) FROM pauses") < 800
        assert "The compressed data is cut off or damaged; whatever followed is lost." in problems(run)


def test_utf_16_that_starts_with_no_ascii_and_ends_inside_a_character(write):
    text = "\ufeff" + "合計🎉" * 40 + "\n" + (LEAK / "tally.gclog").read_text()
    with load(write("cut", text.encode("utf-16-le")[:-1])) as run:
        assert one(run, "SELECT count(*) FROM pauses") == 1543
