"""The address that opens a request in the playground."""

import base64
import os
import zlib
from typing import Any

import orjson

from descentlab.library.functions import require_formula
from descentlab.operations.datasets.small_tables import as_data
from descentlab.runtime.folders import data_folder
from descentlab.schema.patches import patched
from descentlab.tables.storing.samples import SAMPLES
from descentlab.tables.storing.store import DatasetStore
from descentlab.tables.table import Table


def portable(request: dict[str, Any], table: Table | None, store: bool = False) -> dict[str, Any]:
    """With its table inside it, if that is small."""
    problem = {name: value for name, value in request["problem"].items() if value is not None}
    if table and table.id not in SAMPLES:
        own = [
            patched(problem, each.get("changes", {}).get("problem", {}))
            for each in request.get("methods", ())
        ]
        used = [
            name
            for each in (problem, *own)
            for name in (*each["features"], each["target"], *each.get("missing", ()))
        ]
        if all(each["dataset"] == table.id for each in own) and (
            data := as_data(table, list(dict.fromkeys(used)))
        ):
            del problem["dataset"]
            problem["data"] = data
        elif store:
            DatasetStore(data_folder()).add(table)
    return {**request, "problem": problem}


def link_to(
    request: dict[str, Any],
    table: Table | None,
    server: str | None,
    store: bool,
    view: dict[str, Any] | None = None,
) -> str:
    require_formula(request)
    state = {"request": portable(request, table, store)} | ({"view": view} if view else {})
    return address_of("v1", state, server)


def address_of(form: str, content: dict[str, Any], server: str | None) -> str:
    payload = base64.urlsafe_b64encode(zlib.compress(orjson.dumps(content))).decode().rstrip("=")
    address = server or os.environ.get("DESCENTLAB_PUBLIC_URL") or "http://127.0.0.1:8000"
    return f"{address.rstrip('/')}/#{form}={payload}"
