"""Proven-best coal blends under calorific, ash melting and emission limits."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from coalblend.api.models import explain, predict, train
    from coalblend.api.planning import evaluate, pareto, plan, whatif
    from coalblend.api.plant import check, compare, init, save_scenario
    from coalblend.api.request import SaveError
    from coalblend.api.reviews import review
    from coalblend.api.schedules import schedule
    from coalblend.workbench import ui
    from fuels.errors import Code, Fault, InputError, Place
    from scenarios.studies.evaluation import Evaluations
    from scenarios.studies.results.blends import Blend, Evaluation, LimitCheck, MillLoading, ModelNote, Prediction, Risk
    from scenarios.studies.results.cases import Case, WhatIf
    from scenarios.studies.results.changes import Change
    from scenarios.studies.results.checkups import Checkup, ColumnReport, TableReport
    from scenarios.studies.results.comparisons import Compared, Comparison, Dominance
    from scenarios.studies.results.fronts import Front, Objective, Point
    from scenarios.studies.results.models import Explanation, Predicted, Predictions, Training
    from scenarios.studies.results.plans import (
        BreakEven,
        CapacityCost,
        Easing,
        LimitPrice,
        Plan,
        Remedy,
        StageNote,
        Why,
    )
    from scenarios.studies.results.reviews import Burnt, Drift, Review, Reviewed
    from scenarios.studies.results.schedules import Day, Failure, LookAhead, Period, Schedule, SinceLast

# Imported on first use, so that `--help` does not wait for the solvers.
_HOMES = {
    "coalblend.api.models": "explain predict train",
    "coalblend.api.planning": "evaluate pareto plan whatif",
    "coalblend.api.plant": "check compare init save_scenario",
    "coalblend.api.request": "SaveError",
    "coalblend.api.reviews": "review",
    "coalblend.api.schedules": "schedule",
    "coalblend.workbench": "ui",
    "fuels.errors": "Code Fault InputError Place",
    "scenarios.studies.evaluation": "Evaluations",
    "scenarios.studies.results.blends": "Blend Evaluation LimitCheck MillLoading ModelNote Prediction Risk",
    "scenarios.studies.results.cases": "Case WhatIf",
    "scenarios.studies.results.checkups": "Checkup ColumnReport TableReport",
    "scenarios.studies.results.changes": "Change",
    "scenarios.studies.results.comparisons": "Compared Comparison Dominance",
    "scenarios.studies.results.fronts": "Front Objective Point",
    "scenarios.studies.results.models": "Explanation Predicted Predictions Training",
    "scenarios.studies.results.plans": "BreakEven CapacityCost Easing LimitPrice Plan Remedy StageNote Why",
    "scenarios.studies.results.reviews": "Burnt Drift Review Reviewed",
    "scenarios.studies.results.schedules": "Day Failure LookAhead Period Schedule SinceLast",
}

__all__ = [
    "Blend", "BreakEven", "Burnt", "CapacityCost", "Case", "Change", "Checkup", "Code", "ColumnReport", "Compared",
    "Comparison", "Day", "Dominance", "Drift", "Easing", "Evaluation", "Evaluations", "Explanation", "Failure",
    "Fault", "Front", "InputError", "LimitCheck", "LimitPrice", "LookAhead", "MillLoading", "ModelNote", "Objective",
    "Period", "Place", "Plan", "Point", "Predicted", "Prediction", "Predictions", "Remedy", "Review", "Reviewed",
    "Risk", "SaveError", "Schedule", "SinceLast", "StageNote", "TableReport", "Training", "WhatIf", "Why", "check",
    "compare", "evaluate", "explain", "init", "pareto", "plan", "predict", "review", "save_scenario", "schedule",
    "train", "ui", "whatif",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'coalblend' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
