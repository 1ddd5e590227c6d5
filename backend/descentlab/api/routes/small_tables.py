"""Describing a table that needn't be stored."""

from fastapi import APIRouter

from descentlab.api.operations import expose
from descentlab.operations.datasets.small_tables import table

router = APIRouter(tags=["Datasets"])

expose(
    router, "/tables", table, "Describe inline data, or inline a dataset", example={"dataset": "three_points"}
)
