"""Blends from a table with one column for each coal."""

from fuels.ratio import Floats, Ints
from surrogates.kernels.jit import kernel


@kernel
def gather_shares(dense: Floats, ids: Ints, shares: Floats) -> int:
    """Fill each row's slots, with shares scaled to total one. Returns the most coals in any blend.

    Blends with more coals than slots are left unfinished.
    """
    most, slots = 1, ids.shape[1]
    for blend in range(len(dense)):
        used, total = 0, 0.0
        for coal in range(dense.shape[1]):
            share = dense[blend, coal]
            if used < slots:  # written either way, since a branch on the share would mispredict
                ids[blend, used], shares[blend, used] = coal * (share > 0), max(share, 0.0)
            used += share > 0
            total += max(share, 0.0)
        for slot in range(min(used, slots)):
            shares[blend, slot] /= total if abs(total - 1) > 1e-12 else 1.0
        most = max(most, used)
    return most
