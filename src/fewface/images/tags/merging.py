"""Bring a packet into line with a list of faces, touching only what we put there ourselves.

What we add is also listed in properties of our own. They are not in the regions, because programs
that write the regions anew would drop them. A region that someone renames no longer matches its
entry, and so becomes theirs.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from xml.dom.minidom import Element

from fewface.images.containers.data import TagError
from fewface.images.encoded import EncodedPhoto
from fewface.images.tags import regions, xmp
from fewface.images.tags.regions import LIST, NAME, REGIONS, Mark, Region
from fewface.images.tags.xmp import Xmp

# Regions that we added, and names that we gave to another program's unnamed regions.
OUR_REGIONS, OUR_NAMES = "fewface:AddedRegions", "fewface:AddedNames"
OUR_WORDS = {
    "dc:subject": "fewface:AddedSubjects",
    "Iptc4xmpExt:PersonInImage": "fewface:AddedPersons",
}
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def merge(
    packet: Xmp, faces: Sequence[Region], photo: Callable[[], EncodedPhoto], hidden: Xmp | None
) -> bool:
    """Returns whether anything changed. `photo` is called only if there are faces.

    `hidden` is the photo's own packet, when `packet` is its sidecar's. Programs take each list
    from the sidecar if it has one, so a list that we start there starts with the photo's.
    """
    before = bytes(packet)
    wanted = _marks(faces, photo()) if faces else []
    names = list(dict.fromkeys(mark.name for mark in wanted if mark.name))
    ours = {kind: _withdraw(packet, kind, wanted) for kind in (OUR_REGIONS, OUR_NAMES)}
    if wanted:
        if hidden and not xmp.field(packet.root, REGIONS):
            _inherit_faces(packet, hidden, photo())
        _add_faces(packet, wanted, ours, photo())
    elif bytes(packet) != before and not xmp.items(xmp.field(packet.root, REGIONS), LIST):
        xmp.remove(packet.root, REGIONS)
    for kind, marks in ours.items():
        _record(packet, kind, [_entry(mark) for mark in marks])
    for words in OUR_WORDS:
        _merge_words(packet, words, names, hidden)
    return bytes(packet) != before


def _marks(faces: Iterable[Region], photo: EncodedPhoto) -> list[Mark]:
    marks: list[Mark] = []
    for name, box in faces:
        if NOT_XML.search(name or ""):
            raise TagError(f"The name {name!r} has a character that XMP cannot hold.")
        if not (area := regions.as_area(box, photo)):
            raise TagError(f"The box {list(box)} is not in the photo.")
        mark = Mark((name or "").strip(), area)
        if not any(map(mark.is_copy, marks)):
            marks.append(mark)
    return marks


def _withdraw(packet: Xmp, kind: str, wanted: Sequence[Mark]) -> list[Mark]:
    """Take out what we added that is no longer wanted, and return the rest."""
    entries = set(map(_entry, wanted))
    kept = []
    for mark in _recorded(packet, kind):
        found = [item for other, item in regions.mwg_faces(packet) if other.is_copy(mark)]
        if _entry(mark) in entries:
            kept += [mark] if found else []
            continue
        for item in found[:1]:
            if kind == OUR_NAMES:
                xmp.remove(item, NAME)
            else:
                xmp.drop(item)
        # digiKam copies every region to Microsoft's list, where the old name would live on.
        for other, item in list(regions.microsoft_faces(packet)):
            if other.is_copy(mark):
                xmp.drop(item)
    return kept


def _add_faces(
    packet: Xmp, wanted: Sequence[Mark], ours: dict[str, list[Mark]], photo: EncodedPhoto
) -> None:
    kept = ours[OUR_REGIONS] + ours[OUR_NAMES]
    entries = set(map(_entry, kept))
    theirs: dict[Element, Mark] = {
        item: mark
        for mark, item in [*regions.mwg_faces(packet), *regions.microsoft_faces(packet)]
        if not any(map(mark.is_copy, kept))
    }
    for mark in wanted:
        if _entry(mark) in entries:
            continue
        there = [item for item, other in theirs.items() if mark.same_face(other)]
        if not there:
            regions.add_face(packet, mark, photo)
            ours[OUR_REGIONS].append(mark)
        elif mark.name and not any(theirs[item].name for item in there):
            xmp.add_text(there[0], NAME, mark.name)
            ours[OUR_NAMES].append(mark)
            del theirs[there[0]]


def _inherit_faces(packet: Xmp, hidden: Xmp, photo: EncodedPhoto) -> None:
    ours = added_by_us(hidden)
    present = regions.named_faces(packet)
    for mark in regions.named_faces(hidden):
        if not any(map(mark.is_copy, ours)) and not any(map(mark.same_face, present)):
            regions.add_face(packet, mark, photo)


def _merge_words(packet: Xmp, words: str, names: Sequence[str], hidden: Xmp | None) -> None:
    record = OUR_WORDS[words]
    if names and hidden and not _texts(packet, words):
        for word in _texts(hidden, words):
            if word not in _texts(hidden, record):
                xmp.add_item(packet.root, words, word)
    stale = set(_texts(packet, record)) - set(names)
    for item in xmp.items(packet.root, words):
        if xmp.value(item) in stale:
            xmp.drop(item)
    present = set(map(_folded, _texts(packet, words)))
    new = [name for name in names if _folded(name) not in present]
    for name in new:
        xmp.add_item(packet.root, words, name)
    if stale and not _texts(packet, words):
        xmp.remove(packet.root, words)
    _record(packet, record, [name for name in names if name in (*new, *_texts(packet, record))])


def _folded(word: str) -> str:
    return unicodedata.normalize("NFC", word).casefold()


def _texts(packet: Xmp, array: str) -> list[str]:
    texts = [xmp.value(item) for item in xmp.items(packet.root, array)]
    return [text for text in texts or [xmp.text(packet.root, array)] if text]


def _entry(mark: Mark) -> str:
    return " ".join([*(f"{share:.6f}" for share in mark.area), mark.name]).strip()


def added_by_us(packet: Xmp) -> list[Mark]:
    return _recorded(packet, OUR_REGIONS) + _recorded(packet, OUR_NAMES)


def _recorded(packet: Xmp, kind: str) -> list[Mark]:
    marks = []
    for entry in _texts(packet, kind):
        parts = entry.split(" ", 4)
        with suppress(ValueError):
            left, top, right, bottom = map(float, parts[:4])
            marks.append(Mark("".join(parts[4:]), (left, top, right, bottom)))
    return marks


def _record(packet: Xmp, kind: str, entries: Sequence[str]) -> None:
    if set(entries) != set(_texts(packet, kind)):
        xmp.remove(packet.root, kind)
        for entry in entries:
            xmp.add_item(packet.root, kind, entry)
