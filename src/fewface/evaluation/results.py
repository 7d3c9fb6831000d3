"""What one method achieved over all splits, or all pairs."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fewface.evaluation.groups import Groups
from fewface.evaluation.metrics import STRANGER, Matches
from fewface.evaluation.protocols import Split
from fewface.evaluation.roc import PairScores
from fewface.evaluation.trials import Outcome, spread

# The false-accept rates at which pairs are judged, and those of which groups take the strictest
# that the strangers of a split can measure.
FIXED_RATES = (0.1, 0.01, 0.001, 0.0001)
GROUP_RATES = (0.01, 0.1)


@dataclass(eq=False)
class Result:
    """One method, on one kind of features, with `shots` photos a person: an outcome a split."""

    method: str
    features: str
    shots: int
    people: int
    splits: list[Split] = field(repr=False)
    names: np.ndarray = field(repr=False)
    groups: Groups | None = field(default=None, repr=False)
    outcomes: list[Outcome] = field(default_factory=list, repr=False)
    with_strangers: list[Outcome] = field(default_factory=list, repr=False)

    @property
    def accuracies(self) -> np.ndarray:
        return np.array([outcome.matches.accuracy for outcome in self.outcomes])

    @property
    def fit_seconds(self) -> float:
        """A median, which leaves out the first split's compiling."""
        return float(np.median([outcome.fit_seconds for outcome in self.outcomes]))

    @property
    def seconds_a_probe(self) -> float:
        seconds = np.median([outcome.probe_seconds for outcome in self.outcomes])
        return float(seconds / len(self.splits[0].probes))

    def miss_rate(self, false_accept: float) -> float:
        return float(np.mean([one.matches.miss_rate(false_accept) for one in self.with_strangers]))

    def summary(self) -> dict[str, Any]:
        """The figures that the seed fixes; times are left out."""
        return {
            "method": self.method,
            "features": self.features,
            "shots": self.shots,
            "accuracy": float(self.accuracies.mean()),
            "accuracy_sd": spread(self.accuracies),
            "people": self.people,
            "probes": len(self.splits[0].probes),
            "splits": len(self.splits),
        } | ({"groups": self.by_group()} if self.groups else {})

    def by_group(self) -> list[dict[str, Any]]:
        """Errors by the probe's group, over all splits; `probes` is the mean of a split."""
        if self.groups is None:
            return []
        groups, probes = self.groups, np.concatenate([split.probes for split in self.splits])
        right = Matches.join([outcome.matches for outcome in self.outcomes]).rank == 1
        probed = np.unique(probes)
        members = [self.names[probed[groups.of[probed] == i]] for i in range(len(groups.names))]
        return _records(
            group=groups.names,
            people=[len(set(names)) for names in members],
            probes=(groups.count(probes) / len(self.splits)).tolist(),
            accuracy=groups.rates(probes[right], probes),
            **self._open_set_errors(groups, probes),
        )

    def _open_set_errors(self, groups: Groups, probes: np.ndarray) -> dict[str, list[Any]]:
        """At one threshold a split, which all groups share, as they would in use."""
        parts = [outcome.matches for outcome in self.with_strangers]
        fewest = min((matches.n_strangers for matches in parts), default=0)
        rate = next((rate for rate in GROUP_RATES if rate * fewest >= 1), None)
        misses: list[float | None] = [None] * len(groups.names)
        false_accepts = misses
        if rate is not None:
            rank = Matches.join(parts).rank
            named = np.concatenate([matches.accepted(rate) for matches in parts])
            stranger = rank == STRANGER
            misses = groups.rates(probes[~stranger & ~(named & (rank == 1))], probes[~stranger])
            false_accepts = groups.rates(probes[stranger & named], probes[stranger])
        return {
            "miss_rate": misses,
            "false_accept_rate": false_accepts,
            "overall_false_accept_rate": [rate] * len(groups.names),
        }


@dataclass(frozen=True, eq=False)
class PairResult:
    """One method, on one kind of features, over all pairs."""

    method: str
    features: str
    scores: PairScores = field(repr=False)
    groups: Groups | None = field(default=None, repr=False)

    def summary(self) -> dict[str, Any]:
        scores, accuracies = self.scores, self.scores.accuracies
        false_accepts, true_accepts = scores.roc
        return {
            "method": self.method,
            "features": self.features,
            "accuracy": float(accuracies.mean()),
            "accuracy_sd": spread(accuracies),
            "pairs": len(scores.same),
            "folds": len(accuracies),
            "auc": scores.auc,
            "equal_error_rate": scores.equal_error_rate,
            "true_accepts": {f"{rate:g}": scores.true_accept_rate(rate) for rate in FIXED_RATES},
            "roc": {"false_accept": false_accepts.tolist(), "true_accept": true_accepts.tolist()},
        } | ({"groups": self.by_group()} if self.groups else {})

    def by_group(self) -> list[dict[str, Any]]:
        """Errors at the folds' thresholds, which all groups share, as they would in use."""
        if self.groups is None:
            return []
        groups, same, accepted = self.groups, self.scores.same, self.scores.accepted
        return _records(
            group=groups.names,
            same_pairs=groups.count(same).tolist(),
            different_pairs=groups.count(~same).tolist(),
            accuracy=groups.rates(accepted == same, np.ones_like(same)),
            false_reject_rate=groups.rates(same & ~accepted, same),
            false_accept_rate=groups.rates(~same & accepted, ~same),
        )


def _records(**columns: list[Any]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
