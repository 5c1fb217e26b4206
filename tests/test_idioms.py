"""A condition is written as a condition, and a docstring as a sentence."""

import ast
import re

import pytest
from documents import ROOT

SOURCES = [path for layer in ("certificates", "solvers", "verify", "ratecert") for path in (ROOT / layer).rglob("*.py")]
# A sentence can begin with most of these too, so those words count only where no comma leads on to a clause.
FRAGMENT = re.compile(
    r"(Of|Whether|Or|And|Also|Never|Not|How|What|Those)\b(?!.*\b(is|are|must|may)\b)"
    r"|(In|At|By|For|From|With|Without|Under|As|After|To|On|Through|Between|Over|Within)\b[^,]*$"
)


def nodes():
    for path in SOURCES:
        yield from ((path.relative_to(ROOT), node) for node in ast.walk(ast.parse(path.read_text("utf-8"))))


def is_condition(node):
    called = ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""
    return (
        isinstance(node, ast.Compare | ast.BoolOp)
        or (isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not))
        or called in ("bool", "any", "all", "isinstance", "startswith", "endswith")
        or re.match(r"_?(is|has)_", called or getattr(node, "attr", "") or getattr(node, "id", "")) is not None
    )


def is_text_or_list(node):
    literal = isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)
    return literal or isinstance(node, ast.JoinedStr | ast.List | ast.Tuple | ast.ListComp)


def is_switched(node):
    if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)):
        return False
    return any(is_text_or_list(a) and is_condition(b) for a, b in ((node.left, node.right), (node.right, node.left)))


@pytest.mark.parametrize(
    ("code", "switched"), [('"s" * (n > 1)', True), ("[x] * bool(y)", True), ("[0] * n", False), ("x * (n > 1)", False)]
)
def test_the_idiom_is_recognised(code, switched):
    assert is_switched(ast.parse(code, mode="eval").body) == switched


def test_no_list_or_text_is_multiplied_by_a_condition():
    assert [f"{path}:{node.lineno}" for path, node in nodes() if is_switched(node)] == []


def test_no_docstring_opens_with_a_fragment():
    documented = ast.Module | ast.ClassDef | ast.FunctionDef
    texts = ((path, ast.get_docstring(node)) for path, node in nodes() if isinstance(node, documented))
    openings = ((path, re.split(r"(?<=\.)\s", text)[0]) for path, text in texts if text)
    assert [f"{path}: {opening}" for path, opening in openings if FRAGMENT.match(" ".join(opening.split()))] == []
