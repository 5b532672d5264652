"""Flight recordings. The figures of real ones are sums over what the JDK's own `jfr print` says of them."""

import lzma
import random
import runpy
import struct

import pytest

from tests.flight_recording import POOLS, START, TYPES, allocation, chunk, event, numbers, record, string, type_id
from tests.support import EXAMPLES, SAMPLES, one, problems, rows
from viewer.data import ProfileError, kernels, load
from viewer.data.importers.jvm.jfr import chunks, samples

JFR = SAMPLES / "jvm/jfr"
SHOP = EXAMPLES / "jvm/shop.jfr"
ALLOCATIONS = "SELECT time, procedure_name, type, size, thread FROM allocations ORDER BY ALL"


def unpacked(name):
    return lzma.decompress((JFR / f"{name}.jfr.xz").read_bytes())


def split(data):
    size = struct.unpack_from(">q", data, 8)[0]
    return [data[:size], *(split(data[size:]) if size < len(data) else [])]


@pytest.mark.parametrize(
    ("name", "pauses", "peak", "allocated", "ticks"),
    [
        ("8-parallel-profile", (54, 50, 4, 9.878718499), 53_833_128, 233_805_480, 22),
        ("17-g1-hog-both", (18, 18, 0, 0.867238249), 43_004_800, 710_774_512, 90),  # both families of events
        ("21-g1-chunks", (10, 10, 0, 1.288227136), 86_034_168, 511_022_640, 44),
        ("25-zgc-default", (39, 0, 0, 0.001108061), 134_217_728, 561_009_360, 23),
    ],
)
def test_the_figures_are_those_of_the_jdks_own_reader(name, pauses, peak, allocated, ticks):
    with load(JFR / f"{name}.jfr.xz") as run:
        kinds = "count(*), countif(kind = 'minor'), countif(kind = 'major'), sum(duration)"
        assert one(run, f"SELECT {kinds} FROM pauses") == pytest.approx(pauses)
        assert one(run, "SELECT max(size) FROM heap WHERE measure = 'used'") == peak
        assert one(run, "SELECT sum(size), count(objects) FROM allocations") == (allocated, 0)
        assert one(run, "SELECT sum(bytes), sum(ticks), bool_and(estimated) FROM tree") == (allocated, ticks, True)
        assert problems(run) == []


def test_values_are_decoded_by_the_recordings_own_metadata(saved):
    events = (
        allocation(100),
        allocation(1 << 40, of_class=2, second=2, thread=2),
        allocation(5, of_class=-1 << 63, stack=2),
    )
    with load(saved(chunk(*events, allocation(9, of_class=77, second=3, thread=0, stack=0)))) as run:
        assert rows(run, ALLOCATIONS) == [
            (1, "app.Größe.make", "app.Größe", 100, 0),
            (1, "app.Größe.make", "app.名😀", 5, 0),
            (2, "app.Größe.make", "long[][]", 1 << 40, 1),
            (3, "(no stack)", None, 9, None),
        ]
        assert rows(run, "SELECT c.name, c.src, p.name FROM tree c JOIN tree p ON p.id = c.parent ORDER BY 3") == [
            ("app.Größe.make", "app/Größe.java:7", "(truncated)"),
            ("app.Größe.make", "app/Größe.java:7", "app.名😀.run"),
        ]
        assert problems(run) == []


def test_a_key_holds_for_one_chunk_only(saved):
    renamed = POOLS | {"jdk.types.Symbol": {1: string("app/Other")}}
    with load(saved(chunk(allocation(1)) + chunk(allocation(2), pools=renamed, start=START + 10))) as run:
        assert rows(run, "SELECT time, type FROM allocations ORDER BY 1") == [(1, "app.Größe"), (11, "app.Other")]


def test_no_secret_reaches_a_table_or_a_report_and_saving_warns(saved, heapglass, tmp_path):
    flags = string("-Xmx1g -Dtoken=SECRET -XX:OnError=SECRET -XX:+UseZGC") + string("/opt/app.jar --password SECRET")
    about = event("JVMInformation", numbers(0, START * 1000) + flags)
    variable = event("InitialEnvironmentVariable", numbers(0) + string("SECRET") + string("SECRET"))
    path = saved(chunk(about, variable, allocation(1)), "app.jfr")
    with load(path) as run:
        tables = rows(run, "SELECT table_name FROM duckdb_tables() WHERE schema_name = 'private'")
        everything = str([rows(run, f"FROM private.{table}") for (table,) in tables])
    assert "-Xmx1g -XX:+UseZGC" in everything
    assert "SECRET" not in everything
    assert "environment variables" in heapglass("save", path, "-o", tmp_path / "app.heapglass")[1]


