"""On Windows, a pipe has a code page in place of UTF-8, and PowerShell saves files in UTF-16."""

import io
import json
import re
import subprocess
import sys

import pytest

from descentlab.cli import main
from descentlab.runtime.encodings import printable
from descentlab.tables.inline import table_from_columns
from descentlab.tables.storing.store import DatasetStore
from tests.servers import COMMAND, ROOT, environment


def piped(command, encoding):
    done = subprocess.run(command, env=environment() | {"PYTHONIOENCODING": encoding}, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode(encoding)


@pytest.mark.parametrize(
    ("text", "encoding", "shown"),
    [
        ("‖∇f‖ ≤ 10⁻¹², η₀ = −½", "ascii", "||grad f|| <= 10^-12, eta0 = -1/2"),
        ("“Größe” − 2·x² 키", "cp1252", "“Größe” - 2·x² ?"),
        ("“Größe” − η 키", "cp949", "“Große” - η 키"),
        ("‖∇f‖ − 키", "utf-8", "‖∇f‖ − 키"),
    ],
)
def test_only_what_the_encoding_lacks_is_spelled_out(text, encoding, shown):
    assert printable(text, io.TextIOWrapper(io.BytesIO(), encoding)) == shown


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["cp1252", "cp949"])
def test_the_readmes_program_prints_into_a_pipe(encoding):
    program = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)[1]
    output = piped([sys.executable, "-c", program], encoding)
    assert "Reached a minimum" in output and "?" not in output


@pytest.mark.parametrize(("encoding", "names"), [("cp1252", "?, é, eta"), ("cp949", "키, e, η")])
def test_datasets_are_listed_into_a_pipe(tmp_path, encoding, names):
    DatasetStore(tmp_path).add(table_from_columns({"키": [1], "é": [2], "η": [3]}))
    assert names in piped([*COMMAND, "datasets", "list", "--data-dir", tmp_path], encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", ["request.json", "request.txt"])
def test_a_request_is_read_by_its_byte_order_mark(tmp_path, capsys, name, encoding):
    request = {"problem": {"kind": "function", "formula": "θ²"}, "start": [1], "stop": {"max_steps": 1}}
    (tmp_path / name).write_bytes(f"\ufeff{json.dumps(request, ensure_ascii=False)}\r\n".encode(encoding))
    assert main(["run", str(tmp_path / name), "--lr", "0.25", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["final"]["params"] == [0.5]
