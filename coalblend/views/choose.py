"""The view for any result."""

from collections.abc import Callable
from typing import Any

from coalblend.views import blend_lists, blends, comparisons, fronts, inputs, models, plans, schedules, whatif
from coalblend.views.blocks import View

# By name, so that showing a plan does not import the code behind every other result.
_VIEWS: dict[str, Callable[[Any], View]] = {
    "Plan": plans.plan_view,
    "Evaluation": blends.evaluation_view,
    "Evaluations": blend_lists.evaluations_view,
    "WhatIf": whatif.whatif_view,
    "Comparison": comparisons.comparison_view,
    "Front": fronts.front_view,
    "Schedule": schedules.schedule_view,
    "Checkup": inputs.checkup_view,
    "Training": models.training_view,
    "Predictions": models.predictions_view,
    "Explanation": models.explanation_view,
}


def view_of(result: object) -> View:
    return _VIEWS[type(result).__name__](result)
