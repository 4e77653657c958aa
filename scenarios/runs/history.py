"""A folder of saved runs, as a review needs it."""

from pathlib import Path

from pydantic import BaseModel

from fuels.errors import Code, InputError, Place
from scenarios.formulation.review.history import History, Morning, Order
from scenarios.runs.routine import DatedRun, dated_runs
from scenarios.runs.store import load_run


class _Planned(BaseModel):
    """The little that is read of a plan, or of a schedule and its periods. A year holds many thousands."""

    date: str | None = None
    shift: int | None = None
    boiler: str | None = None
    tonnes: dict[str, float] = {}
    heat: float = 0.0
    mwh: float | None = None
    total_cost: float | None = None
    periods: list[_Planned] = []


def _morning(dated: DatedRun) -> Morning:
    run = load_run(dated.folder)
    result = run.parsed(_Planned)
    orders: dict[str, list[Order]] = {}
    for own in result.periods or [result]:
        if own.tonnes and own.total_cost is not None:
            order = Order(own.shift, own.boiler, own.tonnes, own.heat, own.mwh, own.total_cost)
            orders.setdefault(own.date or str(dated.date), []).append(order)
    return Morning(run.name, dated.date, run.record.yard, orders)


def history_of(runs: Path | None, case: str | None, warnings: list[str]) -> History:
    if runs is None:
        return History([])
    if not runs.is_dir():
        raise InputError(
            Code.MISSING, "is not a folder.", "Give the one that `schedule --runs` writes.", Place(str(runs))
        )
    mornings = []
    for dated in dated_runs(runs, case):
        try:
            mornings.append(_morning(dated))
        except InputError as error:
            warnings.append(f"{error} It is left out.")
    if not mornings:
        warnings.append(
            f"{runs}: holds no saved plan or schedule of {f'the case {case}' if case else 'the base case'}."
        )
    return History(mornings)
