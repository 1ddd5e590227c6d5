"""JSON merge patches (RFC 7396): null deletes, and a list is replaced whole."""

from typing import Any


def patched(target: Any, patch: Any) -> Any:
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = patched(merged.get(key), value)
    return merged


def difference(old: Any, new: Any) -> Any:
    """The patch that turns one into the other."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return {key: difference(old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)}
