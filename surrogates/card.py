"""What a model folder says about its model. It holds summaries only, never a training row."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from fuels.formulas import Formula
from surrogates.margins import Margins

FORMAT_VERSION = 2  # version 1 has no level, and no bands or mixing in its margins, and reads as it is
RecipeName = Literal["default", "paper", "paper-grid"]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Extent(_Part):
    """One side or both of the region that the training data covers."""

    formula: Formula
    low: float
    high: float


class Level(_Part):
    """Set by calibration: the plant runs at `gain` times the prediction, plus `shift`."""

    gain: float = 1.0
    shift: float = 0.0


class Data(_Part):
    """What the model was fitted to."""

    name: str
    sha256: str
    rows: int
    simulated: bool = False
    credit: str = ""


class Score(_Part):
    """Held-out errors of one method. `mape` is in percent."""

    name: str
    rows: int
    mae: float
    rmse: float
    r2: float
    mape: float
    pearson: float
    bias: float


class Coverage(_Part):
    """How often the truth was above the lowered, and below the raised, prediction."""

    name: str
    rows: int
    confidence: float
    down: float
    up: float


class Dependence(_Part):
    """The prediction as one property moves: mean, and 10th and 90th percentile over the data."""

    name: str
    unit: str
    grid: list[float]
    mean: list[float]
    low: list[float]
    high: list[float]


class Diagnostics(_Part):
    """`agreement[i][j]` counts held-out rows measured in bin i and predicted in bin j of `edges`."""

    typical: dict[str, float]  # the median of each property that the model reads
    importance: dict[str, dict[str, float]]  # by method, then by property
    dependence: list[Dependence]
    edges: list[float]
    agreement: list[list[int]]
    error_edges: list[float]
    error_counts: list[int]
    curve: dict[str, list[float]]  # rows, and the training and held-out MAE with that many


class Card(_Part):
    """The prediction is `scale × model(inputs)`, at its `level`. The first score is the model's own."""

    format_version: int = FORMAT_VERSION
    target: str
    unit: str
    kind: Literal["trees", "network"]
    recipe: str
    description: str
    data: Data
    inputs: list[Formula]
    scale: Formula | None = None
    level: Level = Level()
    load_is_gross: bool = False  # where load is an input: generated, not sent out
    validation: str
    scores: list[Score]
    baseline: str
    beats_baseline: bool
    margins: Margins
    coverage: list[Coverage] = []
    region: list[Extent]
    settings: dict[str, float | int | str] = {}
    diagnostics: Diagnostics
