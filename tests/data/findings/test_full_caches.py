"""A full cache whose entries get a little larger is no leak, by whichever rule its growth is looked at."""

import pytest

from tests.heap_dump import NOON, REFERENCE, HeapDump
from tests.support import findings_of

ENTRY_BYTES = 30_000
STEPS = 2


def finding_of(write, fill):
    """Returns the only finding for three dumps. `fill` gives each one's static fields."""
    paths = []
    for step in range(STEPS + 1):
        dump = HeapDump(date=NOON + 60 * step)
        statics = {name: dump.array(*objects) for name, objects in fill(dump, step).items()}
        dump.new_class("app/Main", statics=statics)
        paths.append(write(f"{step}.hprof", dump.content()))
    [finding] = findings_of(*paths)
    return finding


def buffers(dump, count, size):
    return [dump.primitives(bytes(round(size))) for _ in range(count)]


@pytest.mark.parametrize("is_wrapped", [False, True], ids=["arrays", "objects of a class"])
@pytest.mark.parametrize(("growth", "is_leak"), [(0.09, False), (0.13, True)])
def test_it_leaks_only_if_it_grows_by_a_tenth_though_more_entries_are_in_flight(write, is_wrapped, growth, is_leak):
    def fill(dump, step):
        entry = dump.new_class("app/Entry", data=REFERENCE)
        entries = buffers(dump, 102 if step == STEPS else 100, ENTRY_BYTES * (1 + growth * step / STEPS))
        if is_wrapped:
            entries = [dump.new(entry, data=data) for data in entries]
        return {"CACHE": entries[:100], "IN_FLIGHT": entries[100:]}

    finding = finding_of(write, fill)
    assert finding.kind == ("leak" if is_leak else "none")
    assert ("The entries of Main.CACHE get 270 kB larger but no more numerous" in finding.text) != is_leak


def test_what_piles_up_inside_its_entries_is_a_leak(write):
    def fill(dump, step):
        user = dump.new_class("app/User", data=REFERENCE, events=REFERENCE)
        event = dump.new_class("app/Event", data=REFERENCE)

        def events():
            return dump.array(*(dump.new(event, data=data) for data in buffers(dump, step, 0.04 * ENTRY_BYTES)))

        return {"USERS": [dump.new(user, data=data, events=events()) for data in buffers(dump, 100, ENTRY_BYTES)]}

    assert finding_of(write, fill).kind == "leak"


@pytest.mark.parametrize(("count", "kind"), [(9, "leak"), (10, "none")])
def test_a_few_buffers_are_no_cache(write, count, kind):
    def fill(dump, step):
        return {"LOGS": buffers(dump, count, 10 * ENTRY_BYTES * (1 + 0.09 * step / STEPS))}

    assert finding_of(write, fill).kind == kind
