"""The gallery as a whole: its size, its threshold and what in it looks wrong."""

from fastapi import APIRouter

from fewface.gallery import Audit, Finding, Tradeoff
from fewface.names import printable
from fewface.web import schemas
from fewface.web.routes import Served
from fewface.web.uploads import MAX_PHOTO_BYTES

router = APIRouter(tags=["Gallery"])


@router.get("/gallery")
def get_summary(gallery: Served) -> schemas.Summary:
    """Report the gallery's size and settings. One that does not exist yet is empty."""
    file = printable(gallery.path.name)
    if not gallery.exists():
        return schemas.Summary(file=file, max_photo_bytes=MAX_PHOTO_BYTES)
    info = gallery.info()
    return schemas.Summary(
        file=file,
        people=info.people,
        photos=info.photos,
        strangers=info.strangers,
        method=info.method_in_use,
        weights=info.weights is not None,
        false_accept=info.false_accept,
        modified=gallery.path.stat().st_mtime,
        max_photo_bytes=MAX_PHOTO_BYTES,
    )


@router.patch("/gallery", status_code=204)
def set_false_accept(gallery: Served, settings: schemas.Settings) -> None:
    """Store the false-accept rate, which the command line then uses too."""
    gallery.set_false_accept(settings.false_accept)


@router.get("/tradeoffs")
def list_tradeoffs(gallery: Served) -> list[Tradeoff]:
    """Show what the usual false-accept rates, and the gallery's own, cost in people missed."""
    return gallery.tradeoffs()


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
