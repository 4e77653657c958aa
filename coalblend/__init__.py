"""Proven-best coal blends under calorific, ash melting and emission limits."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from coalblend.api.models import Explanation, Predictions, Training, explain, predict, train
    from coalblend.api.planning import evaluate, pareto, plan, schedule, whatif
    from coalblend.api.plant import check, compare, init, save_scenario, ui
    from fuels.errors import InputError
    from scenarios.checkup import Checkup
    from scenarios.comparison import Comparison
    from scenarios.describe import Evaluations
    from scenarios.fronts import Front
    from scenarios.results import Evaluation, Plan
    from scenarios.schedule.results import Schedule
    from scenarios.whatif import WhatIf

# Imported on first use, so that `--help` does not wait for the solvers.
_HOMES = {
    "coalblend.api.models": ("Explanation", "Predictions", "Training", "explain", "predict", "train"),
    "coalblend.api.planning": ("evaluate", "pareto", "plan", "schedule", "whatif"),
    "coalblend.api.plant": ("check", "compare", "init", "save_scenario", "ui"),
    "fuels.errors": ("InputError",),
    "scenarios.checkup": ("Checkup",),
    "scenarios.comparison": ("Comparison",),
    "scenarios.describe": ("Evaluations",),
    "scenarios.fronts": ("Front",),
    "scenarios.results": ("Evaluation", "Plan"),
    "scenarios.schedule.results": ("Schedule",),
    "scenarios.whatif": ("WhatIf",),
}

__all__ = [
    "Checkup", "Comparison", "Evaluation", "Evaluations", "Explanation", "Front", "InputError", "Plan",
    "Predictions", "Schedule", "Training", "WhatIf", "check", "compare", "evaluate", "explain", "init",
    "pareto", "plan", "predict", "save_scenario", "schedule", "train", "ui", "whatif",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'coalblend' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
