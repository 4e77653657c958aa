"""New data written into a YAML text, in which all else stays as it was typed.

A library's round trip would drop the comments around a removed key, and read a coal named 007 as a number.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML, events

from fuels.errors import Code, Faults, InputError
from scenarios.files.yaml_text import dump_yaml, parse_yaml, scalar_of, tidied

MAX_SPLICES = 300
FLOW_WIDTH = 80  # of a value that is written on one line
_PLAIN = re.compile(r"(?:[\w+(]|-\d|\.\./)[\w +\-()%./*°]*(?<! )")


@dataclass
class _Node:
    """Where a value stands in the text. A mapping's `members` are its keys and values in turn."""

    start: int
    end: int
    key: str = ""
    is_flow: bool = False
    members: list[_Node] = field(default_factory=list)

    @property
    def entries(self) -> dict[str, tuple[_Node, _Node]]:
        return {key.key: (key, value) for key, value in zip(self.members[::2], self.members[1::2], strict=True)}


def _flow(value: Any) -> str:
    """On one line. Text is quoted only where it has to be."""
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_flow(key)}: {_flow(own)}' for key, own in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flow, value))}]"
    is_plain = isinstance(value, str) and _PLAIN.fullmatch(value) and scalar_of(value) == value
    return value if is_plain else json.dumps(value, ensure_ascii=not str(value).isprintable())


def _entry(key: str, value: Any, indent: int | None) -> str:
    """`indent` is that of its mapping, and None within braces."""
    start = f"{_flow(key)}:"
    is_short = len(_flow(value)) <= FLOW_WIDTH and not (indent == 0 and isinstance(value, dict))
    if indent is None or is_short or not value or not isinstance(value, dict | list):
        return f"{start} {_flow(value)}"
    if isinstance(value, list):
        lines = [f"- {_flow(own)}" for own in value]
    else:
        lines = [_entry(inner, own, indent + 2) for inner, own in value.items()]
    return f"\n{' ' * (indent + 2)}".join([start, *lines])


class _Text:
    """A YAML text, with the place of each value and comment."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._scalars: list[range] = []
        self._last = 0
        self._stream = iter(YAML(typ="safe", pure=True).parse(text))
        self.root = self._node(next(own for own in self._stream if isinstance(own, events.NodeEvent)))

    def _node(self, event: Any) -> _Node:
        node = _Node(event.start_mark.index, event.end_mark.index)
        if isinstance(event, events.ScalarEvent):
            node.key = event.value.strip()
            if not event.value and not event.style:  # nothing follows the colon
                node.start = node.end = self._last + (self.text[self._last : self._last + 1] == ":")
            self._scalars.append(range(node.start, node.end))
        elif isinstance(event, events.CollectionStartEvent):
            node.is_flow = bool(event.flow_style)
            while not isinstance(member := next(self._stream), events.CollectionEndEvent):
                node.members.append(self._node(member))
            node.end = member.end_mark.index if node.is_flow else node.members[-1].end
        self._last = node.end
        return node

    def comments(self, start: int, end: int) -> list[str]:
        found: dict[int, str] = {}
        for mark in re.compile(r"(?<!\S)#").finditer(self.text, start, end):
            if not any(mark.start() in scalar for scalar in self._scalars):
                line_end = self._line_end(mark.start())
                found.setdefault(line_end, self.text[mark.start() : line_end])
        return list(found.values())

    def _line_start(self, at: int) -> int:
        return self.text.rfind("\n", 0, at) + 1

    def _line_end(self, at: int) -> int:
        return self.text.index("\n", at)

    def _spliced(self, start: int, end: int, new: str) -> str:
        """The comments within what is cut out move to the lines above."""
        line = self._line_start(start)
        indent = " " * (len(self.text[line:]) - len(self.text[line:].lstrip(" ")))
        kept = "".join(f"{indent}{comment}\n" for comment in self.comments(start, end))
        return self.text[:line] + kept + self.text[line:start] + new + self.text[end:]

    def _indent(self, mapping: _Node) -> int | None:
        return None if mapping.is_flow else mapping.members[0].start - self._line_start(mapping.members[0].start)

    def _added(self, mapping: _Node, key: str, value: Any) -> str:
        indent = self._indent(mapping)
        if indent is None:
            return self._spliced(mapping.members[-1].end, mapping.members[-1].end, f", {_entry(key, value, None)}")
        end = self._line_end(mapping.end - 1)
        return self._spliced(end, end, f"\n{' ' * indent}{_entry(key, value, indent)}")

    def _removed(self, mapping: _Node, name: str) -> str:
        key, value = mapping.entries[name]
        at, line = mapping.members.index(key), self._line_start(key.start)
        if not mapping.is_flow and not self.text[line : key.start].strip():
            return self._spliced(line, self._line_end(value.end - 1) + 1, "")
        if at + 2 < len(mapping.members):
            return self._spliced(key.start, mapping.members[at + 2].start, "")
        return self._spliced(mapping.members[at - 1].end, value.end, "")

    def nearer(self, node: _Node, old: Any, new: Any) -> str | None:
        """The text with the first difference mended, or None if the whole value has to be written anew."""
        if not node.members or not new or type(old) is not type(new):
            return None
        if isinstance(new, list):
            if len(old) != len(new):
                return None
            member, before, after = next(own for own in zip(node.members, old, new, strict=True) if own[1] != own[2])
            return self.nearer(member, before, after) or self._spliced(member.start, member.end, _flow(after))
        for name in (name for name in new if name not in old or old[name] != new[name]):
            if name not in node.entries:
                return self._added(node, name, new[name])
            key, value = node.entries[name]
            return self.nearer(value, old[name], new[name]) or self._spliced(
                key.start, value.end, _entry(name, new[name], self._indent(node))
            )
        gone = next(name for name in old if name not in new)
        return self._removed(node, gone) if gone in node.entries else None


def _data(text: str) -> Any:
    return parse_yaml(text, "", Faults())[0]


def _spliced_to(text: str, wanted: Any) -> str | None:
    with suppress(InputError):  # an anchor was removed that an alias still needs
        for _ in range(MAX_SPLICES):
            if (held := _data(text)) == wanted:
                return text
            own = _Text(text)
            if (nearer := own.nearer(own.root, held, wanted)) is None:
                break
            text = nearer
    return None


def _written_afresh(comments: list[str], wanted: Any) -> str:
    lines = [*comments, *([_entry(key, value, 0) for key, value in wanted.items()] or ["{}"])]
    text = "".join(f"{line}\n" for line in lines)
    if _data(text) != wanted:
        raise InputError(Code.UNWRITABLE, "A value cannot be written in a scenario file.", "Remove any odd characters.")
    return text


def rewritten(text: str, data: dict[str, Any]) -> str:
    """The text, changed only where it does not hold `data`. Every comment is kept."""
    newline = "\r\n" if "\r\n" in text else "\n"
    text, wanted = tidied(text).rstrip("\n") + "\n", _data(dump_yaml(data))
    if _data(text) is None:
        new = _written_afresh([line for line in text.splitlines() if line.lstrip().startswith("#")], wanted)
    else:
        new = _spliced_to(text, wanted) or _written_afresh(_Text(text).comments(0, len(text)), wanted)
    return new.replace("\n", newline)
