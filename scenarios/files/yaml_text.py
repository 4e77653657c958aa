"""YAML text to plain data, with each key's line, within limits on size and nesting."""

import io
import re
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML, YAMLError, events

from fuels.errors import Code, Faults, InputError, Key, Place

MAX_BYTES = 256 << 10
MAX_DEPTH = 20
MAX_VALUES = 100_000  # with every alias written out
_WINDOWS_PATH = re.compile(r'"(?:[A-Za-z]:\\[^"]*|[^"]*\\[^"]*\.\w{3,11}|(?:\.+|models)\\[^"]*)"')


def scalar_of(text: str) -> Any:
    """A number only where it would be written back the same, so that a coal named 007 keeps its name."""
    if text.lower() in ("", "~", "null"):
        return None
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if re.fullmatch(r"-?\d{1,15}(\.\d{1,17})?", text, re.ASCII):
        number = float(text) if "." in text else int(text)
        return number if repr(number) == text else text
    return text


class _Builder:
    """Turns the parser's events into data, and notes where each key stands."""

    def __init__(self, text: str, source: str, faults: Faults) -> None:
        self.text = text
        self.source = source
        self.faults = faults
        self.stream = iter(YAML(typ="safe", pure=True).parse(text))
        self.places: dict[Key, Place] = {}
        self.anchors: dict[str, tuple[Any, int]] = {}  # with the number of values in each
        self.values = 0

    def place(self, event: Any) -> Place:
        return Place(self.source, event.start_mark.line + 1, "line")

    def documents(self) -> list[Any]:
        nodes = (self.node(event, ()) for event in self.stream if isinstance(event, events.NodeEvent))
        return [node for node in nodes if node is not None]

    def node(self, event: Any, path: Key) -> Any:
        before, place = self.values, self.place(event)
        self.values += 1
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                raise InputError(Code.UNKNOWN, f"the alias *{event.anchor} has no finished anchor above it.", "", place)
            value, size = self.anchors[event.anchor]
            self.values += size
        elif event.tag and not event.tag.endswith(":str"):
            raise InputError(Code.UNSUPPORTED, f"tags such as '{event.tag}' are not supported.", "Remove it.", place)
        elif isinstance(event, events.ScalarEvent):
            value = self.scalar(event)
        elif len(path) >= MAX_DEPTH:
            raise InputError(Code.TOO_LARGE, f"nesting is over the limit of {MAX_DEPTH} levels.", "Flatten it.", place)
        elif isinstance(event, events.SequenceStartEvent):
            value = [self.node(item, (*path, number)) for number, item in enumerate(self.members())]
        else:
            value = self.mapping(path)
        if self.values > MAX_VALUES:
            raise InputError(Code.TOO_LARGE, f"aliases expand to over the limit of {MAX_VALUES:,} values.", "", place)
        if event.anchor and not isinstance(event, events.AliasEvent):
            self.anchors[event.anchor] = value, self.values - before
        return value

    def scalar(self, event: Any) -> Any:
        written = self.text[event.start_mark.index : event.end_mark.index]
        if event.style == '"' and not event.value.isprintable() and _WINDOWS_PATH.search(written):
            raise _backslashes(self.place(event))
        return event.value if event.style or event.tag else scalar_of(event.value)

    def members(self) -> Iterator[Any]:
        while not isinstance(event := next(self.stream), events.CollectionEndEvent):
            yield event

    def mapping(self, path: Key) -> dict[str, Any]:
        own: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for event in self.members():
            if not isinstance(event, events.ScalarEvent):
                raise InputError(Code.INVALID, "a key must be plain text.", "Put it in quotes.", self.place(event))
            key = event.value.strip()
            self.places.setdefault(fold((*path, key)), self.place(event))
            value = self.node(next(self.stream), (*path, key))
            parents = value if isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(parent, dict) for parent in parents):
                for parent in parents:
                    inherited = parent | inherited
            elif key in own:
                cause = f"the key `{key}` is repeated."
                self.faults.add(Code.CONFLICT, cause, "Keep one, or merge the two.", self.place(event))
            else:
                own[key] = value
        return inherited | own


def _backslashes(place: Place) -> InputError:
    cause = "in double quotes, YAML takes the backslashes of a Windows path for escapes."
    return InputError(Code.INVALID, cause, "Use single quotes, no quotes, or forward slashes.", place)


def _not_yaml(error: Exception, text: str, source: str) -> InputError:
    mark = getattr(error, "problem_mark", None)
    place = Place(source, mark.line + 1 if mark else None, "line")
    if mark and _WINDOWS_PATH.search(f"{text}\n".split("\n")[mark.line]):
        return _backslashes(place)
    cause = getattr(error, "problem", None) or str(error).splitlines()[0]
    remedy = "Check the indentation (spaces, not tabs), brackets and quotes."
    return InputError(Code.UNREADABLE, f"not valid YAML ({cause}).", remedy, place)


def fold(path: Key) -> Key:
    return tuple(str(part).casefold() for part in path)


def tidied(text: str) -> str:
    return "\n".join(re.split("\r\n?|\n", text)).replace("\xa0", " ").expandtabs(4)


def parse_yaml(text: str, source: str, faults: Faults) -> tuple[Any, dict[Key, Place]]:
    """The data, and the place of each folded key path."""
    if len(text) > MAX_BYTES:
        cause = f"over the limit of {MAX_BYTES >> 10} kB."
        raise InputError(Code.TOO_LARGE, cause, "Move tables to their own files.", Place(source))
    text = tidied(text)
    builder = _Builder(text, source, faults)
    try:
        documents = builder.documents()
    except InputError:
        raise
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        raise _not_yaml(error, text, source) from None
    if len(documents) > 1:
        raise InputError(Code.INVALID, "holds several YAML documents.", "Remove the `---` between them.", Place(source))
    return documents[0] if documents else None, builder.places


def dump_yaml(data: Any) -> str:
    writer, text = YAML(typ="safe", pure=True), io.StringIO()
    writer.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    writer.representer.ignore_aliases = lambda data: True
    writer.width, writer.allow_unicode = 110, True
    writer.dump(data, text)
    return text.getvalue()
