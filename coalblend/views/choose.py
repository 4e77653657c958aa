"""The view for any result."""

from functools import singledispatch

from coalblend.views import blend_lists, blends, comparisons, fronts, inputs, models, plans, reviews, schedules, whatif
from coalblend.views.blocks import View


@singledispatch
def view_of(result: object) -> View:
    raise TypeError(f"there is no view of {type(result).__name__}")


# Each is chosen by the type of its parameter.
view_of.register(plans.plan_view)
view_of.register(blends.evaluation_view)
view_of.register(blend_lists.evaluations_view)
view_of.register(whatif.whatif_view)
view_of.register(comparisons.comparison_view)
view_of.register(fronts.front_view)
view_of.register(schedules.schedule_view)
view_of.register(reviews.review_view)
view_of.register(inputs.checkup_view)
view_of.register(models.training_view)
view_of.register(models.predictions_view)
view_of.register(models.explanation_view)
