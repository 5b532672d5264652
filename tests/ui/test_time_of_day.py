"""A run with dates can be read and selected by the time of day."""

from datetime import datetime

import pytest

from tests.support import DEMO, SAMPLES, records
from viewer.data import time_of_day
from viewer.views.content.charts import Axis
from viewer.views.ticks import ticks

DATED = SAMPLES / "jvm/unified/21-g1-decorators-all.log"  # It starts at 15:35:31.939, five and a half hours from UTC.
LATE = datetime.fromisoformat("2026-12-26T23:00:00+01:00")


def axis_labels(user):
    return [label for _, label in ticks(user.pauses.content.chart.x, 8)]


def test_a_key_puts_it_on_the_axis_and_a_drag_snaps_to_it(app):
    user = app(DATED)
    assert "1 s" in axis_labels(user)
    user.keys("Ctrl+Shift+T")
    assert "15:35:33" in axis_labels(user)
    user.drag(user.pauses, 1.061, 3.061)
    assert user.chips == ["15:35:33 – 15:35:35"]
    user.keys("Ctrl+Shift+T")
    assert user.chips == ["1.06 – 3.06 s"]


def test_following_a_log_as_it_is_written(app, write):
    text = DATED.read_bytes()
    user = app(write("gc.log", text[:3000]), following=True)
    assert (user.session.answer.inventory[1], user.page.problems.text()) == ("12 pauses", "no problems")
    write("gc.log", text)
    user.until(lambda: user.session.answer.inventory[1] == "35 pauses" and user.window.idle)


@pytest.mark.parametrize("start", ["15:35:33", "2026-12-26T15:35:33", "10:05:33Z", "1.061"])
def test_from_and_to_take_it(heapglass, tmp_path, start):
    out = tmp_path / "pauses.csv"
    assert heapglass("export", DATED, "--view", "pauses", "--from", start, "--to", "15:35:34.5", "-o", out)[0] == 0
    every = heapglass("sql", "SELECT count(*) FROM pauses WHERE start + duration > 1.061 AND start <= 2.561", DATED)[1]
    assert 0 < len(records(out)) == int(every.split()[-1])


@pytest.mark.parametrize(
    ("files", "start", "cause"),
    [
        (DEMO, "14:05", "no dates"),
        ([DATED], "25:61", "not a time of day"),
        ([DATED], "16:00", "from 0 s (15:35:31) to"),
    ],
)
def test_a_time_that_cannot_be_placed_is_refused(heapglass, tmp_path, files, start, cause):
    status, _, errors = heapglass("export", *files, "--view", "pauses", "--from", start, "-o", tmp_path / "a.csv")
    assert (status, cause in errors) == (2, True)


def test_a_run_past_midnight():
    assert [time_of_day.parse(text, LATE, 0, 7200) for text in ("23:30", "0:30", "22:59")] == [1800, 5400, -60]
    assert time_of_day.typed_times("23:30-00:30") == ["23:30", "00:30"]
    labels = [label for _, label in ticks(Axis("seconds", 0, 7200, zero_date=LATE), 4)]
    assert labels == ["23:00", "23:30", "27 Dec", "00:30", "01:00"]
