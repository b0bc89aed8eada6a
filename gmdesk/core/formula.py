"""Formulas over columns: arithmetic and logic, and nothing else.

Python's parser builds the tree, and this module walks it. Nothing is ever compiled or executed.
Truth is 1, 0 or NaN, so that a missing value makes a condition unknown rather than false.
"""

import ast
import re
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.groups import Groups
from gmdesk.core.limits import MAX_FORMULA_DEPTH, MAX_FORMULA_LENGTH
from gmdesk.core.sheet import Sheet
from gmdesk.core.spelling import UNKNOWN, spell
from gmdesk.core.words import listing, quoted, suggestion

Value = Floats | Groups | str
Lookup = Callable[[str], Floats | Groups]

_TOKEN = re.compile(
    r"""(?P<text>'[^']*'|"[^"]*"|[‘’][^‘’]*[‘’]|[“”„][^“”]*[“”])
      | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
      | (?P<function>[^\W\d]\w*(?=\s*\())
      | (?P<name>`[^`]+`|[^\W\d][\w.]*)
      | (?P<sign><>|\*\*|[<>!=]=|&&?|\|\|?|\S)""",
    re.VERBOSE,
)
_SIGNS = {"^": "**", "=": "==", "<>": "!=", "&": "and", "&&": "and", "|": "or", "||": "or", "!": "not", "−": "-"}
_WORDS = ("and", "or", "not", "in", "if", "else")
_ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide,
    ast.Pow: np.power, ast.Mod: np.mod, ast.USub: np.negative, ast.UAdd: np.positive,
}  # fmt: skip
_COMPARISONS: dict[type, Callable[..., Any]] = {
    ast.Eq: np.equal, ast.NotEq: np.not_equal, ast.Lt: np.less,
    ast.LtE: np.less_equal, ast.Gt: np.greater, ast.GtE: np.greater_equal,
}  # fmt: skip
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": np.abs, "sqrt": np.sqrt, "exp": np.exp, "ln": np.log, "log": np.log, "log10": np.log10,
    "log2": np.log2, "sin": np.sin, "cos": np.cos, "tan": np.tan, "asin": np.arcsin, "acos": np.arccos,
    "atan": np.arctan, "degrees": np.degrees, "radians": np.radians, "floor": np.floor, "ceil": np.ceil,
    "round": lambda x: np.sign(x) * np.floor(np.abs(x) + 0.5),
}  # fmt: skip
_ROW_FUNCTIONS: dict[str, Callable[..., Any]] = {"min": np.min, "max": np.max, "mean": np.mean, "sum": np.sum}


