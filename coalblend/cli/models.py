"""Commands that train, use and explain predictors."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import coalblend
from coalblend.cli.shared import Json, app, run

Model = Annotated[str, Argument(help="A folder from `train`, or usgs-ht, example-sox or example-nox.")]
Columns = Annotated[
    list[str] | None, Option("--column", metavar="HEADER=NAME", help='Map a column, as in "SO2_RATE=sox lb/MMBtu".')
]
Sheet = Annotated[str | None, Option(help="The workbook's sheet.")]
Encoding = Annotated[str | None, Option(help="Of text files. Default: detected.")]
Decimal = Annotated[str | None, Option(metavar=".|,", help="The decimal mark, where it is ambiguous.")]


def _table(file: Path, columns: list[str] | None, **how: str | None) -> dict[str, Any]:
    if wrong := [text for text in columns or () if "=" not in text]:
        raise coalblend.InputError(f"--column {wrong[0]}: write it as HEADER=NAME.")
    return {"file": file, "columns": dict(text.rsplit("=", 1) for text in columns or ()), **how}


@app.command()
def train(
    target: Annotated[str, Argument(help="ht, idt, st, ft, sox or nox.")],
    table: Annotated[Path, Argument(help="A row a sample or shift. With --blends, the stack monitor's export.")],
    out: Annotated[Path, Option(metavar="DIR", help="The new model's folder.")],
    recipe: Literal["default", "paper", "paper-grid"] = "default",
    group: Annotated[str | None, Option(metavar="COLUMN", help="Keep these groups whole when validating.")] = None,
    inputs: Annotated[str, Option(metavar="A,B", help="Use exactly these properties.")] = "",
    blends: Annotated[Path | None, Option(metavar="TABLE", help="The blend log: time, coals, shares.")] = None,
    assays: Annotated[Path | None, Option(metavar="TABLE", help="The properties of the logged coals.")] = None,
    shift_hours: Annotated[float, Option(help="Average readings over this long.")] = 8.0,
    furnace_limit: Annotated[float | None, Option(metavar="°C", help="Default: detected.")] = None,
    simulated: Annotated[bool, Option("--simulated", help="Mark the data as simulated.")] = False,
    columns: Columns = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    dates: Literal["day-first", "month-first"] | None = None,
    seed: int = 0,
    as_json: Json = False,
) -> None:
    """Fit and validate a predictor on your own data."""
    how = {"encoding": encoding, "decimal": decimal, "dates": dates}
    run(
        lambda tell: coalblend.train(
            target,
            _table(table, columns, sheet=sheet, **how),
            out,
            recipe=recipe,
            group=group,
            inputs=[name.strip() for name in inputs.split(",") if name.strip()],
            blends=blends and _table(blends, None, **how),
            assays=assays and _table(assays, None, **how),
            shift_hours=shift_hours,
            furnace_limit=furnace_limit,
            simulated=simulated,
            seed=seed,
            progress=tell,
        ),
        as_json,
    )


@app.command()
def predict(
    model: Model,
    table: Path,
    confidence: Annotated[str, Option(help="For the margin, or `nominal`.")] = "0.9",
    columns: Columns = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    as_json: Json = False,
) -> None:
    """Score each row of a table with a model."""
    how = {"sheet": sheet, "encoding": encoding, "decimal": decimal}
    run(lambda _: coalblend.predict(model, _table(table, columns, **how), confidence=confidence), as_json)


@app.command()
def explain(
    model: Model,
    blend: Annotated[str | None, Option(metavar="A=40,B=60", help="Also explain this blend's prediction.")] = None,
    scenario: Annotated[Path | None, Option(help="Where the blend's coals are. Default: the example.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE|DIR", help="Default: MODEL-explained.html.")] = None,
    as_json: Json = False,
) -> None:
    """Show what a model has learnt, and how far to trust it."""
    page = out or Path(f"{Path(model).resolve().name}-explained.html")
    run(lambda _: coalblend.explain(model, scenario=scenario, blend=blend, out=page), as_json)
