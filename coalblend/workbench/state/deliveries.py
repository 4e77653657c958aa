"""The table of deliveries as text, for editing on screen. A workbook is edited in Excel."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

from coalblend.workbench.state.plant import Plant
from coalblend.workbench.state.session import Session
from fuels.errors import Code, InputError, Place
from fuels.files import decode, read_bytes, write_atomically
from scenarios.files.editing import value_at

KEY = ("schedule", "deliveries", "file")
NEW_HEADERS = ["date", "coal", "tonnes", "lot", "price", "gcv", "moisture", "ash", "sulfur"]
MAX_CELLS = 1500


@dataclass
class Deliveries:
    """`rows` start with the headers. With no `path`, there is no table yet."""

    rows: list[list[str]]
    path: Path | None = None
    digest: str = ""
    separator: str = ","
    encoding: str = "utf_8"

    @classmethod
    def of(cls, plant: Plant, settings: dict) -> Deliveries:
        name = value_at(settings, KEY)
        if name is None:
            return cls([list(NEW_HEADERS)])
        path, remedy = plant.folder / name, f"Edit it in {plant.folder}, and the screen follows."
        if path.suffix.lower() != ".csv":
            raise InputError(Code.UNSUPPORTED, "only a CSV table is edited here.", remedy, Place(path.name))
        with plant.confined():
            content = read_bytes(path, 1)
        text, encoding = decode(content, path.name)
        separator = max(",;\t", key=text.partition("\n")[0].count)
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator)) or [list(NEW_HEADERS)]
        width = max(map(len, rows))
        if width * len(rows) > MAX_CELLS:
            raise InputError(Code.TOO_LARGE, "is too long to edit here.", remedy, Place(path.name))
        encoding = "utf_8_sig" if content.startswith(b"\xef\xbb\xbf") else encoding
        return cls([row + [""] * (width - len(row)) for row in rows], path, plant.digest(path), separator, encoding)

    def _content(self) -> bytes:
        rows = [self.rows[0], *(row for row in self.rows[1:] if any(row))]
        used = [at for at in range(len(rows[0])) if self.path or at < 3 or any(row[at] for row in rows[1:])]
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator).writerows([row[at] for at in used] for row in rows)
        try:
            return text.getvalue().encode(self.encoding)
        except UnicodeEncodeError:
            return text.getvalue().encode("utf_8_sig")

    def save(self, session: Session) -> None:
        if self.path is None:
            session.edit(KEY, session.plant.keep("deliveries.csv", self._content()))
        elif session.plant.digest(self.path) != self.digest:
            remedy = "Note your changes, close this, and open it again."
            raise InputError(Code.CONFLICT, "has changed since it was opened here.", remedy, Place(self.path.name))
        else:
            write_atomically(self.path, self._content())
