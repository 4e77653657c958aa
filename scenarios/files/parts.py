"""The base of every part of a scenario, and the kinds of value that its keys take."""

import math
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from fuels.errors import Code, InputError, Key
from fuels.units import parse_measure, split_measure
from fuels.words import name_key


class Part(BaseModel):
    """A mapping of a scenario file. It knows which of its keys were written, so it can override another."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True)

    def overridden_by(self, other: Part) -> Self:
        """Mappings merge, and anything else replaces."""
        names = other.model_fields_set & type(self).model_fields.keys()
        return self.model_copy(update={name: _merged(getattr(self, name), getattr(other, name)) for name in names})

    def without(self, path: Key) -> Self:
        """With one entry removed, or back at its default."""
        name = str(path[0])
        if name not in type(self).model_fields:
            return self
        default = type(self).model_fields[name].get_default(call_default_factory=True)
        return self.model_copy(update={name: _without(getattr(self, name), path[1:]) if path[1:] else default})


def _merged(base: Any, change: Any) -> Any:
    if isinstance(base, Part) and isinstance(change, Part):
        return base.overridden_by(change)
    if not (isinstance(base, dict) and isinstance(change, dict)):
        return change
    spelled = {name_key(key): key for key in base}
    changes = {spelled.get(name_key(key), key): value for key, value in change.items()}
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}


def _without(base: Any, path: Key) -> Any:
    if isinstance(base, Part):
        return base.without(path)
    if not isinstance(base, dict):
        return base
    own = [key for key in base if name_key(key) == name_key(str(path[0]))]
    if path[1:]:
        return base | {key: _without(base[key], path[1:]) for key in own}
    return {key: value for key, value in base.items() if key not in own}


def _number_with_words(value: Any) -> Any:
    is_text_or_number = isinstance(value, str | int | float) and not isinstance(value, bool)
    if not is_text_or_number or not math.isfinite(split_measure(value)[0]):
        raise ValueError("must be a number, with a unit if you like")
    return value


def _measure(value: Any) -> Any:
    parse_measure(_number_with_words(value))
    return value


def percent(value: Any) -> float:
    number, unit = parse_measure(_number_with_words(value))
    if unit.text not in ("", "%"):
        raise ValueError("must be in percent")
    return number


def _clear_percent(value: Any) -> float:
    if 0 < percent(value) < 1 and "%" not in str(value):
        raise ValueError(f"{value} could be a fraction or a percentage. Write {percent(value) * 100:g}% or {value}%")
    return percent(value)


def parse_confidence(value: Any) -> float | None:
    if lower(value) == "nominal":
        return None
    level = percent(value) / (100 if "%" in str(value) else 1)
    if not 0.5 <= level < 1:
        cause = "the confidence must be at least 0.5 and under 1, such as 0.9, or `nominal`."
        raise InputError(Code.INVALID, cause)
    return level


def lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def short_for(key: str) -> BeforeValidator:
    return BeforeValidator(lambda value: value if isinstance(value, dict) else {key: value})


def check_order(low: float | None, high: float | None) -> None:
    if low is not None and high is not None and low > high:
        raise ValueError("the minimum is above the maximum. Swap or correct them")


Lower = BeforeValidator(lower)
Measure = Annotated[Any, AfterValidator(_measure)]
Qualified = Annotated[Any, AfterValidator(_number_with_words)]  # its words are read once it is known what it measures
Percent = Annotated[float, BeforeValidator(percent), Field(ge=0, le=100)]
ClearPercent = Annotated[float, BeforeValidator(_clear_percent), Field(ge=0, le=100)]
Confidence = Annotated[float | None, BeforeValidator(parse_confidence)]
Count = Annotated[int, Field(ge=0, le=1_000_000)]
Names = Annotated[list[str], BeforeValidator(listed)]
