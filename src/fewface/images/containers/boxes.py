"""The boxes of ISO media files: MP4, MOV, HEIC, AVIF and CR3."""

from collections.abc import Iterator

from fewface.images.containers.data import Data, Part, number


def boxes(data: Data, within: Part | None = None, skip: int = 0) -> Iterator[Part]:
    """Those of the file, or those that follow the first `skip` bytes of a box."""
    at, end = (within.start + skip, min(within.end, len(data))) if within else (0, len(data))
    while at + 8 <= end:
        length, kind, head = number(data, at, 4), data[at + 4 : at + 8], 8
        if length == 1:
            length, head = number(data, at + 8, 8), 16
        length = length or end - at
        if length < head:
            return
        yield Part(kind, at + head, at + length)
        at += length


def find(data: Data, route: bytes, within: Part | None = None, skip: int = 0) -> Part | None:
    """The first box along a route such as b"mdia/minf"."""
    for kind in route.split(b"/"):
        within = next((box for box in boxes(data, within, skip) if box.kind == kind), None)
        if within is None:
            return None
        skip = 0
    return within


class Fields:
    """The numbers of a box that starts with a version and flags, one after another."""

    def __init__(self, data: Data, box: Part) -> None:
        self._content = box.read(data)
        self._at = 0
        self.version, self.flags = self.take(1), self.take(3)

    def __bool__(self) -> bool:
        return self._at < len(self._content)

    def take(self, n_bytes: int) -> int:
        self._at += n_bytes
        return number(self._content, self._at - n_bytes, n_bytes)

    def repeat(self, n_bytes: int) -> Iterator[int]:
        """Take a count and go round that often, but no further than the box goes."""
        for turn in range(self.take(n_bytes)):
            if not self:
                return
            yield turn
