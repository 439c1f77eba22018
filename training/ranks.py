"""The processes that train one policy together under torchrun. Alone, every call is trivial."""

import contextlib
import os
import time
from collections.abc import Iterator
from typing import Any, TypeVar

import torch
from torch import distributed

T = TypeVar("T")


@contextlib.contextmanager
def _as_one(tensors: list[torch.Tensor]) -> Iterator[torch.Tensor]:
    """The tensors end to end, copied back afterwards: one message is far cheaper than many."""
    flat = torch.cat([each.reshape(-1) for each in tensors])
    yield flat
    for each, part in zip(tensors, flat.split([t.numel() for t in tensors]), strict=True):
        each.copy_(part.view_as(each))


class Ranks:
    def __init__(self) -> None:
        together = distributed.is_available() and distributed.is_initialized()
        self.size = distributed.get_world_size() if together else 1
        self.rank = distributed.get_rank() if together else 0

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def total(self, *values: float) -> list[float]:
        """Each value, summed over the ranks."""
        summed = torch.tensor(values, dtype=torch.float64)
        if self.size > 1:
            distributed.all_reduce(summed)
        return summed.tolist()

    def average_gradients(self, parameters: list[torch.nn.Parameter]) -> None:
        if self.size > 1:
            with _as_one([each.grad for each in parameters if each.grad is not None]) as flat:
                distributed.all_reduce(flat)
                flat /= self.size

    def follow_leader(self, tensors: list[torch.Tensor]) -> None:
        """Copy rank 0's values over everyone else's."""
        if self.size > 1:
            for kind in dict.fromkeys(each.dtype for each in tensors):
                with _as_one([each for each in tensors if each.dtype == kind]) as flat:
                    distributed.broadcast(flat, 0)

    def from_leader(self, value: T | None) -> T:
        """Rank 0's value, on every rank."""
        shared: list[Any] = [value]
        if self.size > 1:
            distributed.broadcast_object_list(shared, 0, device=torch.device("cpu"))
        return shared[0]

    @contextlib.contextmanager
    def failing_together(self) -> Iterator[None]:
        """If rank 0 meets a fault inside, every rank raises it, and none is left waiting."""
        try:
            yield
        except (ValueError, OSError) as error:
            if self.leads:
                self.from_leader(str(error))
            raise
        if message := self.from_leader(""):
            raise ValueError(f"rank 0 stopped: {message}")


@contextlib.contextmanager
def joined(device: torch.device, own_gpu: bool = False) -> Iterator[Ranks]:
    """Join the other processes, if torchrun started this one. NCCL needs a GPU for each."""
    joining = int(os.environ.get("WORLD_SIZE", 1)) > 1 and not distributed.is_initialized()
    if joining:
        if device.type == "cuda":
            torch.cuda.set_device(device)
        distributed.init_process_group("cpu:gloo,cuda:nccl" if own_gpu else "gloo")
    try:
        yield Ranks()
    finally:
        if joining:
            # Older torch deadlocks if a worker thread has yet to free the last message's tensors.
            # There is nothing to wait on: `barrier` and `Work.wait` return when a message has
            # arrived, which is before that thread lets go of it.
            time.sleep(0.5)
            distributed.destroy_process_group()
