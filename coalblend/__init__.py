"""Proven-best coal blends under calorific, ash melting and emission limits."""

# Lazy, so that `--help` does not wait for the solvers.
lazy from coalblend.api.models import explain, predict, train
lazy from coalblend.api.planning import evaluate, pareto, plan, whatif
lazy from coalblend.api.plant import check, compare, init, save_scenario
lazy from coalblend.api.request import SaveError
lazy from coalblend.api.reviews import review
lazy from coalblend.api.schedules import schedule
lazy from coalblend.workbench import ui
lazy from fuels.errors import Code, Fault, InputError, Place
lazy from scenarios.studies.evaluation import Evaluations
lazy from scenarios.studies.results.blends import (
    Blend,
    Evaluation,
    LimitCheck,
    MillLoading,
    ModelNote,
    Prediction,
    Risk,
)
lazy from scenarios.studies.results.cases import Case, WhatIf
lazy from scenarios.studies.results.changes import Change
lazy from scenarios.studies.results.checkups import Checkup, ColumnReport, TableReport
lazy from scenarios.studies.results.comparisons import Compared, Comparison, Dominance
lazy from scenarios.studies.results.fronts import Front, Objective, Point
lazy from scenarios.studies.results.models import Explanation, Predicted, Predictions, Training
lazy from scenarios.studies.results.plans import (
    BreakEven,
    CapacityCost,
    Easing,
    LimitPrice,
    Plan,
    Remedy,
    StageNote,
    Why,
)
lazy from scenarios.studies.results.reviews import Burnt, Drift, Review, Reviewed
lazy from scenarios.studies.results.schedules import Day, Failure, LookAhead, Period, Schedule, SinceLast

__all__ = [
    "Blend", "BreakEven", "Burnt", "CapacityCost", "Case", "Change", "Checkup", "Code", "ColumnReport", "Compared",
    "Comparison", "Day", "Dominance", "Drift", "Easing", "Evaluation", "Evaluations", "Explanation", "Failure",
    "Fault", "Front", "InputError", "LimitCheck", "LimitPrice", "LookAhead", "MillLoading", "ModelNote", "Objective",
    "Period", "Place", "Plan", "Point", "Predicted", "Prediction", "Predictions", "Remedy", "Review", "Reviewed",
    "Risk", "SaveError", "Schedule", "SinceLast", "StageNote", "TableReport", "Training", "WhatIf", "Why", "check",
    "compare", "evaluate", "explain", "init", "pareto", "plan", "predict", "review", "save_scenario", "schedule",
    "train", "ui", "whatif",
]  # fmt: skip


def __dir__() -> list[str]:
    return __all__
