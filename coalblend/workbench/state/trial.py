"""A blend whose shares are set by hand."""

from pydantic import BaseModel

from fuels.errors import Code, InputError
from scenarios.files.parts import percent


def _spread(total: float, weights: dict[str, float], step: float | None) -> dict[str, float]:
    """In proportion, and in whole steps as far as the total allows."""
    weights = weights if any(weights.values()) else dict.fromkeys(weights, 1.0)
    shares, running, given = {}, 0.0, 0.0
    for coal, weight in weights.items():
        running += weight
        due = total * running / sum(weights.values())
        if step and total - due > 1e-9:
            due = min(round(due / step) * step, total)
        shares[coal] = round(due - given, 10)
        given = due
    return shares


class Trial(BaseModel, frozen=True):
    """Shares are in percent, and are never rounded. Those that are not `locked` give way to keep the total at 100.

    `before` holds the shares as they were when `moving` began to move, so that a long drag does not drift the others.
    """

    shares: dict[str, float] = {}
    locked: list[str] = []
    moving: str = ""
    before: dict[str, float] = {}

    def moved(self, coal: str, share: float, step: float | None) -> Trial:
        before = self.before if coal == self.moving else self.shares
        free = {name: before[name] for name in self.shares if name != coal and name not in self.locked}
        room = max(100 - sum(self.shares[name] for name in self.locked if name != coal), 0)
        share = min(share, room) if free else share
        shares = self.shares | {coal: share} | _spread(room - share, free, step)
        return Trial(shares=shares, locked=self.locked, moving=coal, before=before)

    def typed(self, coal: str, text: str, step: float | None) -> Trial:
        """A typed share is locked, so that typing the next does not undo it."""
        try:
            share = percent(text.replace(",", "."))
        except ValueError:
            share = -1.0
        if not 0 <= share <= 100:
            raise InputError(Code.INVALID, f"'{text}' is not a share.", "Type a figure from 0 to 100.")
        moved = self.moved(coal, share, step)
        return Trial(shares=moved.shares | {coal: share}, locked=self.locked).with_lock(coal, True)

    def with_lock(self, coal: str, is_locked: bool) -> Trial:
        others = [name for name in self.locked if name != coal]
        return Trial(shares=self.shares, locked=[*others, coal] if is_locked else others)

    def with_coal(self, coal: str) -> Trial:
        share = self.shares.get(coal, max(round(100 - sum(self.shares.values()), 10), 0))
        return Trial(shares=self.shares | {coal: share}, locked=self.locked)

    def without(self, coal: str, step: float | None) -> Trial:
        rest = self.with_lock(coal, False).moved(coal, 0, step)
        return Trial(shares={name: own for name, own in rest.shares.items() if name != coal}, locked=rest.locked)
