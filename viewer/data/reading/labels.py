"""Number the texts of many lines at once."""

import hashlib

import numpy as np

from viewer.data.arrays import Array

_WORDS = 32  # Longer texts are hashed one by one.
_FACTORS = np.frombuffer(hashlib.shake_128(b"factors").digest(8 * (_WORDS + 1)), np.uint64) | np.uint64(1)
_ROWS_IN_CACHE = 4096


class Labels:
    """Millions of lines repeat a few thousand texts, so each is known by a 64-bit hash and is cut out only once."""

    def __init__(self) -> None:
        self.texts: list[bytes] = []
        self._hashes = np.zeros(0, np.uint64)
        self._ids = np.zeros(0, np.int32)

    def ids(self, data: bytes, starts: Array, stops: Array) -> Array:
        """The index in `texts` of each stretch of `data`."""
        hashes = _hashes(data, starts, stops - starts)
        places = np.searchsorted(self._hashes, hashes)
        known = self._hashes.take(places, mode="clip") == hashes if self.texts else np.zeros(len(hashes), bool)
        unknown = np.flatnonzero(~known)
        if len(unknown):
            rows = np.sort(unknown[np.unique(hashes[unknown], return_index=True)[1]])
            self.texts += map(data.__getitem__, map(slice, starts[rows].tolist(), stops[rows].tolist()))
            every = np.append(self._hashes, hashes[rows])
            order = np.argsort(every)
            new_ids = np.arange(len(self._ids), len(self.texts), dtype=np.int32)
            self._hashes, self._ids = every[order], np.append(self._ids, new_ids)[order]
            places = np.searchsorted(self._hashes, hashes)
        return self._ids.take(places)


def _hashes(data: bytes, starts: Array, lengths: Array) -> Array:
    """A weighted sum of each text's words, which are fetched a whole row at a time."""
    words = min(max(-(-int(lengths.max(initial=0)) // 8), 1), _WORDS)
    width = 8 * words
    rows = np.ndarray((len(data) + 1,), f"V{width}", data + bytes(width), strides=(1,))
    masks = ((np.arange(width) < np.arange(width + 1)[:, None]) * np.uint8(255)).view(np.uint64)
    hashes: Array = lengths.astype(np.uint64) * _FACTORS[-1]
    for first in range(0, len(starts), _ROWS_IN_CACHE):
        part = slice(first, first + _ROWS_IN_CACHE)
        block = rows[starts[part]].view(np.uint64).reshape(-1, words)
        block &= masks.take(lengths[part], axis=0, mode="clip")
        block ^= block >> np.uint64(32)  # High bytes would otherwise reach only the sum's high bits.
        hashes[part] += np.einsum("ij,j->i", block, _FACTORS[:words])
    for row in np.flatnonzero(lengths > width).tolist():
        hashes[row] = hash(data[starts[row] : starts[row] + lengths[row]]) % 2**64
    return hashes
