import re
import runpy
import shlex
import shutil

import pytest
import typer.main
from helpers import ROOT, python

from thirtyone.agents import LEVELS
from thirtyone.agents.policy import SHIPPED, shipped_policy
from thirtyone.cli.app import app
from thirtyone.training import Config

PAGES = [
    *sorted(ROOT.glob("*.md")),
    ROOT / "checkpoints" / "README.md",
    *sorted(ROOT.glob("docs/**/*.md")),
]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


@pages_with("python")
def test_python_snippets_run(page):
    names = {}
    for snippet in blocks(page, "python"):
        exec(snippet, names)
    assert len(names) > 1


@pages_with("sh")
def test_commands_and_their_flags_exist(page):
    commands = typer.main.get_command(app).commands
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        words = shlex.split(line, comments=True)
        if words[:1] == ["thirtyone"]:
            flags = {flag for option in commands[words[1]].params for flag in option.opts}
            assert {word for word in words if word.startswith("--")} <= flags, line
        elif words[:1] == ["python"] and words[1].endswith(".py"):
            assert (ROOT / words[1]).exists(), line


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_generated_tables_are_current():
    for name, tables in runpy.run_path(str(ROOT / "docs" / "scripts" / "generate_tables.py"))[
        "pages"
    ]().items():
        for table in tables.values():
            assert table in (ROOT / "docs" / name).read_text("utf-8"), "run generate_tables.py"


def test_the_documented_configs_load(tmp_path):
    for shown in blocks(ROOT / "docs" / "training.md", "toml"):
        (tmp_path / "shown.toml").write_text(shown)
        assert "past" in Config.load("shown.toml").stages()[-1].config.opponents
    assert Config.load(ROOT / "benchmarks" / "baseline.toml").steps == 10_000_000
    shipped = Config.load(ROOT / "checkpoints" / "net.toml")
    assert shipped.steps <= 500_000_000 and shipped.hidden == shipped_policy().widths[:-1]
    assert shipped.init is None and set(shipped.eval_against) <= set(LEVELS)
    assert all(set(stage.config.opponents) <= {"self", "past"} for stage in shipped.stages())
    assert SHIPPED.stat().st_size <= 2_000_000
    for start in ("own", "scratch"):
        assert Config.load(ROOT / "benchmarks" / f"counter_{start}.toml").opponents == ("net",)


def test_the_strategy_guide_can_be_generated(tmp_path):
    page = shutil.copy(ROOT / "docs" / "strategy.md", tmp_path)
    (tmp_path / "images").mkdir()
    small = "--page", page, "--hands", 2000, "--games", 40
    done = python(ROOT / "docs" / "scripts" / "generate_strategy.py", *small)
    assert done.returncode == 0, done.stderr
    assert "(40)" in (tmp_path / "strategy.md").read_text("utf-8")
    assert (tmp_path / "images" / "strategy.png").exists()
