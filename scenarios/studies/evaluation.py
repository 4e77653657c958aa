"""Scoring the blends that a planner gives."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, overload

import numpy as np
lazy import pandas as pd

from fuels.errors import Code, Faults, InputError, listing, raise_any
from fuels.ratio import Floats
from fuels.words import name_key
from optimizer.blends import Blends
from optimizer.options import SolverOptions
from scenarios.formulation.blend_lists import BlendList, typed_blend
from scenarios.formulation.mills import as_fraction, premixes, running_mills
from scenarios.formulation.setup import scoring_setup
from scenarios.formulation.site import Site
from scenarios.studies.labels import mill_label
from scenarios.studies.results.base import Result
from scenarios.studies.results.blends import Evaluation, recipe_text
from scenarios.studies.scoring import Scored


class Evaluations(Sequence[Evaluation], Result):
    """The scores of many blends, as a sequence of `Evaluation`. `to_frame()` is the fast way to read them all."""

    def __init__(self, scored: Scored, names: Sequence[str] | None = None, tonnes: Floats | None = None) -> None:
        self._tonnes = tonnes
        self._scored = scored
        self._names = names

    def __len__(self) -> int:
        return len(self._scored.blends)

    @overload
    def __getitem__(self, row: int) -> Evaluation: ...
    @overload
    def __getitem__(self, row: slice) -> list[Evaluation]: ...
    def __getitem__(self, row: int | slice) -> Evaluation | list[Evaluation]:
        if isinstance(row, slice):
            return [self[number] for number in range(len(self))[row]]
        scored, row = self._scored, range(len(self))[row]
        name = self._names[row] if self._names else None
        evaluation = Evaluation(feasible=bool(scored.scores.feasible[row]), broken=scored.broken(row), name=name)
        heat = None if self._tonnes is None else float(self._tonnes[row] * scored.yields[row])
        scored.describe(evaluation, row, heat)
        scored.add_context(evaluation)
        return evaluation

    def __iter__(self) -> Iterator[Evaluation]:
        return (self[row] for row in range(len(self)))

    def __repr__(self) -> str:
        return f"Evaluations({len(self):,} blends, {int(self._scored.scores.feasible.sum()):,} feasible)"

    def to_dict(self) -> Any:
        return [evaluation.to_dict() for evaluation in self]

    def to_frame(self, every_property: bool = False) -> Any:
        """A pandas DataFrame of costs, predictions and the properties with limits, then `feasible`.

        Args:
            every_property: Add the blends' other properties.
        """
        scored = self._scored
        if every_property:
            names, table = list(scored.reported), scored.measure(list(scored.reported.values()))
        else:
            names, table = scored.main, scored.scores.values[:, : len(scored.main)]
        return pd.DataFrame(table, self._names, names, copy=False).assign(feasible=scored.scores.feasible)


def _score(site: Site, listed: BlendList) -> Scored:
    """Only the coals that some blend uses need to have values."""
    faults = Faults(site.faults)
    for name in listed.coals:
        with faults.catching():
            site.yard.index(name)
    blends = Blends.from_dense(listed.shares)
    used = np.flatnonzero(np.bincount(blends.ids.ravel(), blends.shares.ravel(), len(listed.coals)))
    site = replace(site, faults=faults, warnings=[*site.warnings, *listed.warnings])
    setup = scoring_setup(site, [listed.coals[coal] for coal in used])
    numbers = np.array([setup.catalog.yard.find(name) or 0 for name in listed.coals])
    if listed.tonnes is not None:
        raise_any(setup.catalog.yard.lacking(setup.catalog.yielding.needs))
        return Scored(setup.for_weighed_coal(), Blends(numbers[blends.ids], blends.shares))
    return Scored(setup, setup.on_its_steps(Blends(numbers[blends.ids], blends.shares)))


def evaluate_list(site: Site, listed: BlendList) -> Evaluations:
    return Evaluations(_score(site, listed), listed.labels, listed.tonnes)


def evaluate_one(site: Site, listed: BlendList, options: SolverOptions) -> Evaluation:
    """With the chance that all its limits hold."""
    scored = _score(site, listed)
    evaluation = Evaluations(scored, tonnes=listed.tonnes)[0]
    scored.add_risk(evaluation, 0, options.seed)
    return evaluation


def evaluate_loading(site: Site, loading: Mapping[str, BlendList], options: SolverOptions) -> Evaluation:
    """As if each mill already held its part. What the scenario would not have loaded counts as broken."""
    spec = site.scenario.mills
    if spec is None:
        raise InputError(Code.MISSING, "A loading needs `mills` in the scenario.", "Add them, or give a --blend.")
    running = running_mills(spec)
    given = {name_key(name): blend for name, blend in loading.items()}
    if given.keys() != set(map(name_key, running)):
        cause = f"The loading names the mills {listing(loading)}, and those that run are {listing(running)}."
        raise InputError(Code.CONFLICT, cause, "Give each running mill its coal.")
    each, shares, broken = {}, Counter[str](), []
    for name, own in running.items():
        held = _percents(site, given[name_key(name)])
        each[name] = own.model_copy(update={"holds": held})
        shares.update({coal: float(as_fraction(share)) / len(running) for coal, share in held.items()})
        if own.holds and held != _percents(site, typed_blend(own.holds)):
            broken.append(mill_label(name, f"holds {recipe_text(own.holds)}"))
        elif not own.holds and len(held) > 1 and as_fraction(min(held.values())) not in premixes(spec):
            broken.append(mill_label(name, "the allowed premixes"))
    mills = spec.model_copy(update={"names": list(running), "each": each})
    site = replace(site, case=replace(site.case, scenario=site.scenario.model_copy(update={"mills": mills})))
    evaluation = evaluate_one(site, typed_blend(shares), options)
    return replace(evaluation, feasible=evaluation.feasible and not broken, broken=evaluation.broken + broken)


def _percents(site: Site, blend: BlendList) -> dict[str, float]:
    percents = (100 * blend.shares[0] / blend.shares.sum()).round(9).tolist()
    coals = (site.yard.spelled(coal) for coal in blend.coals)
    return {coal: share for coal, share in zip(coals, percents, strict=True) if share}
