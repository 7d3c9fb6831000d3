"""The tables that the terminal shows as well as the report. Nothing here draws."""

from collections.abc import Sequence
from typing import Any

from fewface.evaluation.reports.page import Cell, Section, Table
from fewface.evaluation.results import FIXED_RATES, PairResult, Result

NOT_MEASURED = "-"
LABELS = ("method", "features", "shots", "group")


def pair_accuracy(results: Sequence[PairResult]) -> Section:
    summaries = [result.summary() for result in results]
    best = max(summary["accuracy"] for summary in summaries)
    rates = [rate for rate in FIXED_RATES if results[0].scores.true_accept_rate(rate) is not None]
    rows, records = [], []
    for summary in summaries:
        accepts = {f"true_accepts_at_{key}": one for key, one in summary["true_accepts"].items()}
        records.append(
            {k: v for k, v in summary.items() if not isinstance(v, dict | list)} | accepts
        )
        accuracy = Cell(
            f"{100 * summary['accuracy']:.2f}",
            f"± {100 * summary['accuracy_sd']:.2f}",
            best=summary["accuracy"] == best and len(results) > 1,
        )
        shares = [summary["auc"], summary["equal_error_rate"]]
        shares += [summary["true_accepts"][f"{rate:g}"] for rate in rates]
        labels = [Cell(summary["method"]), Cell(summary["features"])]
        rows.append([*labels, accuracy, *(_percent(share, 2) for share in shares)])
    headings = ["Method", "Features", "Accuracy", "AUC", "EER"]
    return Section(
        "Verification",
        f"In percent. Accuracy: mean and standard deviation over {summaries[0]['folds']} folds, "
        "each at the best threshold of the others. TAR: true accepts at that false-accept rate.",
        Table([*headings, *(f"TAR at {100 * rate:g}%" for rate in rates)], rows, n_labels=2),
        records=records,
    )


def pair_groups(results: Sequence[PairResult]) -> list[Section]:
    """One section, or none where no groups were asked for."""
    records = [
        {"method": result.method, "features": result.features} | group
        for result in results
        for group in result.by_group()
    ]
    return _groups(
        records,
        {"same_pairs": "Same pairs", "different_pairs": "Different pairs"},
        {"false_reject_rate": "False rejects", "false_accept_rate": "False accepts"},
        "In percent, at the thresholds that all groups share.",
    )


def identification_groups(results: Sequence[Result]) -> list[Section]:
    """One section, or none where no groups were asked for."""
    records = [
        {"method": result.method, "features": result.features, "shots": result.shots} | group
        for result in results
        for group in result.by_group()
    ]
    text, rates = "In percent, by the probe's group, over all splits.", {}
    if any(record["overall_false_accept_rate"] for record in records):
        text += " Misses and strangers named are at one threshold for all groups, the lowest that"
        text += " names the allowed share of all strangers."
        rates = {
            "miss_rate": "Misses",
            "false_accept_rate": "Strangers named",
            "overall_false_accept_rate": "Allowed",
        }
    return _groups(records, {"people": "People", "probes": "Probes"}, rates, text)


def _groups(
    records: list[dict[str, Any]], counts: dict[str, str], rates: dict[str, str], text: str
) -> list[Section]:
    """`counts` and `rates` give the heading of each key to show."""
    if not records:
        return []
    labels = {key: key.title() for key in LABELS if key in records[0]}
    rates = {"accuracy": "Accuracy"} | rates
    rows = [
        [Cell(str(record[key])) for key in labels]
        + [Cell(f"{record[key]:,.0f}") for key in counts]
        + [_percent(record[key], 1) for key in rates]
        for record in records
    ]
    table = Table([*(labels | counts | rates).values()], rows, n_labels=len(labels))
    text += " A small group's figures are uncertain."
    return [Section("Groups", text, table, records=records)]


def _percent(share: float | None, decimals: int) -> Cell:
    return Cell(NOT_MEASURED if share is None else f"{100 * share:.{decimals}f}")
