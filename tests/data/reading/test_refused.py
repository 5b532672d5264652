import cProfile
import gzip

import duckdb
import pytest

from tests.support import LEAK, SAMPLES, one, problems
from tests.systems import needs_special_files
from viewer.data import ProfileError, load
from viewer.data.model.store import Store
from viewer.data.reading import limits


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"Dear diary\n", "no heap profile or GC log"),
        (b"%!PS-Adobe-2.0\n%%Creator: hp2ps\n", "PostScript"),
        (b"JAVA PROFILE 1.0.2\0\0\0\0\x08", "heap dump is cut off"),
        (b"JAVA PROFILE 1.0.3\0\0\0\0\x04", "Android Studio"),
        (b"\0\x12portable heap dump\0\0\0\x06", "OpenJ9.*Eclipse MAT"),
        (b'<?xml version="1.0" ?>\n<verbosegc version="R28">\n', "J9.*GCMV"),
        (b"memray\0\x0d\0\0\0", "memray flamegraph.*heapglass record"),
        (b"\x04\x22\x4d\x18\x40\x40\xc0\x28\x37\0\0\xfa\x04memray\0\x0d\0\0\0", "memray flamegraph"),
        (b"Mercury deep profiler data version 8\n\1\2", "Deep.data"),
        (b"\x7fELF\2\1\1\0 bytes allocated in the heap", "executable"),
        (b'JOB "' + b"x" * (limits.LINE_BYTES + (9 << 20)), "longer than the limit"),
        (b'{"a": ' * 100_000 + b'{"count": 1, "bytes": 8}' + b"}" * 100_000, "nested deeper|no heap profile"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(write, content, cause):
    with pytest.raises(ProfileError, match=rf"some\.prof: .*({cause})"):
        load(write("some.prof", content))


def test_a_python_profile_is_named(tmp_path):
    cProfile.run("sorted(range(9))", str(tmp_path / "a.prof"))
    with pytest.raises(ProfileError, match="cProfile"):
        load(tmp_path / "a.prof")


def test_a_missing_file_and_a_folder_without_a_profile(tmp_path):
    with pytest.raises(ProfileError, match=r"nothing\.hp: .*no such file"):
        load(tmp_path / "nothing.hp")
    with pytest.raises(ProfileError, match="no profile in this folder"):
        load(tmp_path)


@needs_special_files
def test_a_device_is_never_read():
    with pytest.raises(ProfileError, match="device"):
        load("/dev/null")


def test_a_file_that_expands_without_bound(write, monkeypatch):
    monkeypatch.setattr(limits, "EXPANDED_BYTES", 1 << 20)
    with pytest.raises(ProfileError, match="expands to over 300 times"):
        load(write("bomb.gz", gzip.compress(b'JOB "x"\n' + b"\n" * 20_000_000)))


def test_one_bad_file_among_several_is_only_a_problem(tmp_path):
    with load(tmp_path / "gone", LEAK / "tally.hp", SAMPLES / "massif/massif.out.fixed", siblings=False) as run:
        assert one(run, "SELECT format FROM sources") == "ghc-hp"
        assert len(problems(run)) == 2


def test_a_full_disk_is_a_message_and_leaves_nothing(tmp_path, monkeypatch):
    def full(*_):
        raise duckdb.IOException("Could not write file: No space left on device")

    monkeypatch.setattr(Store, "_insert", full)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(ProfileError, match="the disk is full"):
        load(LEAK / "tally.hp")
    assert list(tmp_path.iterdir()) == []
