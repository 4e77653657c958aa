"""The view for any result."""

from pkgutil import resolve_name

from coalblend.views.blocks import View

# By name, so that showing one kind of result does not import all the others.
_VIEWS = {
    "Plan": "plans:plan_view",
    "Evaluation": "blends:evaluation_view",
    "Evaluations": "blend_lists:evaluations_view",
    "WhatIf": "whatif:whatif_view",
    "Comparison": "comparisons:comparison_view",
    "Front": "fronts:front_view",
    "Schedule": "schedules:schedule_view",
    "Review": "reviews:review_view",
    "Checkup": "inputs:checkup_view",
    "Training": "models:training_view",
    "Predictions": "models:predictions_view",
    "Explanation": "models:explanation_view",
}


def view_of(result: object) -> View:
    return resolve_name(f"coalblend.views.{_VIEWS[type(result).__name__]}")(result)