class Formula:
    def __init__(self, text: str, check_groups: bool = True) -> None:
        """`check_groups` takes a group that no row has for a typing error."""
        self._check_groups = check_groups
        if len(text) > MAX_FORMULA_LENGTH:
            raise InputError(f"A formula may have at most {MAX_FORMULA_LENGTH:,} characters.")
        self.text = text
        self._names: list[str] = []
        self._texts: list[str] = []
        source = " ".join(self._translate(token) for token in _TOKEN.finditer(text))
        try:
            self._tree = ast.parse(source, mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise self._error("is incomplete, or has brackets or quotes that do not match") from None

    @property
    def names(self) -> tuple[str, ...]:
        """The columns or parameters that it mentions."""
        return tuple(dict.fromkeys(self._names))

    def renamed(self, names: Mapping[str, str]) -> str:
        def rename(token: re.Match[str]) -> str:
            old = token[0].strip("`")
            return mention(names[old]) if token["name"] and old in names else token[0]

        return _TOKEN.sub(rename, self.text)

    def on(self, sheet: Sheet) -> Floats:
        """The value for each row of the sheet; NaN where it is missing or undefined."""

        def lookup(name: str) -> Floats | Groups:
            if sheet.size_of(name) or sheet.column(name).kind == "number":
                return sheet.numbers(name)
            return sheet.column(name).groups

        values = np.broadcast_to(self.evaluate(lookup), len(sheet))
        return np.where(np.isfinite(values), values, np.nan)

    def evaluate(self, lookup: Lookup) -> Floats:
        with np.errstate(all="ignore"):
            return self._number(self._tree, lookup, 0)

    def _translate(self, token: re.Match[str]) -> str:
        # Users' names and texts become placeholders, so that Python's own rules never apply to them.
        word = token[0]
        if word.lower() in _WORDS:
            return word.lower()
        if token["text"]:
            self._texts.append(word[1:-1])
            return f"t{len(self._texts) - 1}"
        if token["name"]:
            self._names.append(word.strip("`"))
            return f"n{len(self._names) - 1}"
        if token["number"]:
            return repr(min(float(word), 1e308))
        if token["function"]:
            if word.lower() not in (known := [*FUNCTIONS, *_ROW_FUNCTIONS, "missing"]):
                raise self._error(f"uses the unknown function {quoted(word)}; there are {listing(known, 30)}")
            return word.lower()
        if word not in _SIGNS and word not in ("**", "<=", ">=", "==", "!=") and word not in "+-*/%()[],<>":
            raise self._error(f"has a stray {word}")
        return _SIGNS.get(word, word)

    def _error(self, fault: str) -> InputError:
        return InputError(f"The formula {quoted(self.text, 60)} {fault}.")

    def _number(self, node: ast.expr, lookup: Lookup, depth: int) -> Floats:
        value = self._value(node, lookup, depth)
        if isinstance(value, str | Groups):
            what = quoted(value) if isinstance(value, str) else f"the column {quoted(value.name)}"
            raise self._error(f"needs a number where it has {what}, which is text")
        return value

    def _value(self, node: ast.expr, lookup: Lookup, depth: int) -> Value:
        if depth > MAX_FORMULA_DEPTH:
            raise self._error(f"is nested more than {MAX_FORMULA_DEPTH} deep")

        def number(child: ast.expr) -> Floats:
            return self._number(child, lookup, depth + 1)

        def value(child: ast.expr) -> Value:
            return self._value(child, lookup, depth + 1)

        result: Any
        match node:
            case ast.Constant(value=float() as constant):
                result = constant
            case ast.Name(id=name) if name[1:].isdigit():
                return self._texts[int(name[1:])] if name[0] == "t" else lookup(self._names[int(name[1:])])
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                result = 1 - _truth(number(operand))
            case ast.UnaryOp(op=op, operand=operand) if type(op) in _ARITHMETIC:
                result = _ARITHMETIC[type(op)](number(operand))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
                result = _ARITHMETIC[type(op)](number(left), number(right))
            case ast.BoolOp(op=op, values=parts):
                result = reduce(_both if isinstance(op, ast.And) else _either, map(_truth, map(number, parts)))
            case ast.Compare(left=left, ops=[ast.In() | ast.NotIn() as op], comparators=[among]):
                options = among.elts if isinstance(among, ast.Tuple | ast.List) else [among]
                tests = (self._compare(value(left), ast.Eq(), value(option)) for option in options)
                found = reduce(_either, tests, np.zeros(()))
                result = found if isinstance(op, ast.In) else 1 - found
            case ast.Compare(left=left, ops=ops, comparators=rest):
                sides = [value(side) for side in (left, *rest)]
                result = reduce(_both, map(self._compare, sides, ops, sides[1:]))
            case ast.IfExp(test=test, body=body, orelse=orelse):
                truth = number(test)
                result = np.where(np.isnan(truth), np.nan, np.where(truth, number(body), number(orelse)))
            case ast.Call(func=ast.Name(id="missing"), args=[argument], keywords=[]):
                found_in = value(argument)
                result = found_in.codes < 0 if isinstance(found_in, Groups) else np.isnan(number(argument))
            case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]) if name in FUNCTIONS:
                result = FUNCTIONS[name](number(argument))
            case ast.Call(func=ast.Name(id=name), args=[_, _, *_] as many, keywords=[]) if name in _ROW_FUNCTIONS:
                result = _ROW_FUNCTIONS[name](np.broadcast_arrays(*map(number, many)), axis=0)
            case ast.Call(func=ast.Name(id=name)) if not name[1:].isdigit():
                wanted = "two or more values from one row" if name in _ROW_FUNCTIONS else "one value"
                raise self._error(f"must give {name} {wanted}")
            case ast.Tuple():
                raise self._error("has a stray comma; in formulas decimals are written with a point")
            case _:
                raise self._error("may only do arithmetic and logic on columns")
        return np.asarray(result, dtype=float)

    def _compare(self, left: Value, op: ast.cmpop, right: Value) -> Floats:
        if type(op) not in _COMPARISONS:
            raise self._error("has a comparison that cannot be chained")
        compare = _COMPARISONS[type(op)]
        if not isinstance(left, str | Groups) and not isinstance(right, str | Groups):
            return np.where(np.isnan(left) | np.isnan(right), np.nan, compare(left, right))
        groups, other = (left, right) if isinstance(left, Groups) else (right, left)
        if not isinstance(groups, Groups) or not isinstance(op, ast.Eq | ast.NotEq):
            raise self._error("may compare text only with a column of text, by == or !=")
        if isinstance(other, Groups):
            same = compare(np.array(groups.labels(), object), np.array(other.labels(), object))
            return np.where((groups.codes < 0) | (other.codes < 0), np.nan, same)
        if not isinstance(other, str):
            if other.ndim:
                raise self._error(f"compares the text of {quoted(groups.name)} with numbers")
            other = spell(float(other))
        if other in UNKNOWN:
            return np.asarray(compare(groups.codes < 0, True), dtype=float)
        if other not in groups.names and self._check_groups:
            raise InputError(f"No row has {quoted(other)} in {quoted(groups.name)}; {suggestion(other, groups.names)}")
        return np.where(groups.codes < 0, np.nan, compare(groups.codes, [*groups.names, other].index(other)))


def mention(name: str) -> str:
    """A column's name as a formula must spell it."""
    return name if re.fullmatch(r"[^\W\d][\w.]*", name) and name.lower() not in _WORDS else f"`{name}`"


def _truth(values: Floats) -> Floats:
    return np.sign(np.abs(values))


def _both(a: Floats, b: Floats) -> Floats:
    return np.where((a == 0) | (b == 0), 0.0, a * b)


def _either(a: Floats, b: Floats) -> Floats:
    return np.where((a == 1) | (b == 1), 1.0, a + b)
