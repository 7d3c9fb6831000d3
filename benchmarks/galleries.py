"""How often galleries name their people and strangers, as people really build them."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from benchmarks.face_sets import PEER, WITH, WITHOUT, Draw, FaceSet, draw
from benchmarks.photo_kinds import KINDS
from benchmarks.trials import Trial, fusion_for, matcher_for, mean, table, trial
from fewface.matching import doubts
from fewface.matching.descriptors import Vectors, compare

Sets = Callable[[str], FaceSet]
OURS = (WITHOUT, WITH)
REAL = ("LFW", "AR", "sunglasses", "scarf", "FERET", "ORL", "Yale B")
IMITATED = tuple(f"imitated, {kind}" for kind in KINDS)
MOST_STRANGERS = 2000


def draws(
    faces: FaceSet, people: int, photos: Sequence[int], repeats: int, **options: FaceSet
) -> Iterator[Draw]:
    rng = np.random.default_rng([people, *photos])
    for number in range(repeats):
        drawn = draw(faces, people, photos[number % len(photos)], rng, **options)
        yield drawn._replace(
            strangers=drawn.strangers.take(
                rng.permutation(len(drawn.strangers.people))[:MOST_STRANGERS]
            )
        )


def trials(drawn: Iterator[Draw], systems: Sequence[str]) -> list[list[Trial]]:
    """By system."""
    return list(
        map(list, zip(*([trial(system, own) for system in systems] for own in drawn), strict=True))
    )


def both(by_system: Sequence[Sequence[Trial]], measure: str, digits: int = 1) -> str:
    return " / ".join(f"{mean(own, measure):.{digits}f}" for own in by_system)


def beside_the_peer(sets: Sets) -> None:
    lfw, ar = sets("LFW"), sets("AR")
    # A poor probe must not be a photo that is enrolled.
    first = lfw.take(np.flatnonzero(np.append(True, lfw.people[1:] != lfw.people[:-1])))
    poor = {kind: sets(f"poor, {kind}") for kind in ("distant", "shaken")}
    paired = first.take(np.isin(first.people, lfw.people[1:][lfw.people[1:] == lfw.people[:-1]]))
    cases = {
        "LFW, 1 to 20 people x 1 to 3": (
            own for people in (1, 2, 5, 10, 20) for own in draws(lfw, people, (1, 2, 3), 60)
        ),
        "LFW, 150 x 1": draws(lfw, 150, [1], 20),
        "lfw-sample, 60 x 3": draws(sets("lfw-sample"), 60, [3], 20),
        **{
            f"LFW, 150 x 1; probes {kind}": draws(paired, 150, [1], 20, probes=own)
            for kind, own in poor.items()
        },
        "LFW, 40 x 1; probes masked": _masked(lfw, sets("imitated, masked")),
        **{
            f"AR, 35 x 2; probes in {kind}": draws(ar, 35, [2], 20, probes=sets(kind))
            for kind in ("sunglasses", "scarf")
        },
    }

    def rows() -> Iterator[list[object]]:
        for name, drawn in cases.items():
            *ours, peer = trials(drawn, (*OURS, PEER))
            missed = [float(np.mean([one.missed() for one in own])) for own in (*ours, peer)]
            yield [name, both(ours, "named"), both(ours, "accepted"), *missed]

    table(
        "Beside the peer",
        ["gallery", "named", "strangers named", "misses", "with weights", "peer"],
        rows(),
    )


def _masked(lfw: FaceSet, masked: FaceSet) -> Iterator[Draw]:
    """Enrolled from a later photo than any that was masked."""
    later = np.flatnonzero(lfw.people[4:] == lfw.people[:-4]) + 4
    return draws(lfw.take(later), 40, [1], 20, probes=masked)


def one_kind(sets: Sets, kinds: Sequence[str] = REAL + IMITATED) -> None:
    sizes, found = (1, 2, 5, 20, 60, 500), {}
    for kind in kinds:
        faces = sets(kind).without_peer()
        names, counts = np.unique(
            faces.people[faces.enrolled[WITHOUT].any(axis=1) & faces.enrolled[WITH].any(axis=1)],
            return_counts=True,
        )
        for people in sizes:
            if people <= min(np.sum(counts > 2), 0.7 * len(names)):
                found[kind, people] = trials(
                    draws(faces, people, (1, 2), max(120 // people, 6)), OURS
                )
    for measure, title, digits in (
        ("accepted", "Strangers named", 1),
        ("named", "Named", 0),
        ("in_hindsight", "Named in hindsight", 0),
    ):
        rows = (
            [
                kind,
                *(
                    both(found[kind, n], measure, digits) if (kind, n) in found else ""
                    for n in sizes
                ),
            ]
            for kind in kinds
        )
        table(title, ["people", *sizes], rows)


def mixed_kinds(sets: Sets, kinds: Sequence[str] = REAL[1:] + IMITATED) -> None:
    def mixed(kind: str) -> Iterator[Draw]:
        rng, odd = np.random.default_rng(0), sets(kind).without_peer()
        everyday = sets("LFW").take(~np.isin(sets("LFW").people, odd.people))
        for number in range(45):
            drawn = draw(odd, 1 + number % 3, 2, rng)
            yield drawn._replace(enrolled=drawn.enrolled.join(draw(everyday, 20, 2, rng).enrolled))

    found = ((kind, trials(mixed(kind), OURS)) for kind in kinds)
    rows = ([kind, both(own, "accepted"), both(own, "named", 0)] for kind, own in found)
    table(
        "1 to 3 people of a kind among 20 of LFW",
        ["kind", "strangers of that kind named", "named"],
        rows,
    )


def many_photos(sets: Sets) -> None:
    one, rng, counts = sets("one person"), np.random.default_rng(0), (1, 5, 20, 100, 400)
    found: dict[int, list[Draw]] = {count: [] for count in counts}
    for others in draws(sets("LFW"), 8, [3], 10):
        order = rng.permutation(len(one.people))
        for count in counts:
            enrolled = others.enrolled.join(one.take(order[:count]))
            found[count].append(Draw(enrolled, one.take(order[max(counts) :]), others.strangers))
    scored = [trials(iter(own), OURS) for own in found.values()]
    rows = ([measure, *(both(own, measure) for own in scored)] for measure in ("named", "accepted"))
    table("One person among 8 others", ["photos", *counts], rows)


def relabelled(drawn: Draw, names: np.ndarray) -> Draw:
    return drawn._replace(enrolled=FaceSet(names, drawn.enrolled.probes, drawn.enrolled.enrolled))


def with_second_names(drawn: Draw, count: int) -> Draw:
    """The first people's four photos are split between two names. Their probes are left out."""
    names, twice = drawn.enrolled.people.astype(object), np.unique(drawn.enrolled.people)[:count]
    names[np.isin(names, twice) & (np.arange(len(names)) % 2 == 0)] += " again"
    known = drawn.known.take(~np.isin(drawn.known.people, twice))
    return relabelled(drawn, names.astype(str))._replace(known=known)


