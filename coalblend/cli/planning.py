"""The planning commands. `options` reads their shared parameters from the context."""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

import coalblend
from coalblend.cli.shared import (
    Case,
    Json,
    Method,
    Out,
    Scenario,
    Seed,
    Settings,
    Threads,
    TimeLimit,
    app,
    options,
    run,
)

# fmt: off


@app.command()
def plan(
    context: Context, scenario: Scenario = None, case: Case = None, settings: Settings = None,
    why: Annotated[bool | None, Option(help="Price each limit and unused coal. Default: with --out.")] = None,
    alternatives: Annotated[int | None, Option(metavar="N", help="List the next-best blends on other coals.")] = None,
    time_limit: TimeLimit = None, seed: Seed = None, method: Method = None, threads: Threads = None,
    out: Out = None, as_json: Json = False,
) -> None:
    """Find the best blend, with proof."""
    run(lambda tell: coalblend.plan(
        scenario, why=why, alternatives=alternatives, progress=tell, **options(context)), as_json, out)


@app.command()
def evaluate(
    context: Context, scenario: Scenario = None,
    blend: Annotated[str | None, Option(metavar="A=40,B=60", help="Percents, or tonnes: A=2000t.")] = None,
    blends: Annotated[Path | None, Option(metavar="TABLE", help="A row a blend, a column a coal.")] = None,
    loading: Annotated[str | None, Option(metavar="'A: X; B: X=50,Y=50'", help="Each mill's coals.")] = None,
    case: Case = None, settings: Settings = None, time_limit: TimeLimit = None, seed: Seed = None,
    method: Method = None, out: Out = None, as_json: Json = False,
) -> None:
    """Score given blends against the limits."""
    run(lambda tell: coalblend.evaluate(
        scenario, blend=blend, blends=blends, loading=loading, progress=tell, **options(context)), as_json, out)


@app.command()
def whatif(
    context: Context, scenario: Scenario = None, case: Case = None, settings: Settings = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    time_limit: TimeLimit = None, seed: Seed = None, method: Method = None, threads: Threads = None,
    out: Out = None, as_json: Json = False,
) -> None:
    """Plan every case and sweep point, side by side."""
    run(lambda tell: coalblend.whatif(
        scenario, scheduler=scheduler, progress=tell, **options(context)), as_json, out)


@app.command()
def pareto(
    context: Context, scenario: Scenario = None,
    objectives: Annotated[str | None, Option(metavar="A,B[,C]", help="Such as cost_per_gj,sox.")] = None,
    case: Case = None, settings: Settings = None, time_limit: TimeLimit = None, seed: Seed = None,
    method: Method = None, threads: Threads = None, out: Out = None, as_json: Json = False,
) -> None:
    """Find the whole trade-off between two or three objectives."""
    run(lambda tell: coalblend.pareto(scenario, objectives, progress=tell, **options(context)), as_json, out)


@app.command()
def schedule(
    context: Context, scenario: Scenario = None,
    start: Annotated[str | None, Option(metavar="DATE", help="The first day, or `today`.")] = None,
    runs: Annotated[Path | None, Option(metavar="DIR", help="Start today, and save a dated run here.")] = None,
    hold: Annotated[int | None, Option(metavar="DAYS", help="Keep the last run's blends this long.")] = None,
    case: Case = None, settings: Settings = None, time_limit: TimeLimit = None, seed: Seed = None,
    method: Method = None, threads: Threads = None, out: Out = None, as_json: Json = False,
) -> None:
    """Plan many days together, with stock and deliveries."""
    run(lambda tell: coalblend.schedule(
        scenario, start=start, runs=runs, hold=hold, progress=tell, **options(context)), as_json, out or runs)
