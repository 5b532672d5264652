"""The probe's file: a line of JSON for each record, which may be followed by compressed bytes."""

from __future__ import annotations

import os
from _json import encode_basestring, make_encoder
from os import close, getpid, write
from os import open as open_file
from zlib import compress

VERSION = 1
_APPEND = os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0)
_PRIVATE = 0o600
_encode = make_encoder(None, str, encode_basestring, None, ":", ",", False, False, False)


def as_json(value: object) -> bytes:
    """Return a value as a line of JSON. Importing `json` would take longer than all the rest of the probe's start."""
    return ("".join(_encode(value, 0)) + "\n").encode(errors="replace")


class Output:
    """One process's file. It is opened for each record, since a program may close or count its descriptors."""

    def __init__(self, stem: str, header: dict[str, object]) -> None:
        self._stem, self._path = stem, ""
        self._header = {"format": "heapglass-python", "version": VERSION, **header}

    def add(self, kind: str, fields: dict[str, object], payload: bytes = b"") -> None:
        """Append a record. The first one creates the file."""
        packed = compress(payload, 1) if payload else b""
        record = as_json({"record": kind, **fields, "bytes": len(packed)}) + packed
        if not self._path:
            self._create()
        self._append(record)

    def _create(self) -> None:
        path = f"{self._stem}-{getpid()}"
        while os.path.lexists(f"{path}.pyheap"):  # A process keeps its id when it executes another program.
            path += "+"
        close(open_file(f"{path}.pyheap", _APPEND | os.O_CREAT | os.O_EXCL, _PRIVATE))
        self._path = f"{path}.pyheap"
        self._append(as_json(self._header))

    def _append(self, data: bytes) -> None:
        descriptor = open_file(self._path, _APPEND)
        try:
            while data:
                data = data[write(descriptor, data) :]
        finally:
            close(descriptor)
