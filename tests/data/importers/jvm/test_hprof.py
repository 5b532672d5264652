"""JVM heap dumps: a real one of JDK 8, and small ones that are written here."""

import gzip
import lzma

import numpy as np
import pytest

from tests.heap_dump import BYTE, INT, LONG, NOON, REFERENCE, HeapDump, record, shop
from tests.support import SAMPLES, one, problems, rows
from viewer.data import ProfileError, load
from viewer.data.analysis.graph.holders import paths_to_type
from viewer.data.analysis.graph.paths import path_text
from viewer.data.analysis.graph.snapshots import snapshot_series
from viewer.data.loading.load import Options, import_into
from viewer.data.model.preview import Preview
from viewer.data.reading import unpack

SHAPES = SAMPLES / "jvm/hprof/shapes-8.hprof.xz"
TYPES = "SELECT name, objects, size, retained FROM retained_types ORDER BY name"


@pytest.fixture(scope="module")
def shapes():
    with load(SHAPES) as run:
        yield run


def last_graph(run):
    [series] = snapshot_series(run).values()
    return series[-1]


def path_to(run, name):
    paths = paths_to_type(run, last_graph(run), name)
    return path_text(paths.steps_to(paths.heaviest))


def figure(run, column, name):
    return one(run, f"SELECT {column} FROM retained_types WHERE name = '{name}'")


def log(*pauses, dated=True):
    """The text of a G1 log that starts at noon, from the end and the cause of each full collection."""
    lines = [(0.01, "Using G1")]
    lines += [(end, f"GC({at}) Pause Full ({cause}) 9M->6M(27M) 100.000ms") for at, (end, cause) in enumerate(pauses)]
    return "".join(
        f"[2027-01-01T13:00:{end:06.3f}+0100]" * dated + f"[{end:.3f}s][info][gc] {text}\n" for end, text in lines
    )


@pytest.mark.parametrize(
    ("name", "objects", "size", "retained"),
    [
        ("Empty", 100, 1600, 1600),
        ("Mixed", 100, 4800, 4800),
        ("Leaf", 100, 3200, 3200),  # JDK 8 pads the fields of each of its three classes.
        ("SmallArrays", 100, 3200, 16_800),
        ("Link", 20_000, 320_000, 320_000),
        ("Left", 1, 16, 1032),  # It shares its payloads with Right.
        ("Weakly", 200, 3200, 9600),
        ("Softly", 200, 3200, 217_600),
        ("Finalized", 100, 1600, 103_200),
        ("OnStack", 1, 16, 50_032),
    ],
)
def test_a_real_dump_has_the_sizes_that_its_source_implies(shapes, name, objects, size, retained):
    assert figure(shapes, "objects, size, retained", f"shop.Shapes${name}") == (objects, size, retained)


def test_paths_start_at_a_static_field_or_a_thread(shapes):
    assert path_to(shapes, "shop.Shapes$Waste") == "shop.Shapes.KEPT → java.util.ArrayList → shop.Shapes$Waste"
    assert path_to(shapes, "shop.Shapes$OnStack") == 'thread "main"[local in Shapes.main] → shop.Shapes$OnStack'
    assert path_to(shapes, "shop.Shapes$SoftPayload").endswith("Softly.ref[soft] → shop.Shapes$SoftPayload")
    boxed = paths_to_type(shapes, last_graph(shapes), "shop.Shapes$Boxed")
    texts = {path_text(boxed.steps_to(row)) for row in np.flatnonzero(boxed.own_objects)}
    assert 'thread "main" → ThreadLocal Shapes.LOCAL → shop.Shapes$Boxed' in texts


def test_equal_strings_have_one_hash_and_a_text_on_request(shapes):
    query = "SELECT count(DISTINCT storage), min(object) FROM private.graph_strings GROUP BY hash ORDER BY 1 DESC"
    copies, string = rows(shapes, query)[0]
    graph = last_graph(shapes)
    assert copies in (1000, 1001)  # and the literal
    assert graph.confidential_text(int(graph["text"][string])) == "Springfield-upon-Sea"


@pytest.mark.parametrize(
    ("layout", "sizes"),
    [
        ({}, (24, 24, 32)),
        ({"reference": 8}, (24, 24, 40)),
        ({"reference": 8, "base": 24, "long_base": 24}, (32, 32, 48)),
        ({"base": 12}, (16, 16, 24)),
        ({"alignment": 32}, (32, 32, 32)),
        ({"reference": None, "id_bytes": 4}, (16, 16, 24)),
    ],
)
def test_sizes_follow_the_layout_of_the_jvm(write, layout, sizes):
    dump = HeapDump(**layout)
    dump.new(dump.new_class("Pair", next=REFERENCE, number=INT))
    dump.primitives(b"abc")
    dump.array(0, 0, 0)
    with load(write("a.hprof", dump.content())) as run:
        assert tuple(figure(run, "size", name) for name in ("Pair", "byte[]", "java.lang.Object[]")) == sizes
        assert any("defaults are assumed" in note for (note,) in rows(run, "FROM notes")) == ("id_bytes" in layout)


