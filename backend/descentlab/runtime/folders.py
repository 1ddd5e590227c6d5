"""Where things are kept. Nothing is written inside the installed package, which may be read-only."""

import os
from pathlib import Path

import platformdirs


def kernel_folder() -> Path:
    return Path(os.environ.get("DESCENTLAB_CACHE_DIR") or platformdirs.user_cache_dir("descentlab"))


def data_folder() -> Path:
    return Path(os.environ.get("DESCENTLAB_DATA_DIR") or platformdirs.user_data_dir("descentlab"))


def make_writable_folder(folder: Path) -> None:
    """Raises OSError if it can't be. On Windows, `tempfile` would try two billion names before it gave up."""
    folder.mkdir(parents=True, exist_ok=True)
    probe = folder / f".{os.urandom(8).hex()}"
    probe.touch()
    probe.unlink()


def frontend_folder() -> Path:
    """Inside the package once it is installed, and beside `backend` in a checkout."""
    package = Path(__file__).parent.parent
    packaged = package / "frontend"
    return packaged if packaged.is_dir() else package.parents[1] / "frontend"
