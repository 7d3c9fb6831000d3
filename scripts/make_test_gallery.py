"""Make a gallery of the current format in tests/storage/data, which every later release must open.

    python -m scripts.make_test_gallery

Once a format is released its file is never made again: a later format gets a file of its own.
The faces are the ORL set's (Olivetti Research Laboratory; Samaria and Harter 1994).
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from fewface import Gallery
from fewface.storage.schema import FORMAT_VERSION
from tests.gallery.helpers import face, write_group

FILE = Path(__file__).parents[1] / f"tests/storage/data/format-{FORMAT_VERSION}.sqlite"


def main() -> None:
    FILE.unlink(missing_ok=True)
    with Gallery(FILE, weights=False) as gallery, TemporaryDirectory(prefix="party-") as party:
        gallery.enrol("Zoë", [face(0, 0), face(0, 1)])
        gallery.enrol("Anna Smith", face(1, 0), person_id="aB3x", metadata={"class": "4b"})
        gallery.enrol("Anna Smith", face(2, 0), person_id="Ab3X")
        gallery.enrol("Removed", face(3, 0))
        gallery.add_strangers(face(14, 0))
        gallery.set_false_accept(0.02)
        write_group(Path(party, "1.jpg"), 0, 1, 2, 3, 4, 15, photo=2)
        write_group(Path(party, "2.jpg"), 0, 15, photo=3)
        gallery.scan(party)
        gallery.remove("Removed")
        gallery.confirm(1)
        gallery.reject(3)
        gallery.ignore(5)


if __name__ == "__main__":
    main()
