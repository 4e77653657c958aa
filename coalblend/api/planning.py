"""Plans, evaluations, what-if tables and fronts.

Each function imports its own study, so that none waits for the others' libraries.
"""

import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from coalblend.api.request import Coals, Request, ScenarioLike, Settings, TableLike
from coalblend.wording.plans import word_cases, word_front, word_plan
from fuels.errors import Code, InputError, raise_any
from optimizer.options import Listener, Method
from optimizer.startup import load_kernels
from scenarios.files.saving import variations
from scenarios.files.tables import table_source
from scenarios.formulation.blend_lists import listed_blends, typed_blend, typed_loading
from scenarios.formulation.setup import front_setup, plan_setup
from scenarios.formulation.site import site_of
from scenarios.studies.evaluation import Evaluations, evaluate_list, evaluate_loading, evaluate_one
from scenarios.studies.results.blends import Evaluation
from scenarios.studies.results.cases import WhatIf
from scenarios.studies.results.fronts import Front
from scenarios.studies.results.plans import Plan
lazy from scenarios.studies.fronts import make_front
lazy from scenarios.studies.journal import Journal
lazy from scenarios.studies.planning import make_plan
lazy from scenarios.studies.whatif import run_cases

REPORT_ALTERNATIVES = 3
MAX_ALTERNATIVES = 1000


def plan(
    scenario: ScenarioLike = None,
    *,
    why: bool | None = None,
    alternatives: int | None = None,
    coals: Coals | None = None,
    models: Settings = None,
    case: str | None = None,
    set: Settings = None,
    time_limit: float | None = None,
    seed: int | None = None,
    method: Method | None = None,
    threads: int | None = None,
    out: str | Path | None = None,
    progress: Listener | None = None,
    cancel: threading.Event | None = None,
) -> Plan:
    """Find the best blend, with proof.

    Args:
        scenario: A scenario file, a folder that holds `scenario.yaml`, a mapping of its keys, or a bare yard.
            None is the example plant.
        why: Price each limit, and find each unused coal's break-even price. On by default with `out`.
        alternatives: List this many next-best blends on other coals. Three by default with `out`.
        coals: The yard, in place of the scenario's: a table, or a list of tables to join.
        models: Entries of the scenario's `models`. Here they may hold a Python `function` or a torch `module`.
        case: One of the scenario's cases.
        set: Overrides by dotted key, such as `{"limits.sox.max": 350}`. None removes a key.
        time_limit: Seconds, after which the best so far is returned with a true bound. 60 by default.
        seed: For the search and the risk draws. A proven plan does not depend on it.
        method: `auto` runs all three stages, `search` leaves out the proof, and `proof` the search.
        threads: All cores by default.
        out: A new or empty folder, in which to save the run and its reports.
        progress: Called with what is happening, and the fraction done or None.
        cancel: Set it to stop early, with the best so far. Ctrl-C does the same.

    Raises:
        InputError: For bad input, with every fault that was found.
        SaveError: If `out` cannot be written. It holds the result.
    """
    request = Request(
        scenario=scenario, coals=coals, models=models, case=case, set=set, time_limit=time_limit, seed=seed,
        method=method, threads=threads, out=out, progress=progress, cancel=cancel,
    )  # fmt: skip
    if alternatives is None:
        alternatives = 0 if out is None else REPORT_ALTERNATIVES
    if not 0 <= alternatives <= MAX_ALTERNATIVES:
        raise InputError(Code.INVALID, f"The number of alternatives must be from 0 to {MAX_ALTERNATIVES:,}.")
    site = site_of(request.input)
    if not site.faults:  # on a first run, the setup would compile alone what two processes can share
        load_kernels(request.options)
    setup = plan_setup(site)
    with request.solving() as options:
        result = make_plan(setup, options, why=out is not None if why is None else why, alternatives=alternatives)
    request.save("plan", word_plan(result), site)
    return result


