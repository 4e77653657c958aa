"""The plant as every browser tab shares it, and what one tab does with it."""

import datetime as dt
from dataclasses import replace
from pathlib import Path
from typing import Any

from coalblend.api.plant import init
from coalblend.workbench.state import keeping, overrides
from coalblend.workbench.state.drafts import Drafts
from coalblend.workbench.state.inputs import RECORDS, Inputs
from coalblend.workbench.state.jobs import Job, Jobs
from coalblend.workbench.state.memory import Memory, Pin
from coalblend.workbench.state.plant import SCENARIO_SUFFIXES, Plant
from coalblend.workbench.state.reading import read
from coalblend.workbench.state.studies import Study
from coalblend.workbench.state.trial import Trial
from fuels.errors import Code, Fault, InputError, Key, raise_any
from fuels.files import read_bytes
from fuels.sheets.grid import MAX_FILE_MB
from scenarios.files.document import BASE, SCENARIO_FILE
from scenarios.files.editing import ABSENT, Editor, value_at
from scenarios.files.tables import TABLE_SUFFIXES
from scenarios.files.yaml_text import fold
from scenarios.studies.results.plans import Plan


class Workspace:
    """One plant's folder, with its drafts and its results."""

    def __init__(self, folder: Path) -> None:
        self.plant = Plant(folder.resolve())
        self.memory = Memory(self.plant)
        self.drafts = Drafts(self.memory)
        self.jobs = Jobs()
        self.memory.read()

    @classmethod
    def at(cls, start: Path | None) -> Workspace:
        """A folder opens where work in it left off. A bare yard gets a scenario of its own name."""
        path = (start or Path.cwd()).resolve()
        if path.is_dir():
            return cls(path)
        read_bytes(path, MAX_FILE_MB)
        workspace = cls(path.parent)
        session = Session(workspace)
        is_sheet = path.suffix.lower() in TABLE_SUFFIXES
        name = f"{path.stem}.yaml" if is_sheet else path.name
        session.open(name, session.case if name == session.scenario else None)
        if is_sheet and path not in session.inputs().sheets:
            session.edit(("coals", "file"), path.name)
        return workspace


