"""The path under Held by."""

from viewer.data.findings.diagnosis import Diagnosis, HoldingStep
from viewer.views.findings.holding import holding_lines, is_named_by


def lines_of(run, *steps):
    path = tuple(HoldingStep(field=field, type=name, is_own=is_own) for field, name, is_own in steps)
    diagnosis = Diagnosis(what="Job", holder="Shop.orders", path=path, evidence=())
    return [line.text for line in holding_lines(run, diagnosis)]


CONTAINERS = [("[]", "OrderedDict", False), ("[]", "list", False)]
SHOP = [("[]", "Shop", True), (".orders", "list", False), ("[]", "Job", True)]


def test_the_variable_at_the_start_of_a_path_is_never_folded(demo):
    lines = lines_of(demo, ("shops", "dict", False), *CONTAINERS, *SHOP)
    assert lines == ["shops", "OrderedDict · 2 steps", "Shop.orders", "list", "Job"]


def test_a_variable_of_an_own_function_stays_and_one_of_a_librarys_is_folded(demo):
    for is_own in (True, False):
        lines = lines_of(demo, ("", "add()", is_own), ("shops", "dict", False), *CONTAINERS, *SHOP)
        assert ("shops" in lines) is is_own


def test_a_variable_is_the_culprit_if_the_holder_is_named_after_it():
    assert is_named_by("shops in app.py", "shops")
    assert not is_named_by("old_shops in app.py", "shops")
