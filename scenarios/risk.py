"""The chance that assay and feeder errors break each limit, by Monte Carlo."""

from dataclasses import replace

import numpy as np

from fuels.units import convert, parse_measure
from fuels.yard import Yard
from optimizer.blends import Blends
from optimizer.evaluator import Evaluator
from optimizer.problem import Problem, Rules
from scenarios.results import Risk
from scenarios.rules import named_limits
from scenarios.setup import Setup

COALS_AT_ONCE = 20_000


def _drawn_yard(setup: Setup, coals: np.ndarray, samples: int, random: np.random.Generator) -> tuple[Yard, Yard]:
    """One copy of the blend's coals for each sample: with errors drawn, and as assayed."""
    assert setup.scenario.risk
    assayed = setup.catalog.yard.only(np.tile(coals, samples))
    values = {name: assayed.column(name) for name in assayed.sheet.values}
    for name, spread in sorted(item for item in setup.scenario.risk.spread.items() if item[0] in values):
        size, unit = parse_measure(spread)
        deviation = values[name] * size / 100 if unit.text == "%" else convert(size, unit.text, assayed.unit(name))
        error = deviation * random.standard_normal(len(assayed))
        for own in {name, {"gcv": "ncv", "ncv": "gcv"}.get(name, name)} & set(values):
            values[own] = np.maximum(values[own] + error, np.minimum(values[own], 0))
    table = replace(assayed.sheet.table, lines=[0] * len(assayed))
    return Yard(replace(assayed.sheet, table=table, values=values, cells={}), np.arange(len(assayed))), assayed


def risks(setup: Setup, blend: Blends, seed: int) -> list[Risk] | None:
    """Errors are normal and independent between coals and properties. None without a `risk` section."""
    spec = setup.scenario.risk
    if spec is None:
        return None
    used, random = blend.shares[0] > 0, np.random.default_rng(seed)
    size, names, counts = int(used.sum()), list[str](), []
    batch = max(COALS_AT_ONCE // size, 1)
    for start in range(0, spec.samples, batch):
        samples = min(batch, spec.samples - start)
        drawn, assayed = _drawn_yard(setup, blend.ids[0, used], samples, random)
        shares = np.maximum(blend.shares[0, used] + spec.feeder / 100 * random.standard_normal((samples, size)), 1e-9)
        blends = Blends(np.arange(len(drawn)).reshape(samples, size), shares / shares.sum(axis=1, keepdims=True))
        rules = Rules(None, size, np.zeros(len(drawn)), np.ones(len(drawn)), np.zeros(len(drawn), bool))
        row = []
        for scenario in (setup.scenario, setup.scenario.model_copy(update={"confidence": None})):
            catalog = replace(setup.catalog, yard=drawn, assayed=assayed, scenario=scenario)
            limits = tuple(limit for name, own in scenario.limits.items() for limit in named_limits(catalog, name, own))
            problem = Problem(("",) * len(drawn), rules, limits, (), catalog["cost_per_t"])
            row.append((~Evaluator(problem)(blends).met).sum(axis=0))
            names = [str(limit) for limit in limits]
        counts.append(row)
    guarded, nominal = np.sum(counts, axis=0) / spec.samples
    return [Risk(name, float(a), float(b)) for name, a, b in zip(names, guarded, nominal, strict=True)]
