"""Joins the page's modules into one script, since a hundred requests would each cost a round trip.

Each module becomes a function that returns its exports, line for line, and runs after those that it imports.
"""

import json
import posixpath
from pathlib import Path
from typing import Any, NamedTuple

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser, Query, QueryCursor

_JAVASCRIPT = Language(tree_sitter_javascript.language())
_PARTS = Query(
    _JAVASCRIPT,
    """
    (comment) @comment
    (import_statement (import_clause . (named_imports) .)) @import
    (import_specifier name: (identifier) @imported !alias)
    (export_statement "export" @export . declaration: [
        (function_declaration name: (identifier) @exported)
        (class_declaration name: (identifier) @exported)
        (lexical_declaration "const" . (variable_declarator name: [
            (identifier) @exported (array_pattern (identifier) @exported)]) .)])
    [(import_statement) (import_specifier) (export_statement) (import) (meta_property)] @linked
    """,
)


class LinkError(Exception):
    """For whoever edits the page."""


class Module(NamedTuple):
    source: str
    code: str
    imports: list[str]
    exports: list[str]


class Script(NamedTuple):
    code: str
    source_map: str


def _text(node: Node | None) -> str:
    assert node and node.text
    return node.text.decode()


def _read(folder: Path, name: str) -> Module:
    source = (folder / name).read_text(encoding="utf-8").encode()
    found = QueryCursor(_PARTS).captures(Parser(_JAVASCRIPT).parse(source).root_node)
    comments, imports, imported, exports, exported, linked = (
        sorted(set(found.get(part, [])), key=lambda node: node.start_byte)
        for part in ("comment", "import", "imported", "export", "exported", "linked")
    )
    understood = {*imports, *(node.parent for node in imported + exports)}
    for node in linked:
        if node not in understood:
            raise LinkError(
                f"{name}, line {node.start_point.row + 1}: write `import {{ a, b }} from` and "
                "`export function`, `export class` or `export const`, without `as`."
            )
    changes, needs = dict.fromkeys(comments + exports, ""), []
    for node in imports:
        relative = _text(node.child_by_field_name("source"))[1:-1]
        needs.append(posixpath.normpath(posixpath.join(posixpath.dirname(name), relative)))
        names = ", ".join(
            _text(each) for each in imported if node.start_byte < each.start_byte < node.end_byte
        )
        changes[node] = f"const {{ {names} }} = $modules[{json.dumps(needs[-1])}];"
    pieces, done = [], 0
    for node in sorted(changes, key=lambda node: node.start_byte):
        if node.start_byte >= done:  # A comment may lie within an import.
            blank = "\n" * _text(node).count("\n") or " "
            pieces += [source[done : node.start_byte].decode(), changes[node], blank]
            done = node.end_byte
    code = "".join(pieces) + source[done:].decode()
    return Module(source.decode(), code, needs, [_text(node) for node in exported])


def _in_order(folder: Path, name: str, modules: dict[str, Module], importers: tuple[str, ...] = ()) -> None:
    if name in importers:
        raise LinkError(f"These modules import each other: {' → '.join((*importers, name))}")
    if name not in modules:
        module = _read(folder, name)
        for needed in module.imports:
            _in_order(folder, needed, modules, (*importers, name))
        modules[name] = module


def link(folder: Path, entry: str) -> Script:
    """`entry` is a path within `folder`. With the source map, a debugger shows the files as written."""
    modules: dict[str, Module] = {}
    _in_order(folder, entry, modules)
    lines = ["const $modules = {};"]
    sections: list[dict[str, Any]] = []
    for name, (source, code, _, exports) in modules.items():
        lines.append(f"$modules[{json.dumps(name)}] = await (async () => {{")
        line_for_line = "AAAA" + ";AACA" * code.count("\n")
        mapped = {"version": 3, "sources": [name], "sourcesContent": [source], "mappings": line_for_line}
        sections.append({"offset": {"line": len(lines), "column": 0}, "map": mapped | {"names": []}})
        lines += [*code.split("\n"), f"return {{ {', '.join(exports)} }}; }})();"]
    return Script("\n".join(lines), json.dumps({"version": 3, "sections": sections}))
