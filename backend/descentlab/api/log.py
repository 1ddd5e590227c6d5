"""The server's log. It holds nothing that a user sent: no address, path, formula or dataset id."""

import logging
import traceback

from descentlab.api.addresses import is_loopback
from descentlab.api.settings import settings

log = logging.getLogger("descentlab")

CONFIGURATION = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(message)s", "datefmt": "%Y-%m-%d %H:%M:%S"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "line"}},
    "loggers": {
        "descentlab": {"handlers": ["console"], "level": "INFO", "propagate": False},
        "uvicorn": {"handlers": ["console"], "level": "WARNING", "propagate": False},
        "python_multipart": {"level": "CRITICAL"},  # Its warnings quote the upload.
    },
}


def crash_report(error: BaseException) -> str:
    """An exception's own text may quote the request, so a server for other people leaves it out."""
    private = is_loopback(settings().listen_host) and not settings().classroom
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"Unexpected error\n{frames}{repr(error) if private else type(error).__name__}"


def log_crash(error: BaseException) -> None:
    log.error(crash_report(error))
