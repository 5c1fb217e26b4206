"""A tree as text: in the plain notation for people, and read back from the prefix form that files hold."""

import re
from functools import lru_cache

from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.core.rationals import exact_text, is_number, parse_rational
from ratecert.certificates.core.terms import ARITY, RELATIONS, SCALAR, Node, build, named, number

NAME = r"[A-Za-z](?:_\{[A-Za-z0-9+*,-]+\}|[A-Za-z0-9_'])*"
_TYPED_NAME = re.compile(rf"(?:(vector|random):)?({NAME})")
SUM, PRODUCT, POWER, ATOM = range(4)


def _named(token: str, args: list[Node]) -> Node:
    match = _TYPED_NAME.fullmatch(token)
    if match is None:
        raise InputError(f"{quoted(token)} is not a name")
    return named(match[2], match[1] or SCALAR, *args)


@lru_cache(maxsize=256)  # The links of one proof repeat their hypotheses.
def from_prefix(text: str) -> Node:
    """Reads a node's `spelling`, such as `(<= (dot vector:u random:G) (* 2 c))`."""
    open_lists: list[tuple[str, list[Node]]] = [("", [])]
    for token in re.findall(r"\([^\s()]*|\)|[^\s()]+", text):
        if token[0] == "(":
            open_lists.append((token[1:], []))
            continue
        if token != ")":
            node = number(parse_rational(token, "a number")) if is_number(token) else _named(token, [])
        elif len(open_lists) > 1:
            head, args = open_lists.pop()
            node = build(head, *args) if head in ARITY else _named(head, args)
        else:
            raise InputError("a formula has a bracket too many")
        open_lists[-1][1].append(node)
    if len(open_lists) > 1 or len(open_lists[0][1]) != 1:
        raise InputError("a formula is empty or incomplete")
    return open_lists[0][1][0]


def _at(level: int, node: Node) -> str:
    text, binds = _written(node)
    return text if binds >= level else f"({text})"


def _written(node: Node) -> tuple[str, int]:
    """The text, and how tightly it binds."""
    op, args = node.op, node.args
    if op == "number":
        text = exact_text(node.value)
        return text, SUM if node.value < 0 else PRODUCT if "/" in text else ATOM
    if op == "name":
        return node.name, ATOM
    if op == "+":
        later = (f" - {_at(PRODUCT, arg.args[0])}" if arg.op == "-" else f" + {_at(PRODUCT, arg)}" for arg in args[1:])
        return _at(SUM, args[0]) + "".join(later), SUM
    if op == "*":
        later = (f"/{_at(POWER, arg.args[0])}" if arg.op == "/" else f"*{_at(POWER, arg)}" for arg in args[1:])
        return _at(PRODUCT, args[0]) + "".join(later), PRODUCT
    if op == "-":
        return f"-{_at(PRODUCT, args[0])}", SUM
    if op == "/":
        return f"1/{_at(POWER, args[0])}", PRODUCT
    if op == "^":
        return f"{_at(ATOM, args[0])}^{_at(ATOM, args[1])}", POWER
    if op in RELATIONS:
        return f"{plain(args[0])} {op} {plain(args[1])}", SUM
    inside = ", ".join(map(plain, args))
    return f"E[{inside}]" if op == "E" else f"{node.name or op}({inside})", ATOM


def plain(node: Node) -> str:
    return _written(node)[0]
