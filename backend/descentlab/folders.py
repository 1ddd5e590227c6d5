"""Folders outside the installed package, which may be read-only."""

import os
from pathlib import Path

import platformdirs


def kernel_folder() -> Path:
    return Path(os.environ.get("DESCENTLAB_CACHE_DIR") or platformdirs.user_cache_dir("descentlab"))
