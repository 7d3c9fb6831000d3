"""Starting long work, following it and fetching what it made."""

from itertools import islice
from pathlib import Path

from fastapi import APIRouter

from fewface.errors import InputError, NotEnrolledError
from fewface.images.formats import check_paths
from fewface.models.weights import fetch_weights
from fewface.web.downloads import ZipResponse
from fewface.web.jobs import Job, Outcome
from fewface.web.routes import Background, JpegResponse, Readable, Served
from fewface.web.schemas import jobs as schemas

MOST_NOTES = 100
NO_FOLDERS = "This server was given no folder to read."
SCAN_COUNTS = ("new", "changed", "moved", "unchanged", "missing", "faces", "tags")

router = APIRouter(tags=["Jobs"])


@router.post("/scan", status_code=202)
def scan(gallery: Served, folders: Readable, jobs: Background, given: schemas.Scan) -> schemas.Job:
    """Remember the faces of photos and videos. Only new and changed files are looked at."""
    there = (root for root in folders.roots() if Path(root).exists())
    if not (paths := folders.checked(given.paths) or list(there)):
        raise InputError(NO_FOLDERS, "outside-folders")
    check_paths(paths)

    def work(job: Job) -> Outcome:
        done = gallery.scan(
            paths,
            **given.model_dump(exclude={"paths"}),
            track=job.watch,
            stop=job.should_stop,
            allowed=folders.allowed(),
        )
        counts = {key: getattr(done, key) for key in SCAN_COUNTS} | {"skipped": len(done.failed)}
        return Outcome(counts, done.failed | done.warnings, stopped=done.stopped)

    return _shown(jobs.start("scan", work, given.model_dump()))


@router.post("/weights", status_code=202)
def install_weights(gallery: Served, jobs: Background) -> schemas.Job:
    """Download the pretrained weights, and upgrade the gallery if it was made without."""

    def work(job: Job) -> Outcome:
        fetch_weights(track=job.track)
        if gallery.exists() and gallery.info().weights is None:
            gallery.rebuild(weights=True, track=job.track)
        return Outcome()

    return _shown(jobs.start("weights", work))


@router.post("/tag", status_code=202)
def tag(gallery: Served, folders: Readable, jobs: Background, given: schemas.Tag) -> schemas.Job:
    """Write the names as face tags: in sidecars beside the photos, or inside copies."""
    paths = folders.scanned(given.paths)

    def work(job: Job) -> Outcome:
        out = folders.new_result("tagged") if given.copies else None
        done = gallery.tag(paths, out=out, track=job.track, allowed=folders.allowed())
        counts = {"files": len(done.files), "faces": done.faces, "skipped": len(done.failed)}
        return Outcome(counts, done.failed, out)

    return _shown(jobs.start("tag", work))


@router.post("/sort", status_code=202)
def sort(gallery: Served, folders: Readable, jobs: Background, given: schemas.Sort) -> schemas.Job:
    """Copy scanned files into a folder for each person in them."""
    paths = folders.scanned(given.paths)

    def work(job: Job) -> Outcome:
        out = folders.new_result("sorted")
        done = gallery.sort(paths, out=out, track=job.track, allowed=folders.allowed())
        counts = {"files": done.copied.total(), "people": len(done.copied)}
        return Outcome(counts | {"skipped": len(done.skipped)}, done.skipped, out)

    return _shown(jobs.start("sort", work))


@router.post("/find", status_code=202)
def find(gallery: Served, folders: Readable, jobs: Background, given: schemas.Find) -> schemas.Job:
    """Copy the scanned files that show a person."""
    gallery.person(given.name)
    paths = folders.scanned(given.paths)

    def work(job: Job) -> Outcome:
        out = folders.new_result("photos")
        done = gallery.find(
            given.name, paths, copy_to=out, track=job.track, allowed=folders.allowed()
        )
        return Outcome({"files": len(done.files), "skipped": len(done.skipped)}, done.skipped, out)

    return _shown(jobs.start("find", work))


@router.post("/blur", status_code=202)
def blur(gallery: Served, folders: Readable, jobs: Background, given: schemas.Blur) -> schemas.Job:
    """Copy scanned photos with faces covered: by default, those of everyone not enrolled."""
    for name in (*(given.only or ()), *(given.except_for or ())):
        gallery.person(name)
    paths, whom = folders.scanned(given.paths), given.model_dump(exclude={"paths"})

    def work(job: Job) -> Outcome:
        out = folders.new_result("blurred")
        done = gallery.blur(paths, out=out, **whom, track=job.track, allowed=folders.allowed())
        counts = {"files": len(done.copies), "faces": sum(map(len, done.covered.values()))}
        return Outcome(counts | {"skipped": len(done.skipped)}, done.skipped, out, done.sheets)

    return _shown(jobs.start("blur", work))


@router.post("/export", status_code=202)
def export(
    gallery: Served, folders: Readable, jobs: Background, given: schemas.Export
) -> schemas.Job:
    """Write the people, or one of them, as plain folders and a manifest."""
    if given.person is not None:
        gallery.person(given.person)

    def work(job: Job) -> Outcome:
        out = folders.new_result("export")
        faces = gallery.export(out, person=given.person, track=job.track)
        return Outcome({"faces": faces}, folder=out)

    return _shown(jobs.start("export", work))


@router.get("/jobs")
async def list_jobs(jobs: Background) -> list[schemas.Job]:
    """List the running job and the last few that ended, newest first."""
    return list(map(_shown, jobs))


@router.get("/jobs/{job_id}")
async def get_job(jobs: Background, job_id: int) -> schemas.Job:
    """Follow one job."""
    return _shown(jobs[job_id])


@router.post("/jobs/{job_id}/stop")
async def stop_job(jobs: Background, job_id: int) -> schemas.Job:
    """Ask a job to stop. What it has done so far is kept."""
    jobs[job_id].stop()
    return _shown(jobs[job_id])


@router.delete("/jobs/{job_id}", status_code=204)
async def drop_job(jobs: Background, job_id: int) -> None:
    """Take a job off the list, once it has ended. What it wrote stays on the disk."""
    if jobs[job_id].is_running:
        jobs.require_idle()
    jobs.drop(jobs[job_id])


@router.get("/jobs/{job_id}/zip", response_class=ZipResponse)
def download(jobs: Background, job_id: int) -> ZipResponse:
    """Fetch what a job wrote."""
    if not (folder := _folder(jobs[job_id])):
        raise NotEnrolledError(f"Job {job_id} has no folder.")
    return ZipResponse.of(folder)


@router.get("/jobs/{job_id}/sheets/{number}", response_class=JpegResponse)
def get_sheet(jobs: Background, job_id: int, number: int) -> JpegResponse:
    """Fetch one of a blur's contact sheets, counting from 1."""
    sheets = jobs[job_id].outcome.sheets
    if not (1 <= number <= len(sheets) and sheets[number - 1].is_file()):
        raise NotEnrolledError(f"Job {job_id} has no sheet {number}.")
    return JpegResponse(sheets[number - 1].read_bytes())


def _folder(job: Job) -> Path | None:
    folder = job.outcome.folder
    return folder if folder and folder.is_dir() else None


def _shown(job: Job) -> schemas.Job:
    # A job's state changes last, so all else is complete if it has ended.
    state = "stopping" if job.is_running and job.should_stop() else job.state
    outcome = {
        "state": state,
        "counts": job.outcome.counts,
        "notes": dict(islice(job.outcome.notes.items(), MOST_NOTES)),
        "folder": _folder(job),
        "sheets": len(job.outcome.sheets),
    }
    return schemas.Job.model_validate(vars(job) | outcome)
