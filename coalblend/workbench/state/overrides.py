"""Values that were typed over a sheet's, and whether they were meant for the sheet as it is now."""

import json
from dataclasses import dataclass
from typing import Any

from coalblend.workbench.state.inputs import Inputs
from coalblend.workbench.state.memory import Memory
from fuels.errors import Key
from fuels.words import name_key
from scenarios.files.layers import leaves
from scenarios.formulation.adjustments import EXTRA_MOISTURE


@dataclass(frozen=True)
class Override:
    """A value that stands in place of the sheet's, in the base or in a case. `coal` may be a group."""

    case: str | None
    coal: str
    name: str
    value: Any

    @property
    def key(self) -> Key:
        return "adjust", self.coal, self.name

    @property
    def identity(self) -> str:
        return json.dumps([self.case, name_key(self.coal), self.name])


def overrides(inputs: Inputs) -> list[Override]:
    """Those of the base and of the open case. A change by percent follows the sheet, and is none."""
    found = []
    for case in dict.fromkeys((None, inputs.case)):
        for key, value in leaves({"adjust": inputs.own(case).get("adjust")}):
            is_relative = str(value).lstrip().startswith(("+", "-")) or key[-1] == EXTRA_MOISTURE
            if len(key) == 3 and value is not None and not is_relative:
                found.append(Override(case, str(key[1]), str(key[2]), value))
    return found


def _sheet(inputs: Inputs) -> str:
    return json.dumps([inputs.settings.get("coals"), list(map(inputs.plant.digest, inputs.sheets))], sort_keys=True)


def _note(memory: Memory, inputs: Inputs, chosen: list[Override], sheet: str) -> None:
    if chosen:
        with memory.changing_work(inputs.scenario) as work:
            work.confirmed |= {own.identity: sheet for own in chosen}


def confirm(memory: Memory, inputs: Inputs, chosen: list[Override]) -> None:
    _note(memory, inputs, chosen, _sheet(inputs))


def doubt_all(memory: Memory, inputs: Inputs) -> None:
    _note(memory, inputs, overrides(inputs), "")


def in_doubt(memory: Memory, inputs: Inputs) -> list[Override]:
    """Those that were typed over another sheet. One that was written in the file is taken to be for today's."""
    confirmed, found = memory.work(inputs.scenario).confirmed, overrides(inputs)
    confirm(memory, inputs, [own for own in found if own.identity not in confirmed])
    sheet = _sheet(inputs)
    return [own for own in found if confirmed.get(own.identity, sheet) != sheet]
