"""Python's files: the probe's, and tracemalloc's dumps."""

import json
import os
import pickle
import random
import shutil
import tracemalloc
import zlib
from contextlib import nullcontext

import pytest

from tests.damage import damaged, opens_or_is_refused
from tests.support import EXAMPLES, SAMPLES, findings_of, one, problems, rows
from viewer.data import ProfileError, load
from viewer.data.findings.leaks.verdict import LeakOutcome, leak_verdict
from viewer.data.importers.python.application import application_among
from viewer.data.importers.python.own_code import RULES
from viewer.data.model.own_code import Clues, Code
from viewer.data.model.process import Process, Sample

LEAK = EXAMPLES / "python/pricing.pyheap"
FIXED = SAMPLES / "python/fixed.pyheap"
VERSION_1 = SAMPLES / "python/version-1.pyheap"  # of `record --by line -- python3 -S tiny.py`; it is never renewed
DUMPS = SAMPLES / "python/dumps"


def records_of(path):
    with path.open("rb") as file:
        return [(record := json.loads(line), file.read(record.get("bytes", 0))) for line in file]


def file_of(records):
    return b"".join(json.dumps(record, separators=(",", ":")).encode() + b"\n" + packed for record, packed in records)


def test_a_leak_is_named_with_its_holder_and_its_line():
    finding = findings_of(LEAK)[0]
    assert (finding.kind, finding.subject, finding.place) == ("leak", "Quote", "pricing.py:24")
    assert finding.title == "Leak suspect: Quote, held by Pricer.quote"
    assert "It is made at pricing.py:13. It is held at pricing.py:24." in finding.text
    assert "At pricing.py:13, Quote.__init__ makes" in finding.text
    assert finding.held_by == "Pricer.quote → lru_cache → dict → Quote"
    assert "maxsize" in finding.next_step.text


def test_the_fixed_twin_is_cleared(heapglass):
    assert heapglass("check", FIXED, "--no-leak")[0] == 0


def test_what_survives_is_sampled_with_its_stack():
    with load(LEAK) as run:
        stacks = [stack for (stack,) in rows(run, "SELECT stack FROM survivors")]
    assert "<module> > main > serve > Pricer.quote > Pricer.work_out > Quote.__init__" in stacks


def test_the_file_of_version_1_opens_whole():
    with load(VERSION_1) as run:
        assert problems(run) == []
        assert rows(run, "SELECT owner, objects FROM owners WHERE type = 'Note'") == [("notes in tiny.py", 100)]
        made = one(run, "SELECT self FROM line_costs WHERE name = 'Note.__init__' AND line = 3")
        assert made == 100 * (49 + 3000)
        assert one(run, "SELECT count(*) FROM pauses WHERE census") == 1


def test_a_later_version_is_refused(write):
    with pytest.raises(ProfileError, match=r"version 2.*Upgrade"):
        load(write("a.pyheap", VERSION_1.read_bytes().replace(b'"version":1', b'"version":2', 1)))


@pytest.mark.parametrize(
    ("lost", "problem"), [(slice(-5000, None), "middle of a record"), (slice(9000, 9100), "damaged")]
)
def test_a_cut_or_a_hole_loses_one_snapshot(write, lost, problem):
    data = bytearray(LEAK.read_bytes())
    del data[lost]
    with load(write("a.pyheap", bytes(data))) as run:
        assert one(run, "SELECT count(DISTINCT sample) FROM census") == 3
        assert one(run, f"SELECT count(*) FROM problems WHERE message LIKE '%{problem}%'") == 1


@pytest.mark.parametrize("seed", range(4))
def test_damage_inside_a_snapshot_gives_a_result(write, seed):
    records = records_of(VERSION_1)
    at = next(at for at, (_, packed) in enumerate(records) if packed)
    data, chance = bytearray(zlib.decompress(records[at][1])), random.Random(seed)
    for place in chance.sample(range(len(data)), 3):
        data[place] = chance.randrange(3)
    packed = zlib.compress(damaged(data, chance) if seed == 0 else data, 1)
    records[at] = records[at][0] | {"bytes": len(packed)}, packed
    assert opens_or_is_refused(write("a.pyheap", file_of(records)))


