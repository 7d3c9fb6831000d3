"""The report of a comparison on pairs."""

import numpy as np

from fewface.evaluation.pairs import Pairs
from fewface.evaluation.reports import charts, tables
from fewface.evaluation.reports.page import Page, Section
from fewface.evaluation.results import PairResult

POINTS_DRAWN = 400


def verification_page(pairs: Pairs, results: list[PairResult], notes: list[str]) -> Page:
    sections = [tables.pair_accuracy(results), _roc(pairs, results), *tables.pair_groups(results)]
    return Page("Verification of pairs", f"{pairs.summary}.", sections, notes)


def _roc(pairs: Pairs, results: list[PairResult]) -> Section:
    # On a logarithmic axis, which has no 0, a line between two corners would cut across a step.
    rates = np.geomspace(1 / np.sum(~pairs.same), 1, POINTS_DRAWN)
    series = {
        f"{result.method}, {result.features}": (
            100 * rates,
            100 * np.array([result.scores.true_accept_rate(rate) for rate in rates]),
        )
        for result in results
    }
    records = [
        {"method": one.method, "features": one.features, "false_accept": x, "true_accept": y}
        for one in results
        for x, y in np.transpose(one.scores.roc).tolist()
    ]
    chart = charts.lines(
        "True against false accepts", series, "False accepts (%)", "True accepts (%)", log_x=True
    )
    text = "Over all pairs, at every threshold. Rates too small to measure are not drawn."
    return Section("ROC", text, charts=[chart], records=records)
