"""Measures any quantities on any blends. All stages and reports share this arithmetic."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from fuels.ratio import Floats, Ratio
from optimizer.blends import Blends
from optimizer.kernels.quantities import COVER, MODELLED, QUANTITY, RATIO, Pack, measure_blends
from optimizer.problem import Quantity
from optimizer.threads import cores, together
from surrogates.kernels.bank import Bank, bank_of, scratch_for
from surrogates.kernels.jit import aligned, padded
from surrogates.kernels.lanes import LANES
from surrogates.kernels.models import BATCH
from surrogates.models import BlackBox, Boundable

CHUNK_ROWS = 2048


@lru_cache(maxsize=8)
def _bank(models: tuple[Boundable, ...]) -> Bank:
    return bank_of([model.packed for model in models])


def pack_of(quantities: Sequence[Quantity], coals: int) -> Pack:
    """Lay out quantities whose models, if any, are boundable."""
    models = sorted({q.model for q in quantities if isinstance(q.model, Boundable)}, key=id)
    one, zero = Ratio.constant(1.0, coals), Ratio.constant(0.0, coals)
    headers, ratios = np.zeros(len(quantities), QUANTITY), list[Ratio]()
    for number, quantity in enumerate(quantities):
        lignitic = quantity.lignitic.offset if quantity.lignitic else zero
        if isinstance(quantity.model, Boundable):
            kind, own = MODELLED, [*quantity.features, quantity.offset, quantity.scale or one, lignitic]
        elif quantity.draw is not None:
            kind, own = COVER, [quantity.offset, Ratio.mean(quantity.draw)]
        else:
            kind, own = RATIO, [quantity.offset, lignitic]
        model = models.index(quantity.model) if isinstance(quantity.model, Boundable) else -1
        headers[number] = kind, len(ratios), len(own), len(quantity.features), model
        ratios += own
    tops, bottoms = aligned((2, coals, padded(len(ratios), LANES) + LANES))
    bottoms[:] = 1.0
    if ratios:
        tops[:, : len(ratios)] = np.transpose([ratio.top for ratio in ratios])
        bottoms[:, : len(ratios)] = np.transpose([ratio.bottom for ratio in ratios])
    return Pack(headers, tops, bottoms, _bank(tuple(models)))


class Gauge:
    """Call it with blends to get a table with one column for each quantity. Not for two threads."""

    def __init__(self, quantities: Sequence[Quantity], coals: int) -> None:
        self.count = len(quantities)
        compiled, self._black_boxes = list(quantities), []
        for column, quantity in enumerate(quantities):
            if isinstance(quantity.model, BlackBox):
                parts = [quantity.scale or Ratio.constant(1.0, coals), *quantity.features]
                self._black_boxes.append((column, quantity.model, len(compiled), len(parts)))
                compiled[column] = Quantity("", "", quantity.offset)
                compiled += [Quantity("", "", ratio) for ratio in parts]
        self._pack = pack_of(compiled, coals)
        self._scratch, self._ratios = scratch_for(self._pack.bank), aligned((BATCH, self._pack.tops.shape[1]))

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
        for column, model, first, count in self._black_boxes:
            values[column] += values[first] * model.predict(values[first + 1 : first + count].T)
        return values[: self.count].T
