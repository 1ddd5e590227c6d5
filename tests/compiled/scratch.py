"""A copy of the package to edit, and processes that run on it with Numba's switches."""

import subprocess
import sys

from tests.folders import copy_folder
from tests.servers import ROOT, environment


class Scratch:
    def __init__(self, folder):
        self.folder = folder
        self.package = folder / "descentlab"
        copy_folder(ROOT / "backend/descentlab", self.package)

    def replace(self, file, old, new):
        text = (self.package / file).read_text("utf-8")
        assert old in text
        (self.package / file).write_text(text.replace(old, new, 1), "utf-8")

    def python(self, code, typed="", **variables):
        (self.folder / "script.py").write_text(code, "utf-8")
        switches = {"NUMBA_BOUNDSCHECK": "0", "NUMBA_DISABLE_JIT": "0", "PYTHONDONTWRITEBYTECODE": "1"}
        own = {name: str(value) for name, value in variables.items()}
        return subprocess.run(
            [sys.executable, "script.py"],
            cwd=self.folder,
            env=environment() | switches | own | {"PYTHONPATH": str(self.folder)},
            input=typed,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )

    def output(self, code, typed="", **variables):
        done = self.python(code, typed, **variables)
        assert done.returncode == 0, done.stderr
        return done.stdout
