"""Starting a plant's folder, checking it, comparing its runs, and opening the workbench."""

import shutil
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from coalblend.api.job import Options, ScenarioLike, document_of
from fuels.errors import InputError
from fuels.files import staged, write_atomically
from scenarios.checkup import Checkup, check_up
from scenarios.document import EXAMPLE, SCENARIO_FILE
from scenarios.runs import RESULT, check_unused, load_run
from scenarios.saving import scenario_text
from scenarios.setup import build

if TYPE_CHECKING:
    from scenarios.comparison import Comparison
    from scenarios.fronts import Front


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


def check(scenario: ScenarioLike = None, *, other_cases: bool = True, **options: Unpack[Options]) -> Checkup:
    """How the yard was read, with every problem of the scenario in `errors` and `warnings`."""
    try:
        document = document_of(scenario, options)
    except InputError as error:
        return Checkup(errors=list(error.problems))
    return check_up(document, options.get("case"), other_cases)


def save_scenario(
    scenario: ScenarioLike, path: str | Path, *, overwrite: bool = False, **options: Unpack[Options]
) -> Path:
    """Write the scenario, with its `case` and `set` applied, as a file that gives the same answers."""
    path, case = Path(path), options.get("case")
    if path.exists() and not overwrite:
        raise InputError(f"{path}: already exists. Choose another name.")
    document = document_of(scenario, options)
    build(document, case)
    write_atomically(path, scenario_text(document, case, path.absolute().parent))
    return path


def compare(*runs: "str | Path | Mapping[str, Front]", out: str | Path | None = None) -> "Comparison":
    """Saved plans, or saved fronts, against the first. Fronts from `pareto` can be given in one mapping by name."""
    from scenarios.comparison import Compared, compare_fronts, compare_runs

    loaded = [load_run(Path(run)) for run in runs if not isinstance(run, Mapping)]
    fronts = [
        Compared(name=name, front=front) for run in runs if isinstance(run, Mapping) for name, front in run.items()
    ]
    if fronts and loaded:
        raise InputError("Compare either saved runs or fronts in memory, not both.")
    result = compare_fronts(fronts) if fronts else compare_runs(loaded)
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
    if find_spec("nicegui") is None:
        raise InputError('The workbench needs the `ui` extra. In the checkout, run: pip install ".[ui]"')
    from coalblend.workbench.server import serve

    serve(None if scenario is None else Path(scenario), port, browser)
