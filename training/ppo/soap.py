"""Adam, run for each weight matrix in the eigenbasis of its gradients' input side.

This is one-sided SOAP (Vyas et al., arXiv 2409.11321). Many features here are strongly
correlated, and rotating them apart lets each direction learn at its own pace.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.optim.optimizer import Optimizer, ParamsT

from ..cuda_graph import CudaGraph

BETA1, BETA2, COVARIANCE_BETA = 0.9, 0.99, 0.98


class Soap(Optimizer):
    """A matrix with more than `widest` inputs, and anything that is no matrix, gets plain Adam.

    The first step only finds the bases. On CUDA, gradients must keep their place in memory.
    """

    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-3,
        precondition: bool = True,
        precision: torch.dtype = torch.float32,
        refresh_every: int = 20,
        widest: int = 1024,
    ) -> None:
        defaults = {"precondition": precondition, "precision": precision, "widest": widest}
        super().__init__(params, {"lr": lr, "refresh_every": refresh_every, "step": 0, **defaults})
        self._prepare()

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._prepare()

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        super().add_param_group(param_group)
        self._prepare()

    def _prepare(self) -> None:
        """CUDA graphs hold on to tensors, so all state exists before the first step."""
        self._groups = [_Group(group, self.state) for group in self.param_groups]

    @torch.no_grad()
    def step(self, closure: Callable[[], float] | None = None) -> Any:
        loss = closure and torch.enable_grad()(closure)()
        for group in self._groups:
            group.step()
        return loss


class _Group:
    def __init__(self, options: dict[str, Any], state: dict[torch.Tensor, Any]) -> None:
        self.options, self.state = options, state
        for each in (each for each in options["params"] if not state[each]):
            state[each].update(exp_avg=torch.zeros_like(each), exp_avg_sq=torch.zeros_like(each))
            if options["precondition"] and each.ndim == 2 and each.shape[1] <= options["widest"]:
                basis = torch.eye(each.shape[1], device=each.device)
                state[each].update(covariance=torch.zeros_like(basis), basis=basis)
        device = options["params"][0].device
        self.track, self.move = CudaGraph(self._covariances, device), CudaGraph(self._adam, device)

    def step(self) -> None:
        step, lr = self.options["step"], self.options["lr"]
        if step % 2 == 0:
            self.track()
        if step:
            self.move(torch.tensor(lr * math.sqrt(1 - BETA2**step) / (1 - BETA1**step)))
        if step % self.options["refresh_every"] == 0:
            for _, _, state in self._gradients():
                if "basis" in state:
                    _refresh(state, first=step == 0)
        self.options["step"] += 1

    def _gradients(self) -> Iterator[tuple[torch.Tensor, torch.Tensor, dict[str, torch.Tensor]]]:
        return ((p, p.grad, self.state[p]) for p in self.options["params"] if p.grad is not None)

    def _covariances(self) -> None:
        for _, gradient, state in self._gradients():
            if "basis" in state:
                state["covariance"].lerp_(self._product(gradient.T, gradient), 1 - COVARIANCE_BETA)

    def _adam(self, rate: torch.Tensor) -> None:
        for weights, gradient, state in self._gradients():
            basis, mean, square = state.get("basis"), state["exp_avg"], state["exp_avg_sq"]
            rotated = gradient if basis is None else self._product(gradient, basis).to(mean.dtype)
            mean.lerp_(rotated, 1 - BETA1)
            square.mul_(BETA2).addcmul_(rotated, rotated, value=1 - BETA2)
            change = mean / square.sqrt().add_(1e-8)
            change = change if basis is None else self._product(change, basis.T)
            weights.addcmul_(change, rate, value=-1)

    def _product(self, left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
        precision = self.options["precision"]
        return (left.to(precision) @ right.to(precision)).float()


def _refresh(state: dict[str, torch.Tensor], first: bool) -> None:
    """Move the basis towards the covariance's eigenvectors, by one round of power iteration."""
    covariance, basis = state["covariance"], state["basis"]
    if first:  # On the CPU, because not every device has these decompositions or doubles.
        basis.copy_(torch.linalg.eigh(covariance.cpu().double().nan_to_num())[1].flip(1).float())
        return
    stretched = covariance @ basis
    order = (basis * stretched).sum(dim=0).argsort(descending=True, stable=True)
    turned = torch.linalg.qr((stretched + 1e-12 * basis)[:, order].cpu())[0].to(basis.device)
    state["exp_avg"].copy_(state["exp_avg"].float() @ (basis.T @ turned))
    state["exp_avg_sq"].copy_(state["exp_avg_sq"][:, order])
    basis.copy_(turned)
