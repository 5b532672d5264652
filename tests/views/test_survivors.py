"""The table of old-object samples."""

from tests.support import EXAMPLES, one, rows
from viewer.data import load
from viewer.data.analysis.selection import Range, Selection
from viewer.views.registry import VIEWS


def test_each_sample_has_its_class_age_and_stack():
    with load(EXAMPLES / "jvm/shop.jfr") as run:
        table = VIEWS["survivors"].content(run, Selection()).table
        top = table.rows()[0]
        shown = {column.key: column.values[top] for column in table.columns}
        assert shown["made_by"] == "shop.Sessions.open (Shop.java:40)"
        query = f"""SELECT count(*), max(age), min(age) FROM survivors
            WHERE type = '{shown["class"]}' AND stack = '{shown["stack"]}'"""
        assert rows(run, query) == [(shown["samples"], shown["oldest"], shown["youngest"])]
        assert table.column("samples").values.sum() == one(run, "SELECT count(*) FROM survivors")

        track, middle = rows(run, "SELECT min(track), median(allocated_at) FROM survivors")[0]
        early = VIEWS["survivors"].content(run, Selection(range=Range(track, 0, middle))).table
        in_range = one(run, f"SELECT count(*) FROM survivors WHERE allocated_at <= {middle}")
        assert early.column("samples").values.sum() == in_range
