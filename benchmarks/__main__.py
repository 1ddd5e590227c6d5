"""Times Descent Lab beside its peers, and prints a table. Needs `pip install ".[peers,test]"`.

    python -m benchmarks [PART ...]

The exit code is 1 if a floor is missed.
"""

import importlib
import os
import sys

PARTS = (
    "functions",
    "linear",
    "models",
    "classes",
    "methods",
    "proximal",
    "presets",
    "features",
    "interfaces",
)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:,.{0 if seconds >= 0.02 else 1 if seconds >= 0.003 else 2}f} ms"


def main() -> int:
    # These hold NumPy to an old kernel, which would flatter us. They are read when it is imported.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    print("| Work | Ours | Peer | Its time | Ratio | Floor |\n| --- | --: | --- | --: | --: | --: |")
    missed = False
    for part in sys.argv[1:] or PARTS:
        for row in importlib.import_module(f"benchmarks.{part}").rows():
            cells = [row.work, milliseconds(row.ours), "", "", "", ""]
            if row.peer_name:
                ratio = row.peer / row.ours
                missed |= ratio < row.floor
                floor = f"{row.floor:g}×" * bool(row.floor) + " (missed)" * (ratio < row.floor)
                cells[2:] = (
                    row.peer_name,
                    milliseconds(row.peer),
                    f"{ratio:.{1 if ratio >= 3 else 2}f}×",
                    floor,
                )
            print("|", " | ".join(cells), "|", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