@pytest.mark.parametrize(
    "lie",
    [
        event("ObjectAllocationSample", numbers(8, 1 << 62, 1, 1000, 1, 1)),  # an array's length
        event("ObjectAllocationSample", numbers(8, 0)),  # too short for its fields
        event("ObjectAllocationSample", numbers(8, 0, 1, 1 << 60, 1, 1)),  # its time
        record(1, numbers(0, 0, 0, 0, 1, type_id("jdk.types.Symbol"), 1 << 61)),  # a pool's count
        record(1, numbers(0, 0, 0, 0, 1, type_id("jdk.types.Symbol"), 1, 9, 3, 1 << 50)),  # a string's length
        numbers(1 << 55, 20),  # a record's size
        b"\0",
    ],
)
def test_a_count_or_size_that_cannot_be_costs_only_its_own_record(saved, lie):
    with load(saved(chunk(allocation(100), lie))) as run:
        assert rows(run, "SELECT procedure_name, size FROM allocations") == [("app.Größe.make", 100)]
        assert problems(run) == ["A chunk is damaged, so some of its events or names are lost."]


@pytest.mark.parametrize("fields", ["again:jdk.ObjectAllocationSample", "nothing:nothing[]"])
def test_a_type_that_holds_itself_or_nothing_is_refused(saved, fields):
    types = TYPES | {"jdk.ObjectAllocationSample": fields, "nothing": ""}
    with pytest.raises(ProfileError, match="is damaged in every chunk"):
        load(saved(chunk(allocation(1), types=types)))


def test_a_cut_recording_keeps_its_whole_chunks(saved):
    first, second, third, *_ = split(unpacked("21-g1-chunks"))
    with load(saved(first + second + third[:-1])) as run:
        assert one(run, "SELECT count(*), (SELECT sum(size) FROM allocations) FROM pauses") == (7, 348_588_504)
        assert "ends inside a chunk" in problems(run)[0]
    with pytest.raises(ProfileError, match="cut off in its first chunk"):
        load(saved(first[:-1]))


def test_the_chunk_of_a_killed_jvm_is_read():
    with load(JFR / "21-g1-killed.jfr.xz") as run:
        assert one(run, "SELECT sum(size) FROM allocations") == 265_863_544
        assert "still writing" in problems(run)[0]


def test_dumps_of_one_jvm_join_and_count_each_chunk_once(saved):
    parts = split(unpacked("21-g1-chunks"))
    files = (
        saved(b"".join(parts[1:]), "late.jfr"),
        saved(b"".join(parts[:2]), "early.jfr"),
        JFR / "25-zgc-default.jfr.xz",
    )
    with load(*files) as run:
        assert one(run, "SELECT count(*), (SELECT sum(size) FROM allocations) FROM pauses") == (10, 511_022_640)
        assert ["another execution" in problem for problem in problems(run)] == [True]


def test_counts_by_class_are_a_census_and_mark_their_pauses():
    with load(SHOP, siblings=False) as run:
        censuses = one(run, "SELECT count(DISTINCT sample) FROM census")
        assert rows(run, "SELECT scope, count(*) FROM pauses WHERE census GROUP BY 1") == [("Remark", censuses)]
        size, objects = one(run, "SELECT max(size), max(objects) FROM census WHERE name = 'shop.Session'")
        assert size == 112 * objects
        assert one(run, "SELECT DISTINCT label FROM census WHERE name = 'long[]'") == "[J"
        assert one(run, "SELECT count(*) FROM heap WHERE measure = 'resident'") > 0


@pytest.mark.skipif(not kernels.all_compiled(), reason="the kernels are not compiled")
@pytest.mark.parametrize("seed", range(12))
def test_both_builds_of_the_kernel_agree(saved, monkeypatch, seed):
    def everything_read():
        try:
            with load(path) as run:
                return rows(run, ALLOCATIONS), rows(run, "FROM pauses"), problems(run)
        except ProfileError as error:
            return str(error)

    whole = SHOP.read_bytes() if seed < 2 else chunk(*(allocation(1 << size, stack=size % 3) for size in range(60)))
    data, chance = bytearray(whole), random.Random(seed)
    for _ in range(seed):
        data[chance.randrange(68, struct.unpack_from(">q", whole, 24)[0])] = chance.choice(b"\0\1\4\x7f\x80\xff")
    path = saved(bytes(data))
    compiled, interpreted = (
        everything_read(),
        runpy.run_path(next(s for s in kernels.sources() if s.stem == "jfr_records")),
    )
    monkeypatch.setattr(chunks, "Decoder", interpreted["Decoder"])
    monkeypatch.setattr(samples, "distinct_rows", interpreted["distinct_rows"])
    assert everything_read() == compiled
