"""Saved runs: a folder with the results and everything needed to make them again."""

import datetime as dt
import hashlib
import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fuels.errors import InputError
from fuels.files import read_bytes, staged
from fuels.grid import is_frame
from fuels.yard import Yard
from optimizer.clock import Effort
from scenarios.document import SCENARIO_FILE, Document
from scenarios.layers import MODEL_SOURCES, Layer
from scenarios.predictors import DEFAULT_MODELS
from scenarios.results import Result
from scenarios.saving import relocated, variations
from scenarios.yaml_text import dump_yaml
from surrogates.store import ARRAYS, CARD, model_folder

FORMAT_VERSION = 1
RUN, RESULT = "run.json", "result.json"
MAX_RESULT_MB = 500


@dataclass(frozen=True)
class Run:
    """`yard` holds each coal's values as planned with, after any adjustments."""

    name: str
    command: str
    created: str
    case: str | None
    scenario: Layer
    yard: dict[str, dict[str, float]]
    files: dict[str, str]  # the SHA-256 of each input and model file
    result: Any


def check_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: already exists, and a run never overwrites anything. Choose a new folder.")


class _Packer:
    """Copies the files that scenario data names into the run, and renames them to match."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.names = folder, dict[Any, str]()

    def copy(self, source: Any, into: str) -> str:
        key = id(source) if is_frame(source) else source
        if key not in self.names:
            original = Path("table.csv" if is_frame(source) else source)
            choices = (f"{into}/{original.stem}{f'-{n}' * (n > 1)}{original.suffix}" for n in range(1, 100_000))
            self.names[key] = next(name for name in choices if not (self.folder / name).exists())
            target = self.folder / self.names[key]
            target.parent.mkdir(exist_ok=True)
            if is_frame(source):
                source.to_csv(target, index=source.index.name is not None or source.index.dtype.kind not in "iu")
            elif original.is_file():
                shutil.copyfile(original, target)
            elif (original / CARD).is_file():
                target.mkdir()
                for name in (CARD, ARRAYS):
                    shutil.copyfile(original / name, target / name)
        return self.names[key]

    def __call__(self, source: Any, is_model: bool) -> str:
        shipped = isinstance(source, str) and not Path(source).is_absolute()
        return self.copy(str(model_folder(source)) if shipped else source, "models" if is_model else "inputs")


def _pinned(data: Layer, effort: Effort) -> Layer:
    """Default models are named too, so that the run keeps the ones that it used."""
    models = dict(data.get("models") or {})
    for name, default in DEFAULT_MODELS.items():
        if not MODEL_SOURCES & set(models.get(name) or {}):
            models[name] = {"use": default, **(models.get(name) or {})}
    solver = {"time_limit": effort.time_limit, "seed": effort.seed, "method": effort.method}
    return data | {"models": models, "solver": solver}


def yard_values(yard: Yard) -> dict[str, dict[str, float]]:
    columns = {name: yard.column(name).tolist() for name in yard.sheet.values}
    return {
        coal: {name: values[row] for name, values in columns.items() if abs(values[row]) < float("inf")}
        for row, coal in sorted(enumerate(yard.names), key=lambda pair: yard.rows[pair[0]])
    }


def save_run(
    folder: Path,
    command: str,
    document: Document,
    case: str | None,
    effort: Effort,
    yard: dict[str, dict[str, float]],
    result: Result,
    write_reports: Callable[[Path], None],
) -> None:
    """The folder appears whole or not at all."""
    check_unused(folder)
    with staged(folder) as draft:
        draft.mkdir()
        data = _pinned(document.layered(case), effort)
        scenario = relocated(data | (variations(document, case) if command == "whatif" else {}), _Packer(draft))
        files = sorted(path for path in draft.rglob("*") if path.is_file())
        record = {
            "format_version": FORMAT_VERSION,
            "coalblend": version("coalblend"),
            "command": command,
            "created": dt.datetime.now().astimezone().isoformat(),
            "case": case,
            "seed": effort.seed,
            "files": {
                path.relative_to(draft).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in files
            },
            "scenario": scenario,
            "yard": yard,
        }
        (draft / SCENARIO_FILE).write_text(dump_yaml(scenario), encoding="utf-8")
        (draft / RUN).write_text(json.dumps(record, indent=1, ensure_ascii=False), encoding="utf-8")
        (draft / RESULT).write_text(result.to_json(), encoding="utf-8")
        write_reports(draft)


def load_run(folder: Path) -> Run:
    folder = folder.parent if folder.name in (RUN, RESULT) else folder
    if not (folder / RUN).is_file():
        raise InputError(f"{folder}: not a saved run. Give a folder that `--out` wrote.")
    try:
        record = json.loads(read_bytes(folder / RUN, MAX_RESULT_MB))
        if record["format_version"] > FORMAT_VERSION:
            raise InputError(f"{folder}: saved by a newer coalblend. Upgrade to open it.")
        result = json.loads(read_bytes(folder / RESULT, MAX_RESULT_MB))
        return Run(
            folder.resolve().name,
            record["command"],
            record["created"],
            record["case"],
            dict(record["scenario"]),
            dict(record["yard"]),
            dict(record["files"]),
            result,
        )
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(
            f"{folder}: the run's {RUN} or {RESULT} is damaged. Restore it, or run its scenario again."
        ) from None
