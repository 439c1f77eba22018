import ast
import tomllib
from importlib import metadata

import pytest
from helpers import ROOT, python

LAYERS = ["env", "agents", "evaluation", "training", "table", "web", "cli"]
BELOW_EVERY_LAYER = {"thirtyone", "thirtyone.text"}
UNIX_ONLY = {"fcntl", "termios", "tty", "pty", "pwd", "grp", "resource", "curses"}


def imports(layer):
    """(file, the imported module's full name), with this package's names starting at the layer."""
    for path in [*(ROOT / layer).rglob("*.py"), *ROOT.glob(f"{layer}.py")]:
        folder = path.relative_to(ROOT).parts[:-1]
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module not in BELOW_EVERY_LAYER:
                base = folder[: len(folder) - node.level + 1] if node.level else ()
                for alias in node.names:
                    yield path.name, ".".join(filter(None, [*base, node.module, alias.name]))


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way_and_work_on_any_system(layer):
    banned = {*LAYERS[LAYERS.index(layer) + 1 :], *UNIX_ONLY, "thirtyone", "pickle"}
    banned |= set() if layer == "training" else {"torch"}
    banned |= set() if layer == "cli" else {"textual", "typer"}
    found = list(imports(layer))
    assert found and not [each for each in found if each[1].split(".")[0] in banned]


# Within a layer, each part may import only from those before it.
ORDERS = {
    "env": [
        "support",
        "core",
        "rules",
        "scores",
        "view",
        "game",
        "encodings",
        "render",
        "stepping",
    ],
    "agents": ["base", "policy", "scripted", "adapters", "search", "loading", "movers", "driver"],
    "evaluation": ["intervals", "coach", "review", "matches", "exploits"],
    "training": ["schema", "config", "hardware", "cuda_graph", "ppo", "runtime"],
    "cli": [
        "streams",
        "interrupts",
        "output",
        "terminal",
        "ascii",
        "plain_review",
        "plain_game",
        "screens",
        "commands",
        "app",
    ],
}
ALLOWED = {("view.py", "env.game.Game")}  # `View.sample` returns a `Game`.


@pytest.mark.parametrize(
    ("layer", "part"), [(layer, part) for layer, parts in ORDERS.items() for part in parts]
)
def test_imports_run_one_way_inside_a_layer(layer, part):
    earlier = ORDERS[layer][: ORDERS[layer].index(part) + 1]
    found = set(imports(f"{layer}/{part}")) - ALLOWED
    inside = [each for each in found if each[1].startswith(f"{layer}.")]
    assert found and not [each for each in inside if each[1].split(".")[1] not in earlier]


def test_the_core_and_the_algorithm_touch_no_file_and_no_process():
    banned = ("env.support.files", "env.support.tensor_file", "os.", "pathlib", "signal")
    found = [*imports("env/core"), *imports("training/ppo")]
    assert not [each for each in found if f"{each[1]}.".startswith((*banned, "torch.distributed"))]


def test_no_folder_holds_more_than_a_dozen_files():
    for top in (*LAYERS, "tests", "docs", "benchmarks", "examples"):
        for folder in {path.parent for path in (ROOT / top).rglob("*.py")}:
            assert sum(each.is_file() for each in folder.iterdir()) <= 12, folder


def test_every_source_folder_is_in_the_wheel():
    tops = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-dir"]
    assert set(LAYERS) <= set(tops.values())
    folders = {path.parent for layer in LAYERS for path in (ROOT / layer).rglob("*.py")}
    assert all((folder / "__init__.py").exists() for folder in folders)
    assert all((ROOT / layer / "py.typed").exists() for layer in LAYERS)


def test_the_package_runs_and_imports_from_the_folder_that_holds_a_clone(tmp_path):
    (tmp_path / "thirtyone" / "env").mkdir(parents=True)
    code = "import thirtyone.env; print(thirtyone.__version__, thirtyone.env.DRAW)"
    assert python("-c", code).stdout.split() == [metadata.version("thirtyone"), "0"]
    assert python("-m", "thirtyone", "--version").stdout.split()[1] == metadata.version("thirtyone")