@pytest.mark.parametrize(("gain", "status"), [(5e6, 0), (100e6, 2), (300e6, 1)])
def test_a_process_that_grows_beside_level_objects_is_not_cleared(tmp_path, heapglass, gain, status):
    shutil.copy(FIXED, tmp_path / "a.pyheap")
    seconds = records_of(FIXED)[-1][0]["time"]
    samples = [Sample(seconds * step / 100, int(30e6 + gain * step / 100), 0) for step in range(100)]
    figures = {"wall_seconds": seconds, "cpu_seconds": 1, "peak_rss": samples[-1].rss, "peak_rss_is_sampled": True}
    process = Process(command=["python"], launched="a", date="2027-01-01", exit_status=0, samples=samples, **figures)
    process.write(tmp_path / "a.process")
    assert heapglass("check", tmp_path, "--no-leak")[0] == status


@pytest.mark.parametrize(("has_end", "kind"), [(True, "none"), (False, "cannot_tell")])
def test_level_snapshots_clear_a_program_with_a_status_only_if_it_exited(write, heapglass, has_end, kind):
    records = records_of(FIXED)
    path = write("a.pyheap", file_of(records if has_end else records[:-1]))
    figures = {"wall_seconds": records[-1][0]["time"], "cpu_seconds": 1, "peak_rss": 0, "peak_rss_is_sampled": True}
    process = Process(command=["python"], launched="a", date="2027-01-01", exit_status=1, **figures)
    process.write(path.with_suffix(".process"))
    assert (findings_of(path)[-1].kind, heapglass("check", path, "--no-leak")[0]) == (kind, 2)


def test_dumps_make_a_series_that_names_the_function():
    finding = findings_of(DUMPS / "heap-1.tracemalloc")[0]
    assert (finding.kind, finding.subject, finding.place) == ("leak", "Reader.remember", "dumps.py:12")
    assert finding.size == pytest.approx(2_500_000, rel=0.01)


