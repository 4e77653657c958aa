"""A scenario's own quantities, such as `na2o + 0.658 * k2o`. The text is parsed, and never run."""

import ast
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fuels.errors import Code, InputError
from fuels.ratio import Ratio
from optimizer.quantities import Mixed, Product, Quantity

MAX_LENGTH = 500
_FORMS = "Write a sum of properties times numbers, or one such sum over or times another."


@dataclass(frozen=True)
class _TwoFactors:
    first: Ratio
    second: Ratio


Term = float | Ratio | _TwoFactors


def _scaled(term: Term, factor: float) -> Term:
    if isinstance(term, _TwoFactors):
        return _TwoFactors(term.first.times(factor), term.second)
    return term.times(factor) if isinstance(term, Ratio) else term * factor


def _sum(left: Term, right: Term) -> Term:
    match left, right:
        case float(), float():
            return left + right
        case (Ratio() as ratio, float() as number) | (float() as number, Ratio() as ratio):
            return ratio.plus(number)
        case Ratio(), Ratio() if np.array_equal(left.bottom, right.bottom, equal_nan=True):
            return Ratio(left.top + right.top, left.bottom, left.needs | right.needs)
    raise InputError(Code.UNSUPPORTED, "adds terms that mix differently, such as an oxide and ash.", _FORMS)


def _product(left: Term, right: Term) -> Term:
    match left, right:
        case (float() as number, other) | (other, float() as number):
            return _scaled(other, number)
        case Ratio(), Ratio():
            # Where one's top is a multiple of the other's bottom, they cancel, as ash does against an oxide.
            for first, second in ((left, right), (right, left)):
                if np.array_equal(first.bottom, second.top, equal_nan=True):
                    return Ratio(first.top, second.bottom, left.needs | right.needs)
            return _TwoFactors(left, right)
    raise InputError(Code.UNSUPPORTED, "multiplies more than two factors.", _FORMS)


def _inverse(term: Term) -> Term:
    if isinstance(term, float) and term:
        return 1 / term
    if isinstance(term, Ratio) and not (term.top < 0).any():
        return Ratio(term.bottom, term.top, term.needs)
    raise InputError(Code.UNSUPPORTED, "divides by something that can be zero or negative, or by a product.", _FORMS)


def _term(node: ast.expr, ratio_of: Callable[[str], Ratio]) -> Term:
    match node:
        case ast.Constant(value=int() | float() as number) if abs(number) < 1e100:
            return float(number)
        case ast.Name(id=name):
            return ratio_of(name)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return _scaled(_term(operand, ratio_of), -1.0)
        case ast.BinOp(op=ast.Add() | ast.Sub() as sign):
            right = _term(node.right, ratio_of)
            return _sum(_term(node.left, ratio_of), _scaled(right, -1.0 if isinstance(sign, ast.Sub) else 1.0))
        case ast.BinOp(op=ast.Mult()):
            return _product(_term(node.left, ratio_of), _term(node.right, ratio_of))
        case ast.BinOp(op=ast.Div()):
            return _product(_term(node.left, ratio_of), _inverse(_term(node.right, ratio_of)))
    raise InputError(Code.INVALID, f"'{ast.unparse(node)}' is not a number, a property or + - * /.", _FORMS)


def defined(name: str, text: str, ratio_of: Callable[[str], Ratio]) -> Quantity:
    if len(text) > MAX_LENGTH:
        raise InputError(Code.TOO_LARGE, f"is over {MAX_LENGTH} characters.", "Shorten it.")
    try:
        tree = ast.parse(text.strip().replace("×", "*"), mode="eval")
    except SyntaxError, ValueError:
        raise InputError(Code.INVALID, f"'{text}' is not a formula.", "Write it like na2o + 0.658 * k2o.") from None
    match _term(tree.body, ratio_of):
        case Ratio() as ratio:
            return Mixed(name, "", ratio)
        case _TwoFactors(first, second):
            return Product(name, "", first, second)
    raise InputError(Code.INVALID, "names no property.", _FORMS)