def second_names(sets: Sets, kinds: Sequence[str] = ("LFW", "AR", "ORL")) -> None:
    def rows() -> Iterator[list[object]]:
        for kind in kinds:
            clean = list(draws(sets(kind), 30, [4], 10))
            twice = [with_second_names(own, 9) for own in clean]
            clean = [
                own._replace(known=other.known) for own, other in zip(clean, twice, strict=True)
            ]
            yield [kind, *(both(trials(iter(own), OURS), "named") for own in (clean, twice))]

    table(
        "9 of 30 people also under a second name: the others, named",
        ["set", "clean", "with them"],
        rows(),
    )


def findings(
    system: str, enrolled: FaceSet
) -> tuple[set[tuple[int, int]], set[tuple[int, int]], set[int]]:
    """Merges, moves of a row to a person, and outliers."""
    matcher = matcher_for(system, enrolled)
    held_out = doubts.Trials.of(matcher.held_out(np.arange(len(matcher.owner))), matcher.owner)
    twins = set(doubts.same_people(matcher))
    misfiled = doubts.misfiled(matcher, held_out, set(map(frozenset, twins)))
    outliers = doubts.outliers(matcher, held_out, set(matcher.owner[misfiled].tolist()))
    return twins, {(row, int(held_out.rival_column[row])) for row in misfiled}, set(outliers)


