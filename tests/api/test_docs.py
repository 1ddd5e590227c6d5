"""The recipes of docs/api.md print what that page says, and docs/classroom.md names every setting."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from descentlab.api.settings import Settings
from descentlab.runtime.limits import Limits
from tests.servers import ROOT

API_PAGE = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
RECIPES = re.findall(r"```(sh|python|js)\n(.*?)```\s*```text\n(.*?)```", API_PAGE, re.DOTALL)
RUNNERS = {
    "sh": ("curl", ["sh", "-ec"]),
    "python": (sys.executable, [sys.executable, "-c"]),
    "js": ("node", ["node", "--input-type=module", "-e"]),
}


def test_every_recipe_is_followed_by_its_output():
    assert {language for language, *_ in RECIPES} == set(RUNNERS)
    assert API_PAGE.count("```") == 4 * len(RECIPES)


@pytest.mark.parametrize(("language", "code", "output"), RECIPES, ids=[recipe[0] for recipe in RECIPES])
def test_a_recipe(server_url, tmp_path, language, code, output):
    needed, command = RUNNERS[language]
    if not shutil.which(needed):
        pytest.skip(f"{needed} isn't installed")
    result = subprocess.run(
        [*command, code.replace("http://127.0.0.1:8000", server_url)],
        cwd=tmp_path,
        env=os.environ | {"no_proxy": "127.0.0.1"},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert result.stdout.strip() == output.strip(), result.stderr


def test_every_setting_is_documented_and_every_limit_is_in_the_catalog(client):
    page = (ROOT / "docs" / "classroom.md").read_text(encoding="utf-8")
    names = [*Settings.model_fields, *Limits.model_fields]
    assert [name for name in names if f"`{name.upper()}`" not in page] == []
    assert set(client.get("/catalog").json()["limits"]) >= {name for name in names if name.startswith("max_")}
