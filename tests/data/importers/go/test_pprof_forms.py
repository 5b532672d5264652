"""Profiles as other writers of pprof's format make them. The figures are those of `go tool pprof`."""

import gzip

import pytest
from google.protobuf import empty_pb2, unknown_fields

from tests.flight_recording import varint
from tests.support import SAMPLES, load_in_memory, one
from viewer.data import ProfileError
from viewer.data.reading import limits
from viewer.data.reading.source import Source

GO = SAMPLES / "go"


def with_field_first(data, first):
    """The same message, in which all of one field come before the others."""
    fields = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(data))
    encoded = b""
    for field in sorted(fields, key=lambda field: field.field_number != first):
        value = varint(len(field.data)) + field.data if isinstance(field.data, bytes) else varint(field.data)
        encoded += varint(field.field_number << 3 | field.wire_type) + value
    return encoded


@pytest.mark.parametrize("first", [1, 2, 3, 4, 5, 6])
def test_fields_come_in_any_order(saved, first):
    data = gzip.decompress((GO / "mappings-first.pb.gz").read_bytes())
    with load_in_memory(saved(with_field_first(data, first))) as run:
        assert one(run, "SELECT sum(bytes), (SELECT sum(size) FROM census) FROM tree") == (85_983_232, 10_485_760)


def test_the_columns_of_nodes_package_are_what_is_live():
    with load_in_memory(GO / "node-pprof-heap.pb.gz") as run:
        assert one(run, "SELECT sum(size), sum(objects) FROM census") == (9_961_472, 8540)


@pytest.mark.parametrize(("name", "runtime"), [("node-pprof-heap.pb.gz", "V8"), ("hog.pb", "Go")])
def test_a_profile_gets_the_advice_of_the_runtime_that_wrote_it(heapglass, name, runtime):
    text = heapglass("summary", GO / name)[1]
    assert f" {runtime} · " in text
    assert ("curl" in text, "node " in text) == (runtime == "Go", runtime == "V8")


def test_samples_of_one_call_path_in_a_delta_cancel():
    with load_in_memory(GO / "delta-cancelling.pb.gz") as run:
        assert one(run, "SELECT sum(size), arg_max(procedure_name, size) FROM allocations") == (
            6_815_744,
            "main.encode",
        )


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_profile_past_the_limit_is_refused_before_it_is_held(saved, monkeypatch, pack):
    data = (GO / "hog.pb").read_bytes()
    monkeypatch.setattr(limits, "WHOLE_FILE_BYTES", len(data))
    load_in_memory(saved(pack(data))).close()
    monkeypatch.setattr(limits, "WHOLE_FILE_BYTES", len(data) - 1)
    monkeypatch.delattr(Source, "whole_binary")
    with pytest.raises(ProfileError, match="larger than the limit"):
        load_in_memory(saved(pack(data)))
