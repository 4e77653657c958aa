"""Measures any quantities on any blends. All stages and reports share this arithmetic."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from fuels.ratio import Floats, Ratio
from optimizer.blends import Blends
from optimizer.kernels.quantities import QUANTITY, Pack, measure_blends
from optimizer.quantities import Mixed, Modelled, Quantity
from optimizer.threads import cores, together
from surrogates.kernels.arrays import LANES, aligned, padded
from surrogates.kernels.bank import Bank, bank_of, scratch_for
from surrogates.kernels.models import BATCH
from surrogates.models import BlackBox, Boundable

CHUNK_ROWS = 2048


@lru_cache(maxsize=8)
def _bank(models: tuple[Boundable, ...]) -> Bank:
    return bank_of([model.packed for model in models])


def bank_for(quantities: Sequence[Quantity]) -> tuple[Bank, list[int]]:
    """The quantities' boundable models, and the number of each quantity's among them, or -1."""
    own = [quantity.layout.model for quantity in quantities]
    models = sorted({model for model in own if isinstance(model, Boundable)}, key=id)
    return _bank(tuple(models)), [models.index(model) if isinstance(model, Boundable) else -1 for model in own]


def pack_of(quantities: Sequence[Quantity], coals: int) -> Pack:
    """Lay out quantities whose models, if any, are boundable."""
    bank, models = bank_for(quantities)
    headers = np.zeros(len(quantities), QUANTITY)
    ratios: list[Ratio] = []
    for number, (layout, model) in enumerate(zip((own.layout for own in quantities), models, strict=True)):
        headers[number] = layout.kind, len(ratios), len(layout.ratios), layout.inputs, model
        ratios += layout.ratios
    tops, bottoms = aligned((2, coals, padded(len(ratios), LANES) + LANES))
    bottoms[:] = 1.0
    if ratios:
        tops[:, : len(ratios)] = np.transpose([ratio.top for ratio in ratios])
        bottoms[:, : len(ratios)] = np.transpose([ratio.bottom for ratio in ratios])
    return Pack(headers, tops, bottoms, bank)


class Gauge:
    """Call it with blends to get a table with one column for each quantity. Not for two threads."""

    def __init__(self, quantities: Sequence[Quantity], coals: int) -> None:
        self.count = len(quantities)
        # The kernels mix a black box's ratios, in further columns, and Python calls it.
        self._black_boxes: list[tuple[int, BlackBox, slice]] = []
        compiled = list(quantities)
        for column, quantity in enumerate(quantities):
            if isinstance(quantity, Modelled) and isinstance(quantity.model, BlackBox):
                parts = [quantity.scale, *quantity.features]
                self._black_boxes.append((column, quantity.model, slice(len(compiled), len(compiled) + len(parts))))
                compiled[column] = Mixed("", "", quantity.offset)
                compiled += [Mixed("", "", ratio) for ratio in parts]
        self._pack = pack_of(compiled, coals)
        self._scratch = scratch_for(self._pack.bank)
        self._ratios = aligned((BATCH, self._pack.tops.shape[1]))

    def __call__(self, blends: Blends) -> Floats:
        pack = self._pack
        ids, shares = np.ascontiguousarray(blends.ids), np.ascontiguousarray(blends.shares)
        values = np.empty((len(pack.quantities), len(ids)))  # NumPy is far quicker along the long axis
        chunks = iter(range(0, len(ids), CHUNK_ROWS))

        def run(thread: int) -> None:
            scratch = scratch_for(pack.bank) if thread else self._scratch
            ratios = aligned(self._ratios.shape) if thread else self._ratios
            for first in chunks:
                rows = slice(first, first + CHUNK_ROWS)
                measure_blends(pack, scratch, ratios, ids[rows], shares[rows], values, first)

        together(run, min(cores(), len(ids) // CHUNK_ROWS) if len(ids) > CHUNK_ROWS else 1)
        for column, model, parts in self._black_boxes:
            scale, features = values[parts][0], values[parts][1:]
            values[column] += scale * model.predict(features.T)
        return values[: self.count].T
