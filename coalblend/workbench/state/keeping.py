"""Keeping a result among the plant's runs."""

import datetime as dt

from coalblend.api.request import Request
from coalblend.workbench.state.inputs import Inputs
from coalblend.workbench.state.jobs import Job
from fuels.errors import Code, InputError
from scenarios.files.saving import variations
from scenarios.formulation.site import site_of
from scenarios.runs.routine import dated_folder


def request_of(job: Job, inputs: Inputs) -> Request:
    every_case = job.study.kind == "cases"
    case, document = None if every_case else inputs.case, inputs.document(every_case)
    return Request(scenario=document, coals=None, models=None, case=case, set=None, keys=job.study.keys or {})


def keep(job: Job, inputs: Inputs) -> None:
    """A run holds copies of its inputs, so they must still be those that the result was made from."""
    if job.result is None or job.is_stale(inputs):
        raise InputError(Code.CONFLICT, "The inputs have changed since.", "Work it out again, and keep that.")
    request, plant = request_of(job, inputs), inputs.plant
    folder = dated_folder(plant.what_ifs if request.document.edits else plant.runs, dt.date.today(), request.case)
    more = variations(request.document, None) if job.study.kind == "cases" else None
    with plant.confined():
        request.save(job.study.command, job.result, site_of(request.input), folder, more)
    job.kept_as = folder.relative_to(plant.folder).as_posix()
