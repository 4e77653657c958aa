"""YAML text to plain data, with each key's line, within limits on size and nesting."""

import io
import re
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML, YAMLError, events

from fuels.errors import InputError, Problems

Key = tuple[str | int, ...]
MAX_BYTES = 256 << 10
MAX_DEPTH = 20
MAX_VALUES = 100_000  # with every alias written out


def _scalar(text: str) -> Any:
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
    def __init__(self, stream: Iterator[Any], source: str, problems: Problems) -> None:
        self.stream, self.source, self.problems = stream, source, problems
        self.places: dict[Key, str] = {}
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.values = 0

    def place(self, event: Any) -> str:
        return f"{self.source} line {event.start_mark.line + 1}"

    def node(self, event: Any, path: Key) -> Any:
        before = self.values
        self.values += 1
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                raise InputError(f"{self.place(event)}: the alias *{event.anchor} has no finished anchor above it.")
            value, size = self.anchors[event.anchor]
            self.values += size
        elif event.tag and not event.tag.endswith(":str"):
            raise InputError(f"{self.place(event)}: tags such as '{event.tag}' are not supported. Remove it.")
        elif isinstance(event, events.ScalarEvent):
            value = event.value if event.style or event.tag else _scalar(event.value)
        elif len(path) >= MAX_DEPTH:
            raise InputError(f"{self.place(event)}: nesting is over the limit of {MAX_DEPTH} levels. Flatten it.")
        elif isinstance(event, events.SequenceStartEvent):
            value = [self.node(item, (*path, number)) for number, item in enumerate(self.members())]
        else:
            value = self.mapping(path)
        if self.values > MAX_VALUES:
            raise InputError(f"{self.place(event)}: aliases expand to over the limit of {MAX_VALUES:,} values.")
        if event.anchor and not isinstance(event, events.AliasEvent):
            self.anchors[event.anchor] = value, self.values - before
        return value

    def members(self) -> Iterator[Any]:
        while not isinstance(event := next(self.stream), events.CollectionEndEvent):
            yield event

    def mapping(self, path: Key) -> dict[str, Any]:
        own, inherited = dict[str, Any](), dict[str, Any]()
        for event in self.members():
            if not isinstance(event, events.ScalarEvent):
                raise InputError(f"{self.place(event)}: a key must be plain text. Put it in quotes.")
            key = event.value.strip()
            self.places.setdefault(fold((*path, key)), self.place(event))
            value = self.node(next(self.stream), (*path, key))
            if key == "<<" and all(isinstance(part, dict) for part in (value if isinstance(value, list) else [value])):
                for part in value if isinstance(value, list) else [value]:
                    inherited = part | inherited
            elif key in own:
                self.problems.append(f"{self.place(event)}: the key `{key}` is repeated. Keep one, or merge the two.")
            else:
                own[key] = value
        return inherited | own


def fold(path: Key) -> Key:
    return tuple(str(part).casefold() for part in path)


def parse_yaml(text: str, source: str, problems: Problems) -> tuple[Any, dict[Key, str]]:
    """The data, and "file line N" for each folded key path."""
    if len(text) > MAX_BYTES:
        raise InputError(f"{source}: over the limit of {MAX_BYTES >> 10} kB. Move tables to their own files.")
    stream = iter(YAML(typ="safe", pure=True).parse(text.replace("\xa0", " ").expandtabs(4)))
    builder, documents = _Builder(stream, source, problems), []
    try:
        for event in stream:
            if isinstance(event, events.NodeEvent) and (document := builder.node(event, ())) is not None:
                documents.append(document)
    except (YAMLError, AssertionError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        mark = getattr(error, "problem_mark", None)
        where = f"{source} line {mark.line + 1}" if mark else source
        cause = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise InputError(
            f"{where}: not valid YAML ({cause}). Check the indentation (spaces, not tabs), brackets and quotes."
        ) from None
    if len(documents) > 1:
        raise InputError(f"{source}: holds several YAML documents. Remove the `---` between them.")
    return documents[0] if documents else None, builder.places


def dump_yaml(data: Any) -> str:
    writer, text = YAML(typ="safe", pure=True), io.StringIO()
    writer.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    writer.representer.ignore_aliases = lambda data: True
    writer.width, writer.allow_unicode = 110, True
    writer.dump(data, text)
    return text.getvalue()
