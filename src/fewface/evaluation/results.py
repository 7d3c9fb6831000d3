"""What one method achieved in identification, over all splits."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fewface.evaluation.protocols import Split
from fewface.evaluation.trials import Outcome, spread


@dataclass(eq=False)
class Result:
    """One method, on one kind of features, with `shots` photos a person: an outcome a split."""

    method: str
    features: str
    shots: int
    people: int
    splits: list[Split] = field(repr=False)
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
        }
