"""Numbers in place of repeated keys."""

from collections.abc import Hashable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)


class Ids(dict[K, int], Generic[K]):
    """Numbers its keys from 0 as they are first looked up."""

    def __missing__(self, key: K) -> int:
        self[key] = number = len(self)
        return number
