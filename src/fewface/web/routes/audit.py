"""The gallery as a whole: its size, its threshold and what in it looks wrong."""

from fastapi import APIRouter

from fewface.gallery import Audit, Finding, Tradeoff
from fewface.models.weights import download_size
from fewface.web.routes import Served
from fewface.web.schemas.people import Settings, Summary
from fewface.web.uploads import MAX_PHOTO_BYTES

router = APIRouter(tags=["Gallery"])


@router.get("/gallery")
def get_summary(gallery: Served) -> Summary:
    """Report the gallery's size and settings. One that does not exist yet is empty."""
    summary = Summary(
        file=gallery.path.name,
        # Read first, so that a change made meanwhile shows as another revision next time.
        revision=gallery.revision(),
        offer_weights=gallery.would_lack_weights(),
        weights_bytes=download_size(),
        max_photo_bytes=MAX_PHOTO_BYTES,
    )
    if summary.revision is None:
        return summary
    info = gallery.info()
    same = ("people", "photos", "strangers", "files", "faces", "false_accept")
    return summary.model_copy(
        update={key: getattr(info, key) for key in same}
        | {
            "method": info.method_in_use,
            "weights": info.weights is not None,
            "modified": gallery.path.stat().st_mtime if gallery.path.exists() else None,
        }
    )


@router.patch("/gallery", status_code=204)
def set_false_accept(gallery: Served, settings: Settings) -> None:
    """Store the false-accept rate, which the command line then uses too."""
    gallery.set_false_accept(settings.false_accept)


@router.get("/tradeoffs")
def list_tradeoffs(gallery: Served) -> list[Tradeoff]:
    """Show what the usual false-accept rates, and the gallery's own, cost in people missed."""
    return gallery.tradeoffs()


@router.get("/strangers")
def list_strangers(gallery: Served) -> list[int]:
    """List the ids of the strangers' photos."""
    return gallery.strangers()


@router.delete("/strangers", status_code=204)
def remove_strangers(gallery: Served) -> None:
    """Erase every stranger's face."""
    gallery.remove_strangers()


@router.get("/audit")
def audit(gallery: Served) -> Audit:
    """Find doubtful photos and people, and estimate the gallery's accuracy."""
    return gallery.audit()


@router.post("/audit/fix", status_code=204)
def fix(gallery: Served, finding: Finding) -> None:
    """Make the change that a finding proposes. Send it as the audit gave it."""
    gallery.fix(finding)


@router.post("/audit/dismiss", status_code=204)
def dismiss(gallery: Served, finding: Finding) -> None:
    """Say that a finding is wrong, so that no later audit reports it."""
    gallery.dismiss(finding)
