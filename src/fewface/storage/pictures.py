"""Aligned faces and their descriptors. Enrolled photos and scanned faces share them."""

import hashlib
import zlib
from collections.abc import Sequence

import numpy as np

from fewface.errors import GalleryError
from fewface.runtime.batching import batches
from fewface.storage.queries import ANY_OF, Queries, listed

CHECKSUM_BYTES = 4
DIGEST_BYTES = 16
ROWS_AT_ONCE = 64


def digest_of(contents: bytes | memoryview) -> bytes:
    return hashlib.sha256(contents).digest()[:DIGEST_BYTES]


class Pictures(Queries):
    def find(self, jpeg: bytes) -> int | None:
        return self._value("SELECT id FROM pictures WHERE digest = ?", digest_of(jpeg))

    def add(self, jpeg: bytes, descriptor: np.ndarray) -> int:
        """The picture's number, which is an earlier one if it is held already."""
        if picture := self.find(jpeg):
            return picture
        picture = self._insert("pictures", digest=digest_of(jpeg))
        self._insert("jpegs", picture=picture, bytes=jpeg)
        self.add_descriptor(picture, descriptor)
        return picture

    def numbers(self) -> list[int]:
        return self._column("SELECT id FROM pictures ORDER BY id")

    def jpeg(self, picture: int) -> bytes | None:
        """None if it is damaged."""
        query = "SELECT digest, bytes FROM pictures JOIN jpegs ON picture = id WHERE id = ?"
        digest, jpeg = self._run(query, picture).fetchone() or (None, b"")
        return jpeg if digest_of(jpeg) == digest else None

    def descriptors(self, pictures: Sequence[int] | np.ndarray, size: int) -> np.ndarray:
        """(n_pictures, size). Each is checked: SQLite does not notice damage inside a value."""
        distinct, places = np.unique(np.asarray(pictures, int), return_inverse=True)
        query = f"SELECT bytes FROM descriptors WHERE picture IN {ANY_OF} ORDER BY picture"
        found, width = self._run(query, listed(distinct.tolist())), size + CHECKSUM_BYTES
        held = np.empty((len(distinct), width), np.int8)
        for few in batches(held, ROWS_AT_ONCE):
            sound = [
                row
                for (row,) in found.fetchmany(len(few))
                if len(row) == width and zlib.crc32(row) == _WITH_CHECKSUM
            ]
            if len(sound) != len(few):
                raise GalleryError("The gallery's descriptors are damaged.", "damaged-descriptors")
            few[:] = np.frombuffer(b"".join(sound), np.int8).reshape(few.shape)
        rows = held[:, :size]
        return rows if np.array_equal(distinct, pictures) else rows[places]

    def descriptor_bytes(self, picture: int) -> bytes:
        """Empty if there is none, or it is damaged."""
        row = self._value("SELECT bytes FROM descriptors WHERE picture = ?", picture) or b""
        return row[:-CHECKSUM_BYTES] if zlib.crc32(row) == _WITH_CHECKSUM else b""

    def add_descriptor(self, picture: int, descriptor: np.ndarray) -> None:
        """Pictures must come in ascending order."""
        values = descriptor.tobytes()
        checksum = zlib.crc32(values).to_bytes(CHECKSUM_BYTES, "little")
        self._insert("descriptors", picture=picture, bytes=values + checksum)

    def clear_descriptors(self) -> None:
        self._run("DELETE FROM descriptors")


# The CRC-32 of any bytes that end in their own.
_WITH_CHECKSUM = zlib.crc32(bytes(CHECKSUM_BYTES))
