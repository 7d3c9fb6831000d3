"""Tang et al.'s pictures of the dictionaries and of how one probe is coded."""

import numpy as np

from fewface.evaluation.papers.study import Source, Study
from fewface.evaluation.protocols import Split
from fewface.evaluation.reports import charts
from fewface.evaluation.reports.page import Faces, Section, face
from fewface.evaluation.trials import fit_split

PEOPLE_SHOWN = 2
PROBES_SEARCHED = 100


def dictionaries(study: Study, source: Source, split: Split) -> Section:
    """`source` holds pixels."""
    X, data = source.features.for_split(split), source.dataset
    people, counts = np.unique(data.names[split.gallery], return_counts=True)
    shown = people[np.argsort(-counts, kind="stable")[:PEOPLE_SHOWN]]
    # Each person's atoms depend on their own photos alone.
    rows = split.gallery[np.isin(data.names[split.gallery], shown)]
    metafaces, model = (
        study.method(name).fit(X[rows], data.names[rows]) for name in ("mfl", "lrsesc")
    )
    atoms = {
        "Enrolled photos": X[rows],
        "MFL's metafaces": metafaces.dictionary_,
        "D: low rank, each person's own": model.dictionary_,
        "E: sparse errors, shared by all": model.variations_,
    }
    groups = [
        Faces(caption, [face(row.reshape(data.image_shape)) for row in rows])
        for caption, rows in atoms.items()
    ]
    return Section(
        "The dictionaries", f"The atoms learnt from {' and '.join(shown)}.", faces=groups
    )


def codes(study: Study, source: Source, split: Split, setting: str) -> Section:
    """A probe that LRSE+SC gets right and SRC wrong, as in the paper, if one comes early."""
    X, data = source.features.for_split(split), source.dataset
    models = {
        name: fit_split(study.method(name), X, data.names, split) for name in ("src", "lrsesc")
    }
    searched = split.probes[:PROBES_SEARCHED]
    right = {
        name: model.predict(X[searched]) == data.names[searched] for name, model in models.items()
    }
    telling = right["lrsesc"] & ~right["src"]
    probe = searched[telling.argmax()]

    drawn = []
    for name, model in models.items():
        (own, shared), residuals = model.codes(X[[probe]]), model.residuals(X[[probe]])[0]
        person = np.flatnonzero(model.classes_ == data.names[probe])
        mistaken = np.setdiff1d(residuals.argmin(), person)
        atoms = "D's atoms, then E's" if shared.size else "Enrolled photo"
        drawn += [
            charts.stems(
                f"{name}: coefficients",
                np.concatenate([own[0], shared[0]]),
                atoms,
                "Coefficient",
                right=np.flatnonzero(np.isin(model.owner_, person)),
                wrong=np.flatnonzero(np.isin(model.owner_, mistaken)),
            ),
            charts.stems(
                f"{name}: residuals", residuals, "Person", "Residual", right=person, wrong=mistaken
            ),
        ]
    enrolled = split.gallery[data.names[split.gallery] == data.names[probe]]
    groups = [
        Faces("Probe", [face(data.images[probe])]),
        Faces(f"Enrolled as {data.names[probe]}", [face(image) for image in data.images[enrolled]]),
    ]
    choice = "that LRSE+SC names and SRC does not" if telling.any() else "of the split"
    text = f"The first probe {choice}. Its own person is green; a wrong answer is red."
    return Section(f"Coding one probe: {setting}", text, charts=drawn, faces=groups)
