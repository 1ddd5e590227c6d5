"""A real `descentlab serve` in a process of its own, on loopback."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import httpx

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "descentlab"]
WINDOWS = sys.platform == "win32"
STOPPABLE = [sys.executable, "-P", ROOT / "tests/ctrl_c.py"] if WINDOWS else COMMAND
READY_SECONDS = 600  # The first start compiles the kernels.


def environment(**settings):
    """This checkout's code, and no settings but those given: `max_steps=5` is DESCENTLAB_MAX_STEPS=5."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("DESCENTLAB_") or name == "DESCENTLAB_CACHE_DIR"
    }
    given = {f"DESCENTLAB_{name.upper()}": str(value) for name, value in settings.items()}
    return inherited | given | {"PYTHONPATH": str(ROOT / "backend")}


class Server:
    def __init__(self, folder, *arguments, port=None, data_dir=None, command=STOPPABLE, **settings):
        self.data_dir = Path(data_dir or folder / "data")
        self._log = folder / "server.log"
        self._ctrl_c = folder / "ctrl-c"
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*command, "serve", "--host", "127.0.0.1", "--port", str(port or 0), *arguments],
                env=environment(data_dir=self.data_dir, **settings) | {"CTRL_C_FILE": str(self._ctrl_c)},
                stdout=log,
                stderr=log,
            )
        self.port = int(self._await(lambda: re.search(r"127\.0\.0\.1:(\d+)", self.log))[1])
        self.url = f"http://127.0.0.1:{self.port}"
        self.client = httpx.Client(base_url=f"{self.url}/api/v1", timeout=120, trust_env=False)

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8")

    def _await(self, condition):
        deadline = time.monotonic() + READY_SECONDS
        while not (result := condition()):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError(f"The server didn't start:\n{self.log}")
            time.sleep(0.05)
        return result

    def _is_ready(self):
        try:
            answer = self.client.get("/health")
        except httpx.TransportError:
            return False
        if "failed_to_start" in answer.text:
            self.process.kill()
        return answer.status_code == 200

    def wait_until_ready(self):
        self._await(self._is_ready)
        return self

    def ask_to_stop(self):
        if WINDOWS:
            self._ctrl_c.touch()
        else:
            self.process.terminate()

    def stop(self):
        """Returns the exit code."""
        self.ask_to_stop()
        try:
            return self.process.wait(30)
        finally:
            self.process.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        self.client.close()
        if WINDOWS:  # Only STOPPABLE can be asked.
            self.kill()
        else:
            self.stop()