def audits(
    sets: Sets,
    sizes: Sequence[tuple[str, int]] = (("LFW", 60), ("AR", 45), ("FERET", 60), ("ORL", 35)),
) -> None:
    def outcomes(system: str, drawn: Draw) -> list[float]:
        twins, moves, outliers = findings(system, drawn.enrolled)
        names, photos = (
            drawn.enrolled.people,
            np.sum(drawn.enrolled.people == drawn.enrolled.people[0]),
        )
        faults = []
        # One more photo, of someone enrolled or of a stranger, is filed under the last person.
        for source in drawn.known.take(drawn.known.people != names[-1]), drawn.strangers:
            wrong = source.take(np.flatnonzero(source.enrolled[system].any(axis=1))[:1])
            _, moved, unlike = findings(
                system, drawn.enrolled.join(FaceSet(names[-1:], wrong.probes, wrong.enrolled))
            )
            faults.append(100 * (len(names) in unlike | {row for row, _ in moved}))
        again = drawn.known.take(
            np.flatnonzero(drawn.known.people == drawn.known.people[0])[:photos]
        )
        renamed = FaceSet(np.char.add(again.people, " again"), again.probes, again.enrolled)
        first = np.searchsorted(np.unique(names), again.people[0])
        found = (first + 1, first) in findings(system, drawn.enrolled.join(renamed))[0]
        return [*faults, 100 * found, len(twins) + len(moves), len(outliers)]

    def rows() -> Iterator[list[object]]:
        for kind, people in sizes:
            rng, found = np.random.default_rng(0), []
            for drawn in draws(sets(kind).without_peer(), people, (2, 3), 100):
                drawn = drawn._replace(
                    known=drawn.known.take(rng.permutation(len(drawn.known.people)))
                )
                found.append([outcomes(system, drawn) for system in OURS])
            means = np.mean(found, axis=0).T
            yield [
                f"{kind}, {people} x 2 to 3",
                *(
                    " / ".join(f"{own:.{digits}f}" for own in pair)
                    for pair, digits in zip(means, (0, 0, 0, 2, 1), strict=True)
                ),
            ]

    headings = [
        "gallery",
        "misfiled photo found",
        "stranger's photo found",
        "second name found",
        "wrong moves and merges",
        "wrong outliers",
    ]
    table("The audit", headings, rows())


def verification(sets: Sets, kinds: Sequence[str] = REAL + IMITATED) -> None:
    def rates(system: str, faces: FaceSet, rate: float) -> tuple[float, float]:
        faces = faces.take(np.flatnonzero(faces.enrolled[system].any(axis=1))[:MOST_STRANGERS])
        vectors, same = Vectors.of(faces.enrolled[system]), faces.people[:, None] == faces.people
        passed = compare(vectors, vectors) > fusion_for(system).threshold(rate, 1)
        return 100 * passed[~same].mean(), 100 * passed[
            same & ~np.eye(len(same), dtype=bool)
        ].mean()

    def cells(kind: str, rate: float) -> list[str]:
        false, true = zip(*(rates(system, sets(kind), rate) for system in OURS), strict=True)
        return [" / ".join(f"{own:.2f}" for own in false), " / ".join(f"{own:.0f}" for own in true)]

    rows = ([kind, *cells(kind, 0.01), *cells(kind, 0.001)] for kind in kinds)
    table(
        "Verification",
        ["set", "false accepts at 1%", "true", "false accepts at 0.1%", "true"],
        rows,
    )
