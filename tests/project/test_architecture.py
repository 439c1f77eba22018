import ast
import functools
import graphlib
import re
import tomllib
from importlib import metadata

import pytest
from helpers import ROOT, python

LAYERS = ["env", "agents", "evaluation", "training", "table", "web", "cli"]
BELOW_EVERY_LAYER = {"thirtyone.text", "thirtyone.tables", "thirtyone.__version__"}
# `BatchEnv.actions` takes an agent. It is the only import that runs upwards.
THE_EXCEPTION = "env/batch.py", "agents.batch_actions.BatchActions"
UNIX_ONLY = {"fcntl", "termios", "tty", "pty", "pwd", "grp", "resource", "curses"}


@functools.cache
def nodes(path):
    return list(ast.walk(ast.parse(path.read_text("utf-8"))))


def files(part, root=ROOT):
    return [*(root / part).rglob("*.py"), *root.glob(f"{part}.py")]


def imported_by(path, root=ROOT):
    """Full names, with this package's starting at the layer. Late and typing-only imports count."""
    folder = path.relative_to(root).parts[:-1]
    for node in nodes(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = folder[: len(folder) - node.level + 1] if node.level else ()
            for alias in node.names:
                name = ".".join(filter(None, [*base, node.module, alias.name]))
                excepted = (path.relative_to(root).as_posix(), name) == THE_EXCEPTION
                if not (excepted or {name, name.rpartition(".")[0]} & BELOW_EVERY_LAYER):
                    yield name


def imports(part):
    return [(path.name, name) for path in files(part) for name in imported_by(path)]


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way_and_work_on_any_system(layer):
    banned = {*LAYERS[LAYERS.index(layer) + 1 :], *UNIX_ONLY, "thirtyone", "pickle"}
    banned |= set() if layer == "training" else {"torch"}
    banned |= set() if layer == "cli" else {"textual", "typer"}
    assert files(layer)
    assert not [each for each in imports(layer) if each[1].split(".")[0] in banned]


def cycle_among(layers, root=ROOT):
    """Some modules that need each other, or `None`."""
    paths = [path for layer in layers for path in files(layer, root)]
    dotted = (".".join(path.relative_to(root).with_suffix("").parts) for path in paths)
    modules = dict(zip((name.removesuffix(".__init__") for name in dotted), paths, strict=True))
    needs = {
        module: {
            name if name in modules else name.rpartition(".")[0] for name in imported_by(path, root)
        }
        for module, path in modules.items()
    }
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        return sorted(set(error.args[1]))
    return None


def test_no_modules_need_each_other():
    assert cycle_among(LAYERS) is None


@pytest.mark.parametrize(
    "back", ["def late():\n from .game import Game", "if TYPE_CHECKING:\n from . import game"]
)
def test_a_cycle_is_found_however_it_is_tucked_away(tmp_path, back):
    (tmp_path / "env").mkdir()
    (tmp_path / "env" / "game.py").write_text("from .view import View")
    (tmp_path / "env" / "view.py").write_text(back)
    assert cycle_among(["env"], tmp_path) == ["env.game", "env.view"]


LOADERS = {"import_module", "__import__", "resolve_name", "load_env_creator", "run_module"}
LOADS_USERS_CODE = "adapters", "hosting"
# Gymnasium and PettingZoo load these, and users keep them in their environments' specs.
ENTRY_POINTS = {
    "thirtyone.agents.single_seat:SingleSeatEnv",
    "thirtyone.agents.vector:make_vector_env",
}


def hidden_imports(layer, root=ROOT):
    """Imports by a computed name, and text that names a module of a higher layer."""
    higher = re.compile(rf"(thirtyone\.|\.+)({'|'.join(LAYERS[LAYERS.index(layer) + 1 :])})\b\S*")
    for path in files(layer, root):
        for node in nodes(path):
            name = next(filter(None, (getattr(node, n, None) for n in ("attr", "id", "name"))), "")
            if name in LOADERS and path.parent.name not in LOADS_USERS_CODE:
                yield path.name, name
            text = node.value if isinstance(node, ast.Constant) else None
            if isinstance(text, str) and higher.fullmatch(text) and text not in ENTRY_POINTS:
                yield path.name, text


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_no_layer_reaches_up_by_name(layer):
    assert not list(hidden_imports(layer))


@pytest.mark.parametrize(
    "line",
    [
        "importlib.import_module(name)",
        "from importlib import import_module as load",
        "__import__(name)",
        "sys.modules['thirtyone.agents.driver']",
    ],
)
def test_an_import_by_name_is_found(tmp_path, line):
    (tmp_path / "env.py").write_text(line)
    assert len(list(hidden_imports("env", tmp_path))) == 1


def test_a_batch_takes_agents_by_name_though_only_the_environment_was_imported():
    code = (
        "import sys; from thirtyone.env import BatchEnv\n"
        "batch = BatchEnv(3); batch.reset(); print('thirtyone.agents' in sys.modules)\n"
        "print(len(batch.actions('medium')))"
    )
    assert python("-c", code).stdout.split() == ["False", "3"]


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
    "agents": [
        "copies",
        "base",
        "layers",
        "policy",
        "scripted",
        "adapters",
        "search",
        "loading",
        "movers",
        "driver",
        "single_seat",
        "text",
        "hosting",
    ],
    "evaluation": ["intervals", "games", "coach", "review", "grading", "matches", "exploits"],
    "training": ["schema", "config", "hardware", "cuda_graph", "ranks", "ppo", "runtime"],
    "cli": [
        "streams",
        "interrupts",
        "output",
        "terminal",
        "ascii",
        "plain_game",
        "screens",
        "commands",
        "app",
    ],
}


@pytest.mark.parametrize(
    ("layer", "part"), [(layer, part) for layer, parts in ORDERS.items() for part in parts]
)
def test_imports_run_one_way_inside_a_layer(layer, part):
    earlier = ORDERS[layer][: ORDERS[layer].index(part) + 1]
    found = imports(f"{layer}/{part}")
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
