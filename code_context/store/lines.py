"""Read single lines of an index's files. Splitting a large file for one line takes several times as long."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from code_context.store.index import Index

_KEPT_FILES = 8


class LineReader:
    def __init__(self, index: Index) -> None:
        @lru_cache(_KEPT_FILES)
        def read(file_id: int) -> tuple[bytes, NDArray[np.intp]]:
            data = b"\n%b\n" % index.utf8(file_id)
            return data, np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))

        self._read = read

    def line(self, file_id: int, number: int) -> str:
        data, breaks = self._read(file_id)
        return data[breaks[number - 1] + 1 : breaks[number]].decode()
