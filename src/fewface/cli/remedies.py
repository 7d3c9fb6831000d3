"""What to type next, for each cause that the library gives."""

from fewface.errors import Cause, sought_the_smallest

REMEDIES: dict[Cause | None, str] = {
    "no-face": "If it is cropped to a face, use --cropped; for smaller faces, lower --min-face.",
    "several-faces": "Use --face N, from the left (verify: once a photo; enrol: with --name).",
    "enrolled-as-other": "If that is wrong, 'fewface move' gives it to someone else.",
    "name-taken": "'fewface rename --merge' does that.",
    "nobody-named": "Use --name NAME, --by-file-name or --from-tags.",
    "ambiguous-folders": "--name NAME takes a folder as one person's.",
    "not-scanned": "'fewface scan' remembers photos.",
    "no-name": "Use --name NAME.",
    "clash": "Rename or remove those, or give them IDs. --join takes namesakes for one person.",
    "weights-missing": "'fewface weights [DIR]' downloads them; --weights DIR names their folder.",
    "weights-differ": "'fewface rebuild GALLERY' with --weights DIR or --no-weights changes that.",
    "weights-retired": "'fewface weights' installs them.",
    "damaged-photo": "'fewface remove GALLERY --photo NUMBER' removes it.",
    "damaged-descriptors": "'fewface rebuild GALLERY' makes them anew.",
    "port-taken": "--port N sets it.",
}


def with_remedy(message: object, cause: Cause | None) -> str:
    if cause == "no-face" and sought_the_smallest(message):
        return f"{message} If it is cropped to a face, use --cropped."
    return f"{message} {REMEDIES.get(cause, '')}".strip()
