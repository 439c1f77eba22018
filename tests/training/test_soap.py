import copy

import torch

from thirtyone.training.ppo.soap import Soap


def problem():
    generator = torch.Generator().manual_seed(0)
    inputs = torch.randn(64, 1, generator=generator) + 0.1 * torch.randn(64, 6, generator=generator)
    model = torch.nn.Linear(6, 2)
    for each in model.parameters():
        torch.nn.init.zeros_(each)
    return model, inputs, inputs @ torch.randn(6, 2, generator=generator)


def fit(model, optimiser, inputs, wanted, steps):
    def closure():
        optimiser.zero_grad()
        (loss := (model(inputs) - wanted).square().mean()).backward()
        return loss

    return [optimiser.step(closure).item() for _ in range(steps)][-1]


def test_it_fits_correlated_features_faster_than_adam():
    losses = []
    for precondition in (True, False):
        model, *data = problem()
        losses.append(fit(model, Soap(model.parameters(), 0.03, precondition), *data, 150))
    assert losses[0] < losses[1] / 10


def test_it_works_with_torchs_schedulers_and_state_dicts():
    model, *data = problem()
    optimiser = Soap(model.parameters(), 0.03)
    schedule = torch.optim.lr_scheduler.ExponentialLR(optimiser, 0.5)
    fit(model, optimiser, *data, 5)
    schedule.step()
    twin = copy.deepcopy(model)
    resumed = Soap(twin.parameters())
    resumed.load_state_dict(copy.deepcopy(optimiser.state_dict()))
    assert resumed.param_groups[0]["lr"] == 0.015
    assert fit(model, optimiser, *data, 30) == fit(twin, resumed, *data, 30)
