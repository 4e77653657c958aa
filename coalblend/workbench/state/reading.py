"""The tables that the inputs name, read and checked."""

from contextlib import suppress
from dataclasses import dataclass, field

from coalblend.api.plant import check
from coalblend.workbench.state.inputs import Inputs
from fuels.errors import InputError
from scenarios.formulation.site import yard_reading
from scenarios.runs.store import YardValues, yard_values
from scenarios.studies.results.checkups import Checkup


@dataclass(frozen=True)
class Reading:
    """`sheet` holds the values before any change that the scenario makes to them.

    `given` are the properties that have a column, and are not worked out from others.
    """

    report: Checkup = field(default_factory=Checkup)
    sheet: YardValues = field(default_factory=dict)
    groups: list[str] = field(default_factory=list)
    currency: str = ""
    given: list[str] = field(default_factory=list)


def read(inputs: Inputs) -> Reading:
    """With no sheet yet, there is nothing to find fault with."""
    if not inputs.settings.get("coals"):
        return Reading()
    document = inputs.document()
    with inputs.plant.confined():
        report = check(document, case=inputs.case, other_cases=False)
        with suppress(InputError):  # the report has it
            yard = yard_reading(document.case(inputs.case)).yard
            return Reading(
                report, yard_values(yard), yard.groups, yard.currency, list(filter(yard.origin.gives, yard.columns))
            )
    return Reading(report)
