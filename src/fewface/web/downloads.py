"""Answers that are saved as files. None passes through the temporary folder."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from fastapi import Response
from fastapi.responses import StreamingResponse

from fewface.lists.tables import write_table
from fewface.names import printable
from fewface.recognition.rows import csv_row

CHUNK = 2**20


class CsvResponse(Response):
    media_type = "text/csv"

    def render(self, content: Iterable[Iterable[object]]) -> bytes:
        write_table(content, text := io.StringIO())
        return text.getvalue().encode()


def face_table(columns: Sequence[str], faces: Iterable[dict[str, Any]]) -> CsvResponse:
    rows = ([row.get(column) for column in columns] for row in map(csv_row, faces))
    return CsvResponse([columns, *rows])


class ZipResponse(StreamingResponse):
    media_type = "application/zip"

    @classmethod
    def of(cls, folder: Path) -> "ZipResponse":
        return cls(
            _zipped(folder),
            headers={"Content-Disposition": f'attachment; filename="{folder.name}.zip"'},
        )


class _Pipe(io.RawIOBase):
    """It cannot seek, so `zipfile` writes each byte once and in order."""

    def __init__(self) -> None:
        self._held = bytearray()

    def write(self, contents: Any) -> int:
        self._held += contents
        return len(contents)

    def take(self) -> bytes:
        held, self._held = self._held, bytearray()
        return bytes(held)


def _zipped(folder: Path) -> Iterator[bytes]:
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and not path.is_symlink():
                name = printable(path.relative_to(folder).as_posix())
                entry = zipfile.ZipInfo.from_file(path, name, strict_timestamps=False)
                with path.open("rb") as source, archive.open(entry, "w") as target:
                    while chunk := source.read(CHUNK):
                        target.write(chunk)
                        yield pipe.take()
    yield pipe.take()
