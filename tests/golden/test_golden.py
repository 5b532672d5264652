import pytest

from tests.golden.snapshot import CASES, RECORDS, snapshot
from tests.imported import runs_kept_open


@pytest.mark.parametrize("name", CASES)
def test_the_public_surface_says_what_is_on_record(name):
    with runs_kept_open():
        record = snapshot(CASES[name])
    assert record.splitlines() == (RECORDS / f"{name}.txt").read_text(encoding="utf-8").splitlines()
