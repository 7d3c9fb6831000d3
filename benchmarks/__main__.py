"""Time fewface beside its peers and print a Markdown table.

    python -m benchmarks DATA [NAME]...

DATA holds AR, orl, lfw and lfw-a. With no NAME, every benchmark runs that needs no GPU.
"""

import argparse
import os
from importlib import import_module
from pathlib import Path

from benchmarks.timing import Row, duration

ON_CPU = (
    "lasso",
    "robust_pca",
    "filters",
    "gabor",
    "default_method",
    "photos",
    "video",
    "collection",
    "gallery",
    "web",
    "kernels",
    "growth",
    "commands",
)


def line(row: Row) -> str:
    peer = ratio = ""
    if row.peer_seconds is not None:
        times = row.peer_seconds / row.seconds
        peer, ratio = f"{row.peer}: {duration(row.peer_seconds)}", f"{times:.1f}x"
    return f"| {row.job} | {duration(row.seconds)} | {peer} | {ratio} | {row.note} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", metavar="name", help=", ".join([*ON_CPU, "gpu"]))
    args = parser.parse_args()
    # These pin OpenBLAS to old kernels. NumPy has not been imported yet.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    print("| job | fewface | peer | ratio | note |\n" + "|---" * 5 + "|")
    for name in args.names or ON_CPU:
        for row in import_module(f"benchmarks.{name}").rows(args.data):
            print(line(row), flush=True)


if __name__ == "__main__":
    main()
