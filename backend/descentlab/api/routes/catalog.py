"""Everything that can be chosen."""

from functools import cache

from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import Response

from descentlab.api.cached import json_content
from descentlab.api.settings import settings
from descentlab.messages import current_language
from descentlab.operations.catalog.catalog import catalog
from descentlab.operations.catalog.models import Catalog
from descentlab.schema.modelling import to_json

router = APIRouter(tags=["Runs"])


@cache
def _catalog_json(_language: str) -> bytes:
    """The catalog is worded in the current language, so that is the key."""
    answer = catalog()
    queue = settings().model_dump(include={"max_heavy_jobs", "max_pending_jobs"})
    return to_json(answer.model_copy(update={"limits": answer.limits | queue}))


@router.get("/catalog", response_model=Catalog, name="catalog", summary="List what can be chosen")
def get_catalog(request: Request) -> Response:
    """Functions, sample datasets, models, optimizers and schedules with their parameters, and the limits."""
    return json_content(_catalog_json(current_language())).respond(request)
