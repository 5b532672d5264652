"""What the window shows while it waits for an import or for figures."""

import threading

import pytest

from tests.support import DEMO, LEAK, SAMPLES, one
from tests.ui.driver import LEFT
from viewer.data import load
from viewer.data.loading.job import Job
from viewer.data.loading.load import Options, import_into
from viewer.data.model.preview import Preview


def preview_of(path, folder):
    import_into(folder, [str(path)], Options(siblings=False), lambda _: None, preview := Preview())
    return Preview.from_json(preview.as_json())


@pytest.mark.parametrize("name", ["tally.eventlog", "tally.gclog"])
def test_a_preview_has_the_longest_pause(tmp_path, name):
    with load(LEAK / name, siblings=False) as run:
        longest = one(run, "SELECT max(duration) FROM pauses")
    assert preview_of(LEAK / name, tmp_path).pauses.highest.max() == pytest.approx(longest)


def test_a_preview_has_the_peak_of_a_census(tmp_path):
    assert preview_of(LEAK / "tally.hp", tmp_path).heap.highest.max() == pytest.approx(26.5e6, rel=0.01)


class HeldJob(Job):
    finished = False


@pytest.fixture
def previewing(app, tmp_path):
    user, job = app(), HeldJob(DEMO, Options())
    user.window.session.adopt(job)
    job.preview = preview_of(LEAK / "tally.eventlog", tmp_path)
    user.until(lambda: user.window.preview is not None and user.window.preview.isVisible())
    return user


def test_the_preview_gives_way_to_the_run_and_to_nothing_else(previewing):
    window, pages = previewing.window, []
    window.preview.parent().currentChanged.connect(lambda index: pages.append(window.preview.parent().widget(index)))
    window.session.loader.job.finished = True
    previewing.settle()
    assert pages == [window.page]


def test_a_long_import_is_drawn_as_it_goes_until_it_is_cancelled(previewing):
    user = previewing
    assert [pane.content.title for pane in user.window.preview.panes] == ["Live heap", "GC pauses"]
    user.qtbot.mouseClick(user.window.progress.cancel, LEFT)
    user.until(user.window.welcome.isVisible)


def test_the_classes_of_a_dump_are_listed_before_its_references_are_followed(app, tmp_path):
    told = {}
    preview = Preview(announce=lambda stage: told.setdefault(stage, preview.as_json()))
    import_into(tmp_path, [str(SAMPLES / "jvm/hprof/tiny.hprof")], Options(siblings=False), lambda _: None, preview)
    user, job = app(), HeldJob(DEMO, Options())
    user.window.session.adopt(job)
    job.preview = Preview.from_json(told["following references"])
    user.until(lambda: user.window.preview is not None and user.window.preview.classes.isVisible())
    assert ("shop.Session", 12, 288) in job.preview.classes
    assert user.names(user.window.preview.classes.table)[:2] == ["byte[]", "java.lang.Class"]


def test_every_chart_follows_a_drag_while_the_queries_are_busy(app):
    user, release = app(*DEMO), threading.Event()
    user.session.worker.ask(release.wait, lambda _: None, "busy")
    chart = user.heap.chart
    start, stop = (chart.pixel(time, chart.chart.y.high / 2).toPoint() for time in (1, 4))
    try:
        user.qtbot.mousePress(chart.viewport(), LEFT, pos=start)
        user.qtbot.mouseMove(chart.viewport(), stop)
        assert user.pauses.content.chart.range is None
        assert user.pauses.chart.shade == chart.shade == pytest.approx((1, 4), abs=0.05)
    finally:
        user.qtbot.mouseRelease(chart.viewport(), LEFT, pos=stop)
        release.set()
    user.settle()
