"""The tables that the inputs name, read and checked."""

from contextlib import suppress
from dataclasses import dataclass, field

from coalblend.api.plant import check
from coalblend.workbench.state.inputs import Inputs
from fuels.errors import Fault, InputError
from scenarios.files.document import CaseInput
from scenarios.formulation.schedule.horizons import schedule_setup
from scenarios.formulation.site import site_of, yard_reading
from scenarios.runs.store import YardValues, yard_values
from scenarios.studies.results.checkups import Checkup


@dataclass(frozen=True)
class Reading:
    """`sheet` holds the values before any change that the scenario makes to them.

    `given` are the properties that have a column, and are not worked out from others. `schedule_faults` stop a
    schedule, and no plan.
    """

    report: Checkup = field(default_factory=Checkup)
    sheet: YardValues = field(default_factory=dict)
    groups: list[str] = field(default_factory=list)
    currency: str = ""
    given: list[str] = field(default_factory=list)
    schedule_faults: tuple[Fault, ...] = ()


def read(inputs: Inputs) -> Reading:
    """With no sheet yet, there is nothing to find fault with."""
    if not inputs.settings.get("coals"):
        return Reading()
    document = inputs.document()
    with inputs.plant.confined():
        report = check(document, case=inputs.case, other_cases=False)
        with suppress(InputError):  # the report has it
            case = document.case(inputs.case)
            yard = yard_reading(case).yard
            given = list(filter(yard.origin.gives, yard.columns))
            of_schedule = () if report.faults else _schedule_faults(case)
            return Reading(report, yard_values(yard), yard.groups, yard.currency, given, of_schedule)
    return Reading(report)


def _schedule_faults(case: CaseInput) -> tuple[Fault, ...]:
    try:
        if case.scenario.schedule:
            schedule_setup(site_of(case))
    except InputError as error:
        return error.faults
    return ()
