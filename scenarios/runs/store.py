"""Saved runs: a folder with the results and everything needed to make them again."""

import datetime as dt
import hashlib
import json
import math
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import chain, count
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from fuels.errors import Code, InputError, Place
from fuels.files import read_bytes, staged
from fuels.sheets.source import is_frame
from fuels.yard import Yard
from scenarios.files.document import SCENARIO_FILE
from scenarios.files.layers import Layer
from scenarios.files.saving import relocated
from scenarios.files.schema import MODEL_SOURCES, SolverSpec
from scenarios.files.yaml_text import dump_yaml
from scenarios.formulation.models import DEFAULT_MODELS
from scenarios.studies.results.base import Provenance, Result
from surrogates.store import ARRAYS, CARD, model_folder

YardValues = dict[str, dict[str, float]]  # by coal, then by property
FORMAT_VERSION = 1
RUN, RESULT = "run.json", "result.json"
MAX_RESULT_MB = 500


class Record(BaseModel):
    """The file run.json. `yard` holds each coal's values as planned with, after any adjustments."""

    model_config = ConfigDict(defer_build=True)

    format_version: int = FORMAT_VERSION
    coalblend: str
    command: str
    created: str
    case: str | None
    seed: int
    files: dict[str, str]  # the SHA-256 of each input and model file
    scenario: Layer
    yard: YardValues
    provenance: Provenance | None = None


@dataclass(frozen=True)
class Run:
    """A saved run as read back, with its result as plain JSON."""

    name: str
    record: Record
    result: Any

    @property
    def provenance(self) -> Provenance:
        """An older run did not record its own."""
        made = self.record.created[:16].replace("T", " ")
        guess = Provenance(scenario=f"the run {self.name}", case=self.record.case, are_edits_known=False, made=made)
        return self.record.provenance or guess

    def parsed[Parsed](self, kind: type[Parsed]) -> Parsed:
        try:
            return TypeAdapter(kind).validate_python(self.result)
        except ValidationError:
            raise _damaged(self.name) from None


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """What a result was made from. `data` is the scenario's keys, with the case and overrides applied.

    `tables` are those that the command was given besides, as paths or DataFrames.
    """

    command: str
    case: str | None
    data: Layer
    solver: SolverSpec
    yard: Yard
    tables: Sequence[Any] = ()


def _damaged(name: str) -> InputError:
    cause = f"the run's {RUN} or {RESULT} is damaged."
    return InputError(Code.UNREADABLE, cause, "Restore it, or run its scenario again.", Place(name))


def check_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        cause = "already exists, and a run never overwrites anything."
        raise InputError(Code.CONFLICT, cause, "Choose a new folder.", Place(str(folder)))


class _Packer:
    """Copies the files that scenario data names into the run, and renames them to match."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.names: dict[Any, str] = {}

    def _free_name(self, original: Path, into: str) -> str:
        numbered = (f"{original.stem}-{number}{original.suffix}" for number in count(2))
        return next(
            f"{into}/{name}" for name in chain([original.name], numbered) if not (self.folder / into / name).exists()
        )

    def copy(self, source: Any, into: str) -> str:
        key = id(source) if is_frame(source) else source
        if key not in self.names:
            original = Path("table.csv" if is_frame(source) else source)
            self.names[key] = self._free_name(original, into)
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


def _pinned(inputs: Inputs) -> Layer:
    """Default models and solver settings are named too, so that the run keeps the ones that it used."""
    models = dict(inputs.data.get("models") or {})
    for name, default in DEFAULT_MODELS.items():
        if MODEL_SOURCES.isdisjoint(models.get(name) or {}):
            models[name] = {"use": default, **(models.get(name) or {})}
    return inputs.data | {"models": models, "solver": inputs.solver.model_dump()}


def yard_values(yard: Yard) -> YardValues:
    yard = yard.as_listed()
    columns = {name: column.values.tolist() for name, column in yard.columns.items()}
    return {
        coal: {name: values[row] for name, values in columns.items() if math.isfinite(values[row])}
        for row, coal in enumerate(yard.names)
    }


def save_run(folder: Path, inputs: Inputs, result: Result, write_reports: Callable[[Path], None]) -> None:
    """The folder appears whole or not at all."""
    check_unused(folder)
    with staged(folder) as draft:
        draft.mkdir()
        packer = _Packer(draft)
        scenario = relocated(_pinned(inputs), packer)
        for table in inputs.tables:
            packer.copy(table, "inputs")
        files = sorted(path for path in draft.rglob("*") if path.is_file())
        record = Record(
            coalblend=version("coalblend"),
            command=inputs.command,
            created=dt.datetime.now().astimezone().isoformat(),
            case=inputs.case,
            seed=inputs.solver.seed,
            files={path.relative_to(draft).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in files},
            scenario=scenario,
            yard=yard_values(inputs.yard),
            provenance=result.provenance,
        )
        (draft / SCENARIO_FILE).write_text(dump_yaml(scenario), encoding="utf-8")
        (draft / RUN).write_text(record.model_dump_json(indent=1), encoding="utf-8")
        (draft / RESULT).write_text(result.to_json(), encoding="utf-8")
        write_reports(draft)


def load_record(folder: Path) -> Record:
    place = Place(str(folder))
    if not (folder / RUN).is_file():
        raise InputError(Code.MISSING, "not a saved run.", "Give a folder that `--out` wrote.", place)
    text = read_bytes(folder / RUN, MAX_RESULT_MB)
    try:
        fields = json.loads(text)
        if fields["format_version"] <= FORMAT_VERSION:
            return Record.model_validate(fields)
    except ValueError, LookupError, TypeError, RecursionError:
        raise _damaged(str(folder)) from None
    raise InputError(Code.UNSUPPORTED, "saved by a newer coalblend.", "Upgrade to open it.", place)


def load_run(folder: Path) -> Run:
    folder = folder.parent if folder.name in (RUN, RESULT) else folder
    record, result = load_record(folder), read_bytes(folder / RESULT, MAX_RESULT_MB)
    try:
        return Run(folder.resolve().name, record, json.loads(result))
    except ValueError, RecursionError:
        raise _damaged(str(folder)) from None
