"""The plant's folder: the only place where the workbench reads and writes."""

import hashlib
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PureWindowsPath

from fuels.errors import Code, InputError
from fuels.files import confined_to, read_bytes, write_atomically
from fuels.sheets.grid import MAX_FILE_MB
from scenarios.files.tables import TABLE_SUFFIXES
from surrogates.store import CARD, SHIPPED

SCENARIO_SUFFIXES = (".yaml", ".yml")
MODEL_SUFFIXES = (".json", ".safetensors")
Stamp = tuple[int, ...]


def stamp(path: Path) -> Stamp:
    """Changes whenever the file does, even if it is replaced by one of the same size and date."""
    with suppress(OSError):
        own = path.stat()
        return own.st_mtime_ns, own.st_ctime_ns, own.st_size, own.st_ino
    return ()


@lru_cache(256)
def _digest(path: Path, _: Stamp) -> str:
    return hashlib.sha256(read_bytes(path, MAX_FILE_MB)).hexdigest()


def _content(path: Path) -> Path:
    """A model's card holds the hash of the rest of its folder."""
    return path / CARD if path.is_dir() else path


@dataclass(frozen=True)
class Plant:
    folder: Path

    @property
    def runs(self) -> Path:
        return self.folder / "runs"

    @property
    def what_ifs(self) -> Path:
        """Runs with unsaved edits stand apart, so that no review takes one for an order."""
        return self.runs / "what-ifs"

    def confined(self) -> AbstractContextManager[None]:
        return confined_to(self.folder, SHIPPED)

    def file(self, name: str, suffixes: tuple[str, ...]) -> Path:
        path = self.folder / name
        if (
            PureWindowsPath(name).name != name
            or not name.isprintable()
            or name.startswith(".")
            or len(name.encode()) > 200
            or path.suffix.lower() not in suffixes
        ):
            raise InputError(Code.INVALID, f"Give a plain file name that ends in {' or '.join(suffixes)}.")
        return path

    def _names(self, paths: Iterable[Path]) -> list[str]:
        """Without hidden files, and the lock files of an open workbook."""
        relative = (path.relative_to(self.folder) for path in paths)
        return sorted(own.as_posix() for own in relative if not any(part.startswith((".", "~$")) for part in own.parts))

    def _files(self, suffixes: tuple[str, ...], pattern: str = "*") -> list[str]:
        return self._names(own for own in self.folder.glob(pattern) if own.suffix.lower() in suffixes and own.is_file())

    def sheets(self) -> list[str]:
        return self._files(TABLE_SUFFIXES)

    def scenarios(self) -> list[str]:
        return self._files(SCENARIO_SUFFIXES)

    def model_files(self) -> list[str]:
        return [*self._files(MODEL_SUFFIXES), *self._files(MODEL_SUFFIXES, "models/*")]

    def model_cards(self) -> dict[str, Path]:
        """By the folder of each model that was trained or calibrated here."""
        cards = [card for depth in ("*", "models/*", "models/*/*") for card in self.folder.glob(f"{depth}/{CARD}")]
        return {name: self.folder / name / CARD for name in self._names(card.parent for card in cards)}

    def keep(self, name: str, content: bytes, suffixes: tuple[str, ...] = TABLE_SUFFIXES) -> str:
        """Store an upload under its own name or, if another file has that, the next free one."""
        path = wanted = self.file(name, suffixes)
        number, digest = 1, hashlib.sha256(content).hexdigest()
        while path.is_symlink() or (path.exists() and self.digest(path) != digest):
            number += 1
            path = wanted.with_stem(f"{wanted.stem}-{number}")
        if not path.exists():
            write_atomically(path, content)
        return path.name

    def digest(self, path: Path) -> str:
        """Empty for a file that cannot be read."""
        with suppress(InputError), self.confined():
            return _digest(_content(path), stamp(_content(path)))
        return ""

    def stamps(self, more: Iterable[Path]) -> list[tuple[Path, Stamp]]:
        """Of all that is in the folder, and of `more`."""
        paths = [*sorted(self.folder.glob("*")), self.what_ifs, *map(_content, more)]
        return [(path, stamp(path)) for path in paths]


def is_open_elsewhere(sheet: Path) -> bool:
    """Excel and LibreOffice each put a lock file beside an open workbook."""
    return any(sheet.with_name(lock).exists() for lock in (f"~${sheet.name}", f".~lock.{sheet.name}#"))
