"""The kernels on disk are used when they are right, and never otherwise."""

import pytest

pytestmark = pytest.mark.slow

KERNEL = """\
from descentlab.compiled.kernels import Kernel
from descentlab.middle import scaled

@Kernel
def kernel(x: float) -> float:
    return scaled(x)
"""
MIDDLE = """\
{importing}
from descentlab.compiled.kernels import routine

@routine
def scaled(x):
    return x * {factor}
"""
RUN = """\
from descentlab.compiled.numba_internals import is_cached
from descentlab.outer import kernel
print(is_cached(kernel.function), kernel(10.0), "loaded" if kernel.compiled.stats.cache_hits else "compiled")
"""
# Windows tells of a folder's permissions only by refusing a file, which `tempfile` takes for a name in use.
READ_ONLY = """\
import itertools, os, sys, tempfile, types
tempfile._os = types.SimpleNamespace(**vars(os) | {"name": "nt"})
attempts = itertools.count()

def refuse(event, args):
    if event == "open" and os.environ["DESCENTLAB_CACHE_DIR"] in str(args[0]) and args[2] & os.O_CREAT:
        if next(attempts) > 10:
            sys.exit("It keeps trying.")
        raise PermissionError(13, "Permission denied")

sys.addaudithook(refuse)
from descentlab.runtime.warmup import _cache_is_writable
assert not _cache_is_writable()
"""


@pytest.fixture
def run(scratch):
    """Runs a kernel that gets a constant from two files away."""
    (scratch.package / "outer.py").write_text(KERNEL)
    (scratch.package / "inner.py").write_text("FACTOR = 2.0\n")
    use(scratch, "from descentlab.inner import FACTOR", "FACTOR")
    cache = scratch.folder / "cache"
    return lambda first="", **more: scratch.output(first + RUN, DESCENTLAB_CACHE_DIR=cache, **more).strip()


def use(scratch, importing, factor):
    (scratch.package / "middle.py").write_text(MIDDLE.format(importing=importing, factor=factor))


@pytest.mark.parametrize(
    ("importing", "factor"),
    [
        ("from descentlab.inner import FACTOR", "FACTOR"),
        ("from descentlab import inner", "inner.FACTOR"),
        ("import descentlab.inner as inner", "inner.FACTOR"),
    ],
)
def test_an_edit_two_imports_away_is_noticed(scratch, run, importing, factor):
    use(scratch, importing, factor)
    assert run() == "False 20.0 compiled"
    scratch.replace("inner.py", "2.0", "3.0")
    assert run() == "False 30.0 compiled"


def test_an_edit_elsewhere_costs_nothing_but_bounds_checks_have_their_own_code(scratch, run):
    run()
    scratch.replace("engine/loop.py", "\n", "\n\n")
    assert run() == "True 20.0 loaded"
    assert run(NUMBA_BOUNDSCHECK=1) == "False 20.0 compiled"


def with_a_hole(content):
    """A block that never reached the disk. In a kernel's file, it is in the machine code."""
    return content[:150] + bytes(400) + content[550:]


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_file_is_compiled_again_and_mended(scratch, run, pattern):
    run()
    for damage in (lambda content: b"", lambda content: content[:-20], with_a_hole, lambda _: b"\x80\xff"):
        (file,) = (scratch.folder / "cache").rglob(pattern)
        file.write_bytes(damage(file.read_bytes()))
        assert run().endswith(" 20.0 compiled")
    assert run() == "True 20.0 loaded"


def test_a_read_only_folder_costs_only_the_time_to_compile(run):
    assert [run(READ_ONLY), run()] == ["False 20.0 compiled"] * 2
