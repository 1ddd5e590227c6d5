"""The most that one request may ask for. `max_steps` is set by `DESCENTLAB_MAX_STEPS`, and so on."""

from functools import cache

from pydantic import Field, PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict

from descentlab.runtime.memory import total_memory

MEGABYTE = 1 << 20


def _working_memory() -> int:
    """The other half is for the programs themselves, and the lecturer's browser."""
    return min(total_memory() // 2, 4_096 * MEGABYTE)


class Limits(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="DESCENTLAB_", env_ignore_empty=True)

    max_body_bytes: PositiveInt = 16 * MEGABYTE
    max_seconds: PositiveFloat = 60
    max_step_seconds: PositiveFloat = 3  # by estimate, for one update
    max_cache_bytes: PositiveInt = 1_024 * MEGABYTE  # of prepared data, kept between requests
    max_working_bytes: PositiveInt = Field(default_factory=_working_memory)  # all that requests hold

    max_formula_length: PositiveInt = 5_000
    max_formula_depth: PositiveInt = 100
    max_variables: PositiveInt = 50

    max_upload_bytes: PositiveInt = 210 * MEGABYTE
    max_unpacked_bytes: PositiveInt = 1_024 * MEGABYTE  # of a workbook
    max_rows: PositiveInt = 2_000_000
    max_columns: PositiveInt = 500
    max_stored_bytes: PositiveInt = 10_240 * MEGABYTE

    max_parameters: PositiveInt = 3_000
    max_layers: PositiveInt = 8
    max_degree: PositiveInt = 30
    max_design_numbers: PositiveInt = 120_000_000  # rows × features, once categories and powers are spelt out
    max_name_characters: PositiveInt = 500_000  # of their names together

    max_steps: PositiveInt = 100_000_000
    max_points: PositiveInt = 100_001
    max_runs: PositiveInt = 8
    max_answer_numbers: PositiveInt = 5_000_000  # runs × points × parameters, or cells × parameters
    max_cells: PositiveInt = 512 * 512  # of a sweep or a surface
    max_sweep_steps: PositiveInt = 2_000_000_000  # cells × steps


@cache
def limits() -> Limits:
    return Limits()


def round_size(affordable: float, least: int, most: int) -> int:
    """A size chosen from a cost, to one digit, since users see it."""
    return int(min(max(float(f"{affordable:.1g}"), least), most))
