"""The strings of a dump: a hash of each, and the start of any one's text. Those starts wait in a file."""

from typing import IO

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.jvm.hprof.contents import DumpContents
from viewer.data.importers.jvm.hprof.edges import Edges
from viewer.data.importers.jvm.hprof.labels import Label, placed_fields
from viewer.data.importers.jvm.hprof.listings import BYTE, CHAR, OBJECT_TAGS
from viewer.data.importers.jvm.hprof.records import RecordBlock
from viewer.data.kernels.hprof_objects import HEAD_BYTES
from viewer.data.model.graph_details import StringHashes
from viewer.data.model.heap_graph import Rank

_VALUE = Label(".value", Rank.PROGRAM)
_MOST_TEXTS = 50_000


class Strings:
    """From JDK 9 on a String has a byte[], whose `coder` says whether it is Latin-1 or UTF-16. Before, a char[]."""

    def __init__(self, contents: DumpContents, heads: IO[bytes]) -> None:
        self._contents, self._heads = contents, heads
        self._kinds = contents.kinds_named("java.lang.String")[:1]
        self._coder_offset = self._find_coder()
        self._is_utf_16 = np.zeros(len(contents.id), bool)  # by the node of a String
        self._arrays = contents.nodes_of([BYTE, CHAR])
        self._array_bytes = contents.length[self._arrays].astype(np.int64) << (contents.kind[self._arrays] == CHAR)
        self._head_ends = np.cumsum(np.minimum(self._array_bytes, HEAD_BYTES))
        self.array_hashes = np.zeros(len(self._arrays), np.int64)  # for the kernel to fill

    def add(self, block: RecordBlock, first_node: int, heads: Array) -> None:
        """Take the heads of a block's arrays, and the coders of its strings."""
        self._heads.write(heads.data)
        if self._coder_offset is None:
            return
        rows = np.flatnonzero((block.tags >= OBJECT_TAGS[0]) & (block.tags <= OBJECT_TAGS[-1]))
        strings = np.flatnonzero(self._contents.kind[first_node : first_node + len(rows)] == self._kinds[0])
        coders = np.frombuffer(block.data, np.uint8).take(block.starts[rows[strings]] + self._coder_offset, mode="clip")
        self._is_utf_16[first_node + strings] = coders != 0

    def hashes(self, edges: Edges) -> StringHashes:
        strings = self._contents.nodes_of(self._kinds)
        storage = edges.follow(strings, _VALUE)
        has_text = self._is_text(storage)
        strings, storage = strings[has_text], storage[has_text]
        hashes = self.array_hashes[np.searchsorted(self._arrays, storage)] ^ self._is_utf_16[strings]
        return StringHashes(object=strings, hash=hashes, storage=storage)

    def texts(self, hashes: StringHashes) -> tuple[list[str], Array]:
        """Return the texts that take most memory with all their copies, and for each node its index in those, or -1."""
        _, first, group = np.unique(hashes.hash, return_index=True, return_inverse=True)
        weights = np.bincount(group, self._contents.length[hashes.storage] + 1.0)
        kept = np.argsort(-weights, kind="stable")[:_MOST_TEXTS]
        kept = kept[np.argsort(hashes.storage[first[kept]])]  # The file is read in order.
        index_of_group = np.full(len(first), -1, np.int32)
        index_of_group[kept] = np.arange(len(kept))
        indexes = np.full(len(self._contents.id), -1, np.int32)
        indexes[hashes.object] = index_of_group[group]
        return self._decoded(hashes.object[first[kept]], hashes.storage[first[kept]]), indexes

    def texts_of(self, nodes: Array, edges: Edges) -> list[str]:
        """Return the text of each String or char[]. Anything else has an empty one."""
        storage = np.where(self._is_text(nodes), nodes, edges.follow(nodes, _VALUE))
        has_text = self._is_text(storage)
        texts = iter(self._decoded(nodes[has_text], storage[has_text]))
        return [next(texts) if is_known else "" for is_known in has_text.tolist()]

    def _is_text(self, nodes: Array) -> Array:
        return np.isin(self._contents.kind[nodes], (BYTE, CHAR))

    def _decoded(self, strings: Array, storage: Array) -> list[str]:
        arrays = np.searchsorted(self._arrays, storage)
        # A dump is big-endian, but a byte[] is in the order of the machine, which is little-endian nearly everywhere.
        of_bytes = np.where(self._is_utf_16[strings], "utf-16-le", "latin-1")
        encodings = np.where(self._contents.kind[storage] == CHAR, "utf-16-be", of_bytes)
        texts = []
        columns = (self._head_ends[arrays].tolist(), self._array_bytes[arrays].tolist(), encodings.tolist())
        for end, length, encoding in zip(*columns, strict=True):
            kept = min(length, HEAD_BYTES)
            self._heads.seek(end - kept)
            texts.append(self._heads.read(kept).decode(encoding, "replace") + ("…" if kept < length else ""))
        return texts

    def _find_coder(self) -> int | None:
        """Return where in the body of a String's record its coder is, if it has one."""
        listings = self._contents.listings
        fields = (
            field for kind in self._kinds for field in placed_fields(self._contents.class_of_kind[kind], listings)
        )
        instance_header = 2 * listings.id_bytes + 8
        return next((instance_header + field.offset for field in fields if field.name == "coder"), None)
