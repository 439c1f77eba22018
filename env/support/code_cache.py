"""Where compiled code is kept: each entry in a folder named after all that it was made from.

No path or date goes into a name, so every copy of the same source shares the same entries.
"""

import contextlib
import functools
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import platformdirs

MAX_ENTRIES = 1000
"""One version of the package has about 60."""

_ENTRY_NAME = re.compile(r"[0-9a-f]{20}")
_RELATIVE_IMPORT = re.compile(r"^from (\.+)([\w.]*) import (\([^)]*|.*)", re.MULTILINE)


class _Source(NamedTuple):
    modified: int
    digest: bytes
    imports: tuple[str, ...]


def fingerprint(module: str | Path) -> str | None:
    """A digest of a module's file, and of all that it imports from this package.

    It is `None` if one of them is missing, or has been edited since this process first read it:
    nobody can tell then which version is running.
    """
    try:
        sources = _reached_from(str(module))
        if all(os.stat(path).st_mtime_ns == each.modified for path, each in sources.items()):
            return hashlib.sha256(b"".join(each.digest for each in sources.values())).hexdigest()
    except OSError:
        pass
    return None


@functools.cache
def _reached_from(module: str) -> dict[str, _Source]:
    reached = [module]
    for path in reached:  # The list grows as it is read.
        reached += [each for each in _read(path).imports if each not in reached]
    return {path: _read(path) for path in reached}


@functools.cache
def _read(module: str) -> _Source:
    path = Path(module)
    modified, text = path.stat().st_mtime_ns, path.read_bytes()
    imports = dict.fromkeys(map(str, _imported(path, text.decode())))
    return _Source(modified, hashlib.sha256(text).digest(), tuple(imports))


def _imported(module: Path, text: str) -> Iterator[Path]:
    for dots, origin, names in _RELATIVE_IMPORT.findall(text):
        place = module.parents[len(dots) - 1].joinpath(*origin.split("."))
        # Each of a package's names may be a module of its own, or come from its `__init__.py`.
        inside = re.findall(r"\w+", names) if place.is_dir() else []
        for each in (place, *(place / name for name in inside)):
            yield from filter(Path.is_file, (each.with_suffix(".py"), each / "__init__.py"))


def entry_folder(root: Path, made_from: object) -> Path:
    return root / hashlib.sha256(repr(made_from).encode()).hexdigest()[:20]


def mark_used(entry: Path) -> None:
    with contextlib.suppress(OSError):
        os.utime(entry)


def make_room(root: Path) -> None:
    """Delete the entries that have gone unused the longest, until one more will fit."""
    entries = [each for each in root.iterdir() if _ENTRY_NAME.fullmatch(each.name)]
    if len(entries) >= MAX_ENTRIES:
        with contextlib.suppress(OSError):  # Another process may be doing the same.
            entries.sort(key=os.path.getmtime, reverse=True)
            for entry in entries[MAX_ENTRIES - 1 :]:
                shutil.rmtree(entry, ignore_errors=True)


@functools.cache
def cache_root() -> Path | None:
    """`None` unless this user owns it. Cached code is run, so that matters."""
    chosen = os.environ.get("THIRTYONE_CACHE") or platformdirs.user_cache_dir("thirtyone")
    folder = Path(os.path.expanduser(chosen)).absolute() / "compiled"
    with contextlib.suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not hasattr(os, "getuid") or folder.stat().st_uid == os.getuid():
            return folder
    return None
