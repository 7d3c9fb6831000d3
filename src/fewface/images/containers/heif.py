"""The items of HEIC and AVIF files: the primary picture, and the metadata that describes it."""

from collections.abc import Iterator

from fewface.images.containers.boxes import Fields, boxes, find
from fewface.images.containers.data import MOST_XMP_BYTES, Data, Metadata, Part, number
from fewface.images.orientation import CLOCKWISE, UPRIGHT, Size, Turn

EXIF, MIME = b"Exif", b"mime"
XMP = b"application/rdf+xml"
# A box's version and flags.
FULL = 4


def metadata(data: Data) -> Metadata:
    exif = b""
    packets = []
    # A depth or gain map has XMP of its own.
    primary, described = _primary(data), _described(data)
    for item, kind in _items(data):
        if primary not in described.get(item, [primary]):
            continue
        if kind.kind == EXIF and not exif:
            content = _content(data, item)
            exif = content[4 + number(content, 0, 4) :].removeprefix(b"Exif\0\0")
        elif kind.kind == MIME and XMP in kind.read(data):
            packets.append(_content(data, item))
    return Metadata(exif, packets)


def without_metadata(data: bytes) -> bytes:
    """The file with its EXIF and XMP items renamed to a kind that no decoder looks at."""
    bare = bytearray(data)
    for _, kind in _items(data):
        if kind.kind in (EXIF, MIME):
            bare[kind.start : kind.start + 4] = b"skip"
    return bytes(bare)


def turn_of(data: Data) -> Turn:
    """The picture's own rotation and mirroring, which overrule EXIF."""
    turn = UPRIGHT
    for box in _properties(data):
        value = number(data, box.start, 1)
        if box.kind == b"irot":
            turn = turn.then(CLOCKWISE[-90 * value % 360])
        elif box.kind == b"imir":
            turn = turn.then(Turn(False, value % 2 == 1, value % 2 == 0))
    return turn


def stored_size(data: Data) -> Size:
    for box in _properties(data):
        if box.kind == b"ispe":
            return number(data, box.start + FULL, 4), number(data, box.start + FULL + 4, 4)
    return 0, 0


def _box(data: Data, route: bytes) -> Part:
    """A box under `meta`; one that is missing is empty."""
    meta = find(data, b"meta")
    return (meta and find(data, route, meta, FULL)) or Part(route, 0, 0)


def _primary(data: Data) -> int:
    fields = Fields(data, _box(data, b"pitm"))
    return fields.take(4 if fields.version else 2)


def _items(data: Data) -> Iterator[tuple[int, Part]]:
    """Each item's number, and its entry from its kind on."""
    listing = _box(data, b"iinf")
    for entry in boxes(data, listing, FULL + (4 if number(data, listing.start, 1) else 2)):
        fields = Fields(data, entry)
        width = 4 if fields.version > 2 else 2
        start = entry.start + FULL + width + 2
        yield fields.take(width), Part(data[start : start + 4], start, entry.end)


def _described(data: Data) -> dict[int, list[int]]:
    references = _box(data, b"iref")
    width = 4 if number(data, references.start, 1) else 2
    described = {}
    for box in boxes(data, references, FULL):
        if box.kind == b"cdsc":
            row = box.read(data)
            targets = [number(row, at, width) for at in range(width + 2, len(row), width)]
            described[number(row, 0, width)] = targets
    return described


def _content(data: Data, wanted: int) -> bytes:
    fields = Fields(data, _box(data, b"iloc"))
    offset_bytes, length_bytes = divmod(fields.take(1), 16)
    base_bytes, index_bytes = divmod(fields.take(1), 16)
    width = 4 if fields.version > 1 else 2
    for _ in fields.repeat(width):
        item = fields.take(width)
        inline = fields.version and fields.take(2) % 16 == 1
        fields.take(2)
        base = fields.take(base_bytes) + (_box(data, b"idat").start if inline else 0)
        content = b""
        for _ in fields.repeat(2):
            fields.take(index_bytes if fields.version else 0)
            start, length = base + fields.take(offset_bytes), fields.take(length_bytes)
            if item == wanted:
                content += data[start : start + min(length, MOST_XMP_BYTES + 1 - len(content))]
        if item == wanted:
            return content
    return b""


def _properties(data: Data) -> list[Part]:
    """The primary picture's, in the order in which they apply."""
    shared = dict(enumerate(boxes(data, _box(data, b"iprp/ipco")), 1))
    fields, primary = Fields(data, _box(data, b"iprp/ipma")), _primary(data)
    width = 1 + fields.flags % 2
    for _ in fields.repeat(4):
        item = fields.take(4 if fields.version else 2)
        # The top bit only says whether a property is essential.
        indices = [fields.take(width) % 2 ** (8 * width - 1) for _ in fields.repeat(1)]
        if item == primary:
            return [shared[index] for index in indices if index in shared]
    return []
