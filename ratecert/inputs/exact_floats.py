"""Makes a twin of a user's function, for tracing, in which 0.1 is a tenth and k/(k + 3) is a fraction.

Its source is compiled again with each operand made exact. The function that runs is the user's own, unchanged.
"""

import ast
import linecache
import math
import operator
import warnings
from collections.abc import Callable, Iterator
from fractions import Fraction
from numbers import Real
from types import CodeType, FunctionType
from typing import Any, Self

from ratecert.certificates.core.forms import Symbolic
from ratecert.certificates.format.rationals import bits, is_number, parse_rational
from ratecert.certificates.methods.symbols import number
from ratecert.solvers.arrays.batches import as_plain

# A number that outgrows this is rounded as a double would be.
MAX_BITS = 1000
LIFT, TYPED, ROOTED = "_ratecert_lift", "_ratecert_typed", "_ratecert_rooted"


class Exact(float):
    """An exact number is a float to `math` and NumPy, and a fraction to arithmetic."""

    exact: Fraction

    def __new__(cls, value: Fraction) -> Self:
        self = super().__new__(cls, value)
        self.exact = value if bits(value) <= MAX_BITS else Fraction(float.__repr__(self))
        return self


class Whole(int):
    """A whole number is an integer whose quotients are exact."""


def lift(value: Any) -> Any:
    if isinstance(value, Exact | bool) or not isinstance(value, Real) or not math.isfinite(value):
        return value
    return Whole(value) if isinstance(value, int) else Exact(number(value))


def _exactly(operation: Callable[[Any, Any], Any], reflected: bool) -> Callable[[Any, Any], Any]:
    def apply(self: Any, other: Any) -> Any:
        if not isinstance(other, Real):
            return NotImplemented
        left, right = (other, self) if reflected else (self, other)
        if not math.isfinite(other) or (operation is operator.pow and abs(float(right)) > MAX_BITS):
            return lift(operation(float(left), float(right)))
        result = operation(number(left), number(right))
        whole = isinstance(left, int) and isinstance(right, int) and operation is not operator.truediv
        return lift(int(result) if whole and result.denominator == 1 else result)

    return apply


for _kind in Exact, Whole:
    for _name in "add", "sub", "mul", "truediv", "pow":
        setattr(_kind, f"__{_name}__", _exactly(getattr(operator, _name), False))
        setattr(_kind, f"__r{_name}__", _exactly(getattr(operator, _name), True))
    setattr(_kind, "__neg__", lambda self: -1 * self)  # noqa: B010


def _rooted(sqrt: Callable[..., Any]) -> Callable[..., Any]:
    """Let `math.sqrt` take a parameter that is left open."""
    return lambda x, *others, **options: (
        operator.pow(x, 0.5) if isinstance(x, Symbolic) else sqrt(x, *others, **options)
    )


def _call(name: str, argument: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(name, ast.Load()), [argument], []), argument)


class _Lifter(ast.NodeTransformer):
    def __init__(self, source: str) -> None:
        self._source = source

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        typed = ast.get_source_segment(self._source, node) if isinstance(node.value, float) else None
        return _call(TYPED, ast.copy_location(ast.Constant(typed), node)) if typed and is_number(typed) else node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        node.left, node.right = _call(LIFT, self.visit(node.left)), _call(LIFT, self.visit(node.right))
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        node.value = _call(LIFT, self.visit(node.value))
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if "sqrt" in (getattr(node.func, "id", None), getattr(node.func, "attr", None)):
            node.func = _call(ROOTED, node.func)
        return node

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.pattern:
        return node


def _codes(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _codes(constant)


def _constants(tree: ast.Module) -> Iterator[tuple[str, ast.expr]]:
    """Yield the assignments of plain arithmetic at the top level of the file."""
    plain = (
        ast.Constant | ast.Name | ast.BinOp | ast.UnaryOp | ast.operator | ast.unaryop | ast.Load | ast.List | ast.Tuple
    )
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) if all(isinstance(node, plain) for node in ast.walk(value)):
                yield name, value


def _agree(exact: Any, rough: Any) -> bool:
    if isinstance(exact, list | tuple):
        return type(exact) is type(rough) and len(exact) == len(rough) and all(map(_agree, exact, rough))
    return isinstance(exact, Real) and isinstance(rough, Real) and math.isclose(exact, rough, rel_tol=1e-6)


def _recompiled(function: FunctionType) -> FunctionType:
    """Recompile a function, with its file's helpers and constants. Without a source, floats are read as they print."""
    file = function.__code__.co_filename
    linecache.checkcache(file)
    source = "".join(linecache.getlines(file))
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
            constants = [name for name, _ in _constants(tree)]
            values = [value for _, value in _constants(ast.parse(source))]
            lifter = _Lifter(source)
            module = compile(ast.fix_missing_locations(lifter.visit(tree)), file, "exec")
    except (SyntaxError, RecursionError):
        return function
    names = function.__globals__ | {
        LIFT: lift,
        ROOTED: _rooted,
        TYPED: lambda typed: Exact(parse_rational(typed, "a number")),
    }
    for name, value in zip(constants, values, strict=True):
        try:
            exact = eval(compile(ast.fix_missing_locations(ast.Expression(lifter.visit(value))), file, "eval"), names)
        except Exception:  # The file has since given these names other meanings.
            continue
        if _agree(exact, names.get(name)):
            names[name] = exact

    def twin(original: FunctionType) -> FunctionType:
        old = original.__code__
        key = old.co_filename, old.co_qualname, old.co_firstlineno, old.co_freevars
        found = [c for c in _codes(module) if (file, c.co_qualname, c.co_firstlineno, c.co_freevars) == key]
        if len(found) != 1:
            return original
        copy = FunctionType(found[0], names, original.__name__, original.__defaults__, original.__closure__)
        copy.__kwdefaults__ = original.__kwdefaults__
        return copy

    names |= {name: twin(value) for name, value in names.items() if isinstance(value, FunctionType)}
    return twin(function)


def exact_twin(function: FunctionType) -> Callable[..., Any]:
    recompiled = _recompiled(function)

    def lifted(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(lifted, value))
        return lift(int(value) if isinstance(value, Fraction) and isinstance(as_plain(value), int) else value)

    def step(*vectors: Any, **numbers: Fraction | int) -> Any:
        return recompiled(*vectors, **{name: lifted(value) for name, value in numbers.items()})

    return step
