"""Whether a column can be a classifier's target."""

import re

import numpy as np

from descentlab.tables.table import Column

MOST_CLASSES = 50
_SAMPLE = 2_000
_MOST_CODES = 12  # More whole numbers than these are usually a count or a score.
_ROWS_PER_CODE = 8
_NAME = re.compile(r"label|class|digit|category|type|레이블|라벨|클래스", re.IGNORECASE)


def _classes_among(values: np.ndarray, most: int) -> int:
    distinct = np.unique(values)
    distinct = distinct[~np.isnan(distinct)]
    return len(distinct) if len(distinct) <= 2 or (len(distinct) <= most and not np.any(distinct % 1)) else -1


def class_count(column: Column, most: int = MOST_CLASSES) -> int:
    """Its number of values, if those are any two, or up to `most` labels or whole numbers. Otherwise 0."""
    if column.kind == "text" or _classes_among(column.values[:_SAMPLE], most) < 0:
        return 0
    count = _classes_among(column.values, most)
    return count if count >= 2 else 0


def is_label(column: Column) -> bool:
    """A few whole numbers that come again and again, as the digits 0 to 9 do."""
    most = MOST_CLASSES if _NAME.fullmatch(column.name) else min(_MOST_CODES, column.rows // _ROWS_PER_CODE)
    return column.kind == "number" and class_count(column, most) > 2
