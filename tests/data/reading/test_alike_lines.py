"""Lines and records that share a template are parsed once, and each still has its own figures."""

import pytest

from tests.support import rows
from viewer.data import load

GO_CYCLE = "gc {} @{}s 1%: 0.5+2+0.25 ms clock, 1+0/1/2+0.5 ms cpu, 4{arrow}5{arrow}{} MB, 8 MB goal, 2 P\n"
SCAVENGE = "[{}:{}] {} ms: Scavenge 2.0 (4.0) -> 1.0 (4.0) MB, {} / 0.00 ms  task;\n"
YOUNG = "{}[GC (Allocation Failure)  {}K->100K(9000K), 0.0100000 secs]\n"


@pytest.mark.parametrize("arrow", ["->", r"-\u003e"])
def test_go_cycles_keep_their_sizes_even_where_digits_follow_a_letter(write, arrow):
    log = "".join(GO_CYCLE.format(n, n / 10, marked, arrow=arrow) for n, marked in enumerate((1, 3, 1, 2), 1))
    with load(write("gctrace.log", log)) as run:
        assert rows(run, "SELECT value / 1048576 FROM counters WHERE name ILIKE '%marked%' ORDER BY time") == [
            (1,),
            (3,),
            (1,),
            (2,),
        ]


def test_a_damaged_number_loses_its_own_line_and_no_other_of_its_template(write):
    log = "".join(GO_CYCLE.format(n, 0.5, 1, arrow="->") for n in (99_999_999_999_999, 1, 2))
    with load(write("gctrace.log", log)) as run:
        assert rows(run, "SELECT DISTINCT collection FROM pauses ORDER BY 1") == [(1,), (2,)]
        assert rows(run, "SELECT place FROM problems") == [("line 1",)]


def test_isolates_whose_addresses_differ_only_in_a_number_stay_apart(write):
    addresses = ("000001F2A3B4C5D0", "000002F2A3B4C5D0") * 2
    log = "".join(SCAVENGE.format(7, address, 10 * n, f"{n}.00") for n, address in enumerate(addresses, 1))
    with load(write("trace.log", log)) as run:
        assert rows(run, "SELECT round(sum(duration) * 1000) FROM pauses GROUP BY track ORDER BY track") == [(4,), (6,)]


def test_legacy_stamps_are_read_across_a_leap_day_and_a_change_of_the_clocks(write):
    dates = ("2028-02-28T23:59:59,500-0130", "2028-02-29T00:00:00,250-0130", "2028-03-01T03:30:00,250+0200")
    log = "".join(YOUNG.format(f"{date}: #{n}: ", 1000 * n) for n, date in enumerate(dates, 1))
    with load(write("gc.log", log)) as run:
        found = rows(run, "SELECT collection, round(start, 3) FROM pauses ORDER BY start")
        assert found == [(1, 0), (2, 0.75), (3, 86_400.75)]
