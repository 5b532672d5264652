"""Imports each of the project's own samples once, for the many tests that only look at it in the window or export it.

Any other file still takes the real path, through a child process, and so do the tests of importing itself.
"""

import atexit
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from unittest import mock

from tests.support import EXAMPLES, SAMPLES
from viewer.data import ProfileError
from viewer.data.loading.job import start_child
from viewer.data.loading.load import import_into, open_run

_KEPT = tempfile.TemporaryDirectory(prefix="heapglass-tests-")
atexit.register(_KEPT.cleanup)


@cache
def _imported(paths, options):
    folder = Path(tempfile.mkdtemp(dir=_KEPT.name))
    import_into(folder, paths, options, lambda _: None)
    return folder


def import_once(folder, paths, options, *_, **__):
    shutil.copytree(_imported(tuple(paths), options), folder, dirs_exist_ok=True)


@contextmanager
def runs_kept_open():
    """Within this, the commands that name the same files share one run, and what has been computed for it."""
    runs = {}

    def open_once(paths, options, *_, **__):
        key = tuple(paths), options
        if key not in runs:
            runs[key] = closing.enter_context(open_run(paths, options))
            closing.enter_context(mock.patch.object(runs[key], "close"))
        return runs[key]

    with ExitStack() as closing, mock.patch("viewer.cli.opening.open_run", open_once):
        yield


def start_child_unless_a_sample(module, folder, paths, options, stdin):
    if all(Path(path).exists() and {SAMPLES, EXAMPLES} & set(Path(path).parents) for path in paths):
        with suppress(ProfileError):  # A refusal must come from a real child.
            import_once(folder, paths, options)
            return subprocess.Popen(
                [sys.executable, "-S", "-c", """print('{"progress": 1}')"""], stdout=subprocess.PIPE
            )
    return start_child(module, folder, paths, options, stdin)
