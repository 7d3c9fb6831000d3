"""Work that goes on after its request is answered."""

from typing import Any

from pydantic import BaseModel, Field

from fewface.errors import Cause
from fewface.web.jobs import JobState, Kind
from fewface.web.schemas import Finder, Given, Text, Who
from fewface.web.schemas.collection import Paths


class Scan(Finder):
    paths: Paths = Field(default=[], description="By default, all that the server may read.")


class Sort(Given):
    paths: Paths = Field(default=[])


class Find(Sort):
    name: Who


class Tag(Sort):
    copies: bool = Field(default=False, description="Tag copies, in place of writing sidecars.")


class Blur(Sort):
    only: list[Who] | None = Field(default=None, description="Cover these people alone.")
    except_for: list[Who] | None = Field(
        default=None, description="Cover everyone but these people; if empty, everyone."
    )


class Export(Given):
    person: Who | None = Field(default=None, description="Only what is held of this person.")


class Job(BaseModel):
    id: int
    kind: Kind
    request: dict[str, Any] = Field(description="Of a scan: send it again to go on.")
    state: JobState
    step: str = Field(description="What `done` and `total` count.")
    done: int
    total: int
    error: Text | None
    cause: Cause | None
    counts: dict[str, int] = Field(description="What it did, once it has ended.")
    notes: dict[Text, Text] = Field(description="By file, what went wrong; 100 at most.")
    folder: Text | None = Field(description="Where it wrote.")
    sheets: int = Field(description="How many contact sheets a blur made.")
