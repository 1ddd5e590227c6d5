"""Validates a request, and words what is wrong with it so that a student can act on it."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel, ValidationError
from pydantic_core import SchemaValidator

from descentlab.messages import area, say
from descentlab.messages.errors import InputError, Location
from descentlab.schema.locating import Spot, locate

M = TypeVar("M", bound=BaseModel)

MAX_REPORTED = 10
_MAX_READ = 2_000  # Reading out a million unknown fields would take seconds.
_PLAIN = {int, float, type(None)}

# What pydantic's errors about a value's type were expecting.
_EXPECTED = {
    "float": "number",
    "finite": "number",
    "int": "integer",
    "bool": "boolean",
    "string": "text",
    "list": "list",
    "tuple": "list",
    "dict": "object",
    "model": "object",
}


class InvalidRequestError(InputError):
    """One or more faults in a request. It reads as all of them, and has the first one's key and loc."""

    def __init__(self, errors: list[InputError]) -> None:
        super().__init__(errors[0].key, errors[0].loc, **errors[0].arguments)
        self.errors = errors
        self.status = errors[0].status

    def __str__(self) -> str:
        return "\n".join(map(str, self.errors))


def printable(text: str, length: int = 60) -> str:
    """Short enough to quote, and free of lone surrogates."""
    return text[:length].encode(errors="replace").decode() + "…" * (len(text) > length)


def _field(loc: Location) -> str:
    if not loc:
        return say("validation.the_request")
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{printable(part)}" for part in loc)
    return f"`{path.removeprefix('.')}`"


def _expecting(loc: Location, kinds: list[str], choices: Sequence[Any] = ()) -> InputError:
    words = [say(f"validation.a_{kind}") for kind in dict.fromkeys(kinds)] + [f'"{each}"' for each in choices]
    return InputError(
        "validation.wrong_type", loc, field=_field(loc), expected=say("validation.or").join(words)
    )


def _unknown(code: str, loc: Location, where: Location, given: Any, accepted: list[Any]) -> InputError:
    """A field or a choice that doesn't exist, with the nearest one that does, or else all of them."""
    names = [str(name) for name in accepted]
    given = printable(given) if isinstance(given, str) else printable(repr(given), 20)
    nearest = get_close_matches(given.lower().replace("-", "_").replace(" ", "_"), names, n=1, cutoff=0.65)
    hint = (
        say("validation.nearest", name=nearest[0])
        if nearest
        else say("validation.accepted", names=", ".join(names))
    )
    return InputError(f"validation.{code}", loc, field=_field(where), given=given, hint=hint)


def _raised_by_a_validator(error: InputError, loc: Location) -> InputError:
    """A model's validator may give its path from the request's root, or from the model itself."""
    if error.loc[:1] != loc[:1]:
        error.loc = (*loc, *error.loc)
    return error


def _translate(fault: Any, spot: Spot) -> InputError:
    code, context, loc = fault["type"], fault.get("ctx", {}), spot.loc
    if isinstance(context.get("error"), InputError):
        return _raised_by_a_validator(context["error"], loc)
    if code == "extra_forbidden":
        return _unknown(code, loc, loc[:-1], loc[-1], spot.accepted)
    if code in ("literal_error", "enum"):
        return _unknown("literal_error", loc, loc, fault["input"], spot.accepted)
    if code.startswith("union_tag"):
        tag = context["discriminator"].strip("'")
        if code == "union_tag_invalid":
            return _unknown(code, (*loc, tag), loc, context["tag"], spot.accepted)
        names = ", ".join(map(str, spot.accepted))
        return InputError(f"validation.{code}", (*loc, tag), field=_field(loc), tag=tag, names=names)
    if _is_mismatch(fault):
        return _expecting(loc, [_EXPECTED[code.partition("_")[0]]])
    bounds = {name: f"{value:.15g}" if isinstance(value, float) else value for name, value in context.items()}
    key = f"validation.{code}" if code in area("validation") else "validation.value_error"
    return InputError(key, loc, field=_field(loc), reason=printable(fault["msg"], 200), **bounds)


