"""Starting a plant's folder, checking it, and comparing its runs."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from coalblend.api.request import Coals, Request, ScenarioLike, Settings, saving
from fuels.errors import Code, Faults, InputError, Place
from fuels.files import staged, write_atomically
from optimizer.options import Method
from scenarios.files.document import EXAMPLE, SCENARIO_FILE, Document, open_document, read_scenario
from scenarios.files.editing import ABSENT, Editor, differences, spelled_out
from scenarios.files.rewriting import rewritten
from scenarios.files.saving import variations, with_relative_paths
from scenarios.formulation.setup import plan_setup
from scenarios.formulation.site import site_of
from scenarios.runs.comparison import compare_fronts, compare_runs
from scenarios.runs.store import RESULT, check_unused, load_run
from scenarios.studies.checkup import check_up
from scenarios.studies.results.base import Provenance
from scenarios.studies.results.checkups import Checkup
from scenarios.studies.results.comparisons import Compared, Comparison
from scenarios.studies.results.fronts import Front
lazy from coalblend.render.reports import write_reports


def init(folder: str | Path) -> Path:
    """Copy the example plant into a folder, and return its scenario file.

    Args:
        folder: It is made if need be. No file in it is overwritten.
    """
    folder = Path(folder)
    entries = sorted(EXAMPLE.iterdir())
    if taken := [entry.name for entry in entries if (folder / entry.name).exists()]:
        cause = f"already holds {', '.join(taken)}, which would be overwritten."
        raise InputError(Code.CONFLICT, cause, "Choose a new folder.", Place(str(folder)))
    for entry in entries:
        with staged(folder / entry.name) as draft:
            if entry.is_dir():
                shutil.copytree(entry, draft, copy_function=shutil.copyfile)
            else:
                shutil.copyfile(entry, draft)
    return folder / SCENARIO_FILE


def check(
    scenario: ScenarioLike = None,
    *,
    other_cases: bool = True,
    coals: Coals | None = None,
    models: Settings = None,
    case: str | None = None,
    set: Settings = None,
) -> Checkup:
    """Show how the yard was read. Bad input is listed in `errors`, and does not raise.

    The other parameters are those of `plan`.

    Args:
        other_cases: Check every case, and the schedule, too.
    """
    try:
        document = Request(scenario=scenario, coals=coals, models=models, case=case, set=set).document
    except InputError as error:
        return Checkup(errors=list(error.problems), faults=list(error.faults))
    return check_up(document, case, other_cases)


def save_scenario(
    scenario: ScenarioLike,
    path: str | Path,
    *,
    overwrite: bool = False,
    coals: Coals | None = None,
    models: Settings = None,
    case: str | None = None,
    set: Settings = None,
    time_limit: float | None = None,
    seed: int | None = None,
    method: Method | None = None,
) -> Path:
    """Write the scenario, with its case and overrides applied, as a file that gives the same answers.

    Its comments are kept. Saved over its own file, only the chosen case changes, or else the base.
    The other parameters are those of `plan`.

    Args:
        path: The file to write, which is returned.
        overwrite: Replace the file if it exists.
    """
    path = Path(path)
    if path.exists() and not overwrite:
        raise InputError(Code.CONFLICT, "already exists.", "Choose another name.", Place(str(path)))
    request = Request(
        scenario=scenario, coals=coals, models=models, case=case, set=set, time_limit=time_limit, seed=seed,
        method=method,
    )  # fmt: skip
    plan_setup(site_of(request.input))  # a scenario that cannot be planned is not worth keeping
    write_atomically(path, _scenario_text(request.document, case, path.absolute()))
    return path


def _scenario_text(document: Document, case: str | None, path: Path) -> str:
    own = document.folder / document.name
    text, written, _ = read_scenario(own, Faults()) if own.is_file() else ("", {}, {})
    if not written or own.resolve() != path.resolve():
        return rewritten(text, with_relative_paths(document.layered(case) | variations(document, case), path.parent))
    case = document.spelling(case) if case else None
    before, after = (
        spelled_out(with_relative_paths(one.layered(case), path.parent)) for one in (open_document(own), document)
    )
    for key, _, value in differences(before, after):
        written = Editor(written, path, case).with_value(key, None if value is ABSENT else value)
    return rewritten(text, written)


def compare(*runs: str | Path | Mapping[str, Front], out: str | Path | None = None) -> Comparison:
    """Compare saved plans and evaluated blends, fronts, or schedules with the first.

    Args:
        runs: Folders that `out` wrote. Or one mapping of names to fronts from `pareto`.
        out: A new or empty folder, in which to save the comparison and its reports.
    """
    loaded = [load_run(Path(run)) for run in runs if not isinstance(run, Mapping)]
    in_memory = [run for run in runs if isinstance(run, Mapping)]
    fronts = [Compared(name=name, front=front) for run in in_memory for name, front in run.items()]
    if fronts and loaded:
        raise InputError(Code.CONFLICT, "Compare either saved runs or fronts in memory, not both.")
    result = compare_fronts(fronts) if fronts else compare_runs(loaded)
    made = [*(run.provenance for run in loaded), *(front.provenance for run in in_memory for front in run.values())]
    result.provenance = Provenance(parts={run.name: own for run, own in zip(result.runs, made, strict=True) if own})
    if out is not None:
        check_unused(Path(out))
        with saving(result), staged(Path(out)) as draft:
            draft.mkdir()
            (draft / RESULT).write_text(result.to_json(), encoding="utf-8")
            write_reports(draft, result, list(dict.fromkeys(coal for run in loaded for coal in run.record.yard)))
    return result
