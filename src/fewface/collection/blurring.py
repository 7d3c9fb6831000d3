"""Copies of photos in which some people cannot be recognised. A face in doubt is covered."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from fewface.collection.copies import Output, encoded
from fewface.collection.looking import at_region
from fewface.collection.naming import CONFIRMED, NAMED, Naming
from fewface.collection.viewing import Shown, View
from fewface.errors import PhotoError
from fewface.images.decoding import open_photo
from fewface.images.pixels import Box, within_memory
from fewface.images.sheets import Tile, draw_sheet
from fewface.models.finding import detect
from fewface.models.protocols import Detector
from fewface.progress import Track
from fewface.runtime.batching import batches
from fewface.runtime.threads import side_by_side, thread_count

# Leaving a face visible takes a stricter match than naming it: at most this rate.
SPARING_RATE = 0.002
# A face is not that of someone to hide if at least this share of strangers would score as well.
DOUBTING_RATE = 0.03
# The ellipse's axes, over the box's sides: enough for its corners, the ears and the hairline.
REACH, FEATHER = 0.85, 0.08
TILE, SHEET = (400, 300), (4, 5)
SHEETS = "contact sheets"


@dataclass
class Blurred:
    """Each photo's copy, the boxes `covered` in it, and the contact `sheets` to check.

    `others` are the files that were in the folder already. They may show anyone.
    """

    copies: dict[str, Path] = field(default_factory=dict)
    covered: dict[str, list[Box]] = field(default_factory=dict)
    sheets: list[Path] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    others: list[Path] = field(default_factory=list)


@dataclass(frozen=True)
class Policy:
    """People by column: the `only` ones to cover or, if that is None, the ones `spared`."""

    only: Collection[int] | None
    spared: Collection[int]

    def spares(self, naming: Naming, row: int) -> bool:
        person, state, matcher = naming.person[row], naming.state[row], naming.known.matcher
        if matcher is None:
            return False
        strict = matcher.threshold(min(naming.known.rate, SPARING_RATE))
        if state == CONFIRMED or (state == NAMED and naming.score[row] > strict):
            return person in self.spared if self.only is None else person not in self.only
        face = naming.index.faces[row]
        if self.only is None or face.fault or face.drawn:
            return False
        best = naming.scores(np.array([row]))[0, list(self.only)].max()
        # Where true matches score low, more of the strangers must be doubted.
        return best < min(matcher.fusion.pair_threshold(DOUBTING_RATE), matcher.fusion.strength - 3)


def blur_files(
    view: View,
    policy: Policy,
    extra: dict[str, list[Box]],
    detector: Detector,
    output: Output,
    track: Track,
) -> Blurred:
    """`extra` holds, by path, places to cover whoever is in them."""
    report, naming, tiles = Blurred(skipped=dict(view.skipped)), view.naming, list[Tile]()

    def blur(shown: Shown) -> tuple[list[Box], bytes, Image.Image] | PhotoError:
        verdicts = [
            (naming.index.faces[row].box, policy.spares(naming, row)) for row in view.rows(shown)
        ]
        verdicts += [(box, False) for box in extra.get(shown.path, ())]
        try:
            return _blurred(shown.path, verdicts, detector)
        except PhotoError as error:
            return error

    def save_sheet() -> None:
        name = f"contact-sheet-{len(report.sheets) + 1}.jpg"
        sheet = encoded(draw_sheet(list(batches(tiles, SHEET[0]))), Path(name))
        report.sheets += output.put(SHEETS, {name: sheet})
        tiles.clear()

    output.put(SHEETS, {})
    done = (
        one for few in batches(view.shown, 2 * thread_count()) for one in side_by_side(blur, few)
    )
    for shown, result in zip(view.shown, track(done, "Blurring", len(view.shown)), strict=True):
        if isinstance(result, PhotoError):
            report.skipped[shown.name] = str(result)
            continue
        report.covered[shown.name], contents, small = result
        name = str(_copy_name(view.inner_path(shown)))
        (copy,) = output.put(shown.version, {name: contents}, Path(shown.path).stat())
        report.copies[shown.name] = copy
        tiles.append(Tile(small, copy.name, f"{len(result[0])} covered"))
        if len(tiles) == SHEET[0] * SHEET[1]:
            save_sheet()
    if tiles:
        save_sheet()
    ours = {*report.copies.values(), *report.sheets}
    report.others = sorted(
        own for own in output.folder.rglob("[!.]*") if own not in ours and own.is_file()
    )
    return report


@within_memory()
def _blurred(
    path: str, verdicts: Sequence[tuple[Box, bool]], detector: Detector
) -> tuple[list[Box], bytes, Image.Image]:
    photo = open_photo(Path(path))
    found = detect(detector, photo, None, thorough=True)
    known = [box for box, _ in verdicts]
    boxes = [box for box, is_spared in verdicts if not is_spared]
    boxes += [face.box for face in found if at_region(known, face.box) is None]
    pixels = photo.pixels().copy()
    for box in boxes:
        cover(pixels, box)
    # Made from the pixels alone, so no thumbnail, second frame, tag or location comes along.
    picture = Image.fromarray(pixels)
    return (
        boxes,
        encoded(picture, _copy_name(Path(path))),
        ImageOps.pad(picture, TILE, color="white"),
    )


def cover(pixels: np.ndarray, box: Box) -> None:
    """With one colour: a blur or a mosaic could be undone, or matched."""
    left, top, width, height = box
    x, y, across, down = (
        left + width / 2,
        top + height / 2,
        REACH * width,
        REACH * max(height, 1.25 * width),
    )
    rows = slice(max(int(y - 1.2 * down), 0), int(y + 1.2 * down) + 1)
    columns = slice(max(int(x - 1.2 * across), 0), int(x + 1.2 * across) + 1)
    part = pixels[rows, columns]
    ys, xs = np.ogrid[: part.shape[0], : part.shape[1]]
    distance = np.hypot(
        (xs + columns.start - x) / across, (ys + rows.start - y) / down, dtype=np.float32
    )
    opacity = (1 - (distance - 1) / FEATHER).clip(0, 1)[..., None]
    part[:] = part + opacity * (np.array(cv2.mean(part)[:3], np.float32) - part)


def _copy_name(name: Path) -> Path:
    return (
        name
        if name.suffix.lower() in (".jpg", ".jpeg", ".png", ".webp")
        else name.with_suffix(".jpg")
    )