def evaluate(
    scenario: ScenarioLike = None,
    blend: str | Mapping[str, float | str] | None = None,
    *,
    blends: TableLike | None = None,
    loading: str | Mapping[str, str | Mapping[str, float]] | None = None,
    coals: Coals | None = None,
    models: Settings = None,
    case: str | None = None,
    set: Settings = None,
    time_limit: float | None = None,
    seed: int | None = None,
    method: Method | None = None,
    threads: int | None = None,
    out: str | Path | None = None,
    progress: Listener | None = None,
    cancel: threading.Event | None = None,
) -> Evaluation | Evaluations:
    """Score given blends against the limits. The other parameters are those of `plan`.

    Args:
        blend: One blend, as "A=40,B=60" or a mapping: in percent, or in tonnes like "A=2000t". It gives an
            `Evaluation`.
        blends: A table with a row for each blend and a column for each coal. It gives `Evaluations`.
        loading: Each running mill's coals, as "A: Hunter; B: Hunter=50,Borneo=50" or a mapping. It gives an
            `Evaluation`.
    """
    request = Request(
        scenario=scenario, coals=coals, models=models, case=case, set=set, time_limit=time_limit, seed=seed,
        method=method, threads=threads, out=out, progress=progress, cancel=cancel,
    )  # fmt: skip
    if sum(own is not None for own in (blend, blends, loading)) != 1:
        cause = 'Give one blend (--blend "A=40,B=60"), a table of them (--blends FILE), or one --loading.'
        raise InputError(Code.INVALID, cause)
    site = site_of(request.input)
    result: Evaluation | Evaluations
    if loading is not None:
        result = evaluate_loading(site, typed_loading(loading), request.options)
    elif blend is None:
        raise_any(site.faults)
        result = evaluate_list(site, listed_blends(table_source(blends), site.yard.names))
    else:
        result = evaluate_one(site, typed_blend(blend, may_be_tonnes=True), request.options)
    request.save("evaluate", result, site)
    return result


def whatif(
    scenario: ScenarioLike = None,
    *,
    scheduler: str | None = None,
    coals: Coals | None = None,
    models: Settings = None,
    case: str | None = None,
    set: Settings = None,
    time_limit: float | None = None,
    seed: int | None = None,
    method: Method | None = None,
    threads: int | None = None,
    out: str | Path | None = None,
    progress: Listener | None = None,
    cancel: threading.Event | None = None,
) -> WhatIf:
    """Plan the base, every case and every sweep point. The other parameters are those of `plan`.

    Args:
        scheduler: The address of a Dask cluster to run on, in place of the local cores.
        case: Start the sweep from this case, and leave the other cases out.
        time_limit: For each case.
        out: As for `plan`. An interrupted run resumes where it stopped when it is given the same folder.
    """
    request = Request(
        scenario=scenario, coals=coals, models=models, case=case, set=set, time_limit=time_limit, seed=seed,
        method=method, threads=threads, out=out, progress=progress, cancel=cancel,
    )  # fmt: skip
    site = site_of(request.input)
    base = plan_setup(site)  # bad input in the base is an error, where in a case it is only a row
    journal = None if out is None else Journal(Path(out))
    with request.solving() as options:
        result = word_cases(run_cases(request.document, case, base, options, scheduler=scheduler, journal=journal))
    request.sign(result)
    if result.complete and journal:
        request.save("whatif", result, site, more=variations(request.document, case))
        journal.clear()
    return result


def pareto(
    scenario: ScenarioLike = None,
    objectives: str | Sequence[str] | None = None,
    *,
    coals: Coals | None = None,
    models: Settings = None,
    case: str | None = None,
    set: Settings = None,
    time_limit: float | None = None,
    seed: int | None = None,
    method: Method | None = None,
    threads: int | None = None,
    out: str | Path | None = None,
    progress: Listener | None = None,
    cancel: threading.Event | None = None,
) -> Front:
    """Find every blend that no other beats on all objectives. The other parameters are those of `plan`.

    Args:
        objectives: Two or three names, as a list or like "cost_per_gj,sox". By default, the scenario's.
    """
    names = objectives.split(",") if isinstance(objectives, str) else objectives
    request = Request(
        scenario=scenario, coals=coals, models=models, case=case, set=set, time_limit=time_limit, seed=seed,
        method=method, threads=threads, out=out, progress=progress, cancel=cancel, keys={"objectives": names},
    )  # fmt: skip
    site = site_of(request.input)
    setup = front_setup(site)
    with request.solving() as options:
        result = word_front(make_front(setup, options))
    request.save("pareto", result, site)
    return result
