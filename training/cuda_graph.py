"""CUDA graphs. Launching a small network's kernels one by one takes longer than running them."""

from collections.abc import Callable
from typing import Generic, TypeVar

import torch

T = TypeVar("T")

_WARM_UP_CALLS = 3


class CudaGraph(Generic[T]):
    """A function of tensors, run on `device`. On CUDA it is recorded once, and then replayed.

    So it must not branch on values, and any other tensors that it uses must change only in place.
    The next call may overwrite a result.
    """

    def __init__(
        self, function: Callable[..., T], device: torch.device, record: bool = True
    ) -> None:
        self._function, self._device = function, device
        self._record = record and device.type == "cuda"
        self._inputs: list[torch.Tensor] = []
        self._graph: torch.cuda.CUDAGraph | None = None
        self._calls = 0

    def __call__(self, *inputs: torch.Tensor) -> T:
        if not self._record:
            return self._function(*(each.to(self._device) for each in inputs))
        with torch.cuda.device(self._device):
            if not self._calls or [i.shape for i in inputs] != [i.shape for i in self._inputs]:
                self._inputs = [torch.empty_like(each, device=self._device) for each in inputs]
                self._graph, self._calls, self._stream = None, 0, torch.cuda.Stream()
            for fixed, each in zip(self._inputs, inputs, strict=True):
                fixed.copy_(each, non_blocking=True)
            self._calls += 1
            if self._calls <= _WARM_UP_CALLS:
                return self._warm_up()
            if self._graph is None:
                self._graph = torch.cuda.CUDAGraph()
                with torch.cuda.graph(
                    self._graph, stream=self._stream, capture_error_mode="thread_local"
                ):
                    self._result = self._function(*self._inputs)
            self._graph.replay()
            return self._result

    def _warm_up(self) -> T:
        """Libraries set themselves up on first use, which cannot be recorded."""
        torch.cuda.synchronize()
        with torch.cuda.stream(self._stream):
            result = self._function(*self._inputs)
        torch.cuda.synchronize()
        return result
