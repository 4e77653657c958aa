"""The parts of Pyomo that the models use."""

import sys
from collections.abc import Iterable
from typing import Any

import scipy

# If Pyomo finds SciPy loaded, it imports scipy.stats, which nothing here uses and which takes a
# quarter of a whole `coalblend plan`. Out of its sight, it waits until someone asks for it.
del sys.modules["scipy"]
try:
    import pyomo.common.dependencies  # noqa: F401
finally:
    sys.modules["scipy"] = scipy

from pyomo.core import (
    Binary,
    ConcreteModel,
    Constraint,
    ConstraintList,
    NonNegativeIntegers,
    NonNegativeReals,
    Var,
    VarList,
)
from pyomo.core.expr.numeric_expr import LinearExpression, MonomialTermExpression
from pyomo.repn.standard_repn import generate_standard_repn

__all__ = [
    "Binary", "ConcreteModel", "Constraint", "ConstraintList", "NonNegativeIntegers", "NonNegativeReals",
    "Var", "VarList", "dot", "generate_standard_repn",
]  # fmt: skip


def dot(weights: Iterable[float], variables: Iterable[Any]) -> Any:
    pairs = zip(weights, variables, strict=True)
    return LinearExpression([MonomialTermExpression((float(w), variable)) for w, variable in pairs if w])
