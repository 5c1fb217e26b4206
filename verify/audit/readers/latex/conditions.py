"""Reads relations as hypotheses are written: in chains, for several names at once, or as membership of a set."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.terms import SCALAR, VECTOR, Term, build, number
from ratecert.verify.audit.readers.latex.items import GAP, RELATIONS, ROW, WORDS, Item, Items, written
from ratecert.verify.audit.readers.latex.meaning import Meaning
from ratecert.verify.audit.readers.latex.opaque import minus
from ratecert.verify.audit.readers.latex.rows import SIGNS, stripped
from ratecert.verify.audit.readers.latex.symbols import words_of
from ratecert.verify.audit.readers.latex.syntax import PAIRS, Syntax, parse
from ratecert.verify.audit.readers.latex.tokens import Fault, Token
from ratecert.verify.audit.readers.latex.usage import Pair, Usage

DEFINES = (":=", "=:")


@dataclass(frozen=True)
class Relation:
    """A relation is a sign between two sides. Without a `right` side, it only says that the left is a vector."""

    sign: Item
    left: Syntax
    right: Syntax | None

    @property
    def sides(self) -> list[Syntax]:
        return [self.left, *filter(None, [self.right])]

    def with_calls(self, usage: Usage) -> "Relation":
        return replace(self, left=usage.with_calls(self.left), right=self.right and usage.with_calls(self.right))

    def pairs(self) -> list[Pair]:
        if self.right is None:
            return [(self.left, VECTOR)]
        if self.sign.text in ("=", r"\ne", *DEFINES):
            return [(self.left, self.right), (self.right, self.left)]
        return [(side, SCALAR) for side in self.sides if self.sign.text in RELATIONS]

    def node(self, meaning: Meaning) -> Term:
        assert self.right is not None
        text, (left, right) = self.sign.text, map(meaning.read, self.sides)
        try:
            if text == r"\ne":
                difference = left if right == number(0) else minus(left, right)
                return build(">", build("norm" if left.vector else "abs", difference), number(0))
            if text not in (*RELATIONS, *DEFINES):
                raise InputError(f"the relation {text} is not supported")
            return build(RELATIONS.get(text, "="), left, right)
        except Fault:
            raise
        except InputError as error:
            raise self.sign.token.fault(str(error)) from None


def _members(subject: Syntax, sign: Item, where: Items) -> Iterator[Relation]:
    def bound(text: str, end: Items) -> list[Relation]:
        infinite = any(item.text == r"\infty" for item in end)
        return [] if infinite else [Relation(replace(sign, text=text), subject, parse(end, sign.token)[0])]

    words, commas = "".join(words_of(where)), [index for index, item in enumerate(where) if item.text == ","]
    if len(commas) == 1 and where[0].text in "([]" and where[-1].text in ")][":
        yield from bound(r"\ge" if where[0].text == "[" else ">", where[1 : commas[0]])
        yield from bound(r"\le" if where[-1].text == "]" else "<", where[commas[0] + 1 : -1])
    elif words in ("N", "R_+", "R_++", "R_ge0", "R_>0"):
        yield from bound(">" if words in ("R_++", "R_>0") else r"\ge", [replace(sign, text="0")])
    elif words.startswith("R^") and "cdot" not in words and words != "R^+":
        yield Relation(sign, subject, None)
    elif words != "R":
        raise sign.token.fault(f"membership of {written(where)} is not read: only intervals and R^d are")


def _clauses(items: Items) -> list[list[Item]]:
    clauses, depth = [list[Item]()], 0
    for item in items:
        depth += (item.text in PAIRS) - (item.text in PAIRS.values())
        if depth <= 0 and (item.text in (",", ";", ROW, GAP) or (item.text == WORDS and item.words == "and")):
            clauses.append([])
        else:
            clauses[-1].append(item)
    return list(filter(None, map(stripped, clauses)))


def relations_of(items: Items, place: Token) -> list[Relation]:
    """Read the relations that the items state. `a, b > 0` states one for a and one for b."""
    found, bare, clauses = list[Relation](), list[Items](), _clauses(items)
    for one, other in pairwise(clauses):
        if one[-1].text.isdecimal() and other[0].text.isdecimal() and other[0].token.offset == one[-1].token.offset + 2:
            raise other[0].token.fault("write a decimal with a point, or put a space after the comma")
    for clause in clauses:
        signs = [item for item in clause if item.text in SIGNS]
        sides = [list(side) for is_sign, side in groupby(clause, lambda item: item.text in SIGNS) if not is_sign]
        if len(sides) != len(signs) + 1:
            raise signs[0].token.fault("a relation needs a quantity on each side")
        bare.append(sides[0])
        if len(bare) > 1 and len(signs) > 1:
            break
        for subject in bare if signs else ():
            for sign, (left, right) in zip(signs, pairwise([subject, *sides[1:]]), strict=True):
                first = parse(left, sign.token)[0]
                is_member = sign.text == r"\in"
                found += (
                    _members(first, sign, right) if is_member else [Relation(sign, first, parse(right, sign.token)[0])]
                )
        bare = [] if signs else bare
    if bare or not clauses:
        raise (bare[0][0].token if bare else place).fault("a relation such as \\le is needed here")
    return found


def settled(usage: Usage, relations: Sequence[Relation], others: Sequence[Syntax] = ()) -> None:
    """Find the kinds of all the names. The `others` only show which names stand bare."""
    usage.note([*(side for relation in relations for side in relation.sides), *others])
    called = [relation.with_calls(usage) for relation in relations]
    usage.infer([side for each in called for side in each.sides], [pair for each in called for pair in each.pairs()])
