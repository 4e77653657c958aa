"""Model folders: `card.json` and `model.safetensors`."""

import hashlib
import json
from functools import lru_cache
from pathlib import Path

import numpy as np
import safetensors.numpy
from pydantic import ValidationError

from fuels.errors import InputError, Problems, suggestion
from fuels.files import read_bytes, staged
from fuels.properties import OXIDES
from surrogates.card import FORMAT_VERSION, Card
from surrogates.models import Boundable
from surrogates.native import MAX_MODEL_MB, read_arrays
from surrogates.networks import Network
from surrogates.predictor import Predictor
from surrogates.trees import TreeEnsemble

SHIPPED = Path(__file__).parent / "shipped"
CARD, ARRAYS = "card.json", "model.safetensors"


def shipped_names() -> list[str]:
    return sorted(card.parent.name for card in SHIPPED.glob(f"*/{CARD}"))


def model_folder(model: str | Path) -> Path:
    if isinstance(model, str) and model.casefold() in shipped_names():
        return SHIPPED / model.casefold()
    if not (Path(model) / CARD).is_file():
        raise InputError(
            f"'{model}' is neither a folder from `coalblend train` nor a shipped model. "
            + suggestion(Path(model).name, shipped_names())
        )
    return Path(model)


def load_model(model: str | Path) -> Predictor:
    folder, problems = model_folder(model), Problems()
    card, arrays = read_bytes(folder / CARD, 20), read_bytes(folder / ARRAYS, MAX_MODEL_MB)
    with problems.catching(str(folder)):
        return _parse(card, arrays)
    raise InputError(*problems)


@lru_cache(maxsize=16)
def _parse(text: bytes, arrays: bytes) -> Predictor:
    try:
        fields = json.loads(text)
        if fields["format_version"] > FORMAT_VERSION:
            raise InputError("the model was saved by a newer coalblend. Upgrade to open it.")
        card = Card.model_validate(fields)
        model = (TreeEnsemble if card.kind == "trees" else Network).from_arrays(read_arrays(arrays))
        formulas = [*card.inputs, *(extent.formula for extent in card.region), *filter(None, [card.scale])]
        if model.inputs != len(card.inputs) or any(len({n in OXIDES for n in f.needs}) != 1 for f in formulas):
            raise ValueError("the card does not fit the arrays")
    except InputError:
        raise
    except (ValidationError, ValueError, LookupError, TypeError, RecursionError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"the model is damaged ({cause}). Restore it, or train it again.") from None
    return predictor_of(card, model, hashlib.sha256(text + arrays).hexdigest())


def predictor_of(card: Card, model: Boundable, sha256: str = "") -> Predictor:
    return Predictor(
        card.description, card.unit, model, card.inputs, card.scale, card.margins, card.region, card, sha256
    )


def check_free(folder: Path) -> None:
    """Raise unless the folder is new, empty or a model's."""
    if folder.exists() and not (folder / CARD).is_file() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: exists and is not a model folder. Choose a new folder.")


def save_model(folder: Path, card: Card, model: Boundable) -> Path | None:
    """The folder gets the whole new model, or stays as it was. Returns where its old model was moved."""
    check_free(folder)
    folder, aside = folder.resolve(), None
    with staged(folder) as draft:
        draft.mkdir()
        arrays = {name: np.ascontiguousarray(array) for name, array in model.arrays().items()}
        (draft / ARRAYS).write_bytes(safetensors.numpy.save(arrays))
        (draft / CARD).write_text(card.model_dump_json(indent=1) + "\n", encoding="utf-8")
        if (folder / CARD).exists():
            spare = (folder.with_name(f"{folder.name}.old{number}") for number in range(1, 10_000))
            aside = folder.rename(next(path for path in spare if not path.exists()))
    return aside
