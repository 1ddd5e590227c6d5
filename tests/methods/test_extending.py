"""What docs/architecture.md adds really works, in a copy of the package."""

import json
import re
import subprocess
import sys

import pytest

from tests.folders import copy_folder
from tests.servers import COMMAND, ROOT, environment

PAGE = (ROOT / "docs/architecture.md").read_text("utf-8")
OPTIMIZER, SCHEDULE, ENDPOINT = re.findall(r"```python\n(.*?)```", PAGE.partition("## Adding to it")[2], re.S)

pytestmark = pytest.mark.slow


def test_the_documented_endpoint_answers(tmp_path, start_server):
    package = copy_folder(ROOT / "backend/descentlab", tmp_path / "backend/descentlab")
    copy_folder(ROOT / "frontend", tmp_path / "frontend")
    (package / "api/routes/losses.py").write_text(ENDPOINT, "utf-8")
    script = f"import sys; sys.path.insert(0, {str(package.parent)!r}); import descentlab.cli as c; c.main()"
    client = start_server(command=[sys.executable, "-c", script]).client
    answer = client.post("/losses", json={"problem": {"kind": "function", "formula": "x^2"}, "start": [3]})
    assert answer.json() == {"loss": 9}


def test_the_documented_optimizer_and_schedule_run(tmp_path):
    package = copy_folder(ROOT / "backend/descentlab", tmp_path / "descentlab")
    (package / "methods/optimizers/clipped.py").write_text(OPTIMIZER, "utf-8")
    schedules = package / "methods/schedules.py"
    schedules.write_text(
        schedules.read_text("utf-8").replace("\nSCHEDULES =", f"\n{SCHEDULE}\nSCHEDULES ="), "utf-8"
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
