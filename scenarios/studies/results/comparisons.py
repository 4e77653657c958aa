"""What a comparison of runs returns."""

from dataclasses import dataclass, field

from scenarios.studies.results.base import Result, optional
from scenarios.studies.results.blends import Evaluation
from scenarios.studies.results.changes import Change
from scenarios.studies.results.fronts import Front
from scenarios.studies.results.plans import Plan
from scenarios.studies.results.schedules import Schedule


@dataclass(kw_only=True)
class Compared:
    """One run, with its changes from the first.

    For a schedule, `blends` and `cost_change` are of the periods that both cover.
    """

    name: str
    created: str | None = optional()
    inputs: list[Change] | None = optional()
    plan: Plan | None = optional()
    evaluation: Evaluation | None = optional()
    schedule: Schedule | None = optional()
    blends: list[Change] | None = optional()
    shares: list[Change] | None = optional()
    cost_change: float | None = optional()
    front: Front | None = optional()
    hypervolume: float | None = optional()


@dataclass
class Dominance:
    """`winner` has a better blend for `fraction` of the points of `loser`, which lie in `where`.

    `where` holds stretches of the first objective.
    """

    winner: str
    loser: str
    fraction: float
    where: list[tuple[float, float]]


@dataclass(repr=False)
class Comparison(Result):
    """Blends, fronts or schedules side by side. Hypervolumes are measured from `reference_point`."""

    runs: list[Compared]
    reference_point: dict[str, float] | None = optional()
    dominance: list[Dominance] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"Comparison({', '.join(run.name for run in self.runs)})"
