"""Starting a plant's folder, checking it, comparing its runs, and opening the workbench."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from coalblend.api.job import Options, ScenarioLike, document_of
from fuels.errors import InputError
from fuels.files import staged
from scenarios.checkup import Checkup, check_up
from scenarios.document import EXAMPLE, SCENARIO_FILE
from scenarios.runs import RESULT, check_unused, load_run

if TYPE_CHECKING:
    from scenarios.comparison import Comparison


def init(folder: str | Path) -> Path:
    """Copy the example plant into a folder, and return its scenario file. No file is overwritten."""
    folder = Path(folder)
    entries = sorted(EXAMPLE.iterdir())
    if taken := [entry.name for entry in entries if (folder / entry.name).exists()]:
        raise InputError(
            f"{folder}: already holds {', '.join(taken)}, which would be overwritten. Choose a new folder."
        )
    for entry in entries:
        with staged(folder / entry.name) as draft:
            if entry.is_dir():
                shutil.copytree(entry, draft, copy_function=shutil.copyfile)
            else:
                shutil.copyfile(entry, draft)
    return folder / SCENARIO_FILE


def check(scenario: ScenarioLike = None, **options: Unpack[Options]) -> Checkup:
    """How the yard was read, with every problem of the scenario in `errors` and `warnings`."""
    try:
        document = document_of(scenario, options)
    except InputError as error:
        return Checkup(errors=list(error.problems))
    return check_up(document, options.get("case"))


def compare(*runs: str | Path, out: str | Path | None = None) -> "Comparison":
    """Saved plans, or saved fronts, against the first."""
    from scenarios.comparison import compare_runs

    loaded = [load_run(Path(run)) for run in runs]
    result = compare_runs(loaded)
    if out is not None:
        from coalblend.render.reports import write_reports

        check_unused(Path(out))
        with staged(Path(out)) as draft:
            draft.mkdir()
            (draft / RESULT).write_text(result.to_json(), encoding="utf-8")
            write_reports(draft, result, list(dict.fromkeys(coal for run in loaded for coal in run.yard)))
    return result


def ui(scenario: str | Path | None = None, *, port: int = 8765, browser: bool = True) -> None:
    """Serve the workbench on this computer until Ctrl-C. With no scenario, it shows the example plant."""
    try:
        from coalblend.workbench.server import serve
    except ModuleNotFoundError as error:
        if error.name != "nicegui":
            raise
        raise InputError("The workbench needs NiceGUI. Install coalblend with its `ui` extra.") from None
    serve(None if scenario is None else Path(scenario), port, browser)
