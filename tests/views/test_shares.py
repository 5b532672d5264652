"""A share says what it is of, and a chart shows the census that a table counts."""

import numpy as np

from tests.support import FAULTS, findings_of, heap_profile, rows
from viewer.data import load


def test_a_type_and_its_maker_each_have_their_own_size():
    finding = next(finding for finding in findings_of(FAULTS / "made-by.jfr.xz") if finding.kind == "allocator")
    assert finding.title == "Most allocation is byte[]"
    # By `jfr print`, it allocates 573 MB itself and 11 MB through libraries.
    assert "All byte[] takes ~1.1 GB, 74.1% of all allocation. Service.main makes ~584 MB of that." in finding.text


def test_a_share_of_a_filtered_census_is_not_one_of_the_heap():
    leak = findings_of(FAULTS / "filtered")[0]
    assert "720 kB, 100% of the filtered census" in leak.text


def test_the_last_census_of_another_execution_has_room_in_the_chart(write):
    rising = [1e6 + 1e5 * step for step in range(40)]
    first = write("a.hp", heap_profile([{"(1)main": size} for size in rising], "-hc"))
    other = write("b.hp", heap_profile([{"Item": size} for size in [*rising, 3e6]]))
    with load(first, other) as run:
        times = [time for (time,) in rows(run, "SELECT time FROM census WHERE name = 'Item' ORDER BY sample")]
    assert np.diff(times).min() > 0
    assert times[-1] - times[-2] > 0.04
    assert times[-1] <= 4 + 1e-9
