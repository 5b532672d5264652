import pytest

from tests.golden.snapshot import CASES, RECORDS, snapshot


@pytest.mark.parametrize("name", CASES)
def test_the_public_surface_says_what_is_on_record(name):
    assert snapshot(CASES[name]).splitlines() == (RECORDS / f"{name}.txt").read_text(encoding="utf-8").splitlines()
