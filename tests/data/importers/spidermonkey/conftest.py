import pytest


@pytest.fixture
def saved(tmp_path):
    def save(data, name="gc.log"):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save
