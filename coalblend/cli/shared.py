"""What the commands share: options, output and exit codes."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import coalblend
from fuels.errors import InputError, TableSetting
from optimizer.options import Listener
from optimizer.options import Method as MethodName
lazy from coalblend.render.terminal import complain, progress, show
lazy from coalblend.views.provenance import report_of
lazy from scenarios.files.document import SCENARIO_FILE, parse_setting

DONE, BAD_INPUT, NO_BLEND, NONE_FOUND, INTERRUPTED = 0, 2, 3, 4, 130

app = typer.Typer(
    help="Proven-best coal blends. Start with `coalblend init DIR`, or `coalblend plan` for the example.",
    epilog="Exit codes: 0 done, 2 bad input, 3 no blend exists, 4 none found in the time limit.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def chosen_scenario(named: Path | None) -> Path | None:
    """A plant's folder starts as a copy of the example, so the example's answer would pass for its own."""
    if named is not None:
        return named
    if Path(SCENARIO_FILE).exists():
        return Path(SCENARIO_FILE)
    complain(f"This is the example plant: no scenario was named, and this folder has no {SCENARIO_FILE}.", tone="warn")
    return None


DEFAULT_SCENARIO = "Default: this folder's scenario.yaml, or else the example."
Scenario = Annotated[
    Path | None,
    typer.Argument(help=f"A scenario file, a saved run or a yard. {DEFAULT_SCENARIO}", callback=chosen_scenario),
]
Case = Annotated[str | None, typer.Option(metavar="NAME", help="One of the scenario's cases.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override a key, as in limits.sox.max=350.")
]
TimeLimit = Annotated[float | None, typer.Option(metavar="SECONDS", help="Then return the best so far. Default: 60.")]
Seed = Annotated[int | None, typer.Option(metavar="N", help="For the search and the risk draws. Default: 0.")]
Method = Annotated[MethodName | None, typer.Option(help="auto: all stages. search: no proof. proof: no search.")]
Threads = Annotated[int | None, typer.Option(metavar="N", help="Default: all cores.")]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Save the run and its reports in a new folder.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON only.")]


@app.callback()
def _before_any_command(
    verbose: Annotated[bool, typer.Option("--verbose", help="Log what the solver does, to standard error.")] = False,
) -> None:
    if verbose:
        logging.basicConfig(format="%(relativeCreated)6.0f ms %(name)s: %(message)s")
        logging.getLogger("coalblend").setLevel(logging.DEBUG)


def options(context: typer.Context) -> dict[str, Any]:
    """A planning command's shared options, as the API takes them."""
    given = context.params
    shared = {name: given[name] for name in ("case", "time_limit", "seed", "method", "threads", "out") if name in given}
    return shared | {"set": dict(map(parse_setting, given["settings"] or ()))}


def _exit_code(result: Any) -> int:
    if getattr(result, "errors", None):
        return BAD_INPUT
    if getattr(result, "interrupted", False):
        return INTERRUPTED
    return {"infeasible": NO_BLEND, "unknown": NONE_FOUND}.get(getattr(result, "status", ""), DONE)


def _print(result: Any, as_json: bool) -> None:
    if isinstance(result, str):
        print(result)
    elif as_json:
        print(result.to_json())
        complain(*(f"Warning: {warning}" for warning in getattr(result, "warnings", ())), tone="warn")
        complain(*(f"Error: {error}" for error in getattr(result, "errors", ())))
    elif result is not None:
        show(report_of(result))


def run(
    work: Callable[[Listener], Any],
    as_json: bool = False,
    saved: Path | None = None,
    spell: Callable[[TableSetting], str] = str,
) -> None:
    """Call `work` with a progress listener, print its result, and exit with the code that fits.

    `spell` words a table's setting as this command takes it.
    """
    try:
        with progress() as listener:
            result = work(listener)
    except InputError as error:
        if isinstance(error, coalblend.SaveError):
            _print(error.result, as_json)
        complain(*(f"Error: {fault.worded(spell)}" for fault in error.faults))
        raise typer.Exit(BAD_INPUT) from None
    except KeyboardInterrupt:
        raise typer.Exit(INTERRUPTED) from None
    _print(result, as_json)
    if saved is not None and saved.exists() and not getattr(result, "interrupted", False):
        complain(f"Saved in {saved}.", tone="note")
    raise typer.Exit(_exit_code(result))
