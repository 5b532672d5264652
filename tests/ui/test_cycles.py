"""Which thread destroys the Qt objects that have become garbage."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

from PySide6.QtCore import QObject


def test_a_worker_that_allocates_leaves_qt_garbage_to_the_window(qtbot):
    destroyed_on = []
    garbage = QObject()
    garbage.itself = garbage
    weakref.finalize(garbage, lambda: destroyed_on.append(threading.current_thread()))
    del garbage
    with ThreadPoolExecutor(1) as worker:
        answer = worker.submit(lambda: [[] for _ in range(2 * gc.get_threshold()[0])]).result()
    assert answer
    assert destroyed_on == []
    qtbot.waitUntil(lambda: bool(destroyed_on))
    assert destroyed_on == [threading.main_thread()]
