"""What the findings say of JVM heap dumps, for each usual way of running out of memory."""

import pytest

from tests.heap_dump import NOON, REFERENCE, HeapDump
from tests.support import findings_of

MEGABYTE = 1_000_000


def items(dump, count=50):
    """Objects of 100 kB."""
    item = dump.new_class("app/Item", data=REFERENCE)
    return [dump.new(item, data=dump.primitives(bytes(100_000))) for _ in range(count)]


def collection(dump, name, elements):
    return dump.new(dump.new_class(name, array=REFERENCE), array=dump.array(*elements))


def died(dump, *local_variables, limit=None, **thread_fields):
    if limit:
        dump.new_class("jdk/internal/misc/VM", constants={"directMemory": limit})
    error, server = dump.new_class("java/lang/OutOfMemoryError"), dump.new_class("app/Server")
    frames = [(error, "<init>", -1), (server, "read", 7), (server, "serve", 12, *local_variables)]
    dump.thread("worker", *frames, **thread_fields)
    return dump.content()


def in_a_list(dump, count=50):
    dump.new_class("app/Main", statics={"ALL": collection(dump, "java/util/ArrayList", items(dump, count))})
    return dump


def test_a_full_heap_names_what_filled_it_its_holder_and_the_stack(write):
    leak = findings_of(write("a.hprof", died(in_a_list(HeapDump()))))[0]
    assert (leak.kind, leak.subject, leak.title) == ("leak", "app.Item", "Leak suspect: Item, held by Main.ALL")
    assert 'thread "worker", in Server.read (Source.java:7), called from Server.serve (Source.java:12)' in leak.text
    assert "Path: Main.ALL → ArrayList → Item." in leak.text
    assert "queue" not in leak.text


@pytest.mark.parametrize(("limit", "kind"), [(18 * MEGABYTE, "leak"), (22 * MEGABYTE, "out_of_memory")])
def test_a_heap_with_room_died_of_one_huge_request(write, limit, kind):
    first = findings_of(write("a.hprof", died(in_a_list(HeapDump()), limit=limit)))[0]
    assert first.kind == kind
    if kind == "out_of_memory":
        assert (first.title, first.place) == (
            "It ran out of memory on one huge request, in Server.read",
            "Source.java:7",
        )


def test_a_local_is_named_with_its_thread_and_line(write):
    dump = HeapDump()
    leak = findings_of(write("a.hprof", died(dump, collection(dump, "java/util/ArrayList", items(dump)))))[0]
    assert (leak.title, leak.place) == ("Leak suspect: Item, held by a local in Server.serve", "Source.java:12")
    assert leak.held_by.startswith('thread "worker"')


def test_an_unbounded_queue(write):
    dump = HeapDump()
    queue = collection(dump, "java/util/concurrent/LinkedBlockingQueue", items(dump))
    dump.new_class("app/Main", statics={"JOBS": queue})
    assert "unbounded queue" in findings_of(write("a.hprof", died(dump)))[0].text


@pytest.mark.parametrize("is_static", [True, False])
def test_a_thread_local(write, is_static):
    dump = HeapDump()
    variable = dump.new(dump.new_class("java/lang/ThreadLocal"))
    if is_static:
        dump.new_class("app/Context", statics={"TRAIL": variable})
    else:
        dump.new(dump.new_class("app/Context", TRAIL=REFERENCE), TRAIL=variable)
    entry = dump.new_class("java/lang/ThreadLocal$ThreadLocalMap$Entry", superclass=dump.reference, value=REFERENCE)
    value = collection(dump, "java/util/ArrayList", items(dump))
    content = died(dump, threadLocals=dump.array(dump.new(entry, referent=variable, value=value)))
    leak = findings_of(write("a.hprof", content))[0]
    assert leak.title == "Leak suspect: Item, held by ThreadLocal Context.TRAIL"
    assert "remove()" in leak.next_step.text


@pytest.mark.parametrize("values_hold_keys", [True, False])
def test_a_weak_map_whose_values_hold_their_keys(write, values_hold_keys):
    dump = HeapDump()
    key_class, value_class = dump.new_class("app/Key"), dump.new_class("app/Value", key=REFERENCE, item=REFERENCE)
    entry = dump.new_class("java/util/WeakHashMap$Entry", superclass=dump.reference, value=REFERENCE)
    keys, entries = [], []
    for item in items(dump):
        keys.append(key := dump.new(key_class))
        entries.append(dump.new(entry, referent=key, value=dump.new(value_class, key=key, item=item)))
    statics = {"MAP": collection(dump, "java/util/WeakHashMap", entries)}
    dump.new_class("app/Main", statics=statics if values_hold_keys else statics | {"KEYS": dump.array(*keys)})
    leak = findings_of(write("a.hprof", died(dump)))[0]
    assert leak.title == "Leak suspect: Value, held by Main.MAP"
    assert ("hold their own keys" in leak.text) == values_hold_keys


