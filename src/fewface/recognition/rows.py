"""A face as a row of a spreadsheet."""

from typing import Any

MATCH_COLUMNS = (
    *("file", "left", "top", "width", "height", "name", "score", "threshold"),
    *("best", "runner_up", "runner_up_score", "error", "person_id", "fault", "start", "end"),
)
FACE_COLUMNS = (
    *("id", "file", "left", "top", "width", "height", "time", "start", "end", "state", "name"),
    *("person_id", "group", "best", "score", "fault"),
)


def csv_row(item: dict[str, Any]) -> dict[str, Any]:
    if "error" in item:
        return item
    row = item | dict(zip(("left", "top", "width", "height"), item["box"], strict=True))
    columns = ("best", "score"), ("runner_up", "runner_up_score")
    for (name, score), candidate in zip(columns, item["candidates"], strict=False):
        row |= {name: candidate["name"], score: candidate["score"]}
    return row
