"""What a scan adds: learning from a collection, and grouping its unknown faces."""

from collections.abc import Iterator

import numpy as np
from sklearn.cluster import DBSCAN
from sklearn.metrics.cluster import pair_confusion_matrix

from benchmarks.face_sets import PEER, WITH, WITHOUT, Draw, draw
from benchmarks.galleries import Sets
from benchmarks.trials import Trial, fusion_for, judged, matcher_for, mean, table, trial
from fewface.matching.clustering import cluster
from fewface.matching.fusion import DEFAULT_RATE
from fewface.matching.learning import Enrolled, Learner

RADII = np.arange(0.4, 0.72, 0.02)


def after_scan(system: str, drawn: Draw) -> Trial:
    strangers, matcher = drawn.strangers.probes[system], matcher_for(system, drawn.enrolled)
    faces = np.concatenate([drawn.known.probes[system], strangers[strangers.any(axis=1)]])
    keys = [str(person).encode() for person in range(len(matcher.counts))]
    enrolled = Enrolled(matcher.descriptors, matcher.owner, matcher.strangers, keys, {})
    claims = Learner(matcher.fusion, faces).learn(enrolled, faces.any(axis=1)).claims
    scores = np.zeros((len(faces), len(keys)), np.float32)
    scores[claims.face, claims.person] = claims.score
    return judged(drawn, scores, matcher.threshold(DEFAULT_RATE))


def learning(
    sets: Sets,
    cases: tuple[tuple[str, str, int, int, float], ...] = (
        ("LFW", WITH, 300, 1, 0.01),
        ("LFW", WITH, 1000, 1, 0.001),
        ("LFW", WITHOUT, 60, 2, 0.01),
        ("AR", WITH, 25, 1, 0.01),
        ("AR", WITHOUT, 25, 1, 0.01),
    ),
) -> None:
    def rows() -> Iterator[list[object]]:
        for kind, system, people, photos, rate in cases:
            faces, rng = sets(kind), np.random.default_rng(0)
            names, counts = np.unique(faces.people, return_counts=True)
            # Where few are wanted, those with most photos are enrolled; the rest are strangers.
            least = 10 if people < 100 and kind == "LFW" else photos
            drawn = [
                draw(faces.take(np.isin(faces.people, names[counts > least])), people, photos, rng)
                for _ in range(6)
            ]
            drawn = [
                own._replace(strangers=faces.take(~np.isin(faces.people, own.enrolled.people)))
                for own in drawn
            ]
            after = [after_scan(system, own) for own in drawn]
            others = (
                [trial(one, own) for own in drawn] for one in (system, PEER) if one in faces.probes
            )
            missed = (float(np.mean([one.missed(rate) for one in own])) for own in (after, *others))
            yield [
                f"{kind}, {people:,} x {photos}, {system}, at {rate:.1%}",
                mean(after, "named"),
                mean(after, "accepted"),
                *missed,
            ]

    table(
        "After a scan",
        ["gallery", "named", "strangers named", "misses", "without the scan", "peer"],
        rows(),
    )


def f_score(people: np.ndarray, labels: np.ndarray) -> float:
    (_, wrong), (missed, right) = pair_confusion_matrix(people, labels)
    return 2 * right / (2 * right + wrong + missed)


def grouping(sets: Sets, recurring: int = 200, strangers: int = 1000) -> None:
    faces, rng, found = sets("LFW"), np.random.default_rng(0), []
    names, counts = np.unique(faces.people, return_counts=True)
    for _ in range(5):
        chosen = [
            *rng.choice(names[counts > 2], recurring, replace=False),
            *rng.choice(names[counts == 1], strangers, replace=False),
        ]
        crowd = faces.take(rng.permutation(np.flatnonzero(np.isin(faces.people, chosen))))
        rows, scores = np.arange(len(crowd.people)), []
        for system in WITHOUT, WITH:
            labels = cluster(fusion_for(system), crowd.probes[system], rows, rows, rows >= 0)
            scores.append(f_score(crowd.people, labels))
        if PEER in crowd.probes:
            distances = (1 - crowd.probes[PEER] @ crowd.probes[PEER].T).clip(0)
            fits = (
                DBSCAN(radius, min_samples=1, metric="precomputed").fit_predict(distances)
                for radius in RADII
            )
            scores.append(max(f_score(crowd.people, labels) for labels in fits))
        found.append(scores)
    row = [
        f"{recurring} people among {strangers:,} strangers",
        *(f"{own:.3f}" for own in np.mean(found, axis=0)),
    ]
    table(
        "Groups' pairwise F-score", ["faces", "no weights", "weights", "DBSCAN, best radius"], [row]
    )
