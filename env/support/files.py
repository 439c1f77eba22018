"""Reading files as people save them, and writing files so that a crash loses nothing."""

import contextlib
import io
import json
import os
import secrets
import shutil
import time
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .checks import NewerFormat

PathLike = str | os.PathLike[str]

MAX_TEXT_BYTES = 4 * 2**20
MAX_TOML_BYTES = 64 * 2**10
MAX_NESTING = 16
PARTIAL_SUFFIX = ".partial"
_REPLACE_PAUSES = (0.01, 0.03, 0.1, 0.3, 1, 1) if os.name == "nt" else ()
_NOT_TEXT = "this is not a text file in UTF-8 or UTF-16; save it as UTF-8"


@contextlib.contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Turn any fault found inside into a `ValueError` that starts with the file's name."""
    try:
        yield
    except OSError as error:
        raise ValueError(f"{os.fspath(path)}: {error.strerror or error}") from error
    except UnicodeError as error:
        raise ValueError(f"{os.fspath(path)}: {_NOT_TEXT}") from error
    except ValueError as error:
        kind = NewerFormat if isinstance(error, NewerFormat) else ValueError
        raise kind(f"{os.fspath(path)}: {error}") from error


@contextlib.contextmanager
def unless_damaged() -> Iterator[None]:
    """Pass over a file that is missing or damaged, but not one from a later release."""
    try:
        yield
    except NewerFormat:
        raise
    except ValueError:
        pass


def exists(path: PathLike) -> bool:
    return os.path.exists(os.path.expanduser(path))


def read_bytes(path: PathLike, limit: int) -> bytes:
    """A file's content, if it is at most `limit` bytes long."""
    path = os.path.expanduser(path)
    if os.path.isdir(path):
        raise ValueError("this is a folder, not a file")
    with open(path, "rb") as file:
        data = b"" if (size := os.fstat(file.fileno()).st_size) > limit else file.read(limit + 1)
    if max(size, len(data)) > limit:
        raise ValueError(f"the file is larger than the limit of {limit // 1024:,} KiB")
    return data


def read_text(path: PathLike, limit: int = MAX_TEXT_BYTES) -> str:
    """Text in UTF-8, UTF-16 or UTF-32, with or without a byte-order mark, with any line ends."""
    data = read_bytes(path, limit)
    return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()


def read_toml(path: PathLike) -> dict[str, Any]:
    text = read_text(path, MAX_TOML_BYTES)
    # The parser's memory grows with the square of a dotted key's length.
    if any(line.split("#")[0].split("=")[0].count(".") > 64 for line in text.split("\n")):
        raise ValueError(f"it is nested more than {MAX_NESTING} levels deep")
    return _parse(text, tomllib.loads, "TOML")


def read_json(path: PathLike) -> dict[str, Any]:
    return parse_json(read_text(path))


def parse_json(text: str) -> dict[str, Any]:
    if not text.strip():
        raise ValueError("the file is empty")
    return _parse(text, json.loads, "JSON")


def _parse(text: str, loads: Callable[[str], Any], language: str) -> dict[str, Any]:
    if "\0" in text:
        raise ValueError(_NOT_TEXT)
    too_deep = ValueError(f"it is nested more than {MAX_NESTING} levels deep")
    try:
        data = loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise ValueError(f"this is not valid {language}, or it is cut short: {error}") from None
    if not isinstance(data, dict):
        raise ValueError(f"this {language} holds no keys and values")
    level: list[Any] = [data]
    for _ in range(MAX_NESTING):
        inside = (
            item for box in level for item in (box.values() if isinstance(box, dict) else box)
        )
        level = [item for item in inside if isinstance(item, dict | list)]
    if level:
        raise too_deep
    return data


def check_destination(path: PathLike) -> None:
    """Raise now, rather than after long work, if a file could not be written there."""
    target = _target(path)
    if target.is_dir():
        raise ValueError(f"{os.fspath(path)} is a folder; give the name of a file")
    if not target.parent.is_dir():
        raise ValueError(f"there is no folder {Path(path).parent} to hold {target.name}")
    with naming(path):
        check_writable(target.parent)


def check_writable(folder: PathLike) -> None:
    """Raise an `OSError` unless a file can be made in the folder.

    `tempfile` will not do: where Windows denies access, it tries two billion other names.
    """
    probe = Path(folder, f".{secrets.token_hex(4)}{PARTIAL_SUFFIX}")
    probe.touch(exist_ok=False)
    with contextlib.suppress(OSError):  # A virus scanner may have it open.
        probe.unlink()


def write_atomic(path: PathLike, content: bytes | str, durable: bool = True) -> None:
    """Replace a file in one step: a reader, or a crash, sees the old content or the new.

    Unless it is `durable` it does not wait for the disk, and a power cut may damage it.
    """
    target = _target(path)
    partial = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}{PARTIAL_SUFFIX}")
    try:
        with open(partial, "xb") as file:
            with contextlib.suppress(OSError):  # There may be no old file, or no permissions.
                shutil.copymode(target, partial)
            file.write(content.encode() if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        move(partial, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def _target(path: PathLike) -> Path:
    if os.fspath(path).endswith(("/", os.sep)):
        raise ValueError(f"{os.fspath(path)} names a folder; give the name of a file")
    return Path(os.path.realpath(os.path.expanduser(path)))


def move(source: Path, target: Path) -> None:
    """Windows refuses for as long as a reader has the target open."""
    for pause in _REPLACE_PAUSES:
        with contextlib.suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(pause)
    os.replace(source, target)
