"""The manual's pictures, behind `scripts/screenshots`. Run from the project's root."""

import tempfile
import time
from dataclasses import replace

from PySide6.QtCore import QSettings

from viewer.bundled import EXAMPLE_RUNS
from viewer.data.analysis.lookup import procedure_named
from viewer.data.analysis.selection import Range, Selection
from viewer.data.loading.load import Options
from viewer.ui import pictures
from viewer.ui.compare_window import CompareWindow
from viewer.ui.parts import settings
from viewer.ui.startup import start_qt
from viewer.ui.window import Window


def main(folder):
    settings.store = lambda: QSettings(f"{folder}/heapglass.ini", QSettings.Format.IniFormat)
    application = start_qt(offscreen=True)

    def until(done):
        while not done():
            application.processEvents()
            time.sleep(0.01)
        for _ in range(10):
            application.processEvents()

    def save(window, name):
        pictures.of_widget(window).save(f"docs/images/{name}.png")

    window = Window(Options())
    window.resize(1440, 900)
    window.show()
    window.session.open(EXAMPLE_RUNS[0].paths)
    until(lambda: window.idle)
    save(window, "opened")
    record = Selection().choose(procedure_named(window.session.run, "record"))
    for name, selection in (
        ("window", replace(record, range=Range(0, 1, 4.6))),
        ("source", record.showing(code="source")),
    ):
        window.session.state.propose(lambda _, selection=selection: selection)
        until(lambda: window.idle)
        save(window, name)
    window.close()

    compared = CompareWindow(["resources/examples/ghc"], ["tests/samples/ghc/fixed"], Options())
    compared.resize(1400, 860)
    compared.show()
    until(lambda: compared.panes["figures"].content.table is not None)
    save(compared, "compare")
    compared.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
