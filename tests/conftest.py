import gc
import os

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if "WINDIR" in os.environ:  # Without a screen, Qt looks for none of Windows's fonts by itself.
    os.environ["QT_QPA_FONTDIR"] = os.environ["WINDIR"] + "/Fonts"
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the command sets it; idle threads of BLAS spin

import pytest
from hypothesis import HealthCheck, settings

from tests.databases import connect_or_lend, import_in_memory
from tests.support import DEMO
from tests.warm import WarmSys
from viewer.data import load
from viewer.process_setup import prepare_process

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

#: The tests whose databases lie where a user's would. The others keep theirs in memory, as `summary` does.
ON_FILES = ("tests/ui/", "tests/golden/", "tests/test_docs", "tests/cli/test_commands", "tests/cli/test_replacing")


def pytest_configure(config):
    config.addinivalue_line("markers", "on_files: the test needs the file of its run's database")
    config.addinivalue_line("markers", "corpus: the test reads ../shared/corpus, and runs only with `-m corpus`")


def pytest_collection_finish():
    """Sets the process up as the command does, and keeps the collector from searching the libraries again and again."""
    prepare_process()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _own_temporary_folder(tmp_path_factory):
    """Each import searches the temporary folder for abandoned files, and the system's may be crowded."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tempfile.tempdir", str(tmp_path_factory.mktemp("temporary")))
        yield


@pytest.fixture(autouse=True)
def _quick_imports(request):
    """Spares a test the making of databases and the start of child processes, unless it is a test of loading."""
    test = request.node.nodeid
    with pytest.MonkeyPatch.context() as patch:
        if not test.startswith("tests/data/loading/"):
            patch.setattr("viewer.data.loading.load.connect", connect_or_lend)
            patch.setattr("viewer.data.loading.job.sys", WarmSys())
            if not (test.startswith(ON_FILES) or request.node.get_closest_marker("on_files")):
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
