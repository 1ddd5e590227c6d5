"""The page's files are joined, and an address never stands for two contents."""

import json
import os

import pytest

from descentlab.api.page import Page
from descentlab.page.linking import LinkError, link
from tests.folders import copy_folder
from tests.servers import ROOT


def written(folder, **modules):
    for name, source in modules.items():
        (folder / f"{name}.js").write_text(source, encoding="utf-8")
    return folder


@pytest.mark.parametrize(
    ("edited", "asset"), [("js/lessons/place.js", "main.js"), ("js/data/fit.css", "style.css")]
)
def test_replicas_agree_until_a_file_is_edited_which_changes_its_address(tmp_path, edited, asset):
    copy = copy_folder(ROOT / "frontend", tmp_path / "frontend")
    page = Page(copy)
    before = page.current()
    assert Page(ROOT / "frontend").current().html.body == before.html.body
    assert page.current() is before

    changed = (copy / edited).stat().st_mtime + 1
    with (copy / edited).open("a", encoding="utf-8") as file:
        file.write("\nan_edit\n")
    os.utime(copy / edited, (changed, changed))
    after = page.current()
    [name] = [name for name in after.assets.keys() - before.assets.keys() if name.endswith(asset)]
    assert b"an_edit" in after.assets[name].body
    assert name.encode() in after.html.body
    assert after.html.hash != before.html.hash


def test_each_line_of_the_script_is_mapped_to_its_own(tmp_path):
    main = 'import {\n  a, // One.\n  b,\n} from "./other.js";\n/** 두\n줄 */\nthrow a + b;\n'
    code, source_map = link(written(tmp_path, main=main, other="export const [a, b] = [1, 2];"), "main.js")
    other, own = json.loads(source_map)["sections"]
    assert (other["map"]["sources"], own["map"]["sourcesContent"]) == (["other.js"], [main])
    assert code.split("\n")[own["offset"]["line"] + 6] == "throw a + b;"


@pytest.mark.parametrize(
    "line",
    [
        'import a from "./other.js";',
        'import a, { b } from "./other.js";',
        'import * as a from "./other.js";',
        'import { a as b } from "./other.js";',
        'import "./other.js";',
        'await import("./other.js");',
        "export default 1;",
        "export let a = 1;",
        "export const a = 1, b = 2;",
        'export { a } from "./other.js";',
    ],
)
def test_what_would_be_joined_wrongly_is_refused_with_its_place(tmp_path, line):
    with pytest.raises(LinkError, match=r"main\.js, line 2"):
        link(written(tmp_path, main=f"\n{line}", other="export const a = 1;"), "main.js")


def test_a_circle_of_imports_is_refused(tmp_path):
    written(tmp_path, main='import { a } from "./other.js";', other='import { b } from "./main.js";')
    with pytest.raises(LinkError, match=r"main\.js → other\.js → main\.js"):
        link(tmp_path, "main.js")


def test_every_style_sheet_is_sent():
    [sent] = [
        asset.body for name, asset in Page(ROOT / "frontend").current().assets.items() if ".css" in name
    ]
    assert b"@import" not in sent
    sheets = (ROOT / "frontend").rglob("*.css")
    assert [
        sheet.name for sheet in sheets if sheet.read_bytes().rpartition(b"@import")[2][-200:] not in sent
    ] == []
