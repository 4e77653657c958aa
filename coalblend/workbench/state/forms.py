"""A control for every key of the schema, as a tree that the screen draws."""

import types
import typing
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from coalblend.wording.hints import hint_of
from coalblend.wording.settings import control_titles
from coalblend.workbench.state.choices import Choices, Options
from coalblend.workbench.state.inputs import RECORDS
from fuels.errors import Key
from scenarios.files.editing import value_at
from scenarios.files.layers import Layer
from scenarios.files.parts import listed
from scenarios.files.schema import Override, Scenario
from scenarios.files.tables import TableSpec
from scenarios.files.yaml_text import scalar_of

Kind = Literal["text", "figures", "flag", "choice", "names"]
PYTHON_ONLY = ("function", "module")
# What few plants need is folded away, by the key above it.
_RARELY_SET = {
    "models": ("file", "inputs", "unit", "check", "trees", "anchor", "extrapolate", "reference_temperature"),
    "coals": ("encoding", "decimal", "dates", "rows"),
    **dict.fromkeys(
        ("deliveries", "heat", *RECORDS), ("sheet", "range", "encoding", "decimal", "dates", "rows", "columns")
    ),
}
_OFTEN_OVERRIDDEN = ("on", "from", "to", "shift", "boiler_name", "heat")


@dataclass(frozen=True)
class Field:
    """One setting. `default` is what stands while it is empty."""

    key: Key
    title: str
    kind: Kind
    value: Any
    default: str = ""
    hint: str = ""
    options: Options = field(default_factory=dict)

    @property
    def text(self) -> str:
        return _text_of(self.value)

    def parsed(self, entered: Any) -> Any:
        """What a control gives, as a scenario holds it. None removes the key."""
        if self.kind == "flag":
            return bool(entered)
        if self.kind == "names":
            return list(entered or ()) or None
        text = str(entered or "").strip()
        if self.kind == "choice" or not text:
            return text or None
        return figures_of(text) if self.kind == "figures" else scalar_of(text)


@dataclass(frozen=True)
class Group:
    """Settings that belong together. With `names`, the user can add an entry by name, and with `grows`, by number."""

    key: Key
    title: str
    members: list[Field | Group]
    hint: str = ""
    names: Options | None = None
    grows: bool = False
    is_folded: bool = False
    is_removable: bool = False

    @property
    def fields(self) -> list[Field]:
        return [own for member in self.members for own in ([member] if isinstance(member, Field) else member.fields)]


def _text_of(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_text_of(own)}" for key, own in value.items())
    if isinstance(value, list):
        return "; ".join(map(_text_of, value))
    return "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)


def figures_of(text: str) -> Any:
    """One figure, several, or several with names, as in "300 MW: 8.4; 600 MW: 7.8"."""
    parts = [part.strip() for part in text.replace(", ", ";").split(";") if part.strip()]
    if parts and all(":" in part for part in parts):
        return {name.strip(): scalar_of(own.strip()) for name, _, own in (part.partition(":") for part in parts)}
    return scalar_of(parts[0]) if len(parts) == 1 else list(map(scalar_of, parts)) or None


