"""Files hold a term in prefix form, which is parsed here and never evaluated as code."""

import re
from functools import lru_cache

from ratecert.certificates.core.errors import InputError, quoted
from ratecert.certificates.core.sorts import ARITY, KIND, SCALAR
from ratecert.certificates.core.terms import Term, build, named, number
from ratecert.certificates.format.fields import Field
from ratecert.certificates.format.rationals import is_number, parse_rational

NAME = r"[A-Za-z](?:_\{[A-Za-z0-9+*,#-]+\}|[A-Za-z0-9_'])*"


_TYPED_NAME = re.compile(rf"(?:(?P<kind>{KIND}):)?(?P<name>{NAME})")


def _named(token: str, args: list[Term]) -> Term:
    match = _TYPED_NAME.fullmatch(token)
    if match is None:
        raise InputError(f"{quoted(token)} is not a name")
    return named(match["name"], match["kind"] or SCALAR, *args)


@lru_cache(maxsize=4096)  # The links of one proof repeat their hypotheses.
def from_prefix(text: str) -> Term:
    """Read a term's `spelling`, such as `(<= (dot vector:u random:G) (* 2 c))`."""
    open_lists: list[tuple[str, list[Term]]] = [("", [])]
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


def read_term(field: Field) -> Term:
    text = field.text()
    try:
        return from_prefix(text)
    except InputError as error:
        raise InputError(f"in {field.where}, {error}") from None
