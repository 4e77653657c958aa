"""Fits many small networks at once in PyTorch, one for each training set."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch

from fuels.ratio import Flags, Floats, Ints
from surrogates.networks import Network

CHECK_EVERY = 20


@dataclass(frozen=True)
class Recipe:
    """`knee` is where the loss turns from squared to absolute, in units of the target's spread."""

    hidden: tuple[int, ...]
    steps: int
    learning_rate: float
    weight_decay: float = 0.0
    knee: float = 0.1
    dropout: float = 0.0
    batch: int = 128
    robust_scaler: bool = False


@dataclass(frozen=True)
class Job:
    """With `watch` rows, the weights kept are those that did best on them."""

    points: Floats
    rows: Ints
    watch: Ints | None = None


def _scaler(table: Floats, robust: bool) -> tuple[Floats, Floats]:
    low, middle, high = np.percentile(table, [25, 50, 75], axis=0)
    centre, spread = (
        (middle, np.where(high > low, high - low, table.std(axis=0)))
        if robust
        else (table.mean(axis=0), table.std(axis=0))
    )
    return centre, np.where(spread > 1e-9 * abs(centre), spread, 1.0)


def _forward(layers: Sequence[tuple[Any, Any]], points: Any, dropout: float = 0.0) -> Any:
    for weight, bias in layers[:-1]:
        points = torch.baddbmm(bias, points, weight).relu()
        points = torch.nn.functional.dropout(points, dropout) if dropout else points
    return torch.baddbmm(layers[-1][1], points, layers[-1][0])[..., 0]


def _losses(errors: Any, at_least: Any, knee: float) -> Any:
    errors = torch.where(at_least, errors.clamp(max=0), errors)
    return torch.nn.functional.smooth_l1_loss(errors, torch.zeros_like(errors), beta=knee, reduction="none")


def fit_networks(jobs: Sequence[Job], target: Floats, at_least: Flags, recipe: Recipe, seed: int) -> list[Network]:
    """The networks take unscaled inputs and give the unscaled target."""
    random, width = np.random.default_rng(seed), max(job.points.shape[1] for job in jobs)
    scalers = [(_scaler(job.points[job.rows], recipe.robust_scaler), _scaler(target[job.rows], False)) for job in jobs]
    scaled = [(job.points - centre) / spread for job, ((centre, spread), _) in zip(jobs, scalers, strict=True)]
    points = torch.tensor(
        np.array([np.pad(table, ((0, 0), (0, width - table.shape[1]))) for table in scaled], np.float32)
    )
    wanted = torch.tensor(np.array([(target - centre) / spread for _, (centre, spread) in scalers], np.float32))
    bounded, own = torch.tensor(at_least), torch.arange(len(jobs))[:, None]
    watched = torch.tensor(
        np.array([np.isin(np.arange(len(target)), () if job.watch is None else job.watch) for job in jobs])
    )
    batches = torch.tensor(
        np.stack([random.choice(job.rows, (recipe.steps, recipe.batch)).astype(np.int32) for job in jobs], 1)
    )

    with torch.random.fork_rng():
        torch.manual_seed(seed)
        layers = [  # He initialisation
            (
                (torch.randn(len(jobs), a, b) * (2 / a) ** 0.5).requires_grad_(),
                torch.zeros(len(jobs), 1, b, requires_grad=True),
            )
            for a, b in pairwise((width, *recipe.hidden, 1))
        ]
        weights, biases = zip(*layers, strict=True)
        groups = [{"params": weights, "weight_decay": recipe.weight_decay}, {"params": biases, "weight_decay": 0.0}]
        optimiser = torch.optim.AdamW(groups, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, recipe.learning_rate, recipe.steps, pct_start=0.1)
        kept, best = (
            [[part.detach().clone() for part in layer] for layer in layers],
            torch.full((len(jobs),), torch.inf),
        )
        for step, rows in enumerate(batches, 1):
            optimiser.zero_grad()
            errors = _forward(layers, points[own, rows], recipe.dropout) - wanted[own, rows]
            _losses(errors, bounded[rows], recipe.knee).mean(dim=1).sum().backward()
            optimiser.step()
            schedule.step()
            if step == recipe.steps or (step % CHECK_EVERY == 0 and watched.any()):
                with torch.no_grad():
                    loss = (_losses(_forward(layers, points) - wanted, bounded, recipe.knee) * watched).sum(dim=1)
                    better, best = loss <= best, torch.minimum(loss, best)
                    for old, new in zip(sum(kept, []), sum(map(list, layers), []), strict=True):  # noqa: RUF017
                        old[better] = new[better]

    native, networks = _forward([(w, b) for w, b in kept], points).numpy(), []
    for number, (job, (inputs, (centre, spread))) in enumerate(zip(jobs, scalers, strict=True)):
        arrays = [
            (weight[number].numpy().T.astype(float), bias[number, 0].numpy().astype(float)) for weight, bias in kept
        ]
        first = arrays[0][0][:, : job.points.shape[1]] / inputs[1]
        arrays[0] = first, arrays[0][1] - first @ inputs[0]
        arrays[-1] = arrays[-1][0] * spread, arrays[-1][1] * spread + centre
        networks.append(Network(arrays))
        if not np.allclose((networks[-1].predict(job.points) - centre) / spread, native[number], rtol=1e-3, atol=1e-3):
            raise RuntimeError("The stored arrays do not reproduce the PyTorch network.")
    return networks
