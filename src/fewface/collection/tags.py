"""Face tags that other programs or galleries wrote, as confirmations."""

from fewface.collection.looking import at_region, cut_regions, named_regions
from fewface.collection.review import Decision, decide, decision_on
from fewface.errors import InputError
from fewface.images.pixels import Box
from fewface.names import Identity, clean_name
from fewface.recognition.photos import Looker
from fewface.storage.collection import FaceRow, FileRow
from fewface.storage.store import Transaction


def read_tags(stored: Transaction, file: FileRow, looker: Looker) -> tuple[int, str | None]:
    """How many faces were confirmed, and why any tag could not be used. Decisions stand."""
    # This gallery's own tags may be its guesses, or name someone who has since been removed.
    regions, fault = named_regions(file.path, ours=not stored.settings.get("has_tagged"))
    count = 0
    for name, box in regions:
        try:
            name, faces = clean_name(name or ""), stored.faces.in_file(file.id)
            person = stored.people.find(name)
            place = at_region([face.box for face in faces], box)
            face = add_drawn(stored, file, looker, box) if place is None else faces[place]
        except InputError as error:
            fault = str(error)
            continue
        if face.picture is None:
            continue
        was = decision_on(stored, face.picture)
        if was.person is None and not was.ignored and person not in was.rejected:
            person = person or stored.people.add(Identity(name, None, {}))
            decide(stored, face, Decision(person, was.rejected))
            count += 1
    return count, fault


def add_drawn(stored: Transaction, file: FileRow, looker: Looker, box: Box) -> FaceRow:
    """Remember a face that the detector missed."""
    seen = cut_regions(looker, file.path, [box])
    (face,) = seen.faces
    picture = stored.pictures.add(face.jpeg, seen.descriptors[0])
    row = FaceRow(0, file.id, picture, box, face.quality.grave_fault, drawn=True)
    stored.mark("collection")
    return row._replace(id=stored.faces.save(row))