def test_a_soft_reference_holds_only_what_nothing_else_does(write):
    dump = HeapDump()
    soft = dump.new_class("java/lang/ref/SoftReference", superclass=dump.reference)
    weak = dump.new_class("java/lang/ref/WeakReference", superclass=dump.reference)
    shared, cached, lost = (dump.new(dump.new_class(name, number=LONG)) for name in ("Shared", "Cached", "Lost"))
    owner = dump.new(dump.new_class("Owner", held=REFERENCE), held=shared)
    references = dump.new(soft, referent=shared), dump.new(soft, referent=cached), dump.new(weak, referent=lost)
    dump.new_class("Main", statics=dict(zip("ABCD", (*references, dump.array(owner)), strict=True)))
    dump.primitives(bytes(60_000))
    with load(write("a.hprof", dump.content())) as run:
        assert [figure(run, "retained - size", name) for name in ("Owner", "java.lang.ref.SoftReference")] == [24, 24]
        assert figure(run, "retained - size", "java.lang.ref.WeakReference") == 0
        assert one(run, "FROM notes") == "a.hprof also counts 60.0 kB of objects that nothing keeps alive."


def test_one_object_keeps_its_class_loader_and_all_its_classes(write):
    dump = HeapDump()
    loader = dump.new(dump.new_class("server/AppLoader"))
    dump.new_class("app/Tables", loader=loader, statics={"DATA": dump.primitives(bytes(8000), LONG)})
    dump.new_class("server/Drivers", statics={"LAST": dump.new(dump.new_class("app/Driver", loader=loader))})
    with load(write("a.hprof", dump.content())) as run:
        assert figure(run, "retained", "app.Driver") == 16 + 16 + 2 * 120 + 8016
        assert path_to(run, "long[]") == "server.Drivers.LAST[class][loader][loaded class].DATA → long[]"


def test_threads_keep_their_stacks_and_arrays_their_slots(write):
    with load(write("a.hprof", shop(ran_out_of_memory=True))) as run:
        assert one(run, "SELECT name, ran_out_of_memory FROM private.graph_threads") == ("wörker-ł", True)
        assert rows(run, "SELECT procedure, file, line FROM private.graph_frames ORDER BY depth") == [
            ("java.lang.OutOfMemoryError.<init>", "java/lang/Source.java", None),
            ("shop.Registry.serve", "shop/Source.java", 12),
        ]
        depth, local = one(run, "SELECT depth, object FROM private.graph_locals")
        assert (depth, last_graph(run).type_name(local)) == (1, "shop.Request")
        assert one(run, "SELECT slots, filled FROM private.graph_arrays") == (5, 3)
        assert path_to(run, "shop.Session") == "shop.Registry.SESSIONS → java.util.HashMap → shop.Session"


@pytest.mark.parametrize("block_bytes", [31, 100])
def test_records_may_lie_across_blocks(write, monkeypatch, block_bytes):
    def read():
        with load(path) as run:
            return [rows(run, query) for query in (TYPES, "FROM private.graph_strings", "FROM private.texts")]

    path = write("a.hprof", shop(sessions=30, session_bytes=333))
    whole = read()
    monkeypatch.setattr(unpack, "BLOCK_BYTES", block_bytes)
    assert read() == whole


