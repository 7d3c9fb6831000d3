"""Everything derived from a gallery's photos, and its copy in the file.

The photos are the truth. The stored fit only saves time: it is stamped with what it was made
from, and whoever finds it behind adds the newer photos in memory.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil
from typing import Any

from fewface.gallery import recognisers
from fewface.gallery.calibration import Calibration
from fewface.gallery.matcher import BATCH, Matcher
from fewface.gallery.roster import Roster
from fewface.gallery.tables import Entry, Tables
from fewface.methods.registry import DEFAULT_METHOD
from fewface.progress import Track, silent
from fewface.runtime.batching import batches

# Raise this whenever crops, any method's learnt state, fusion or thresholds change meaning.
FIT_VERSION = 2
# The default method adds fewer photos than this in less time than its state takes to read.
FEWEST_WORTH_STORING = 24


@dataclass(frozen=True)
class Fit:
    """A matcher that holds the roster's photos. Neither changes once made, so threads share it."""

    roster: Roster
    matcher: Matcher


def _stamp(roster: Roster) -> dict[str, Any]:
    return {
        "version": FIT_VERSION,
        "methods": roster.methods,
        "weights": roster.weights,
        "through": roster.entries[-1].id if roster.entries else 0,
        "photos": roster.fingerprint,
    }


def _missing_from(stamp: dict[str, Any] | None, roster: Roster) -> list[Entry] | None:
    """The photos to add to a fit with this stamp; None if adding cannot make it the roster's."""
    if not stamp or stamp["version"] != FIT_VERSION:
        return None
    current = _stamp(roster) | {
        "through": stamp["through"],
        "photos": roster.through(stamp["through"]).fingerprint,
    }
    return [e for e in roster.enrolled if e.id > stamp["through"]] if stamp == current else None


def unsaved(tables: Tables, roster: Roster) -> list[Entry]:
    missing = _missing_from(tables.get("fit"), roster)
    return roster.enrolled if missing is None else missing


def current_fit(tables: Tables, previous: Fit | None, device: str, track: Track = silent) -> Fit:
    """Fit what the tables hold, from the `previous` fit or the stored one where they serve."""
    roster = Roster.read(tables)
    if previous and (missing := _missing_from(_stamp(previous.roster), roster)) is not None:
        matcher = previous.matcher.copy() if missing else previous.matcher
    elif (missing := _missing_from(tables.get("fit"), roster)) is not None:
        matcher = _read_matcher(tables, roster, device)
    else:
        missing, matcher = roster.enrolled, Matcher.empty(roster.methods, device)
    for batch in track(batches(missing, BATCH), "Fitting", ceil(len(missing) / BATCH)):
        matcher.add(*roster.load(tables, batch))
    return Fit(roster, matcher)


def _read_matcher(tables: Tables, roster: Roster, device: str) -> Matcher:
    parts = {}
    for method in roster.methods:
        templates = {int(key): t for key, t in tables.arrays(f"{method}.templates").items()}
        shared = tables.arrays(f"{method}.shared")
        parts[method] = recognisers.restore(method, shared, templates, device)
    return Matcher(parts, device)


def people_behind(tables: Tables, roster: Roster) -> set[int | None]:
    """Those whose stored templates are out of date. A fit that cannot catch up is discarded."""
    stamp = tables.get("fit")
    if stamp and _missing_from(stamp, roster) is None:
        discard_fit(tables)
    return {entry.person for entry in unsaved(tables, roster)}


def save_fit(tables: Tables, fit: Fit) -> None:
    """Bring the stored fit up to date, if it is far enough behind to slow a fresh process."""
    behind = people_behind(tables, fit.roster)
    refits = fit.roster.methods[0] != DEFAULT_METHOD
    if len(unsaved(tables, fit.roster)) >= (1 if refits else FEWEST_WORTH_STORING):
        write_fit(tables, fit, behind)


def write_fit(tables: Tables, fit: Fit, changed: Iterable[int | None]) -> None:
    """Store the shared state, and the templates of the `changed` people."""
    held = fit.roster.by_person
    for method, part in fit.matcher.parts.items():
        tables.clear_arrays(f"{method}.shared")
        tables.set_arrays(f"{method}.shared", part.shared_state())
        tables.set_arrays(
            f"{method}.templates",
            {str(key): part.template(key) if key in held else None for key in changed if key},
        )
    tables.set(fit=_stamp(fit.roster))


def discard_fit(tables: Tables) -> None:
    tables.clear_arrays()
    tables.set(fit=None, calibration=None)


def read_calibration(tables: Tables, roster: Roster) -> Calibration | None:
    if tables.get("calibration") != _stamp(roster):
        return None
    return Calibration.from_arrays(tables.arrays("calibration"))


def write_calibration(tables: Tables, roster: Roster, calibration: Calibration | None) -> None:
    tables.clear_arrays("calibration")
    tables.set_arrays("calibration", calibration.as_arrays() if calibration else {})
    tables.set(calibration=calibration and _stamp(roster))
