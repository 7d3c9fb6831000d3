"""Measure where strangers score against small galleries: src/fewface/gallery/priors.json.

    python -m scripts.fit_stranger_priors AR ORL LFW LFW_SAMPLE WEIGHTS

Run it whenever the default method, the face finder or the embedding changes, and raise FIT_VERSION
in gallery/fit.py. It uses development data alone: AR's odd-numbered people, ORL, and LFW people
outside LFW_SAMPLE and the reported protocols. Each entry is that of the set whose strangers score
highest, so that it errs towards "unknown".
"""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from fewface.evaluation.protocols import AR_CLEAN
from fewface.features.weights import Weights, load_weights
from fewface.gallery import priors
from fewface.gallery.matcher import Matcher, Samples, as_samples
from fewface.gallery.recognisers import EMBEDDING
from fewface.gallery.scanning import Scanner, label
from fewface.gallery.thresholds import Tail, fit_tail
from fewface.methods.registry import DEFAULT_METHOD
from scripts.finder_scenes import development_people

METHODS = (DEFAULT_METHOD, EMBEDDING)
PEOPLE = (1, 2, 5, 12, 30)
PHOTOS = (1, 3, 5)
PEOPLE_A_SET = 80
PHOTOS_A_PERSON = 7
STRANGERS = 70
LFW_CENTRE = complex(125, 125)


def read_people(
    people: Iterable[list[Path]], weights: Weights, rng: np.random.Generator, *, cropped: bool
) -> list[Samples]:
    scanner, found = Scanner(weights, cropped), []
    for paths in people:
        faces, embeddings = [], []
        for index in rng.permutation(len(paths))[:PHOTOS_A_PERSON]:
            scan = scanner(label(paths[index]))
            if scan.faces:
                centres = [
                    complex(x + w / 2, y + h / 2) for x, y, w, h in (f.box for f in scan.faces)
                ]
                central = np.abs(np.array(centres) - LFW_CENTRE).argmin()
                faces.append(scan.faces[central])
                embeddings.append(scan.embeddings[central])
        if len(faces) >= max(PHOTOS):
            found.append(as_samples(faces, embeddings))
    return found


def stranger_tails(
    people: list[Samples], photos: int, galleries: int, rng: np.random.Generator
) -> np.ndarray:
    """(n_methods, n_sizes, 2), pooled over random galleries that grow through each size."""
    best: dict[int, list[np.ndarray]] = {size: [] for size in PEOPLE}
    for _ in range(galleries):
        order = [people[index] for index in rng.permutation(len(people))]
        matcher = Matcher.empty(METHODS, "cpu")
        for size, person in enumerate(order[: max(PEOPLE)], 1):
            rows = rng.permutation(len(person[0]))[:photos]
            matcher.add([own[rows] for own in person], np.full(photos, size))
            if size in best:
                others = [np.concatenate(part) for part in zip(*order[size:], strict=True)]
                rows = rng.permutation(len(others[0]))[:STRANGERS]
                scores = matcher.scores([own[rows] for own in others])
                best[size].append(np.max(scores, axis=2))
    tails = [list(map(fit_tail, np.concatenate(best[size], axis=1))) for size in PEOPLE]
    return np.swapaxes(tails, 0, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("ar", "orl", "lfw", "lfw_sample", "weights"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--galleries", type=int, default=20, help="a set and size")
    args = parser.parse_args()
    weights, rng = load_weights(args.weights), np.random.default_rng(0)
    ar = [
        [args.ar / f"{sex}-{person:03}-{photo:02}.pgm" for photo in AR_CLEAN]
        for sex in "mw"
        for person in range(1, 51, 2)
    ]
    orl = [sorted(folder.iterdir()) for folder in sorted(args.orl.iterdir()) if folder.is_dir()]
    lfw = development_people(args.lfw, args.lfw_sample)
    lfw = [paths for paths in lfw if len(paths) >= max(PHOTOS)][:PEOPLE_A_SET]
    sets = [
        read_people(people, weights, rng, cropped=people is not lfw) for people in (ar, orl, lfw)
    ]
    # Axes: set, method, people, photos, then location and scale.
    tails = np.array(
        [[stranger_tails(people, n, args.galleries, rng) for n in PHOTOS] for people in sets]
    ).transpose(0, 2, 3, 1, 4)
    strictest = Tail(*np.moveaxis(tails, -1, 0)).threshold(0.01).argmax(axis=0)
    chosen = np.take_along_axis(tails, strictest[None, ..., None], axis=0)[0].round(5)
    table = {
        "people": PEOPLE,
        "photos": PHOTOS,
        "tails": dict(zip(METHODS, chosen.tolist(), strict=True)),
    }
    Path(priors.__file__).with_suffix(".json").write_text(json.dumps(table) + "\n")


if __name__ == "__main__":
    main()
