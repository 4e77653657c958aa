"""The two shipped models of ash fusion, and the margins of blends of measured coals.

The literature's rows are never fitted to. They are scored, and they size the margins.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from coalblend.rebuild.shipping import ship
from fuels.files import write_atomically
from fuels.ratio import Floats
from fuels.sheets.reader import read_sheet
from fuels.sheets.source import Source
from surrogates.card import Card, Coverage, RecipeName
from surrogates.evidence import FUSION_FILE, USGS_ROWS_FILE, FusionEvidence, fingerprints
from surrogates.margins import HeldOutError
from surrogates.records.dataset import Dataset, dataset_of
from surrogates.store import predictor_of
from surrogates.training.scoring import coverage, covered, margins_from, score
from surrogates.training.splits import splits_of
from surrogates.training.stand_ins import StandIns
from surrogates.training.train import Trained, train

SEED = 0
RISK_SHARE = 1.0  # taking the wider of two sources already leaves what an optimizer's choice needs
BAND_EDGES = (1200, 1280, 1360, 1450)
CREDIT = "U.S. Geological Survey, COALQUAL v3 (Data Series 975), model-transcribed."
TARGET = "the softening temperature of real USGS ashes, which lies at or just below HT (the USGS did not measure HT)"
MODELS: dict[str, tuple[RecipeName, str]] = {
    "usgs-ht": ("default", f"usgs-ht, a network fitted to {TARGET}"),
    "usgs-ht-xgboost": ("paper", f"usgs-ht-xgboost, the fusion paper's trees fitted to {TARGET}"),
}


@dataclass(frozen=True)
class Literature:
    """Measured HT and then measured ST, with each paper as a group."""

    rows: Dataset
    is_ht: np.ndarray

    @classmethod
    def read(cls, folder: Path, oxides: list[str]) -> Literature:
        ht, st = (
            dataset_of(read_sheet(Source(folder / f"literature_{name}.csv")), name, oxides, group="Source")
            for name in ("ht", "st")
        )
        assert ht.groups is not None and st.groups is not None
        rows = replace(
            ht,
            values={name: np.append(ht.values[name], st.values[name]) for name in oxides},
            measured=np.append(ht.measured, st.measured),
            at_least=np.append(ht.at_least, st.at_least),
            groups=np.append(ht.groups, st.groups + ht.groups.max() + 1),
        )
        return cls(rows, np.arange(len(rows)) < len(ht))


def _coverage(card: Card, trained: Trained, papers: Literature, predicted: Floats) -> list[Coverage]:
    """Each paper's rows are judged by margins that were sized without them."""
    own, rows = (trained.held, trained.predicted), papers.rows
    unseen = np.zeros((2, len(rows)), bool)
    for rest, held in splits_of(rows, count=len(rows))[0]:
        margins = margins_from(RISK_SHARE, own, (rows[rest], predicted[rest]))
        unseen[:, held] = covered(margins, rows[held], predicted[held])
    inside, bands = np.array(covered(card.margins, *own)), np.digitize(trained.predicted, BAND_EDGES)
    names = [f"under {BAND_EDGES[0]}", *(f"from {edge}" for edge in BAND_EDGES)]
    return [
        *(coverage(f"USGS, predicted {name} °C", *inside[:, bands == band]) for band, name in enumerate(names)),
        coverage("literature HT, one paper left out at a time", *unseen[:, papers.is_ht]),
        coverage("literature ST, likewise", *unseen[:, ~papers.is_ht]),
    ]


def _model(name: str, usgs: Dataset, papers: Literature, blends: StandIns) -> float:
    """Ships it, and returns what mixing adds to its error."""
    recipe, description = MODELS[name]
    trained = train(usgs, recipe, seed=SEED)
    card = trained.card
    predicted = predictor_of(card, trained.model).predict(papers.rows.values)
    card.margins = margins_from(RISK_SHARE, (trained.held, trained.predicted), (papers.rows, predicted))
    card.margins.mixing = blends.mixing(blends.errors(papers.rows.measured - predicted))
    measured_ht = papers.rows[papers.is_ht]
    card.scores.append(score("this model against the literature's measured HT", measured_ht, predicted[papers.is_ht]))
    card.coverage = _coverage(card, trained, papers, predicted)
    card.description, card.data.credit = description, CREDIT
    ship(name, card, trained.model)
    print(f"  mean margin on held-out rows: {_mean_margin(card, trained.predicted):.1f} °C")
    return card.margins.mixing


def _mean_margin(card: Card, predicted: Floats) -> float:
    return float((predicted - HeldOutError(card.margins).guarded(-1.0, 0.9, predicted)).mean())


def rebuild(folder: Path) -> None:
    usgs = dataset_of(read_sheet(Source(folder / "usgs_ash_fusion.csv")), "st", group="Batch")
    np.save(USGS_ROWS_FILE, np.unique(fingerprints(usgs.values)))
    papers = Literature.read(folder, list(usgs.values))
    blends, measured = StandIns.among(papers.rows), papers.rows.measured
    mixing = {name: _model(name, usgs, papers, blends) for name in MODELS}
    ash = read_sheet(Source(folder / "usgs_coal_analyses.csv"))["ash"]
    ash_of_parents = np.random.default_rng(SEED).choice(ash[ash > 0], (2, len(blends.part)))
    by_ash = blends.mixing(blends.errors(measured))
    by_mass = blends.mixing(blends.by_mass(*ash_of_parents).errors(measured))
    evidence = FusionEvidence(
        credit=f"{blends.count} ashes from journal papers (compiled in Jashwanth020/Ash-Fusion-ML) that lie between "
        "two others of the same paper.",
        anchored=mixing["usgs-ht"],
        mean_by_ash=by_ash,
        mean_by_mass=max(by_mass, by_ash),  # the rougher mean can be better only by chance
    )
    write_atomically(FUSION_FILE, evidence.model_dump_json(indent=1) + "\n")
    print(evidence)
