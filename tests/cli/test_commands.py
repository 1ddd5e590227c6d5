"""`descentlab` itself, and its commands `serve`, `datasets` and `compile`."""

import subprocess
import sys

import pytest

from descentlab.cli import main
from descentlab.runtime.version import VERSION
from tests.api.asking import SMALL, SMALL_END, eventually, fault, line_table, slope_of, upload
from tests.servers import COMMAND, environment


def python(code, **settings):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, env=environment(**settings), capture_output=True, text=True, check=True
    ).stdout


def serve(*arguments, **settings):
    command = [*COMMAND, "serve", *arguments]
    return subprocess.run(command, env=environment(**settings), capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(("option", "words"), [("--version", f"descentlab {VERSION}"), ("--help", "serve")])
def test_help_and_version_import_nothing_heavy(option, words):
    output = python(
        "import contextlib, sys; from descentlab.cli import main\n"
        f"with contextlib.suppress(SystemExit): main([{option!r}])\n"
        "print(sorted({'numpy', 'numba', 'pydantic', 'fastapi'} & set(sys.modules)))"
    )
    assert words in output
    assert output.endswith("[]\n")


def test_a_taken_port_is_one_clear_line(server):
    result = serve("--port", str(server.port))
    assert result.returncode == 2
    assert result.stderr.startswith(f"descentlab: Can't listen on 127.0.0.1, port {server.port}")
    assert result.stderr.count("\n") == 1


@pytest.mark.parametrize("setting", ["max_steps", "workers"])
def test_a_wrong_setting_is_named(setting):
    result = serve("--port", "0", **{setting: "many"})
    assert result.returncode == 2
    assert f"DESCENTLAB_{setting.upper()} is wrong" in result.stderr


def test_the_first_start_serves_the_page_and_says_that_it_is_compiling(start_server, tmp_path):
    server = start_server(wait=False, cache_dir=tmp_path)
    eventually(lambda: fault(server.client.get("/health"), 503)["type"] == "server.compiling")
    assert "Compiling" in server.log
    assert server.client.get(server.url).status_code == 200
    eventually(lambda: list(tmp_path.rglob("*.nbc")), 120)
    assert server.stop() == 0


def test_several_workers_share_the_data_folder_and_stop_together(start_server):
    server = start_server("--workers", "2")
    dataset = upload(server.client, line_table(2)).json()["id"]
    server.client.headers["Connection"] = "close"
    assert [slope_of(server.client, dataset) for _ in range(6)] == [pytest.approx(2)] * 6
    assert server.client.post("/runs", json=SMALL).json()["final"]["params"] == pytest.approx(SMALL_END)
    assert server.stop() == 0


def test_datasets_are_listed_and_removed_while_the_server_runs(server, capsys):
    folder = ("--data-dir", str(server.data_dir))
    gone = upload(server.client, b"height,we\x1b[2Jight\n170,65\n160,55" + b"\n" * 200).json()["id"]
    kept = upload(server.client, line_table(11)).json()["id"]

    assert main(["datasets", "list", *folder]) == 0
    (line,) = (line for line in capsys.readouterr().out.splitlines() if line.startswith(gone))
    assert "2 rows  height, we" in line
    assert line.isprintable()

    assert main(["datasets", "remove", gone, *folder]) == 0
    assert server.client.get(f"/datasets/{gone}").status_code == 404
    assert slope_of(server.client, kept) == pytest.approx(11)
    assert main(["datasets", "remove", gone, *folder]) == 2
    assert gone in capsys.readouterr().err


@pytest.mark.slow
def test_the_warm_up_misses_no_kernel_and_no_slow_library_is_imported_to_start():
    output = python(
        "import importlib, pkgutil, sys, descentlab\n"
        "from descentlab.api.app import create_app\n"
        "from descentlab.compiled.kernels import DECLARED\n"
        "from descentlab.runtime.warmup import import_operations\n"
        "import_operations(); found = len(DECLARED); create_app()\n"
        "heavy = {'polars', 'openpyxl', 'charset_normalizer', 'plotly', 'sympy', 'pandas'}\n"
        "print(sorted(heavy & set(sys.modules)))\n"
        "for module in pkgutil.walk_packages(descentlab.__path__, 'descentlab.'):\n"
        "    importlib.import_module(module.name)\n"
        "print([kernel.function.__qualname__ for kernel in DECLARED[found:]])"
    )
    assert output == "[]\n[]\n"


def test_compile_finds_the_kernels_that_a_server_compiled(server):
    """In a new process, since this one also has the kernels that tests declare."""
    (line,) = python("from descentlab.cli import main; main(['compile'])").splitlines()
    assert "kernels are ready" in line


@pytest.mark.parametrize("arguments", [["run", "x^2"], ["run", "x^2", "--json"]])
@pytest.mark.slow
def test_a_reader_that_leaves_early_causes_no_traceback(arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, *arguments], env=environment(), **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
