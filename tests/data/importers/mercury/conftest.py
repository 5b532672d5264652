import shutil

import pytest

from tests.support import EXAMPLES


@pytest.fixture
def folder(tmp_path):
    """A copy of the example's Prof.* files, for a test to damage."""
    for path in (EXAMPLES / "mercury").glob("Prof.*"):
        shutil.copyfile(path, tmp_path / path.name)
    return tmp_path
