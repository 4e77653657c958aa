"""Scoring the blends that a planner gives."""

import numpy as np

from fuels.errors import Problems
from fuels.yard import yard_of
from optimizer.blends import Blends
from scenarios.blend_lists import BlendList
from scenarios.describe import Evaluations
from scenarios.document import Document
from scenarios.setup import build, scenario_of


def coal_names(document: Document, case: str | None) -> list[str]:
    problems = Problems()
    scenario = scenario_of(document, case)
    yard = yard_of(document.sheet(scenario.coals, named_rows=True), problems, [])
    problems.raise_any()
    return [*yard.names, *scenario.add]


def score(document: Document, case: str | None, listed: BlendList) -> Evaluations:
    """Only the coals that some blend uses need to have values."""
    blends = Blends.from_dense(listed.shares)
    used = np.flatnonzero(np.bincount(blends.ids.ravel(), blends.shares.ravel(), len(listed.coals)))
    setup = build(document, case, only=[listed.coals[coal] for coal in used])
    for name in listed.coals:
        setup.whole.index(name)
    numbers = np.array([setup.catalog.yard.find(name) or 0 for name in listed.coals])
    shares = blends.shares
    if parts := setup.scenario.blend.parts:  # 16.67 and 83.33 mean one bunker and five
        whole = np.rint(shares * parts) / parts
        shares = np.where((abs(shares - whole) < 6e-4).all(axis=1, keepdims=True), whole, shares)
    return Evaluations(setup, Blends(numbers[blends.ids], shares), listed.labels)
