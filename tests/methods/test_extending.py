"""The optimizer and the schedule that docs/architecture.md adds really work, in a copy of the package."""

import json
import re
import shutil
import subprocess

import pytest

from tests.servers import COMMAND, ROOT, environment


@pytest.mark.slow
def test_the_documented_optimizer_and_schedule_run(tmp_path):
    optimizer, schedule = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text("utf-8"), re.S
    )
    package = shutil.copytree(ROOT / "backend/descentlab", tmp_path / "descentlab")
    (package / "methods/optimizers/clipped.py").write_text(optimizer, "utf-8")
    schedules = package / "methods/schedules.py"
    schedules.write_text(
        schedules.read_text("utf-8").replace("\nSCHEDULES =", f"\n{schedule}\nSCHEDULES ="), "utf-8"
    )
    request = {
        "problem": {"kind": "function", "formula": "x^2"},
        "start": [5],
        "method": {
            "optimizer": {"name": "clipped", "cap": 2},
            "learning_rate": 0.5,
            "schedule": {"name": "root", "decay": 3},
        },
        "stop": {"max_steps": 2},
    }
    (tmp_path / "request.json").write_text(json.dumps(request))
    printed = subprocess.check_output(
        [*COMMAND, "run", "request.json", "--json"],
        cwd=tmp_path,
        env=environment() | {"PYTHONPATH": str(tmp_path)},
    )
    assert json.loads(printed)["final"]["params"] == [pytest.approx(5 - 0.5 * 2 - 0.25 * 2)]
