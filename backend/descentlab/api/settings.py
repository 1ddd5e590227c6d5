"""How the server is run. `class_code` is set by `DESCENTLAB_CLASS_CODE`, and so on."""

from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import AnyHttpUrl, BeforeValidator, Field, PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from descentlab.runtime.folders import data_folder
from descentlab.runtime.watch import PROCESSORS

PREFIX = "/api/v1"
_MOST_WORKERS = 4  # By default. They keep the one server process busy, and each takes memory.

Words = Annotated[
    frozenset[str],
    NoDecode,
    BeforeValidator(
        lambda value: value.lower().replace(",", " ").split() if isinstance(value, str) else value
    ),
]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="DESCENTLAB_", env_ignore_empty=True)

    host: str | None = None
    port: int = Field(8000, ge=0, le=65535)
    data_dir: Path = Field(default_factory=data_folder)
    cores: PositiveInt = PROCESSORS
    workers: PositiveInt = Field(default_factory=lambda chosen: min(chosen["cores"], _MOST_WORKERS))

    classroom: bool = False
    class_code: str = ""
    public_url: AnyHttpUrl | None = None
    in_container: bool = False  # The network interfaces are then not the ones that students reach.

    allowed_hosts: Words = frozenset()
    cors_origins: Words = frozenset()

    max_heavy_jobs: PositiveInt = 32
    max_pending_jobs: PositiveInt = 1_000
    stall_seconds: PositiveFloat = 15
    drain_seconds: PositiveFloat = 5
    log_requests: bool = True

    @property
    def listen_host(self) -> str:
        return self.host or ("0.0.0.0" if self.classroom else "127.0.0.1")


@cache
def settings() -> Settings:
    return Settings()
