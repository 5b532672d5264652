"""An archive opens as its folder would."""

import io
import tarfile
import zipfile

import pytest

from tests.support import EXAMPLES, LEAK, one, problems, rows
from viewer.data import ProfileError, load
from viewer.data.reading import archives, limits

RUN = {name: (LEAK / name).read_bytes() for name in ("tally.prof", "tally.hp")}


def pack(path, members):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
            for name, data in members.items():
                packed.writestr(name, data)
        return path
    with tarfile.open(path, "w:" + path.suffix.removeprefix(".").replace("tar", "")) as packed:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            packed.addfile(entry, io.BytesIO(data))
    return path


@pytest.mark.parametrize("name", ["run.zip", "run.tar", "run.tar.gz", "run.tar.xz"])
def test_the_files_are_one_run_named_by_their_archive(tmp_path, name):
    members = {f"out/{file}": data for file, data in RUN.items()} | {"README": b"Hi", "out/._tally.hp": b'JOB "'}
    with load(archive := pack(tmp_path / name, members)) as run:
        assert rows(run, "SELECT path FROM sources ORDER BY 1") == [(str(archive / "out" / f),) for f in sorted(RUN)]
        assert one(run, "SELECT count(DISTINCT sample), any_value(node) > 0 FROM census") == (33, True)
        assert one(run, "SELECT path FROM series") == str(archive / "out/tally.hp")
        assert problems(run) == []
    assert list(tmp_path.iterdir()) == [archive]


def test_a_set_of_files_finds_its_members(tmp_path):
    members = {path.name: path.read_bytes() for path in (EXAMPLES / "mercury").glob("Prof.*")}
    with load(pack(tmp_path / "logscan.zip", members)) as run:
        assert one(run, "SELECT count(*) FROM sources") == len(members)


@pytest.mark.parametrize("name", ["run.zip", "run.tar"])
def test_no_name_leads_out_of_the_folder(tmp_path, name):
    members = dict.fromkeys(["../up", f"{tmp_path}/absolute", "a\\..\\..\\back"], b"x")
    files = archives.extract(pack(tmp_path / name, members), folder := tmp_path / "in")
    assert len(files) == 3
    assert all(path.resolve().is_relative_to(folder) for path in files.values())
    assert {path.name for path in tmp_path.iterdir()} == {name, "in"}


def test_links_are_ignored(tmp_path):
    with tarfile.open(tmp_path / "run.tar", "w") as packed:
        link = tarfile.TarInfo("tally.hp")
        link.type, link.linkname = tarfile.SYMTYPE, str(LEAK / "tally.hp")
        packed.addfile(link)
    with pytest.raises(ProfileError, match=r"run\.tar: this archive holds no profile"):
        load(tmp_path / "run.tar")


@pytest.mark.parametrize("name", ["run.zip", "run.tar.gz"])
def test_limits(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "EXPANDED_BYTES", 1 << 20)
    monkeypatch.setattr(limits, "ARCHIVE_MEMBERS", 5)
    with pytest.raises(ProfileError, match="expands to over 300 times"):
        load(pack(tmp_path / name, {"zeros": bytes(4 << 20)}))
    with pytest.raises(ProfileError, match="more than 5 members"):
        load(pack(tmp_path / name, dict.fromkeys("abcdef", b"")))


def test_a_cut_tar_keeps_what_came_before_and_a_cut_zip_is_refused(tmp_path):
    tar, packed = (pack(tmp_path / name, RUN) for name in ("run.tar", "run.zip"))
    tar.write_bytes(tar.read_bytes()[: len(RUN["tally.prof"]) + 3000])
    with load(tar) as run:
        assert one(run, "SELECT count(*) FROM tree") > 10
        assert any("archive is cut off" in problem for problem in problems(run))
    packed.write_bytes(packed.read_bytes()[:-100])
    with pytest.raises(ProfileError, match="cut off or damaged"):
        load(packed)


def test_a_lone_file_of_another_tool_is_named(tmp_path):
    with pytest.raises(ProfileError, match=r"run\.zip[\\/]tally\.ps: this is PostScript"):
        load(pack(tmp_path / "run.zip", {"tally.ps": b"%!PS-Adobe-2.0\n"}))
