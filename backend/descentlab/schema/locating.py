"""Follows the `loc` of a pydantic error through a model's core schema.

That tells the path within the request from the tags of unions, which pydantic mixes into it, and finds
the names that would have been accepted there.
"""

from typing import Any, NamedTuple

from descentlab.messages.errors import Location

Schema = dict[str, Any]


class Spot(NamedTuple):
    loc: Location
    accepted: list[Any]  # The fields beside an unknown one, or the choices that a value has.


def _unwrapped(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    while True:
        definitions.update({each["ref"]: each for each in schema.get("definitions", ())})
        if schema["type"] == "definition-ref":
            schema = definitions[schema["schema_ref"]]
        elif inner := schema.get("schema") or schema.get("python_schema") or schema.get("lax_schema"):
            schema = inner
        else:
            return schema


def _fields(schema: Schema) -> dict[str, Schema]:
    return {
        alias if isinstance(alias := field.get("validation_alias"), str) else name: field
        for name, field in schema["fields"].items()
    }


def _follow(schema: Schema, loc: Location, definitions: dict[str, Schema]) -> Spot | None:
    """None if the path doesn't fit the schema."""
    schema = _unwrapped(schema, definitions)
    kind = schema["type"]
    if not loc:
        return Spot((), list(schema["choices"] if kind == "tagged-union" else schema.get("expected", ())))
    first, rest = loc[0], loc[1:]
    if kind == "tagged-union":
        return _follow(schema["choices"][first], rest, definitions) if first in schema["choices"] else None
    if kind == "union":
        choices = (choice[0] if isinstance(choice, tuple) else choice for choice in schema["choices"])
        spots = [spot for choice in choices if (spot := _follow(choice, rest, definitions))]
        return max(spots, key=lambda spot: len(spot.accepted), default=None)

    if kind == "model-fields":
        fields = _fields(schema)
        if first not in fields:
            return None if rest else Spot(loc, list(fields))
        inner: Any = fields[str(first)]
    elif kind == "dict":
        inner, rest = schema.get("values_schema"), rest if rest != ("[key]",) else ()
    else:
        inner = schema.get("items_schema") if isinstance(first, int) else None
        if isinstance(inner, list):  # A tuple.
            inner = inner[min(int(first), len(inner) - 1)]
    below = _follow(inner, rest, definitions) if inner else None
    return Spot((first, *below.loc), below.accepted) if below else None


def locate(schema: Any, loc: Location) -> Spot:
    definitions: dict[str, Schema] = {}
    for length in range(len(loc), 0, -1):  # A validator function hides whatever lies below it.
        if spot := _follow(schema, loc[:length], definitions):
            return Spot((*spot.loc, *loc[length:]), spot.accepted if length == len(loc) else [])
    return Spot(loc, [])
