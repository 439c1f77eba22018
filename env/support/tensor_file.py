"""Versioned safetensors files: named float32 arrays with a JSON header, and never a pickle."""

import json
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from .checks import check_version, shown
from .files import PathLike, parse_json, read_bytes, write_atomic

_MAX_HEADER_BYTES = 2**20


def write_tensors(
    path: PathLike, kind: str, version: int, header: dict[str, Any], tensors: dict[str, np.ndarray]
) -> None:
    stamped = {"format": f"thirtyone-{kind}", "version": version, **header}
    arrays = {name: np.ascontiguousarray(each, dtype=np.float32) for name, each in tensors.items()}
    write_atomic(path, safetensors.numpy.save(arrays, {"thirtyone": json.dumps(stamped)}))


def read_tensors(
    path: PathLike, kind: str, version: int, limit: int
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The header and the arrays of a file of this kind, of at most this version and size."""
    data = read_bytes(path, limit)
    if not data:
        raise ValueError("the file is empty")
    length = int.from_bytes(data[:8], "little")
    if data[8:9] != b"{" or length > _MAX_HEADER_BYTES:
        raise ValueError(f"this is not a {kind} file, which is safetensors and never a pickle")
    try:
        entries = safetensors.deserialize(data)
    except safetensors.SafetensorError as error:
        raise ValueError(f"the file is cut short or damaged ({error})") from None
    stamp = (json.loads(data[8 : 8 + length]).get("__metadata__") or {}).get("thirtyone")
    header = parse_json(stamp) if stamp else {}
    if header.get("format") != f"thirtyone-{kind}":
        raise ValueError(f"this safetensors file is not a thirtyone {kind}")
    check_version(header.get("version"), version)
    tensors, on_purpose = {}, header.get("non_finite")
    for name, entry in entries:
        if entry["dtype"] != "F32":
            raise ValueError(f"{shown(name)} holds {entry['dtype']} numbers, not float32")
        tensors[name] = np.frombuffer(entry["data"], dtype="<f4").reshape(entry["shape"]).copy()
        if not (
            np.isfinite(tensors[name]).all() or (type(on_purpose) is list and name in on_purpose)
        ):
            raise ValueError(f"{shown(name)} holds NaN or infinite weights")
    return header, tensors
