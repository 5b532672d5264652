"""Each view's CSV and PNG from the window hold what the screen shows."""

import re
import struct

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint

from tests.support import DEMO, EXAMPLES, FAULTS, SAMPLES, eventlog, records
from tests.ui.driver import LEFT
from viewer.ui import pictures
from viewer.ui.parts import theme
from viewer.ui.widgets.pane import Pane
from viewer.views.registry import VIEWS

MOST_LINES = 40  # of a picture
#: A figure on screen: its digits, and the letters after them.
FIGURE = re.compile(r"(-?[\d,]+(?:\.(\d+))?) ?([kMG]?B|[mµ]?s|%)?")
FACTORS = {None: 1, "B": 1, "kB": 1e3, "MB": 1e6, "GB": 1e9, "s": 1, "ms": 1e-3, "µs": 1e-6, "%": 0.01}


def numbers_of(record):
    return [float(cell) for cell in record.values() if re.fullmatch(r"-?[\d.]+(e-?\d+)?", cell)]


def is_among(text, numbers):
    """Return whether a figure on screen is one of these numbers, rounded. One without digits, such as a dash, is."""
    if not (figure := FIGURE.search(text)):
        return True
    factor = FACTORS[figure[3]]
    value, last_digit = float(figure[1].replace(",", "")) * factor, factor / 10 ** len(figure[2] or "")
    return any(abs(number - value) <= last_digit * (1 if "<" in text else 0.501) for number in numbers)


def cells(view):
    model = view.lines
    lines = range(min(model.rowCount(), MOST_LINES))
    return [[model.index(line, section).data() for section in range(model.columnCount())] for line in lines]


def export(user, pane, folder, monkeypatch):
    """Export one pane. Return its CSV's records, its PNG, and what the pane in that picture had in it."""
    pictured, encoded = {}, pictures.encoded

    def watched(page, suffix):
        if copy := page.findChild(Pane):
            pictured.update(table=cells(copy.table), side=cells(copy.side), chart=copy.chart.chart)
        return encoded(page, suffix)

    with monkeypatch.context() as patch:
        patch.setattr(pictures, "encoded", watched)
        pane.export_asked.emit()
        [dialog] = user.dialogs()
        dialog.folder.setText(str(folder))
        user.press(dialog, "Export")
    [csv], [png] = folder.glob("*.csv"), folder.glob("*.png")
    with Image.open(png) as image:
        pixels = {f"#{bytes(rgb).hex()}" for _, rgb in image.convert("RGB").getcolors(1 << 16)}
    return records(csv), pixels, pictured


def check_table(view, rows):
    """Each line has a record of its own with its name and its figures, and a list's are in the same order."""
    model, unused = view.lines, list(rows)
    for line, texts in enumerate(cells(view)):
        names, row = model.columns[0], model.source(line)
        figures = [text for text, column in zip(texts, model.columns, strict=True) if not column.is_text]
        name = names.values[row] if names.unit == "text" and not names.cell_keys else None
        fitting = (
            at
            for at, record in enumerate(unused)
            if (not name or any(name in cell for cell in record.values()))
            and all(is_among(text, numbers_of(record)) for text in figures)
        )
        at = next(fitting, None)
        assert at is not None, texts
        del unused[at if model.table.outline else 0 : at + 1]


def check_chart(user, pane, rows):
    view, chart = pane.content.view, pane.content.chart
    columns = {header: [row[header] for row in rows] for header in rows[0]}
    last = [float(cell) for cell in list(columns.values())[-1]] if view in ("rate", "utilisation") else []
    if view in ("heap", "lines", "shares"):
        for name, size in cells(pane.side):
            sizes = [numbers_of(row)[-1] for row in rows if name in row.values()]
            assert name == "other" or is_among(size, [max(sizes, default=0)]), name
    elif view in ("allocated", "time"):
        named = [(name, amount) for name, amount in cells(pane.side) if name not in ("other", "not selected")]
        assert named
        for name, amount in named:
            assert is_among(amount, [sum(numbers_of(row)[-1] for row in rows if name in " ".join(row.values()))]), name
    elif view == "memory":
        for line, (_, size) in enumerate(cells(pane.side)):
            measure = pane.content.side.colour(line)
            assert is_among(size, [max(numbers_of(row)[-1] for row in rows if row["Measure"] == measure)]), measure
    elif view == "rate":
        assert is_among(cells(pane.side)[2][1], [max(last)])
    elif view == "utilisation":
        assert last == pytest.approx(chart.layers[0].y, abs=1e-8)
    elif view in ("pauses", "copied", "histogram"):
        count = sum(map(int, columns["Pauses"])) if view == "histogram" else len(rows)
        assert user.lines(pane.side)["Pauses"]["Range"] == f"{count:,}"
    elif view == "retained":
        for name, size in (label.rsplit("   ", 1) for label in chart.layers[0].labels):
            assert is_among(size, [float(row["Retained (bytes)"]) for row in rows if row["Name"] == name]), name
    else:
        assert view in ("flame", "inverted-flame")
        paths = "\n".join(cell for column in columns.values() for cell in column)
        assert all(label in paths for layer in chart.layers for label in layer.labels)


