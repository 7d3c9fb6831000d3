"""The commands that show what a gallery holds and how well it works."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fewface.cli import options
from fewface.cli.console import notice, print_csv, print_json, track
from fewface.cli.options import counted, open_gallery, percent

if TYPE_CHECKING:
    from fewface.gallery import Finding


@click.command
@options.gallery
@click.option("--search", default="", show_default=False, help="Only names that hold this.")
@options.flag("--photos", help="List each photo's number and file name.")
@options.as_json
@options.as_csv
def people(gallery: Path, search: str, photos: bool, as_json: bool, as_csv: bool) -> None:
    """List the people enrolled."""
    options.at_most_one(json=as_json, csv=as_csv, photos=photos)
    with open_gallery(gallery) as opened:
        found = opened.people(search)
        items = [
            {
                "name": own.name,
                "photos": own.photos,
                "person_id": own.person_id,
                "metadata": own.metadata,
            }
            for own in found
        ]
        if as_json:
            print_json(items)
        elif as_csv:
            print_csv(("name", "photos", "person_id"), items)
        else:
            for person in found:
                print(f"{person.identity.label}: {counted(person.photos, 'photo')}")
                for photo in map(opened.photo, person.photo_ids if photos else ()):
                    print(f"  {photo.id}  {photo.file}")
            notice(f"{counted(len(found), 'person', 'people')}.")


@click.command
@options.gallery
@click.option("--fix", metavar="KEY", help="Make the change that a finding proposes.")
@click.option("--dismiss", metavar="KEY", help="Never report this finding again.")
@options.as_json
def audit(gallery: Path, fix: str | None, dismiss: str | None, as_json: bool) -> None:
    """Find mislabelled, repeated and poor photos, and estimate this gallery's accuracy."""
    options.at_most_one(fix=fix, dismiss=dismiss, json=as_json)
    with open_gallery(gallery) as opened:
        if key := fix or dismiss:
            (opened.fix if fix else opened.dismiss)(finding := opened.finding(key))
            print(f"Done: {_change(finding)}." if fix else "Dismissed.")
            return
        report = opened.audit(track=track)
        if as_json:
            print_json([asdict(finding) | {"key": finding.key} for finding in report.findings])
        else:
            for finding in report.findings:
                file = opened.photo(finding.photo_ids[0]).file
                print(finding.message + (f" ({file})" if file and finding.fix != "merge" else ""))
                command = shlex.join(["fewface", "audit", str(gallery), "--fix", finding.key])
                print(f"  To fix, {_change(finding)}: {command}")
            if report.findings:
                notice("If a finding is wrong, put --dismiss in place of --fix.")
    say = notice if as_json else print
    say(f"{counted(len(report.findings), 'finding')}.")
    setting = report.tradeoff
    if report.accuracy is None or setting.missed is None:
        say("Estimating accuracy takes two people, and two photos of one of them.")
    else:
        say(
            f"Estimated accuracy, from {counted(setting.people_tested, 'enrolled photo')} held out "
            f"in turn: {percent(report.accuracy)} ranked first, {percent(1 - setting.missed)} "
            f"named at a false-accept rate of {percent(setting.false_accept)}."
        )


def _change(finding: "Finding") -> str:
    if finding.fix == "merge":
        return "merge the two"
    return f"{finding.fix} photo {finding.photo_ids[0]}"


@click.command
@options.gallery
@options.false_accept
@options.as_json
def threshold(gallery: Path, false_accept: float | None, as_json: bool) -> None:
    """Show what each false-accept rate costs in missed people; --false-accept stores a rate."""
    with open_gallery(gallery) as opened:
        if false_accept is not None:
            opened.set_false_accept(false_accept)
        chosen = opened.info().false_accept
        rows = opened.tradeoffs()
    if as_json:
        print_json([asdict(row) for row in rows])
        return
    print("Strangers let in  Threshold  People missed")
    for row in rows:
        rate = ("" if row.measured else "about ") + percent(row.false_accept)
        missed = "not known" if row.missed is None else percent(row.missed)
        mark = "  <- in use" if row.false_accept == chosen else ""
        print(f"{rate:>16}  {row.threshold:9.3g}  {missed:>13}{mark}")
    tested = rows[0].people_tested
    notice(
        f"Misses are of {counted(tested, 'enrolled photo')} held out in turn."
        if tested
        else "Estimating misses takes two photos of someone."
    )
    notice(
        "A rate marked 'about' is an estimate: 'fewface strangers' adds faces to measure it on, "
        f"and the gallery has {rows[0].strangers_tested:,}."
    )


@click.command
@options.file("--out", default="fewface-demo.png", help="The picture of matches.")
def demo(out: Path) -> None:
    """Enrol real faces, then identify them among strangers with each main method."""
    from fewface.gallery.demo import CREDIT, PHOTOS, RATE, orl_cast, run_demo

    cast = orl_cast()
    print(
        f"{len(cast.enrolled)} people enrolled from {PHOTOS} photos each; identifying "
        f"{sum(map(len, cast.probes.values()))} other photos of them and {len(cast.strangers)} "
        f"of strangers,\nat a false-accept rate of {percent(RATE)}. {CREDIT}\n"
    )
    print("Method   Accuracy (rank 1)   Named  Strangers let in  Fit, s  Photo, ms", flush=True)
    outcomes = []
    for row in run_demo(cast):
        outcomes.append(row)
        print(
            f"{row.method:8} {row.accuracy:17.1%} {row.named:7.1%} {row.accepted:17.1%} "
            f"{row.build_seconds:7.2f} {1000 * row.seconds_a_photo:10.1f}",
            flush=True,
        )
    print(f"\nProbes beside their matches: {outcomes[0].save(out)}")
