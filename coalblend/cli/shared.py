"""What the commands share: options, output and exit codes."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

DONE, BAD_INPUT, NO_BLEND, NONE_FOUND, INTERRUPTED = 0, 2, 3, 4, 130

app = typer.Typer(
    help="Proven-best coal blends. Start with `coalblend init DIR`, or `coalblend plan` for the example.",
    epilog="Exit codes: 0 done, 2 bad input, 3 no blend exists, 4 none found in the time limit.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Scenario = Annotated[Path | None, typer.Argument(help="A scenario file, a saved run or a yard. Default: the example.")]
Case = Annotated[str | None, typer.Option(metavar="NAME", help="One of the scenario's cases.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override a key, as in limits.sox.max=350.")
]
TimeLimit = Annotated[float | None, typer.Option(metavar="SECONDS", help="Then return the best so far. Default: 60.")]
Seed = Annotated[int | None, typer.Option(metavar="N", help="For the search and the risk draws. Default: 0.")]
Method = Annotated[
    Literal["auto", "search", "proof"] | None,
    typer.Option(help="auto: all stages. search: no proof. proof: no search."),
]
Threads = Annotated[int | None, typer.Option(metavar="N", help="Default: all cores.")]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Save the run and its reports in a new folder.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON only.")]


def options(context: typer.Context) -> dict[str, Any]:
    """A planning command's shared options, as the API takes them."""
    from scenarios.document import parse_setting

    given = context.params
    shared = {name: given[name] for name in ("case", "time_limit", "seed", "method", "threads", "out") if name in given}
    return shared | {"set": dict(map(parse_setting, given["settings"] or ()))}


def _exit_code(result: Any) -> int:
    if getattr(result, "errors", None):
        return BAD_INPUT
    if getattr(result, "interrupted", False):
        return INTERRUPTED
    return {"infeasible": NO_BLEND, "unknown": NONE_FOUND}.get(getattr(result, "status", ""), DONE)


def run(work: Callable[[Any], Any], as_json: bool = False, saved: Path | None = None) -> None:
    """Call `work` with a progress listener, print its result, and exit with the code that fits."""
    from coalblend.render.terminal import complain, progress, show
    from fuels.errors import InputError

    try:
        with progress() as listener:
            result = work(listener)
    except InputError as error:
        complain(*(f"Error: {problem}" for problem in error.problems))
        raise typer.Exit(BAD_INPUT) from None
    except KeyboardInterrupt:
        raise typer.Exit(INTERRUPTED) from None
    if result is None:
        return
    if isinstance(result, str):
        print(result)
    elif as_json:
        print(result.to_json())
        complain(*(f"Warning: {warning}" for warning in getattr(result, "warnings", ())), tone="warn")
        complain(*(f"Error: {error}" for error in getattr(result, "errors", ())))
    else:
        from coalblend.views.choose import view_of

        show(view_of(result))
    if saved is not None and saved.exists():
        complain(f"Saved in {saved}.", tone="note")
    raise typer.Exit(_exit_code(result))
