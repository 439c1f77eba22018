"""Where the network runs, and in which arithmetic."""

import os

import torch

from ..env.support.checks import shown


def choose_device(name: str) -> torch.device:
    available = ["cpu"] + ["cuda"] * torch.cuda.is_available()
    available += ["mps"] * torch.backends.mps.is_available()
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if name == "auto":
        name = available[-1]
    if name not in available + gpus:
        choices = ", ".join(["auto", *available, *gpus])
        raise ValueError(f"device {shown(name)} is not available here; choose {choices}")
    if name == "cuda":
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)) % len(gpus))
    return torch.device(name)


def choose_precision(name: str, device: torch.device) -> torch.dtype:
    """bfloat16 is several times faster on hardware that has it, and far slower on the rest."""
    if name != "auto":
        return getattr(torch, name)
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device) >= (8, 0)
    else:  # Older versions of torch cannot tell.
        native = device.type == "cpu" and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return torch.bfloat16 if native else torch.float32


def has_own_gpu(name: str, device: torch.device) -> bool:
    """Whether no other rank on this machine shares the GPU that `choose_device(name)` gave."""
    gpus = 1 if name.startswith("cuda:") else torch.cuda.device_count()
    return device.type == "cuda" and int(os.environ.get("LOCAL_WORLD_SIZE", 1)) <= gpus
