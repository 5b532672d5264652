"""Where one sample has a time, a stack, a type and a thread, each selection narrows all the others."""

import pytest

from tests.support import EXAMPLES, SAMPLES, rows


def allocated(pane):
    table = pane.content.table
    column = next(column for column in table.columns if column.key == "allocated" and column.shown)
    return {table.columns[0].values[row]: column.values[row] for row in table.rows() if column.values[row] > 0}


def test_from_a_range_to_a_type_to_its_makers_and_back(app):
    user = app(SAMPLES / "jvm/jfr/17-g1-hog-both.jfr.xz")
    user.keys("O")  # SQL has all frames.
    user.press(user.page.bar, "Allocated")
    user.press(user.code, "Flat")
    user.press(user.data, "Types")
    user.drag(user.pauses, 15, 18)
    span = user.selection.range

    def sums(by, condition="true"):
        where = f"time >= {span.start} AND time < {span.stop} AND {condition}"
        return dict(rows(user.session.run, f"SELECT {by}, sum(size) FROM allocations WHERE {where} GROUP BY 1"))

    assert allocated(user.data) == pytest.approx(sums("type"))
    assert 0 < sum(sums("type").values()) < 710_774_512

    user.click_row(user.data.table, "Object[]")
    assert allocated(user.code) == pytest.approx(sums("procedure_name", "type = 'java.lang.Object[]'"))

    assert user.code.content.hint is None

    user.keys("Alt+Left")
    user.click_row(user.code.table, "Hog.pad")
    assert allocated(user.data) == pytest.approx(sums("type", "procedure_name = 'demo.Hog.pad'"))
    assert len(sums("type", "procedure_name = 'demo.Hog.pad'")) < len(sums("type"))


def test_a_leaks_holder_and_its_line_are_a_click_away(app):
    user = app(EXAMPLES / "jvm/shop.jfr")
    user.click_card("Leak suspect")
    assert user.names(user.code.table)[:2] == ["Sessions", ".OPEN"]
    user.press(user.code, "Source")
    [line] = user.code.table.selectionModel().selectedRows()
    assert "new " in line.data()
    assert user.code.content.subtitle.startswith("Shop.java")