def _forms(annotation: Any) -> list[Any]:
    """The types that a key may have, less None."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        return _forms(arguments[0])
    if origin in (typing.Union, types.UnionType):
        return [form for own in arguments for form in _forms(own)]
    return [] if annotation is type(None) else [annotation]


def _is_part(form: Any) -> bool:
    return isinstance(form, type) and issubclass(form, BaseModel)


class Forms:
    """`opened` are entries that the user has added, and has not yet given a value."""

    def __init__(self, settings: Layer, choices: Choices, opened: Collection[Key] = ()) -> None:
        self.settings = settings
        self.choices = choices
        self.opened = opened

    def of(self, *key: str) -> Field | Group:
        """For a key at the top of a scenario, or one within it."""
        info = Scenario.model_fields[key[0]]
        annotation = info.annotation
        if key[0] == "coals" and not isinstance(self.settings.get("coals"), list):
            annotation = typing.get_args(annotation)[0]
        control = self._control(key[:1], annotation, info)
        for length in range(2, len(key) + 1):
            assert isinstance(control, Group)
            control = next(own for own in control.members if own.key == key[:length])
        return control

    def _control(self, key: Key, annotation: Any, info: FieldInfo | None = None) -> Field | Group:
        forms = _forms(annotation)
        form, value = forms[0], value_at(self.settings, key)
        origin, arguments = typing.get_origin(form), typing.get_args(form)
        if _is_part(form) and key[-2:-1] != ("columns",):
            return self._part(key, form)
        if origin is dict and len(forms) == 1:
            return self._entries(key, arguments, value if isinstance(value, dict) else {})
        if origin is list and len(forms) == 1 and _forms(arguments[0])[0] not in (str, float):
            return self._items(key, arguments[0], value if isinstance(value, list) else [value] if value else [])
        return self._field(key, forms, value, info)

    def _field(self, key: Key, forms: list[Any], value: Any, info: FieldInfo | None) -> Field:
        form, options = forms[0], self.choices.values(key)
        is_inherited = key[:2] in (("schedule", "periods"), ("schedule", "boilers"))
        default = None if info is None or info.is_required() else info.get_default(call_default_factory=True)
        kind: Kind = "text" if options is None else "choice"
        if form is bool:
            kind, value = "flag", bool(default) if value is None else str(value).lower() in ("true", "yes", "on", "1")
        elif typing.get_origin(form) is Literal:
            kind, options = "choice", {own: own for own in typing.get_args(form)}
        elif typing.get_args(form) == (str,):
            kind, value = "names", [str(own) for own in listed(value) if own is not None]
        elif typing.get_origin(form) is list or key[-1] == "turbine_heat_rate":
            kind = "figures"
        elif key[-2:-1] == ("columns",) and isinstance(value, dict):
            value = " ".join(str(own) for own in value.values())
        usual = "" if is_inherited or not default else _text_of(default)
        return Field(key, control_titles(key)[-1], kind, value, usual, hint_of(key), options or {})

    def _part(self, key: Key, part: type[BaseModel]) -> Group:
        """An override shows first which periods it is for."""
        infos: Mapping[str, FieldInfo] = {own.alias or name: own for name, own in part.model_fields.items()}
        names = [name for name in infos if name not in PYTHON_ONLY]
        if issubclass(part, Override):
            rare = [name for name in names if name not in _OFTEN_OVERRIDDEN]
        else:
            above = (own for step in key[-2:] for own in _RARELY_SET.get(str(step), ()))
            rare = [name for name in dict.fromkeys(above) if name in names]
        controls = {name: self._control((*key, name), infos[name].annotation, infos[name]) for name in names}
        chosen = value_at(self.settings, (*key, "boiler"))
        if "boiler_name" in names and isinstance(chosen, str | int):  # a period's `boiler` may hold the name
            controls["boiler_name"] = Field((*key, "boiler"), controls["boiler_name"].title, "text", chosen)
            rare.remove("boiler")
            del controls["boiler"]
        members = [own for name, own in controls.items() if name not in rare]
        members.sort(key=lambda own: isinstance(own, Group))
        if rare:
            folded = sorted((controls[name] for name in rare), key=lambda own: isinstance(own, Group))
            members.append(Group((*key, "…"), "More", folded, is_folded=True))
        is_set = value_at(self.settings, key) is not None or key in self.opened
        is_removable = is_set and key[-1] not in ("coals", "blend", "heat", "solver")
        return Group(key, control_titles(key)[-1], members, hint_of(key), is_removable=is_removable)

    def _entry(self, key: Key, annotation: Any) -> Group:
        control = self._control(key, annotation)
        if isinstance(control, Field):
            return Group(key, "", [control], is_removable=True)
        return replace(control, title=self.choices.title(key) or control.title, hint="", is_removable=True)

    def _entries(self, key: Key, arguments: tuple[Any, ...], held: Layer) -> Group:
        names = dict.fromkeys([*held, *(str(own[-1]) for own in self.opened if own[:-1] == key)])
        offered = {own: own.upper() for own in typing.get_args(arguments[0])} or self.choices.names(key)
        members: list[Field | Group] = [self._entry((*key, name), arguments[1]) for name in names]
        unused = {name: title for name, title in offered.items() if name not in names}
        return Group(key, control_titles(key)[-1], members, hint_of(key), names=unused)

    def _items(self, key: Key, annotation: Any, held: list[Any]) -> Group:
        count = len(held) + ((*key, len(held)) in self.opened or (key in self.opened and not held))
        members: list[Field | Group] = [self._entry((*key, at), annotation) for at in range(count)]
        return Group(key, control_titles(key)[-1], members, hint_of(key), grows=key != ("coals",))

    def settings_page(self) -> list[Group]:
        """Every key that has no place on another page."""
        sections = {
            "Aim and load": ("minimize", "maximize", "heat_basis", "load", "peak_load"),
            "Confidence and errors": ("confidence", "risk"),
        }
        elsewhere = {"coals", "adjust", "add", "limits", "heat", "schedule", "objectives"}
        placed = elsewhere.union(*sections.values())
        groups = [Group((title,), title, [self.of(key) for key in keys]) for title, keys in sections.items()]
        for key in (key for key in Scenario.model_fields if key not in placed):
            own = self.of(key)
            groups.append(own if isinstance(own, Group) else Group((own.title,), own.title, [own]))
        return groups

    def sweepable(self) -> list[str]:
        """As dotted keys: every figure that is typed, and each coal's price."""
        groups = [Group((), "", self.side_panel()), *self.settings_page()]
        keys = [own.key for group in groups for own in group.fields if own.kind == "text"]
        keys += [("adjust", coal, "price") for coal in self.choices.names(("adjust",))]
        return [".".join(map(str, key)) for key in keys if all(isinstance(step, str) for step in key)]

    def side_panel(self) -> list[Field | Group]:
        return [self.of("heat", "amount"), self.of("heat", "heat_rate"), self.of("limits")]

    def review_page(self) -> list[Group]:
        return [self._part((name,), TableSpec) for name in RECORDS]

    def yard_page(self) -> list[Field | Group]:
        return [self.of(key) for key in ("adjust", "add", "coals")]
