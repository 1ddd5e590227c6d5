"""What a classifier's scores say: probabilities, classes, and the table of its confusions."""

import numpy as np

from descentlab.compiled.arrays import Integers, Vector
from descentlab.problems.regression.regression import Regression


@np.errstate(over="ignore", invalid="ignore")
def probabilities(problem: Regression, scores: np.ndarray) -> np.ndarray:
    """Of the second class, or for softmax of each class. Rows are on the last axis, and classes before it."""
    if problem.selection.outputs == 1:
        return 1 / (1 + np.exp(-scores))
    raised = np.exp(scores - scores.max(axis=-2, keepdims=True))
    return raised / raised.sum(axis=-2, keepdims=True)


def classes_of(problem: Regression, scores: np.ndarray) -> Integers:
    """Counted from 0. A tie goes to the first."""
    return scores.argmax(axis=-2) if problem.selection.outputs > 1 else (scores > 0).astype(np.int64)


def confusion(problem: Regression, actual: Vector, chosen: np.ndarray) -> Integers:
    count = len(problem.selection.classes or ())
    return np.bincount((actual * count + chosen).astype(np.intp), minlength=count**2).reshape(count, count)