class Session:
    """A tab holds only which scenario and case it shows. All else is the workspace's, and is asked for when needed."""

    def __init__(self, workspace: Workspace, scenario: str | None = None, case: str | None = None) -> None:
        self.workspace = workspace
        self.plant = workspace.plant
        self.memory = workspace.memory
        self.drafts = workspace.drafts
        self.jobs = workspace.jobs
        names, last = self.drafts.names(), self.memory.read()
        known = (own for own in (scenario, last.scenario, SCENARIO_FILE, *names) if own and own in names)
        self.scenario = next(known, SCENARIO_FILE)
        self.case = last.case if self.scenario == last.scenario else None
        if self.scenario == scenario:
            self.case = case

    def inputs(self) -> Inputs:
        inputs = self.drafts.inputs(self.scenario)
        if self.case not in inputs.draft.cases:  # another tab has removed it
            self.case = None
        return inputs.in_case(self.case) if self.case else inputs

    def moment(self, files: list[Path]) -> Any:
        """Changes whenever the screen may have to. It is cheap, so that it can be asked several times a second."""
        jobs = self.jobs.latest, self.jobs.running
        return self.scenario, self.case, self.memory.read(), jobs, dt.date.today(), self.plant.stamps(files)

    def open(self, scenario: str, case: str | None = None) -> None:
        self.plant.file(scenario, SCENARIO_SUFFIXES)
        self.scenario = scenario
        self.case = None if case == BASE else case
        with self.memory.changing() as remembered:
            remembered.scenario = self.scenario
            remembered.case = self.case

    def edit(self, key: Key, value: Any) -> None:
        """In the open case. The sheet is the base's, unless the case has one of its own."""
        inputs = self.inputs()
        if key[0] in RECORDS:
            records = Editor(inputs.tables_to_review, inputs.path, None).with_own(
                key, ABSENT if value is None else value
            )
            with self.memory.changing_work(self.scenario) as work:
                work.records = records
            return
        if key[0] == "coals" and inputs.settings.get("coals") == inputs.own(None).get("coals"):
            inputs = inputs.in_case(None)
        overrides.in_doubt(self.memory, inputs)  # notes which sheet any new ones are for, before that changes
        self.drafts.write(inputs, inputs.editor().with_value(key, value))
        edited = self.inputs()
        if key[0] == "adjust":
            typed = [
                own for own in overrides.overrides(edited) if (own.case, fold(own.key)) == (inputs.case, fold(key))
            ]
            overrides.confirm(self.memory, edited, typed)
        elif key[0] == "coals" and key[-1] == "file":
            overrides.doubt_all(self.memory, edited)

    def as_in_base(self, key: Key) -> None:
        """The open case no longer sets this."""
        inputs = self.inputs()
        self.drafts.write(inputs, inputs.editor().with_own(key, ABSENT))

    def choose_sheet(self, name: str) -> None:
        """In place of the yard's first table."""
        is_joined = isinstance(self.inputs().settings.get("coals"), list)
        self.edit(("coals", 0, "file") if is_joined else ("coals", "file"), name)

    def join_sheet(self, name: str) -> None:
        coals = self.inputs().settings.get("coals") or []
        self.edit(("coals",), [*(coals if isinstance(coals, list) else [coals]), {"file": name}])

    def copy_example(self) -> None:
        self.open(init(self.plant.folder).name)

    def build_on(self, cases: list[str]) -> None:
        inputs = self.inputs()
        self.drafts.write(inputs, inputs.editor().with_own(("use",), cases or ABSENT))

    def doubts(self) -> list[overrides.Override]:
        return overrides.in_doubt(self.memory, self.inputs())

    def keep_typed_values(self) -> None:
        overrides.confirm(self.memory, self.inputs(), self.doubts())

    def use_sheets_values(self) -> None:
        for own in self.doubts():
            inputs = self.inputs().in_case(own.case)
            editor = inputs.editor()
            self.drafts.write(
                inputs, editor.with_own(own.key, ABSENT) if own.case else editor.with_value(own.key, None)
            )

    def add_case(self, name: str) -> None:
        self.drafts.add_case(self.inputs(), name.strip())
        self.open(self.scenario, name.strip())

    def _settled(self) -> Inputs:
        inputs = self.inputs()
        if not value_at(inputs.settings, ("coals",)):
            raise InputError(Code.MISSING, "There is no yard yet.", "Load a sheet under Yard.")
        if overrides.in_doubt(self.memory, inputs):
            raise InputError(Code.AMBIGUOUS, "First say which values stand: the sheet's, or those that were typed.")
        return inputs

    def save(self, name: str | None = None, overwrite: bool = False) -> None:
        """A scenario with faults stays a draft, since other programs may be reading the file."""
        old, name = self.scenario, name or self.scenario
        inputs = self._settled()
        readings = [read(inputs.in_case(case)) for case in dict.fromkeys((None, inputs.case))]
        faults = [fault for own in readings for fault in own.report.faults]
        if any(edit.key[:1] == ("schedule",) for edit in inputs.edits):
            faults += [fault for own in readings for fault in own.schedule_faults]
        if faults:
            refusal = Fault(Code.INVALID, "Mend the problems before saving.", "Until then, your edits are a draft.")
            raise InputError.of([refusal, *faults])
        self.drafts.save(old, name, overwrite)
        self.open(name, self.case)
        for job in self.jobs.of_scenario(old):
            self._sign_as_saved(job)

    def _sign_as_saved(self, job: Job) -> None:
        """A result of edits that are now saved is no longer a what-if."""
        saved = self.drafts.inputs(self.scenario, job.inputs.case)
        if not job.result or not job.study.command or saved.case not in (None, *saved.draft.cases):
            return
        if (job.inputs.scenario, job.inputs.saved) != (saved.scenario, saved.saved) and not job.is_stale(saved):
            keeping.request_of(job, saved).sign(job.result)
            self.jobs.put(replace(job, inputs=saved, kept_as="" if job.inputs.unsaved else job.kept_as))

    def start(self, study: Study) -> Job:
        return self.jobs.start(study, self._settled())

    def pins(self) -> dict[str, Pin]:
        return self.memory.work(self.scenario).pins

    def pin(self, name: str) -> str:
        """Returns the name that it was given."""
        inputs = self._settled()
        raise_any(read(inputs).report.faults)
        name = wanted = name.strip() or f"{self.case or BASE}{' (edited)' if inputs.unsaved else ''}"
        number = 1
        while name in self.pins():
            number += 1
            name = f"{wanted} {number}"
        with self.memory.changing_work(self.scenario) as work:
            work.pins[name] = Pin(case=inputs.case, written=inputs.written)
        return name

    def unpin(self, name: str) -> None:
        with self.memory.changing_work(self.scenario) as work:
            work.pins.pop(name, None)

    def choice(self, control: str) -> Any:
        return self.memory.read().choices.get(control)

    def choose(self, control: str, value: str | list[str]) -> None:
        with self.memory.changing() as remembered:
            remembered.choices[control] = value

    def trial(self, inputs: Inputs) -> Trial:
        """The blend set by hand in this case, or else its plan's, or else the one set by hand in the base."""
        blends, job = self.memory.work(inputs.scenario).blends, self.jobs.last("plan", inputs)
        planned = job.result.shares if job and isinstance(job.result, Plan) else None
        return blends.get(inputs.case or BASE) or (Trial(shares=planned) if planned else blends.get(BASE, Trial()))

    def try_blend(self, trial: Trial | None) -> None:
        """None goes back to the plan's."""
        with self.memory.changing_work(self.scenario) as work:
            if trial is None:
                work.blends.pop(self.case or BASE, None)
            else:
                work.blends[self.case or BASE] = trial
