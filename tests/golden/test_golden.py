import pytest

from tests.golden.snapshot import CASES, RECORDS, snapshot
from tests.imported import runs_kept_open
from tests.systems import needs_signals

_MARKS = {"node-trace": needs_signals}  # Its advice names one.


@pytest.mark.parametrize("name", [pytest.param(name, marks=_MARKS.get(name, ())) for name in CASES])
def test_the_public_surface_says_what_is_on_record(name):
    with runs_kept_open():
        record = snapshot(CASES[name])
    assert record.splitlines() == (RECORDS / f"{name}.txt").read_text(encoding="utf-8").splitlines()
