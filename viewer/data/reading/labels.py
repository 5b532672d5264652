"""Intern the labels of many lines at once: equal labels get equal ids, with no Python step for each line."""

import hashlib

import numpy as np

from viewer.data.arrays import Array

_MOST_WORDS = 32  # of 8 bytes; longer labels are hashed one by one
_FACTORS = np.frombuffer(hashlib.shake_128(b"factors").digest(8 * (_MOST_WORDS + 1)), np.uint64) | np.uint64(1)
_ROWS_IN_CACHE = 4096


class Labels:
    """The distinct labels seen so far. Each is known by a 64-bit hash, and is copied out of the file only once."""

    def __init__(self) -> None:
        self.texts: list[bytes] = []
        self._hashes = np.zeros(0, np.uint64)  # sorted
        self._ids = np.zeros(0, np.int32)  # the index in `texts` of each hash

    def ids(self, data: bytes, starts: Array, stops: Array) -> Array:
        """Return the index in `texts` of each range of `data`, adding the labels that are new."""
        hashes = hashes_of(data, starts, stops - starts)
        places = np.searchsorted(self._hashes, hashes)
        known = self._hashes.take(places, mode="clip") == hashes if self.texts else np.zeros(len(hashes), bool)
        if len(unknown := np.flatnonzero(~known)):
            firsts = np.sort(unknown[np.unique(hashes[unknown], return_index=True)[1]])
            self.texts += map(data.__getitem__, map(slice, starts[firsts].tolist(), stops[firsts].tolist()))
            all_hashes = np.concatenate([self._hashes, hashes[firsts]])
            order = np.argsort(all_hashes)
            new_ids = np.arange(len(self._ids), len(self.texts), dtype=np.int32)
            self._hashes, self._ids = all_hashes[order], np.concatenate([self._ids, new_ids])[order]
            places = np.searchsorted(self._hashes, hashes)
        return self._ids.take(places)


def hashes_of(data: bytes, starts: Array, lengths: Array) -> Array:
    """Return each label's hash: the sum of its length and its 8-byte words, each times a random odd factor."""
    words = min(max((int(lengths.max(initial=0)) + 7) // 8, 1), _MOST_WORDS)
    width = 8 * words
    # windows[i] is the `width` bytes from offset i on, and masks[n] keeps the first n bytes of a window.
    windows = np.ndarray((len(data) + 1,), f"V{width}", data + bytes(width), strides=(1,))
    is_kept = np.arange(width) < np.arange(width + 1)[:, None]
    masks = (is_kept * np.uint8(0xFF)).view(np.uint64)
    hashes: Array = lengths.astype(np.uint64) * _FACTORS[-1]
    for first in range(0, len(starts), _ROWS_IN_CACHE):
        part = slice(first, first + _ROWS_IN_CACHE)
        block = windows[starts[part]].view(np.uint64).reshape(-1, words)
        block &= masks.take(lengths[part], axis=0, mode="clip")
        block ^= block >> np.uint64(32)  # High bytes would otherwise reach only the sum's high bits.
        hashes[part] += np.einsum("ij,j->i", block, _FACTORS[:words])
    for row in np.flatnonzero(lengths > width).tolist():
        hashes[row] = hash(data[starts[row] : starts[row] + lengths[row]]) % 2**64
    return hashes