def solid_colours(pane):
    """Return the colours of the swatches and the bands on screen."""
    view = pane.table if pane.content.table is not None else pane.side if pane.content.side is not None else None
    lines = range(min(view.lines.rowCount(), MOST_LINES)) if view else ()
    found = {view.lines.table.colour(view.lines.source(line)) for line in lines}
    for layer in pane.content.chart.layers if pane.content.chart else ():
        if layer.kind == "boxes" and len(layer.colours):
            found.add(layer.colours[int(np.argmax(layer.x2 - layer.x))])
    return {theme.colour(colour).name() for colour in found - {None}}


def check_views(user, views, tmp_path, monkeypatch):
    for view in views:
        user.keys(VIEWS[view].shortcut)
        pane = user.page.dashboard.panes[user.session.answer.views[view].pane]
        rows, pixels, pictured = export(user, pane, tmp_path / view, monkeypatch)
        if pane.content.table is not None:
            assert cells(pane.table), view
            check_table(pane.table, rows)
            assert pictured["table"] == cells(pane.table), view
        else:
            check_chart(user, pane, rows)
            assert pictured["chart"] is pane.chart.chart
        if pane.content.side is not None:
            assert pictured["side"] == cells(pane.side), view
        assert solid_colours(pane) <= pixels, view


@pytest.mark.parametrize(
    ("paths", "span", "views"),
    [
        (DEMO, (1, 4.6), None),
        ([EXAMPLES / "jvm"], None, ["survivors"]),
        ([EXAMPLES / "node"], None, ["retained", "holders", "dominators", "instances"]),
        ([FAULTS / "batches.eventlog"], None, ["threads", "spans"]),
        ([SAMPLES / "go/waiting/stacks.txt"], None, ["goroutines"]),
        ([EXAMPLES / "jvm-dump"], None, ["waste"]),
    ],
    ids=["ghc", "jvm", "node", "threads", "go", "dump"],
)
def test_each_view_exports_what_it_shows(app, tmp_path, monkeypatch, paths, span, views):
    user = app(*paths)
    user.keys("1")
    if span:
        user.drag(user.heap, *span)
    check_views(user, views or list(user.session.answer.views), tmp_path, monkeypatch)


@pytest.mark.parametrize("measure", ["Allocated", "Time"])
def test_the_other_measures_export_what_they_show(app, tmp_path, monkeypatch, measure):
    user = app(EXAMPLES / "jvm")
    user.press(user.window, measure)
    check_views(user, ["heap", "tree", "flat", "flame"], tmp_path, monkeypatch)


def test_the_views_of_one_object_export_what_they_show(app, tmp_path, monkeypatch):
    user = app(EXAMPLES / "jvm-dump")
    user.press(user.code, "Instances")
    user.click_row(user.code.table, "PriceWatcher", double=True)
    check_views(user, ["referrers", "fields"], tmp_path, monkeypatch)


def test_the_closures_export_what_they_show(app, write, tmp_path, monkeypatch):
    counter = (210, 0, struct.pack(">QH", 7, 1) + b"L\0Main.go\0")
    sample = (211, 1, struct.pack(">4Q", 7, 10, 80, 16))
    user = app(write("a.eventlog", eventlog(counter, sample, sizes={211: 32})))
    check_views(user, ["closures"], tmp_path, monkeypatch)


def test_the_users_order_and_columns_are_exported(app, tmp_path, monkeypatch):
    user = app(*DEMO)
    user.keys("F")
    table = user.code.table
    user.toggle_column(table, "Entries")
    user.qtbot.mouseClick(table.heading.viewport(), LEFT, pos=QPoint(30, table.heading.height() - 8))
    rows, _, pictured = export(user, user.code, tmp_path, monkeypatch)
    on_screen = user.names(table)
    assert on_screen == sorted(on_screen, key=str.lower)
    assert [row["Name"] for row in rows if row["Name"] in on_screen] == on_screen
    assert "300,000" in pictured["table"][on_screen.index("record")]
