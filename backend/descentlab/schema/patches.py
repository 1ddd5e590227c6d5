"""JSON merge patches (RFC 7396): null deletes, and a list is replaced whole."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from descentlab.messages.errors import InputError

_MOST_DEPTH = 8  # No field of a request lies so deep.


def _shallow(patch: Any, room: int = _MOST_DEPTH) -> Any:
    if not room:
        raise InputError("validation.too_deep")
    for inner in patch.values() if isinstance(patch, dict) else patch:
        if isinstance(inner, dict | list):
            _shallow(inner, room - 1)
    return patch


def _read(patch: Any) -> Any:
    return {} if patch is None else _shallow(patch) if isinstance(patch, dict) else patch


Patch = Annotated[dict[str, Any], BeforeValidator(_read)]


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