def _is_mismatch(fault: Any) -> bool:
    code = fault["type"]
    return code.partition("_")[0] in _EXPECTED and code.endswith(("_type", "_parsing", "_number", "_float"))


def input_errors(model: type[BaseModel], error: ValidationError) -> list[InputError]:
    """One error for each place at fault. Pydantic has one for every branch of a union."""
    if error.error_count() > _MAX_READ:
        return [InputError("validation.too_many_faults", count=error.error_count())]
    places: dict[Location, list[tuple[Any, Spot]]] = {}
    for fault in error.errors(include_url=False):
        spot = locate(model.__pydantic_core_schema__, fault["loc"])
        places.setdefault(spot.loc, []).append((fault, spot))
    # A branch that got further into the value is the one that was meant.
    passed = {loc[:length] for loc in places for length in range(len(loc))}
    errors = []
    for loc in islice((loc for loc in places if loc not in passed), MAX_REPORTED):
        faults = places[loc]
        telling = [
            each for each in faults if not _is_mismatch(each[0]) and each[0]["type"] != "literal_error"
        ]
        kinds = [_EXPECTED[fault["type"].partition("_")[0]] for fault, _ in faults if _is_mismatch(fault)]
        if telling or len(faults) == 1 or not kinds:
            errors.append(_translate(*(telling or faults)[0]))
        else:
            errors.append(_expecting(loc, kinds, faults[0][1].accepted))
    return errors


@cache
def _attributes(model: type[BaseModel]) -> dict[str, str]:
    return {field.alias or name: name for name, field in model.model_fields.items()}


def _coercions(given: Any, taken: Any, loc: Location) -> Iterator[InputError]:
    """Where pydantic made a number of `true` or "3", or a boolean of 1 or "yes".

    Its strict mode refuses these too, but also 1e6 as a count of steps.
    """
    if given is taken:
        return
    if isinstance(taken, bool):
        if not isinstance(given, np.bool_):
            yield _expecting(loc, ["boolean"])
    elif isinstance(taken, int | float):
        if isinstance(given, bool | str):
            yield _expecting(loc, ["integer" if isinstance(taken, int) else "number"])
    elif isinstance(given, dict):
        if isinstance(taken, BaseModel):
            taken = {
                key: getattr(taken, name) for key, name in _attributes(type(taken)).items() if key in given
            }
        if isinstance(taken, Mapping):
            for key, value in given.items():
                if key in taken:
                    yield from _coercions(value, taken[key], (*loc, key))
    elif isinstance(given, list) and isinstance(taken, list | tuple | np.ndarray):
        kinds = set(map(type, given))
        if kinds == {list}:  # A path's points, of which there can be a million.
            kinds = set(map(type, chain.from_iterable(given)))
        if kinds <= _PLAIN:
            return
        for index, (entry, result) in enumerate(zip(given, taken, strict=False)):
            if entry is not result and type(entry) not in _PLAIN:
                yield from _coercions(entry, result, (*loc, index))


def _failing_fast(node: Any) -> Any:
    if isinstance(node, list | tuple):
        return type(node)(map(_failing_fast, node))
    if not isinstance(node, dict):
        return node
    copy = {key: _failing_fast(value) for key, value in node.items()}
    return copy | {"fail_fast": True} if node.get("type") in ("list", "tuple", "dict") else copy


@cache
def _validator(model: type[BaseModel]) -> SchemaValidator:
    """The model's own, except that each list stops at its first fault. Millions would take gigabytes."""
    return SchemaValidator(_failing_fast(model.__pydantic_core_schema__), _use_prebuilt=False)


def validated_form(model: type[M], given: Any) -> M:
    """As `validated`, for a form, where numbers come as text."""
    try:
        return _validator(model).validate_python(given)
    except ValidationError as error:
        raise InvalidRequestError(input_errors(model, error)) from None


def validated(model: type[M], given: Any) -> M:
    """`given`, as parsed from JSON, as an instance of `model`. Raises InvalidRequestError."""
    request = validated_form(model, given)
    if errors := list(islice(_coercions(given, request, ()), MAX_REPORTED)):
        raise InvalidRequestError(errors)
    return request
