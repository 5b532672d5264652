import pytest


@pytest.fixture
def saved(write):
    """Saves input whose name does not matter."""
    return lambda content, name="gc.log": write(name, content)
