"""The vector routines as other processors get them, whichever this one is."""

import platform

import llvmlite.binding as llvm
import pytest

from tests.servers import ROOT

pytestmark = pytest.mark.slow

HERE = llvm.get_host_cpu_features().flatten()
# Intel's tuning, on this processor's own instructions. It is the one that shows the miscompilation which
# numba_internals.py works around: without that, test_dense.py's sums of 2 and 3 rows come out as 1.
INTEL_AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": HERE.replace("+avx512", "-avx512")}
PROCESSORS = {
    # Registers of two floats and no masked loads, as on Apple's processors. On x86 it has no FMA either.
    "four lanes, no extensions": (4, {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}),
    "four lanes, AVX2": (4, INTEL_AVX2 if platform.machine() in ("x86_64", "AMD64") else {}),
    "eight lanes": (8, {}),  # LLVM splits them where the registers are narrower.
}
TESTS = ["compiled/test_dense.py", "compiled/test_elementary.py", "problems/regression/test_objectives.py"]
RUN = """\
import sys, pytest
from descentlab.compiled.numerics.packs import PACK
assert PACK == {lanes}
sys.exit(pytest.main(["-q", "-p", "no:cacheprovider", *{files}]))
"""


@pytest.mark.parametrize("name", PROCESSORS)
def test_products_functions_and_models_are_right(scratch, name):
    lanes, variables = PROCESSORS[name]
    if lanes == 8:
        scratch.replace("compiled/numerics/packs.py", "else 4", "else 8")
    files = [str(ROOT / "tests" / file) for file in TESTS]
    done = scratch.python(RUN.format(lanes=lanes, files=files), **variables)
    assert done.returncode == 0, done.stdout + done.stderr
