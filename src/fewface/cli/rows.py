"""A face as a line of text."""

from typing import Any

from fewface.names import Identity, printable


def place_of(item: dict[str, Any]) -> str:
    if item["time"] is not None:
        return f"{item['file']} from {clock(item['start'])} to {clock(item['end'])}"
    return "{} at {},{}".format(item["file"], *item["box"][:2])


def clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds, 1), 60)
    return f"{minutes:.0f}:{seconds:04.1f}"


def match_line(item: dict[str, Any]) -> str:
    if "error" in item:
        return printable(f"{item['file']}: {item['error']}")
    scores = ", ".join(f"{_label(each)} {each['score']:.3g}" for each in item["candidates"][:2])
    verdict = (
        _label(item)
        if item["name"]
        else f"too {item['fault']} to judge"
        if item["fault"]
        else "unknown"
    )
    enrolled = "an enrolled photo; " * item["enrolled"]
    return printable(
        f"{place_of(item)}: {verdict}  ({enrolled}threshold {item['threshold']:.3g}; {scores})"
    )


def _label(item: dict[str, Any]) -> str:
    return Identity(item["name"], item["person_id"], {}).label