def test_a_cut_dump_gives_a_census_and_no_holders(write):
    data = lzma.decompress(SHAPES.read_bytes())
    with load(write("a.hprof", data[: len(data) * 9 // 10])) as run:
        assert one(run, "SELECT sum(objects) FROM census") > 20_000
        assert not rows(run, TYPES)
        assert "cut off" in problems(run)[0]
    with pytest.raises(ProfileError, match="cut off before its first object"):
        load(write("b.hprof", data[:1000]))


def test_a_segment_whose_length_was_never_filled_in_is_read_to_the_end(write):
    dump = HeapDump()
    dump.primitives(bytes(4), INT)
    heap, dump.heap = b"".join(dump.heap), []
    with load(write("a.hprof", dump.content().removesuffix(record(0x2C, b"")) + record(0x0C, b"") + heap)) as run:
        assert one(run, "SELECT objects FROM census WHERE name = 'int[]'") == 1
        assert "cut off" in problems(run)[0]


def test_a_count_that_overruns_its_segment_loses_only_that_segment(write):
    honest, huge = (count.to_bytes(4) + bytes([BYTE]) for count in (100, 2**32 - 1))
    with load(write("a.hprof", shop(sessions=30).replace(honest, huge, 1))) as run:
        assert 20 <= one(run, "SELECT objects FROM census WHERE name = 'shop.Session'") < 30
        assert one(run, "SELECT sum(size) FROM census") < 10_000
        assert "damaged" in problems(run)[0]


@pytest.mark.parametrize("dated", [True, False])
def test_dumps_stand_at_the_ends_of_their_pauses(write, dated):
    pauses = (4, "Heap Dump Initiated GC"), (9, "System.gc()"), (25, "Heap Dump Initiated GC")
    later, earlier = write("a.hprof", shop(9, date=NOON + 25)), write("b.hprof.gz", gzip.compress(shop(date=NOON + 4)))
    with load(later, earlier, write("gc.log", log(*pauses, dated=dated))) as run:
        census = rows(run, "SELECT time, objects FROM census WHERE name = 'shop.Session' ORDER BY sample")
        assert census == [(pytest.approx(4), 3), (pytest.approx(25), 9)]
        assert one(run, "SELECT count(*) FROM tracks") == 1
        assert rows(run, "SELECT census FROM pauses ORDER BY number") == [(True,), (False,), (True,)]


def test_a_dump_for_lack_of_memory_follows_the_last_full_collection(write):
    gc_log = write("gc.log", log((4, "G1 Compaction Pause"), (5, "G1 Compaction Pause"), dated=False))
    with load(write("a.hprof", shop(ran_out_of_memory=True)), gc_log) as run:
        assert one(run, "SELECT DISTINCT time FROM census") == pytest.approx(5)


@pytest.mark.parametrize(("date", "tracks"), [(NOON - 5, 2), (NOON + 60, 1), (NOON + 3600, 2)])
def test_a_dump_of_another_time_stays_off_the_axis_of_the_log(write, date, tracks):
    with load(write("a.hprof", shop(date=date)), write("gc.log", log((4, "System.gc()")))) as run:
        assert one(run, "SELECT count(*) FROM tracks") == tracks


def test_dumps_alone_are_a_series_by_their_dates_without_copies(write):
    first, second = shop(), shop(5, date=NOON + 90)
    with load(write("a.hprof", second), write("b.hprof", first), write("c.hprof.gz", gzip.compress(first))) as run:
        assert rows(run, "SELECT DISTINCT time, sample_label FROM census ORDER BY 1") == [(0, "b"), (90, "a")]


def test_the_commands_work_and_show_no_string(heapglass, write, tmp_path):
    before, after = write("before.hprof", shop()), write("after.hprof", shop(300, session_bytes=10_000))
    page, saved = tmp_path / "page.html", tmp_path / "saved.heapglass"
    assert heapglass("report", after, "-o", page)[0] == heapglass("save", after, "-o", saved)[0] == 0
    outputs = [heapglass("summary", saved)[1], heapglass("compare", before, after)[1], page.read_text("utf-8")]
    outputs.append(heapglass("sql", "FROM private.strings", after)[1])
    assert all("Session" in output and "secret-" not in output for output in outputs)
    assert "Registry.SESSIONS" in outputs[0]


@pytest.mark.parametrize(("date", "files"), [(NOON + 25, 2), (NOON + 45, 1), (NOON - 20, 1)])
def test_a_dump_opens_with_the_log_whose_dates_cover_it(write, date, files):
    write("gc.log", log((4, "System.gc()"), (25, "Heap Dump Initiated GC")))
    write("gc-yesterday.log", log((25, "System.gc()")).replace("2027-01-01", "2026-12-31"))
    with load(write("java_pid7.hprof", shop(date=date))) as run:
        assert one(run, "SELECT count(*) FROM sources") == files


def test_the_dumps_of_two_processes_are_no_series(write):
    with load(write("java_pid7.hprof", shop()), write("java_pid8.hprof", shop(9, date=NOON + 5))) as run:
        assert one(run, "SELECT count(DISTINCT series), max(sample) FROM census") == (2, 0)


def test_a_waiting_window_hears_of_each_stage(tmp_path):
    stages, dump = [], SAMPLES / "jvm/hprof/tiny.hprof"
    import_into(tmp_path, [str(dump)], Options(siblings=False), lambda _: None, Preview(announce=stages.append))
    assert stages == ["following references", "finding what holds 82 objects"]


def test_a_dump_is_held_to_a_budget(heapglass):
    assert [heapglass("check", SHAPES, "--max-live", limit)[0] for limit in ("2MB", "1MB")] == [0, 1]
