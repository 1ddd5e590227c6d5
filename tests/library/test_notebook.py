"""The example notebook runs, and shows what its text says."""

import json
from pathlib import Path

NOTEBOOK = Path(__file__).parents[2] / "examples/write-it-yourself.ipynb"


def test_the_notebook():
    names = {}
    for cell in json.loads(NOTEBOOK.read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert (names["slipped"].wrong, names["buggy"].slip) == ([0], "no_bias_correction")
    assert all(names[name].agrees for name in ("mended", "right", "sgd"))
    assert "without bias correction" in names["buggy"]._repr_html_()
    assert names["runs"][2].diagnosis.code == "minimum"
    assert names["network"].fit.accuracy > 0.95