def test_nothing_in_a_dump_is_run(write, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    trap = pickle.dumps(Trap(), protocol=2)[2:]
    path = write("a.tracemalloc", (DUMPS / "heap-1.tracemalloc").read_bytes()[:2] + b"ctracemalloc\nSnapshot\n" + trap)
    with pytest.raises(ProfileError, match="could run code"):
        load(path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("inserted", "opens"),
    [
        (pickle.BININT + pickle.STOP + pickle.EXT1 + b"\n" + pickle.EMPTY_SET + pickle.POP, True),
        (pickle.NONE + pickle.LONG_BINPUT + (1 << 20).to_bytes(4, "little") + pickle.POP, False),
        (pickle.BININT2 + b"\n." + pickle.POP + pickle.MARK + pickle.FROZENSET + pickle.POP, False),
    ],
)
def test_a_dump_is_checked_to_its_end_by_its_opcodes_and_not_their_arguments(write, inserted, opens):
    snapshot = tracemalloc.Snapshot([(0, 64, (("app.py", 3),), 1)], 1)
    path = write("a.tracemalloc", pickle.dumps(snapshot, protocol=3)[:-1] + inserted + pickle.STOP)
    with nullcontext() if opens else pytest.raises(ProfileError, match="damaged"):
        load(path).close()


def with_blocks(write, graphs, count_at):
    """The leak with only these of its graphs, in a run of 30 s whose blocks are counted."""
    header, *listed = records_of(LEAK)
    kept = [each for each in listed if each[0]["record"] == "program"]
    kept += [[each for each in listed if each[0]["record"] == "graph"][at] for at in graphs]
    times = [tenths / 10 for tenths in range(1, 300)] if count_at else []
    kept += [({"record": "blocks", "time": time, "count": int(count_at(time)), "bytes": 0}, b"") for time in times]
    return write("a.pyheap", file_of([header, *kept]))


@pytest.mark.parametrize(
    ("graphs", "count_at", "kind"),
    [
        ((2, 3), None, "growth"),
        ((2, 3), lambda time: 100_000 * time, "leak"),
        ((2, 3), lambda time: 100_000 * min(time, 8), "growth"),  # It levels off.
        ((2, 3), lambda time: 100_000 * min(time, 8) + 10_000 * time, "growth"),  # Something else goes on growing.
        ((1, 2, 3), None, "leak"),
        ((1, 2, 3), lambda time: 100_000 * min(time, 8), "growth"),
        ((1, 2, 3), lambda _: 100_000, "leak"),  # Large buffers take few blocks.
    ],
)
def test_few_snapshots_show_a_leak_if_the_blocks_go_on_as_they_did_between_them(write, graphs, count_at, kind):
    assert findings_of(with_blocks(write, graphs, count_at))[0].kind == kind


@pytest.mark.parametrize(("falls_at", "has_stopped"), [(99, True), (29, False)])
def test_growth_that_has_stopped_is_not_blamed_on_too_few_snapshots(write, falls_at, has_stopped):
    last_snapshot = max(record["time"] for record, _ in records_of(LEAK) if record.get("record") == "graph")
    path = with_blocks(write, (1, 2, 3), lambda time: 100_000 * min(time, last_snapshot) if time < falls_at else 1000)
    finding = findings_of(path)[0]
    assert finding.kind == "growth"
    assert ("stopped growing" in finding.text, "With only 3" in finding.text) == (has_stopped, not has_stopped)


@pytest.mark.parametrize(
    ("arguments", "application"),
    [
        ("-b localhost:80 shop:app", "shop"),
        ("shop.main:create() --workers 2", "shop"),
        ("--preload shop.wsgi", "shop"),
        ("-k uvicorn.workers:Worker shop.asgi", "shop"),
        ("-A shop worker -P gevent", "shop"),
        ("--app=shop.web run", "shop"),
        ("--pyargs shop", "shop"),
        ("-k gevent other:app", None),
        ("-k uvicorn.workers:Worker", None),
        ("build --theme shop", None),
        ("install shop", None),
        ("check shop.py", None),
        ("", None),
    ],
)
def test_a_command_names_its_application_and_not_its_plugins_or_input(arguments, application):
    assert application_among(arguments.split(), {"shop", "gevent", "uvicorn"}) == application


def test_a_server_and_its_worker_are_each_checked_once(write, heapglass, tmp_path):
    header, *listed = records_of(FIXED)
    write("a.pyheap", file_of([header, *listed]))
    worker = write("a-7.pyheap", file_of([(header[0] | {"pid": 7}, b""), *listed]))
    figures = {"wall_seconds": listed[-1][0]["time"], "cpu_seconds": 1, "peak_rss": 0, "peak_rss_is_sampled": True}
    process = Process(command=["python"], launched="a", date="2027-01-01", exit_status=0, was_stopped=True, **figures)
    process.write(tmp_path / "a.process")
    assert heapglass("check", tmp_path, "--no-leak")[1].count(".pyheap: ") == 2
    with load(worker) as run:
        assert one(run, "SELECT count(*) FROM sources") == 3
        assert one(run, "SELECT count(*) FROM private.metadata WHERE name = 'stopped'") == 1


@pytest.mark.parametrize(
    ("files", "application", "own"),
    [
        (["site-packages/serve/a.py", "site-packages/shop/a.py"], "", [0]),
        (["site-packages/serve/a.py", "site-packages/shop/a.py"], "shop", [1]),
        (["site-packages/serve/a.py", "site-packages/shop/a.py", "settings.py"], "shop", [1, 2]),
    ],
)
def test_a_server_is_own_code_only_if_it_runs_no_application(files, application, own):
    codes = [Code("f", src=f"/env/{file}:1") for file in files]
    clues = Clues(codes, [], (), program="serve", source_text=lambda _: None, application=application)
    assert [at for at, code in enumerate(codes) if RULES.guess(clues).is_own(code)] == own


@pytest.mark.parametrize(("graphs", "answer"), [(3, LeakOutcome.NONE), (1, LeakOutcome.CANNOT_TELL)])
def test_an_idle_master_does_not_clear_its_worker(write, graphs, answer):
    header, *listed = records_of(FIXED)
    path = write("a.pyheap", file_of([header, *listed]))
    dropped = [each for each in listed if each[0]["record"] == "graph"][graphs:]
    work = {"record": "pauses", "pauses": [[at / 10, 0.001, 0, 0] for at in range(50)], "bytes": 0}, b""
    kept = [each for each in listed if each not in dropped]
    write("a-7.pyheap", file_of([(header[0] | {"pid": 7}, b""), work, *kept]))
    with load(path) as run:
        assert leak_verdict(run).answer is answer
