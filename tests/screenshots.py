"""The manual's pictures, or a sheet of every runtime to look over. `scripts/screenshots` runs it."""

import io
import itertools
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QSettings
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QApplication
from shiboken6 import delete

from tests.support import DEMO, EXAMPLES, FAULTS, GHC, SAMPLES, SWEEP
from viewer.bundled import EXAMPLE_RUNS, example_paths
from viewer.data.analysis.lookup import procedure_named
from viewer.data.analysis.selection import Range, Selection, Subject, folding
from viewer.data.loading.load import Options
from viewer.ui import pictures
from viewer.ui.compare.difference import DifferenceWindow
from viewer.ui.compare.runs import RunsWindow
from viewer.ui.parts import settings, theme
from viewer.ui.startup import start_qt
from viewer.ui.window import Window, window_of_run

QUESTIONS = SAMPLES / "ghc/questions"
RUNS = {example.name: example_paths(example) for example in EXAMPLE_RUNS} | {
    "jvm-dump": [EXAMPLES / "jvm-dump"],
    "ghc-allocation": [QUESTIONS / "Banner.hp"],
    "ghc-pauses": [QUESTIONS / "Prices.eventlog"],
    "ghc-threads": [FAULTS / "batches.eventlog"],
    "ghc-nonmoving": [GHC / "workers-nonmoving.eventlog"],
    "spidermonkey-browser": [SAMPLES / "spidermonkey/profile/ff153-browser.log"],
    "spidermonkey-census": [SAMPLES / "spidermonkey/census/sm102-leaky-class.json"],
}
SIZES = (1280, 720), (1920, 1080)
MANUAL_SIZE = 1360, 820
THEMES = "light", "dark"


def until(done):
    while not done():
        QApplication.processEvents()
        time.sleep(0.01)
    for _ in range(10):
        QApplication.processEvents()


def opened(paths, size):
    window = Window(Options())
    window.resize(*size)
    window.show()
    window.session.open([str(path) for path in paths])
    until(lambda: window.idle)
    return window


def save(window, name):
    """Writes the picture with a palette, which makes it a third of the size."""
    image = Image.open(io.BytesIO(pictures.as_png(pictures.of_widget(window)))).convert("RGB")
    image.quantize(256, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE).save(
        f"docs/images/{name}.png", optimize=True
    )


def select(window, change):
    window.session.state.propose(change)
    until(lambda: window.idle)


def manual_pictures():
    window = opened(DEMO, (1440, 900))
    record = Selection(measure="live").choose(procedure_named(window.session.run, "record"))
    select(window, lambda _: replace(record, range=Range(0, 1, 4.6)))
    save(window, "window")
    window.close()

    for name, paths in {
        "leak-opened": RUNS["jvm"],
        "leak-node": RUNS["node"],
        "allocation-line": RUNS["ghc-allocation"],
        "pause": RUNS["ghc-pauses"],
    }.items():
        window = opened(paths, MANUAL_SIZE)
        save(window, name)
        window.close()

    window = opened([SAMPLES / "jvm/jfr/17-g1-hog-both.jfr.xz"], MANUAL_SIZE)
    boxes = Selection(measure="allocated", range=Range(0, 15, 18)).choose(Subject("type", "java.lang.Long"))
    select(window, lambda _: folding(library=True)(boxes.showing(data="types")))
    save(window, "allocation-range")
    window.close()

    compared = DifferenceWindow([str(EXAMPLES / "jvm")], [str(SAMPLES / "jvm/fixed")], Options())
    compared.resize(*MANUAL_SIZE)
    compared.show()
    until(lambda: compared.is_loaded)
    save(compared, "compare")
    compared.close()

    table = RunsWindow(Options(), window_of_run)
    table.resize(1440, 760)
    table.show()
    table.add([str(SWEEP)])
    until(lambda: table.is_loaded)
    save(table, "runs")
    table.close()


def sheets(folder):
    """Writes a sheet for each run, with a row for each size and a column for each theme."""
    folder.mkdir(parents=True, exist_ok=True)
    (_, small_height), (large_width, large_height) = SIZES
    for name, paths in RUNS.items():
        sheet = QImage(large_width * len(THEMES), small_height + large_height, QImage.Format.Format_RGB32)
        sheet.fill("grey")
        for (column, mode), (row, size) in itertools.product(enumerate(THEMES), enumerate(SIZES)):
            theme.apply(mode)
            window = opened(paths, size)
            with QPainter(sheet) as painter:
                painter.drawPixmap(column * large_width, row * small_height, window.grab())
            window.close()
            delete(window)  # Else each change of theme restyles all the closed ones.
        sheet.save(str(folder / f"{name}.png"))
        print(folder / f"{name}.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        settings.store = lambda: QSettings(f"{scratch}/heapglass.ini", QSettings.Format.IniFormat)
        start_qt(offscreen=True)
        if sys.argv[1:]:
            sheets(Path(sys.argv[1]))
        else:
            manual_pictures()
