"""Model folders: `card.json` and `model.safetensors`."""

import hashlib
import json
import shutil
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import ValidationError

from fuels.errors import Code, InputError, Place, located, suggestion
from fuels.files import read_bytes, staged
from fuels.properties import OXIDES
from surrogates.card import FORMAT_VERSION, Card
from surrogates.margins import HeldOutError
from surrogates.models import Boundable
from surrogates.networks import Network
from surrogates.predictor import Predictor
from surrogates.trees import TreeEnsemble

MAX_MODEL_MB = 200
KINDS: dict[str, type[TreeEnsemble] | type[Network]] = {kind.kind: kind for kind in (TreeEnsemble, Network)}
SHIPPED = Path(__file__).parent / "shipped"
CARD, ARRAYS = "card.json", "model.safetensors"


def shipped_names() -> list[str]:
    return sorted(card.parent.name for card in SHIPPED.glob(f"*/{CARD}"))


def model_folder(model: str | Path) -> Path:
    if isinstance(model, str) and model.casefold() in shipped_names():
        return SHIPPED / model.casefold()
    if not (Path(model) / CARD).is_file():
        cause = f"'{model}' is neither a folder from `coalblend train` nor a shipped model."
        raise InputError(Code.UNKNOWN, cause, suggestion(Path(model).name, shipped_names()))
    return Path(model)


def read_arrays(data: bytes) -> dict[str, NDArray[Any]]:
    try:
        return safetensors.numpy.load(data)
    except (safetensors.SafetensorError, KeyError, TypeError) as error:
        cause = f"not a safetensors file of float32 or float64 arrays ({error})."
        raise InputError(Code.UNREADABLE, cause, "Save it again.") from None


def load_model(model: str | Path) -> Predictor:
    folder = model_folder(model)
    card, arrays = read_bytes(folder / CARD, 20), read_bytes(folder / ARRAYS, MAX_MODEL_MB)
    with located(Place(str(folder))):
        return _parse(card, arrays)


@lru_cache(maxsize=16)
def _parse(text: bytes, arrays: bytes) -> Predictor:
    try:
        fields = json.loads(text)
        if fields["format_version"] > FORMAT_VERSION:
            raise InputError(Code.UNSUPPORTED, "the model was saved by a newer coalblend.", "Upgrade to open it.")
        card = Card.model_validate(fields)
        model = KINDS[card.kind].from_arrays(read_arrays(arrays))
        formulas = [*card.inputs, *(extent.formula for extent in card.region), *filter(None, [card.scale])]
        if model.inputs != len(card.inputs) or any(len({n in OXIDES for n in f.needs}) != 1 for f in formulas):
            raise ValueError("the card does not fit the arrays")
    except InputError:
        raise
    except (ValidationError, ValueError, LookupError, TypeError, RecursionError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(
            Code.UNREADABLE, f"the model is damaged ({cause}).", "Restore it, or train it again."
        ) from None
    return predictor_of(card, model, hashlib.sha256(text + arrays).hexdigest())


def predictor_of(card: Card, model: Boundable, sha256: str = "") -> Predictor:
    return Predictor(
        description=card.description,
        unit=card.unit,
        model=model,
        inputs=card.inputs,
        scale=card.scale,
        level=card.level,
        error=HeldOutError(card.margins),
        region=card.region,
        card=card,
        sha256=sha256,
    )


def check_free(folder: Path) -> None:
    """Raise unless the folder is new, empty or a model's."""
    is_a_models = (folder / CARD).is_file() or (folder / ARRAYS).is_file()
    if folder.exists() and not is_a_models and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(Code.CONFLICT, "exists and is not a model folder.", "Choose a new folder.", Place(str(folder)))


def save_model(folder: Path, card: Card, model: Boundable) -> Path | None:
    """Returns where the folder's old model was copied. Any other files in the folder stay."""
    check_free(folder)
    folder = folder.resolve()
    arrays = safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in model.arrays().items()})
    aside = _copy_aside(folder)
    # The card goes first and comes back last, so that it is never found beside another model's arrays.
    with staged(folder / CARD) as card_draft, staged(folder / ARRAYS) as arrays_draft:
        card_draft.write_text(card.model_dump_json(indent=1) + "\n", encoding="utf-8")
        arrays_draft.write_bytes(arrays)
        (folder / CARD).unlink(missing_ok=True)
    return aside


def _copy_aside(folder: Path) -> Path | None:
    old = [folder / name for name in (CARD, ARRAYS) if (folder / name).exists()]
    if not old:
        return None
    aside = next(path for n in count(1) if not (path := folder.with_name(f"{folder.name}.old{n}")).exists())
    with staged(aside) as draft:
        draft.mkdir()
        for file in old:
            shutil.copyfile(file, draft / file.name)
    return aside
