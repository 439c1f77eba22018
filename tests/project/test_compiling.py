"""The compiler's short cuts, and its cache."""

import gc
import importlib
import os
import platform
import shutil
import subprocess
import sys
import tempfile

import llvmlite
import numba
import numpy as np
import pytest
from helpers import ROOT

from thirtyone.env.support import code_cache, jit
from thirtyone.env.support.code_cache import fingerprint
from thirtyone.env.support.files import check_destination

JIT = f"from {jit.__name__} import compiled, kernel\n"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("THIRTYONE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(jit, "cache_root", code_cache.cache_root.__wrapped__)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    return tmp_path / "cache" / "compiled"


def install(site, lives=1, line="from .core import cost"):
    """A package whose entry point calls a kernel in another module."""
    (core := site / "cards" / "core").mkdir(parents=True, exist_ok=True)
    (core / "__init__.py").write_text("from .rule import cost\n")
    (core / "rule.py").write_text(f"{JIT}@kernel\ndef cost(n): return {lives} * n\n")
    call = "rule.cost(n)" if line.endswith("rule") else "cost(n)"
    (core.parent / "play.py").write_text(f"{JIT}{line}\n@compiled\ndef play(n): return {call}\n")
    return site


def played(site, argument=1, meanwhile=lambda: None):
    """As in a new process: the entry point's result, and whether it came from the cache."""
    code_cache._read.cache_clear()
    code_cache._reached_from.cache_clear()
    importlib.invalidate_caches()
    sys.path.insert(0, str(site))
    try:
        importlib.import_module("cards.core")
        meanwhile()
        play = importlib.import_module("cards.play").play
        return play(argument), bool(play.stats.cache_hits)
    finally:
        sys.path.remove(str(site))
        for name in [name for name in sys.modules if name.split(".")[0] == "cards"]:
            del sys.modules[name]


def test_a_second_installation_reuses_the_code_and_another_version_keeps_its_own(tmp_path, cache):
    first, second = install(tmp_path / "first"), install(tmp_path / "second")
    other = install(tmp_path / "other", lives=2)
    os.utime(second / "cards" / "play.py", (0, 0))
    results = [played(site) for site in (first, second, other, first, other)]
    assert results == [(1, False), (1, True), (2, False), (1, True), (2, True)]


@pytest.mark.parametrize(
    "line", ["from .core import cost", "from .core.rule import cost", "from .core import rule"]
)
def test_changing_a_rule_in_a_nested_module_recompiles(tmp_path, cache, line):
    results = [played(install(tmp_path, lives, line)) for lives in (1, 1, 2)]
    assert results == [(1, False), (1, True), (2, False)]


def test_a_file_edited_during_a_run_does_not_lend_its_name_to_the_older_code(tmp_path, cache):
    def edit():
        os.utime(install(tmp_path, lives=2) / "cards" / "core" / "rule.py", (0, 0))

    assert played(install(tmp_path), meanwhile=edit) == (1, False)
    assert played(tmp_path) == (2, False)
    assert played(install(tmp_path))[0] == 1


def test_a_change_to_the_engine_moves_every_callers_cache(tmp_path):
    for layer in ("env", "agents"):
        shutil.copytree(ROOT / layer, tmp_path / layer, ignore=shutil.ignore_patterns("__py*"))
    with open(tmp_path / "env" / "core" / "bits.py", "a") as file:
        file.write("# Changed.\n")
    caller, bystander = "agents/scripted/search_levels.py", "env/support/checks.py"
    assert fingerprint(tmp_path / caller) != fingerprint(ROOT / caller)
    assert fingerprint(tmp_path / bystander) == fingerprint(ROOT / bystander) is not None


@pytest.mark.parametrize(
    ("owner", "name", "value"),
    [
        (numba, "__version__", "99.0"),
        (llvmlite, "__version__", "99.0"),
        (np, "__version__", "99.0"),
        (sys.implementation, "cache_tag", "cpython-399"),
        (numba.config, "BOUNDSCHECK", 1),
        (numba.config, "CPU_NAME", "another"),
    ],
)
def test_other_tools_do_not_reuse_the_code(tmp_path, cache, monkeypatch, owner, name, value):
    played(install(tmp_path))
    with monkeypatch.context() as patch:
        patch.setattr(owner, name, value)
        assert played(tmp_path) == (1, False)
    assert played(tmp_path) == (1, True)


def test_each_argument_type_has_its_own_entry(tmp_path, cache):
    results = [played(install(tmp_path), argument) for argument in (3, 0.5, 3, 0.5)]
    assert results == [(3, False), (0.5, False), (3, True), (0.5, True)]


def test_closures_of_one_function_keep_their_own_values(cache):
    def adding(number):
        return jit.compiled(lambda other: number + other)

    assert [adding(1)(1), adding(2)(1)] == [2, 3]


def test_a_damaged_or_unwritable_cache_only_means_compiling(tmp_path, cache):
    played(install(tmp_path))
    for suffix in ("nbc", "nbi"):
        (entry,) = cache.rglob(f"*.{suffix}")
        entry.write_bytes(entry.read_bytes()[:40])
        assert [played(tmp_path), played(tmp_path)] == [(1, False), (1, True)]
    entry.unlink()
    entry.mkdir()
    assert played(tmp_path) == (1, False)


def test_a_full_cache_drops_the_entry_that_was_used_longest_ago(tmp_path, cache, monkeypatch):
    monkeypatch.setattr(code_cache, "MAX_ENTRIES", 2)
    one, two, three = (install(tmp_path / str(lives), lives) for lives in (1, 2, 3))
    played(one), played(two)
    (cache / "notes").mkdir()
    for entry in cache.iterdir():
        os.utime(entry, (0, 0))
    played(one), played(three)
    assert len(list(cache.iterdir())) == 3 and (cache / "notes").exists()
    assert [played(site)[1] for site in (one, three, two)] == [True, True, False]


def test_a_kernel_is_compiled_once_and_only_its_caller_is_optimised(cache):
    @jit.kernel
    def double(n):
        return 2 * n

    @jit.compiled
    def total(small):
        return double(1) + double(2) + double(small[0])

    assert total(np.array([100], np.int8)) == 206
    ((inner,), (outer,)) = double.overloads.values(), total.overloads.values()
    assert " mul " in inner.library.get_llvm_str()  # Optimising makes it a shift.
    assert " mul " not in str(outer.library.get_function(outer.fndesc.mangled_name))
    assert gc.isenabled()


@pytest.mark.parametrize("missing", ["_module_pass_manager", "_scan_and_fix_unresolved_refs"])
def test_it_runs_on_a_numba_whose_private_parts_differ(tmp_path, cache, monkeypatch, missing):
    class Different:
        def __init__(self, codegen):
            self.codegen = codegen

        def __getattr__(self, name):
            return getattr(None if name == missing else self.codegen, name)

    for compiler in (jit._EntryCompiler, jit._KernelCompiler):

        def finish_with(self, library, codegen, usual=compiler.finish_with):
            usual(self, library, Different(codegen))

        monkeypatch.setattr(compiler, "finish_with", finish_with)
    monkeypatch.delattr(numba.core.caching, "IndexDataCacheFile")
    assert [played(install(tmp_path, 2)), played(tmp_path)] == [(2, False), (2, False)]


def test_a_folder_that_denies_access_is_tried_once(tmp_path, monkeypatch):
    """On Windows, `tempfile` takes a denial for a name that is in use, and tries the next."""
    tried, usual = [], os.open

    def denied(path, *rest, **options):
        if "locked" not in str(path):
            return usual(path, *rest, **options)
        tried.append(path)
        raise PermissionError(13, "Access is denied")

    class Windows:
        name, open = "nt", staticmethod(denied)

        def __getattr__(self, name):
            return getattr(os, name)

    (tmp_path / "locked").mkdir()
    monkeypatch.setattr(os, "open", denied)
    for name, value in {"_os": Windows(), "TMP_MAX": 50, "tempdir": str(tmp_path)}.items():
        monkeypatch.setattr(tempfile, name, value)
    with pytest.raises(ValueError, match="Access is denied"):
        check_destination(tmp_path / "locked" / "game.json")
    assert len(tried) == 1


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86 processor")
def test_the_vector_code_gives_the_same_without_avx_512():
    """LLVM then takes other paths, on which some shapes of vector crash it."""
    code = (
        "import zlib; from thirtyone.agents import load_agent; from thirtyone.env import BatchEnv\n"
        "now = BatchEnv(70).reset(); seen = now.observation\n"
        "logits = load_agent('net').policy.logits(seen[:, :263])\n"
        "print(zlib.crc32(seen.tobytes() + now.action_mask.tobytes() + logits.tobytes()))"
    )
    older = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2"}
    found = [
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | more)
        for more in ({}, older)
    ]
    assert found[0] == found[1]
