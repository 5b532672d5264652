import gc
import os

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the command sets it; idle threads of BLAS spin

import pytest
from hypothesis import HealthCheck, settings

from tests.databases import connect_or_lend, import_in_memory
from tests.support import DEMO
from viewer.data import load

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Sets the garbage collector as the command does, so that it does not search the libraries again and again."""
    gc.freeze()
    gc.set_threshold(100_000)


@pytest.fixture(autouse=True)
def _quick_databases(request):
    """The tests of what is read and shown keep their runs in memory. Those of loading and of commands use files."""
    test = request.node.nodeid
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("viewer.data.loading.load.connect", connect_or_lend)
        if test.startswith(("tests/data/", "tests/views/")) and not test.startswith("tests/data/loading/"):
            patch.setattr("viewer.data.loading.load.import_into", import_in_memory)
        yield


@pytest.fixture(scope="session")
def demo():
    with load(*DEMO) as run:
        yield run


@pytest.fixture
def write(tmp_path):
    def written(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return written


@pytest.fixture
def heapglass(capsys):
    """Runs a command, and gives its status, output and errors."""
    from viewer.cli import main

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
