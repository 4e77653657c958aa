"""Scenario data on its way back to a file."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fuels.errors import Code, InputError
from fuels.sheets.source import is_frame
from scenarios.files.document import Document
from scenarios.files.layers import BUILT_IN_MODELS, Layer, nested, normalised

Rename = Callable[[Any, bool], str]  # a file or DataFrame, and whether it is a model, to its new name


def variations(document: Document, case: str | None) -> Layer:
    """The cases, unless one has become the base, and the sweep with its values written out."""

    def written_out(key: str, value: Any) -> Any:
        layer, shape = normalised(nested(key, value), document.folder), nested(key, None)
        while isinstance(shape, dict):
            layer, shape = next(iter(layer.values())), next(iter(shape.values()))
        return layer

    cases = {name: document.overrides(name) for name in document.cases if case is None}
    sweep = {key: [written_out(key, value) for value in values] for key, values in document.sweep.items()}
    return {key: part for key, part in (("cases", cases), ("sweep", sweep)) if part}


def relocated(data: Any, rename: Rename, parents: tuple[str, ...] = ()) -> Any:
    """The data with every file and model folder renamed."""
    if isinstance(data, list):
        return [relocated(item, rename, parents) for item in data]
    if callable(data):
        return f"Python function {getattr(data, '__name__', '')}"
    is_model = parents[-3:-2] == ("models",)
    if parents[-1:] == ("file",) and (isinstance(data, str) or is_frame(data)):
        return rename(data, is_model)
    if parents[-1:] == ("use",) and is_model and isinstance(data, str) and data not in BUILT_IN_MODELS:
        return rename(data, True)
    if not isinstance(data, dict):
        return data
    renamed = {key: relocated(value, rename, (*parents, *key.split("."))) for key, value in data.items()}
    return renamed | {"decimal": "."} if is_frame(data.get("file")) else renamed


def with_relative_paths(data: Any, folder: Path) -> Any:
    """For a file in `folder`."""

    def relative(source: Any, _: bool) -> str:
        if is_frame(source):
            raise InputError(Code.UNSUPPORTED, "A scenario file cannot name a DataFrame.", "Save the table as a file.")
        try:
            return Path(os.path.relpath(source, folder)).as_posix() if Path(source).is_absolute() else source
        except ValueError:  # it is on another Windows drive
            return Path(source).as_posix()

    return relocated(data, relative)


def files_named(data: Any) -> list[Path]:
    """Every table, model file and model folder. A shipped model has only a name."""
    names: list[str] = []

    def noted(source: Any, _: bool) -> str:
        names.append(source)
        return source

    relocated(data, noted)
    return [Path(name) for name in dict.fromkeys(names) if Path(name).is_absolute()]