@pytest.mark.parametrize("limit", [None, 500 * MEGABYTE], ids=["heap", "metaspace"])
def test_a_class_loader_leak(write, limit):
    dump, plugins = HeapDump(), []
    loader_class = dump.new_class("java/net/URLClassLoader")
    for _ in range(20):
        statics = {"TABLE": dump.primitives(bytes(250_000))}
        plugins.append(dump.new(dump.new_class("app/Plugin", loader=dump.new(loader_class), statics=statics)))
    dump.new_class("app/Main", statics={"HOOKS": collection(dump, "java/util/ArrayList", plugins)})
    leak = findings_of(write("a.hprof", died(dump, limit=limit)))[0]
    assert leak.title == "Leak suspect: Plugin, held by Main.HOOKS"
    assert "class-loader leak: Plugin is loaded 20 times" in leak.text


def test_a_soft_cache_that_grows_is_no_leak(write):
    paths = []
    for minute, count in enumerate((10, 30, 50)):
        dump = HeapDump(date=NOON + 60 * minute)
        soft = dump.new_class("java/lang/ref/SoftReference", superclass=dump.reference)
        references = [dump.new(soft, referent=item) for item in items(dump, count)]
        dump.new_class("app/Main", statics={"CACHE": collection(dump, "java/util/ArrayList", references)})
        paths.append(write(f"{minute}.hprof", dump.content()))
    found = findings_of(*paths)
    assert found[0].title == "100% of the heap is a soft cache, and no leak: Main.CACHE"
    assert [finding.kind for finding in found] == ["holder", "none"]


@pytest.mark.parametrize(("later", "kind"), [(30, "growth"), (50, "leak")])
def test_two_dumps_name_what_grew(write, later, kind):
    dumps = [in_a_list(HeapDump(date=NOON + count), count) for count in (20, later)]
    first = findings_of(*(write(f"{dump.date}.hprof", dump.content()) for dump in dumps))[0]
    assert (first.kind, first.subject) == (kind, "app.Item")
    assert first.title.endswith("Item, held by Main.ALL")
    assert first.size == pytest.approx((later - 20) * 100_000, rel=0.01)


@pytest.mark.parametrize(("later", "kind"), [(50, "none"), (51, "none"), (53, "growth"), (40, "holder")])
def test_two_dumps_of_one_size_show_no_leak(write, later, kind):
    dumps = [in_a_list(HeapDump(date=NOON + 60 * minute), count) for minute, count in enumerate((50, later))]
    assert findings_of(*(write(f"{dump.date}.hprof", dump.content()) for dump in dumps))[0].kind == kind


@pytest.mark.parametrize("entry_class", ["StrongEntry", "StrongAccessEntry"])
def test_a_cache_of_a_library_is_one_step_after_the_own_class_that_has_it(write, entry_class):
    dump, prefix = HeapDump(), "com/google/common/cache/LocalCache"
    entry = dump.new_class(f"{prefix}${entry_class}", value=REFERENCE)
    cache = dump.array(*(dump.new(entry, value=item) for item in items(dump)))
    for part in ("$Table", "$Segment", "", "$Manual"):
        cache = dump.new(dump.new_class(prefix + part, inner=REFERENCE), inner=cache)
    service = dump.new(dump.new_class("app/Service", cache=REFERENCE), cache=cache)
    leak = findings_of(write("a.hprof", died(dump, service, parkBlocker=dump.array(service))))[0]
    assert 'Path: thread "worker"[local in Server.serve] → Service.cache → LocalCache$Manual → … → Item.' in leak.text
    assert ("maximumSize" in leak.next_step.text) == (entry_class == "StrongEntry")


def test_what_the_objects_retain_is_without_their_collection(write):
    dump = HeapDump()
    dump.new_class("app/Main", statics={"ALL": dump.array(*items(dump), dump.primitives(bytes(MEGABYTE)))})
    assert "50 objects retained 5.0 MB" in findings_of(write("a.hprof", died(dump)))[0].text


def test_one_dump_on_request_shows_no_leak(write):
    assert findings_of(write("a.hprof", in_a_list(HeapDump()).content()))[0].kind == "holder"
