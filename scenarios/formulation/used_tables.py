"""A table of which only some columns count."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from fuels.errors import listing
from fuels.properties import COLUMNS
from fuels.sheets.headings import understand
from fuels.sheets.sheet import Reading, Sheet
from fuels.words import squeezed


@dataclass(frozen=True)
class UsedTable:
    """`names` are those of the columns that count."""

    sheet: Sheet
    names: Collection[str]

    def _counts(self, reading: Reading) -> bool:
        """A column of units, bases or currencies counts through those that it describes."""
        name = reading.name or ""
        describes_others = name in ("basis", "air_dried", "currency", "atmosphere") or name.startswith(
            ("unit of", "basis of")
        )
        return name in self.names or describes_others

    @property
    def readings(self) -> list[Reading]:
        """With no name for a column that does not count."""
        readings = []
        for own in self.sheet.readings:
            if own.name and not self._counts(own):
                own = replace(own, name=None, note="no use here" if own.name in COLUMNS else "not known")
            elif not own.name and (name := understand(own.header).custom) in self.sheet.cells and name in self.names:
                own = replace(own, name=name, note="")
            readings.append(own)
        return readings

    @property
    def warnings(self) -> list[str]:
        waived = {"", *self.sheet.waived}
        unused = [f"'{own.header}'" for own in self.readings if own.name is None and squeezed(own.header) not in waived]
        warning = f"{self.sheet.name}: no use is made of {listing(unused)}. If that is right, map it to `ignore`."
        return [*self.sheet.warnings, *([warning] if unused else [])]
