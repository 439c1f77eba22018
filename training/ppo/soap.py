"""Adam, run for each weight matrix in the eigenbasis of its gradients' input side.

This is one-sided SOAP (Vyas et al., arXiv 2409.11321). Many features here are strongly
correlated, and rotating them apart lets each direction learn at its own pace.
"""

import math
from collections.abc import Iterator

import torch

from ..runtime.cuda_graph import Replayed

BETA1, BETA2, BASIS_BETA = 0.9, 0.99, 0.98


class Soap:
    def __init__(
        self,
        parameters: dict[str, torch.nn.Parameter],
        rotate: bool = True,
        precision: torch.dtype = torch.float32,
        refresh_every: int = 20,
    ) -> None:
        self.refresh_every = refresh_every
        self.parameters, self.precision, self.steps = parameters, precision, 0
        self.state: dict[str, torch.Tensor] = {}
        for name, each in parameters.items():
            self.state[f"{name}.mean"] = torch.zeros_like(each)
            self.state[f"{name}.square"] = torch.zeros_like(each)
            if rotate and each.ndim == 2:
                self.state[f"{name}.moment"] = each.new_zeros(each.shape[1], each.shape[1])
                self.state[f"{name}.basis"] = torch.eye(each.shape[1], device=each.device)
        device = next(iter(parameters.values())).device
        self._track, self._move = Replayed(self._moments, device), Replayed(self._adam, device)

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        """The first call only finds the bases. Gradients must keep their place in memory."""
        rate = learning_rate * math.sqrt(1 - BETA2**self.steps) / (1 - BETA1 ** max(self.steps, 1))
        if self.steps % 2 == 0:
            self._track()
        if self.steps:
            self._move(torch.tensor(rate))
        if self.steps % self.refresh_every == 0:
            for name, _, basis in self._gradients():
                if basis is not None:
                    self._refresh(name, basis)
        self.steps += 1

    def _gradients(self) -> Iterator[tuple[str, torch.Tensor, torch.Tensor | None]]:
        for name, weights in self.parameters.items():
            assert weights.grad is not None
            yield name, weights.grad, self.state.get(f"{name}.basis")

    def _moments(self) -> None:
        for name, gradient, basis in self._gradients():
            if basis is not None:
                moment = self.state[f"{name}.moment"]
                moment.lerp_(self._product(gradient.T, gradient), 1 - BASIS_BETA)

    def _adam(self, rate: torch.Tensor) -> None:
        for name, gradient, basis in self._gradients():
            rotated = gradient if basis is None else self._product(gradient, basis)
            mean, square = self.state[f"{name}.mean"], self.state[f"{name}.square"]
            mean.lerp_(rotated, 1 - BETA1)
            square.mul_(BETA2).addcmul_(rotated, rotated, value=1 - BETA2)
            change = mean / square.sqrt().add_(1e-8)
            change = change if basis is None else self._product(change, basis.T)
            self.parameters[name].addcmul_(change, rate, value=-1)

    def _product(self, left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
        return (left.to(self.precision) @ right.to(self.precision)).float()

    def _refresh(self, name: str, basis: torch.Tensor) -> None:
        """Move the basis towards the eigenvectors, by one round of power iteration."""
        moment = self.state[f"{name}.moment"]
        if self.steps == 0:
            # On the CPU, because not every device has these decompositions or doubles.
            basis.copy_(torch.linalg.eigh(moment.cpu().double().nan_to_num())[1].flip(1).float())
            return
        stretched = moment @ basis
        order = (basis * stretched).sum(dim=0).argsort(descending=True, stable=True)
        turned = torch.linalg.qr((stretched + 1e-12 * basis)[:, order].cpu())[0].to(basis.device)
        mean, square = self.state[f"{name}.mean"], self.state[f"{name}.square"]
        mean.copy_(mean @ (basis.T @ turned))
        square.copy_(square[:, order])
        basis.copy_(turned)
