"""Numba decorators, with a disk cache that cannot go stale."""

import contextlib
import functools
import hashlib
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])

# Compiled code never allocates, so it can do without Numba's costly reference counts.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_numba: Any = numba  # Its type stubs lack the options used here.
_RELATIVE_IMPORT = re.compile(r"^from (\.+)([\w.]*) import (\([^)]*|.*)", re.MULTILINE)


class _NeedsCompiler(ImportError, ValueError):
    """As a `ValueError`, it is a fault that the command explains in one line."""


if _numba.config.DISABLE_JIT:
    raise _NeedsCompiler("thirtyone's engine runs only when compiled; unset NUMBA_DISABLE_JIT")

int64 = cast(Callable[[Any], int], np.int64)
"""Numba compiles a function anew for each constant that it is given, unless it is wrapped so."""


def kernel(function: F) -> F:
    """Compile a function that only other compiled code may call."""
    return cast(F, _numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: F) -> F:
    """A kernel that is copied into its callers. It runs faster, and compiles more slowly."""
    return cast(F, _numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


@intrinsic
def _pointer(context: Any, array: Any) -> Any:
    def generate(target: Any, builder: Any, _: Any, args: Any) -> Any:
        return target.make_array(array)(target, builder, args[0]).data

    return (numba.types.CPointer(array.dtype)(array), generate) if array.layout == "C" else None


@inlined
def bare(array: np.ndarray) -> np.ndarray:
    """The array as a pointer. Indexing it skips the test for a negative index."""
    return _pointer(array)  # pyright: ignore


class _ForgivingCache(FunctionCache):
    """A damaged entry is compiled again, and one that cannot be written is done without."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # Unpickling a damaged file can raise almost anything.
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(sig, data)


def compiled(function: F) -> F:
    """Compile an entry point on its first call from Python, and keep the result on disk.

    Call each with one set of argument types: processes that cache different ones at the same
    moment can overwrite each other's files.
    """
    dispatcher: Any = _numba.njit(nogil=True, **_OPTIONS)(function)
    root = _cache_root()
    if root is not None:
        # Numba watches only the function's own file, so the folder's name covers its imports.
        config = _numba.config
        usual = config.CACHE_DIR
        config.CACHE_DIR = str(root / fingerprint(Path(function.__code__.co_filename)))
        try:
            dispatcher._cache = _ForgivingCache(function)  # As `enable_caching` does.
        except RuntimeError:
            pass  # Nowhere to write: compile on every run.
        finally:
            config.CACHE_DIR = usual
    return cast(F, dispatcher)


@functools.cache
def fingerprint(source: Path) -> str:
    """A digest of Numba's version, a module, and all that it imports from this package."""
    reached = [source]
    for module in reached:  # The list grows as it is read.
        reached += [each for each in _read(module)[1] if each not in reached]
    digests = b"".join(_read(module)[0] for module in reached)
    return hashlib.sha256(_numba.__version__.encode() + digests).hexdigest()[:16]


@functools.cache
def _read(module: Path) -> tuple[bytes, tuple[Path, ...]]:
    """A module's own digest, and the files that it imports."""
    text = module.read_bytes()
    return hashlib.sha256(text).digest(), tuple(dict.fromkeys(_imported(module, text.decode())))


def _imported(module: Path, text: str) -> Iterator[Path]:
    for dots, origin, names in _RELATIVE_IMPORT.findall(text):
        place = module.parents[len(dots) - 1].joinpath(*origin.split("."))
        # Each name may be a module of its own, or come from a package's `__init__.py`.
        for each in (place, *(place / name for name in re.findall(r"\w+", names))):
            yield from filter(Path.is_file, (each.with_suffix(".py"), each / "__init__.py"))


@functools.cache
def _cache_root() -> Path | None:
    """The first folder that this user owns and can write to. Cached code is run, so it matters."""
    user = os.getuid() if hasattr(os, "getuid") else 0
    places: list[Callable[[], str | Path]] = [
        lambda: os.environ.get("THIRTYONE_CACHE") or platformdirs.user_cache_dir("thirtyone"),
        lambda: Path(tempfile.gettempdir(), f"thirtyone-cache-{user}"),
    ]
    for place in places:
        try:
            folder = Path(place()).expanduser()
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if folder.stat().st_uid == user:
                tempfile.TemporaryFile(dir=folder).close()
                return folder
        except (OSError, RuntimeError):
            continue
    return None
