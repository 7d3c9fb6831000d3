"""The accuracy of galleries, scans and verification, as Markdown tables.

    python -m benchmarks.recognition DATA [TABLE]... [--cache DIR]

DATA holds lfw, lfw-sample, AR, orl, CroppedYale and FERET_32x32.mat. Pairs of figures are without
and with weights, and 1% of false accepts is asked for.
"""

import argparse
from pathlib import Path

from benchmarks import galleries, scans
from benchmarks.face_sets import loader

TABLES = {
    table.__name__: table
    for table in (
        galleries.beside_the_peer,
        scans.learning,
        scans.grouping,
        galleries.one_kind,
        galleries.mixed_kinds,
        galleries.many_photos,
        galleries.second_names,
        galleries.audits,
        galleries.verification,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", nargs="*", metavar="table", help=", ".join(TABLES))
    parser.add_argument("--cache", help="a folder in which to keep the described faces")
    args = parser.parse_args()
    sets = loader(args.data, args.cache)
    for name in args.tables or TABLES:
        TABLES[name](sets)


if __name__ == "__main__":
    main()
