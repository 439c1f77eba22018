"""A training run's folder: its config, its origin, its policies and its checkpoint."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import numpy as np
import tomli_w

from thirtyone import __version__

from ...agents.adapters.onnx import ONNX_FILE
from ...agents.policy import POLICY_FILE, Policy
from ...env.support.checks import items, unversioned
from ...env.support.files import PARTIAL_SUFFIX, PathLike, naming, read_toml, write_atomic
from ...env.support.tensor_file import read_tensors, write_tensors
from ..config import Config

FORMAT_VERSION = 1
CONFIG_FILE = "config.toml"
CHECKPOINT_FILE = "checkpoint.safetensors"
ORIGIN_FILE, ORIGIN_VERSION = "run.toml", 1
KEPT = "kept"
MAX_CHECKPOINT_BYTES = 2**29


class Checkpoint(NamedTuple):
    header: dict[str, Any]
    tensors: dict[str, np.ndarray]


class RunFolder:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(os.path.expanduser(path))
        self.checkpoint = self.path / CHECKPOINT_FILE

    @property
    def policy(self) -> Path:
        """A run of the user's own network has an ONNX file."""
        usual, exported = self.path / POLICY_FILE, self.path / ONNX_FILE
        return exported if exported.exists() and not usual.exists() else usual

    def holds_run(self) -> bool:
        has_weights = self.policy.exists() or self.checkpoint.exists()
        return has_weights and (self.path / CONFIG_FILE).exists()

    def config(self) -> Config:
        if not self.holds_run():
            raise ValueError(f"{self.path} holds no run to resume")
        return Config.load(self.path / CONFIG_FILE)

    def refuse_if_used(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise ValueError(f"{self.path} is a file; a run needs a folder")
        if self.holds_run():
            with self.locked():
                raise ValueError(
                    f"{self.path} already holds a run; add --resume to go on with it, "
                    "or choose another folder"
                )
        for name in (CONFIG_FILE, POLICY_FILE, ONNX_FILE, CHECKPOINT_FILE, ORIGIN_FILE, KEPT):
            if (self.path / name).exists():
                raise ValueError(f"a run would overwrite {self.path / name}; choose another folder")

    @contextlib.contextmanager
    def created(
        self, config: Config, policy: Policy | bytes, init_digest: str | None
    ) -> Iterator[None]:
        """Make the run, and hold its lock. A new folder appears whole or not at all."""
        self.refuse_if_used()
        fresh = not self.path.exists()
        if fresh:
            staging = RunFolder(self.path.with_name(f".run-{secrets.token_hex(4)}{PARTIAL_SUFFIX}"))
            try:
                staging.path.mkdir(parents=True)
                staging._open(config, policy, init_digest)
                os.rename(staging.path, self.path)
            except OSError as error:
                shutil.rmtree(staging.path, ignore_errors=True)
                self.refuse_if_used()
                raise OSError(error.errno, error.strerror, str(self.path)) from None
        with self.locked():
            if not fresh:
                self.refuse_if_used()
                self._open(config, policy, init_digest)
            yield

    def _open(self, config: Config, policy: Policy | bytes, init_digest: str | None) -> None:
        _write_policy(self.path / POLICY_FILE, policy)
        origin = {"init_digest": init_digest} if init_digest else {}
        self.describe(config, {"trained_by": [], **origin})

    def describe(self, config: Config, origin: dict[str, Any]) -> None:
        """Write the settings, and add this version to those that have trained the run."""
        versions = [*(each for each in origin["trained_by"] if each != __version__), __version__]
        origin = {"version": ORIGIN_VERSION, **origin, "trained_by": versions}
        write_atomic(self.path / ORIGIN_FILE, tomli_w.dumps(origin))
        write_atomic(self.path / CONFIG_FILE, config.to_toml())

    def origin(self) -> dict[str, Any]:
        if not (path := self.path / ORIGIN_FILE).exists():
            return {"trained_by": ["0.1.0"]}  # The only release that wrote no such file.
        with naming(path):
            origin = unversioned(read_toml(path), ORIGIN_VERSION)
            return origin | {"trained_by": items(origin.get("trained_by"), "trained_by")}

    def init_digest(self) -> str | None:
        """Of the weights that `init` named when the run began, if it recorded any."""
        return self.origin().get("init_digest")

    def keep(self, steps: int, policy: Policy | bytes) -> None:
        (self.path / KEPT).mkdir(exist_ok=True)
        _write_policy(self.path / KEPT / f"{steps:010}.safetensors", policy)

    def kept(self) -> dict[int, Path]:
        """The policies that `keep_every` left, in order of their decisions."""
        paths = (self.path / KEPT).glob(f"*{self.policy.suffix}")
        return dict(sorted((int(path.stem), path) for path in paths if path.stem.isdecimal()))

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """The system releases the lock however the process ends."""
        try:
            lock = filelock.FileLock(self.path / ".lock").acquire(blocking=False)
        except filelock.Timeout:
            raise ValueError(f"{self.path} is in use by a run that is still going") from None
        with lock:
            for folder in (self.path, self.path / KEPT):
                for leftover in filter(Path.is_file, folder.glob(f".*{PARTIAL_SUFFIX}")):
                    leftover.unlink()
            yield

    def save(self, checkpoint: Checkpoint, policy: Policy | bytes) -> None:
        write_tensors(self.checkpoint, "checkpoint", FORMAT_VERSION, *checkpoint)
        _write_policy(self.path / POLICY_FILE, policy)

    def load(self) -> Checkpoint | None:
        """`None` if the run was killed before its first save."""
        if not self.checkpoint.exists():
            return None
        # Beside the weights it holds two of the optimiser's moments, and up to 16 snapshots.
        copies = 19 * self.policy.stat().st_size if self.policy.exists() else 0
        with naming(self.checkpoint):
            limits = FORMAT_VERSION, MAX_CHECKPOINT_BYTES + copies
            return Checkpoint(*read_tensors(self.checkpoint, "checkpoint", *limits))


def _write_policy(path: Path, policy: Policy | bytes) -> None:
    if isinstance(policy, bytes):
        write_atomic(path.with_suffix(".onnx"), policy)
    else:
        policy.save(path)


def latest_run(parent: Path) -> Path:
    runs = [path for path in parent.glob("[!.]*") if RunFolder(path).holds_run()]
    if not runs:
        raise ValueError(f"there is no run under {parent} to resume; name its folder with --out")
    return max(runs, key=lambda path: RunFolder(path).policy.stat().st_mtime_ns)
