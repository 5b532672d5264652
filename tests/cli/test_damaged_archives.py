"""One wrong bit in an archive or a compressed file: no budget passes or fails on it, and the damage is named."""

import gzip
import shutil
import zipfile

import pytest

from tests.support import EXAMPLES, LEAK

CANNOT_TELL = 2


def flip(path, at):
    data = bytearray(path.read_bytes())
    data[at] ^= 4
    path.write_bytes(data)


@pytest.fixture
def profiles(tmp_path):
    (folder := tmp_path / "go").mkdir()
    for profile in (EXAMPLES / "go").glob("heap-*"):
        shutil.copy2(profile, folder)
    return folder


def assert_cannot_tell(heapglass, run, *budget):
    status, output, errors = heapglass("check", run, *budget)
    assert (status, "damaged" in output, "empty" in output + errors) == (CANNOT_TELL, True, False)


@pytest.mark.parametrize("packing", ["saved", "zip"])
def test_members_with_a_wrong_bit_are_damaged_and_not_empty(heapglass, profiles, tmp_path, packing):
    if packing == "saved":
        heapglass("save", profiles, "-o", archive := tmp_path / "a.heapglass")
    else:
        archive = tmp_path / shutil.make_archive(tmp_path / "a", "zip", profiles)
    assert heapglass("check", archive, "--max-alloc", "1TB")[0] == 0
    with zipfile.ZipFile(archive) as packed:
        last = [entry for entry in packed.infolist() if entry.filename.endswith(("-11.pb.gz", "-12.pb.gz"))]
    for entry in last:
        flip(archive, entry.header_offset + entry.compress_size // 2)
    assert_cannot_tell(heapglass, archive, "--max-alloc", "1TB")
    assert "heap-1.pb.gz: The archive" not in heapglass("summary", archive)[1]
    assert "would pass for whole" in heapglass("save", archive, "-o", tmp_path / "copy.heapglass")[2]


@pytest.mark.parametrize("at", [12, 500, -6])
def test_a_compressed_profile_of_a_series_does_not_vanish(heapglass, profiles, at):
    flip(profiles / "heap-12.pb.gz", at)
    assert_cannot_tell(heapglass, profiles, "--max-alloc", "1TB")


def test_the_checksum_after_the_last_member_of_a_tar_archive_counts(heapglass, profiles, tmp_path):
    flip(archive := tmp_path / shutil.make_archive(tmp_path / "a", "gztar", profiles), -6)
    assert_cannot_tell(heapglass, archive, "--max-alloc", "1TB")


def test_an_altered_figure_is_not_over_a_budget_though_that_of_a_cut_file_is(heapglass, write):
    packed = gzip.compress((LEAK / "tally.hp").read_bytes(), compresslevel=0)
    assert heapglass("check", write("cut.gz", packed[:-100]), "--max-live", "1kB")[0] == 1
    flip(altered := write("altered.gz", packed), packed.index(b"\nEND_SAMPLE", len(packed) // 2) - 2)
    assert_cannot_tell(heapglass, altered, "--max-live", "1kB")


def test_a_saved_file_uses_the_sources_that_its_own_recording_kept(heapglass, write, tmp_path):
    for folder, comment in ("before", "-- as recorded"), ("after", "-- mended"):
        write(f"{folder}/tally.prof", (LEAK / "tally.prof").read_text().replace("tally", folder, 1))
        write(f"{folder}/tally.process", "")
        write(f"{folder}/kept-sources/Tally.hs", f"{comment}\n" * 50)
    write("Tally.hs", "-- today\n" * 50)
    for saved, shown in ("a", "as recorded"), ("before/a", "as recorded"), ("after/a", "today"):
        heapglass("save", tmp_path / "before", "-o", file := tmp_path / f"{saved}.heapglass")
        heapglass("export", file, "--view", "source", "-o", table := file.with_suffix(".csv"))
        assert shown in table.read_text()
