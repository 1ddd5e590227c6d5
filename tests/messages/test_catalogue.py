"""Nothing that a user reads is missing in either language, and nothing in the catalogue is left over."""

import ast
import re
import tomllib
from functools import cache
from pathlib import Path
from string import Formatter
from typing import NamedTuple, get_args

import orjson
import pytest
from pydantic_core.core_schema import ErrorType

from descentlab.engine.stopping import StoppedBy
from descentlab.messages import FOLDER, LANGUAGES, speaking
from descentlab.operations.catalog.catalog import catalog
from descentlab.outcome.models import Code
from descentlab.schema.modelling import to_json

ROOT = Path(__file__).parents[2]
PYTHON = sorted((ROOT / "backend").rglob("*.py"))
SCRIPTS = sorted((ROOT / "frontend/js").rglob("*.js"))
TEMPLATES = sorted((ROOT / "backend").rglob("templates/*.html"))
ENTRIES = {
    f"{path.stem}.{key}": entry
    for path in sorted(FOLDER.glob("*.toml"))
    for key, entry in tomllib.loads(path.read_text(encoding="utf-8")).items()
}
AREAS = "|".join({key.partition(".")[0] for key in ENTRIES})
HANGUL = re.compile("[가-힣]")
ANY = "*"  # Stands for a part of a key that is worked out at run time.


class Use(NamedTuple):
    key: str
    where: str
    arguments: set[str] | None = None  # None where they can't be read off the call.


def arguments(text):
    return {re.match(r"\w*", name)[0] for _, name, _, _ in Formatter().parse(text) if name is not None}


def is_sentence(text):
    return len(re.findall(r"\b[a-z]{2,}\b", re.sub(r"\{.*?\}|`.*?`", "", text))) >= 3


def spelt(node):
    if isinstance(node, ast.JoinedStr):
        return "".join(part.value if isinstance(part, ast.Constant) else ANY for part in node.values)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def is_module(name):
    return (ROOT / "backend/descentlab" / f"{name.replace('.', '/')}.py").exists()


def python_uses(path):
    """The first argument of `say` or of an error, and any other string that begins with an area's name."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    parts = {part for node in ast.walk(tree) if isinstance(node, ast.JoinedStr) for part in node.values}
    calls = {
        node.args[0]: [keyword.arg for keyword in node.keywords]
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and node.args and re.fullmatch(r"say|\w+Error", ast.unparse(node.func))
    }
    for node in ast.walk(tree):
        area = r"[a-z_]+" if node in calls else AREAS
        key = spelt(node)
        if (
            node not in parts
            and re.fullmatch(rf"({area})\.(?!(json|csv|py|toml|html|js)$)[\w*]+", key)
            and not is_module(key)
        ):
            given = set(calls[node]) if None not in calls.get(node, [None]) else None
            yield Use(key, f"{path.name}:{node.lineno}", given)


def _without_expressions(template):
    return re.sub(r"\$\{[^}]*\}", ANY, template[0])


def script_uses(path):
    source = path.read_text(encoding="utf-8")
    text = re.sub(r"`page\w*\.[^`]*`", _without_expressions, source)
    for call, key, after in re.findall(r"""(\bt\(|nameOf\()?["`](page\w*\.[\w*]+)["`](\)?)""", text):
        key += f"_{ANY}" * (call == "nameOf(")
        yield Use(key, path.name, set() if call == "t(" and after else None)


def template_uses(path):
    for key, given in re.findall(r'say\("([\w.]+)"([^)]*)', path.read_text(encoding="utf-8")):
        yield Use(key, path.name, set(re.findall(r"(\w+)=", given)))


@cache
def uses():
    scans = ((PYTHON, python_uses), (SCRIPTS, script_uses), (TEMPLATES, template_uses))
    return [use for paths, scan in scans for path in paths for use in scan(path)]


def matches(use):
    """Each key that the use can stand for, with the parts that would have to be worked out."""
    pattern = re.compile(re.escape(use.key).replace(re.escape(ANY), r"(\w*)"))
    return {key: found.groups() for key in ENTRIES if (found := pattern.fullmatch(key))}


def test_every_entry_has_both_languages_with_the_same_arguments():
    assert [
        key for key, entry in ENTRIES.items() if tuple(entry) != LANGUAGES or not all(entry.values())
    ] == []
    assert [key for key, entry in ENTRIES.items() if arguments(entry["en"]) != arguments(entry["ko"])] == []


def test_every_sentence_is_translated():
    assert [key for key, e in ENTRIES.items() if is_sentence(e["en"]) and not HANGUL.search(e["ko"])] == []


def test_the_pages_arguments_are_plain_names():
    texts = [text for key, entry in ENTRIES.items() if key.startswith("page") for text in entry.values()]
    assert [text for text in texts if re.search(r"\{(?!\w+\})", text)] == []


def test_the_scan_finds_the_ways_that_keys_are_used():
    found = {use.key: use.arguments for use in uses()}
    assert found["lessons.at_step"] == {"file", "step"}
    assert found["page_lessons.predict"] == set()
    assert {"samples.*_summary", "page.code_*", "page.parameter_*"} <= set(found)


def test_every_key_that_is_used_exists():
    assert [use for use in uses() if not matches(use)] == []


def test_every_call_gives_the_arguments_that_its_sentence_needs():
    plain = [use for use in uses() if use.key in ENTRIES and use.arguments is not None]
    assert [use for use in plain if arguments(ENTRIES[use.key]["en"]) - use.arguments] == []


def test_every_key_is_used():
    words = {
        word for path in PYTHON + SCRIPTS for word in re.findall(r"\w+", path.read_text(encoding="utf-8"))
    }
    words.add("")

    def can_arise(part):
        """It stands in the source whole, or as two pieces that are joined at run time."""
        return any(part[:cut] in words and part[cut:] in words for cut in range(len(part) + 1))

    used = {key for use in uses() for key, parts in matches(use).items() if all(map(can_arise, parts))}
    used |= {key for key in ENTRIES if key.removeprefix("validation.") in get_args(ErrorType)}
    assert sorted(set(ENTRIES) - used) == []


@pytest.mark.parametrize(("prefix", "names"), [("page.code", Code), ("page.stopped", StoppedBy)])
def test_the_page_has_words_for_every_outcome(prefix, names):
    assert [name for name in get_args(names) if f"{prefix}_{name}" not in ENTRIES] == []


def leaves(value, path=()):
    if not isinstance(value, dict | list):
        yield path, value
        return
    for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
        yield from leaves(inner, (*path, name))


def catalog_in(language):
    with speaking(language):
        return dict(leaves(orjson.loads(to_json(catalog()))))


def test_the_catalog_is_translated():
    """It gathers the words of declarations, presets and samples."""
    english, korean = map(catalog_in, LANGUAGES)
    worded = [path for path in english if path[-1] in ("label", "summary", "help")]
    assert len(worded) > 100
    assert [english[at] for at in worded if is_sentence(english[at]) and not HANGUL.search(korean[at])] == []


def test_the_page_has_words_for_every_parameter():
    english = catalog_in("en")
    names = {name for at, name in english.items() if at[-1] == "name" and "parameters" in at[-3:-2]}
    assert "momentum" in names
    assert sorted(name for name in names if f"page.parameter_{name}" not in ENTRIES) == []
