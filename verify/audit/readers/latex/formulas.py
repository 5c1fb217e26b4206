"""Reads a claim and its hypotheses in LaTeX, as `prove` and `tighten` take them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from ratecert.certificates.core.canonical import expanded
from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.sorts import BINDERS, INDEX, RANDOM, RANDOM_SCALAR, SCALAR, VECTOR, declared
from ratecert.certificates.core.terms import Term, WrittenStatement, build, named, number
from ratecert.certificates.format.notation import subscripted
from ratecert.verify.audit.readers.latex import ranges
from ratecert.verify.audit.readers.latex.chance import Chance
from ratecert.verify.audit.readers.latex.conditions import relations_of, sizes_in
from ratecert.verify.audit.readers.latex.documents import with_macros
from ratecert.verify.audit.readers.latex.items import Item, cleaned
from ratecert.verify.audit.readers.latex.labels import doubtful_labels
from ratecert.verify.audit.readers.latex.meaning import Meaning
from ratecert.verify.audit.readers.latex.names import Names
from ratecert.verify.audit.readers.latex.settling import settled
from ratecert.verify.audit.readers.latex.syntax import parse
from ratecert.verify.audit.readers.latex.tokens import Text, Token
from ratecert.verify.audit.readers.latex.usage import Usage

DELIMITERS = ("$$", r"\[", r"\]", r"\(", r"\)")


def _has_bare_counter(term: Term) -> bool:
    return term.kind == INDEX or any(map(_has_bare_counter, term.args[len(term.subscripts) :]))


def _index_text(step: Term) -> str:
    terms = sorted(expanded(step).items(), key=lambda term: (not term[0], term[1] < 0, [f.spelling for f in term[0]]))
    if any(factor.op != "name" for factors, _ in terms for factor in factors):
        raise InputError("an index is no sum of letters and a number")
    texts = (
        f"{'-' if c < 0 else '+'}{abs(c) if abs(c) != 1 or not m else ''}{'*'.join(f.name for f in m)}"
        for m, c in terms
    )
    return "".join(texts).removeprefix("+").replace("/", "over") or "0"


def _flattened(term: Term) -> Term:
    """Make plain names of the terms of sequences. What is known at the start of their step is fixed."""
    args = list(map(_flattened, term.args[len(term.subscripts) :]))
    if not term.name:
        return term.rebuilt(args) if args else term
    name = subscripted(term.name, list(map(_index_text, term.subscripts)))
    sort, timing = declared(term.kind)
    is_drawn = sort.random and (timing is None or expanded(term.args[timing.slot]).get((), 0) + timing.lag > 0)
    return named(
        name, {VECTOR: RANDOM, SCALAR: RANDOM_SCALAR}.get(sort.shape, term.kind) if is_drawn else sort.shape, *args
    )


def _in_one_step(statement: WrittenStatement) -> WrittenStatement | None:
    with suppress(InputError):
        found = WrittenStatement(*(tuple(map(_flattened, part)) for part in (statement.hypotheses, statement.claims)))
        return found if found.basic else None
    return None


class Formulas:
    """The formulas are a claim and then its hypotheses. `kinds` gives, for each kind, the texts that name it.

    Every hypothesis is about its names as written. With a `doubt`, a counterexample would refute only our reading.
    """

    def __init__(self, texts: Sequence[str], kinds: Mapping[str, Sequence[str]], macros: Sequence[Text]) -> None:
        self._expander, usage = with_macros(macros), Usage()
        for kind, lists in kinds.items():
            for listed in (name for text in lists for name in parse(*self._items(f"--{kind}", text), single=False)):
                usage.declare(listed, kind)
        titles = ["the claim", *(f"hypothesis {place}" for place in range(1, len(texts)))]
        inputs = list(map(self._items, titles, texts))
        shown, *parts = [relations_of(*each) for each in inputs]
        if whole := next((relation for relation in shown if relation.is_whole), None):
            raise whole.sign.token.fault("that a number is whole is not judged: write the claim as inequalities")
        stated = [relation for part in parts for relation in part]
        self._meaning = Meaning(names := Names(usage, Chance(usage, guesses=False)))
        settled(names, stated, shown)
        usage.counters.whole |= names.whole
        claims, given = (
            [r.with_calls(usage).node(self._meaning) for r in rs if r.says_something] for rs in (shown, stated)
        )
        self.statement = WrittenStatement((*given, *self._starts([*claims, *given])), tuple(claims))
        bare = frozenset[str]().union(*(relation.symbols for relation in self.statement.relations))
        indexed = [label.doubt for label in doubtful_labels(bare, names) if label.letters & bare]
        indexed += filter(None, (names.fraction_doubt(node) for each in (*claims, *given) for node in each.walk()))
        # Most statements are about one step, and then an index is only a part of a name.
        self.in_one_step = _in_one_step(WrittenStatement(tuple(given), tuple(claims)))
        if self.in_one_step and not any(map(_has_bare_counter, self.statement.relations)):
            self.statement = self.in_one_step
        used = frozenset[str]().union(*(relation.symbols for relation in self.statement.relations))
        guessed = (
            name for name in sorted(used & names.symbols.keys()) if usage.family(names.symbols[name]) in usage.guessed
        )
        for size in used.intersection(size for items, _ in inputs for size in sizes_in(items)):
            names.doubts[size] = f"{size} is read as any number, and not as the dimension: state what is needed of it"
        doubts = [names.doubts[name] for name in sorted(used & names.doubts.keys())] + indexed
        doubts += (f"it is unclear what {names.symbols[n].stem} is: declare it, or let it stand alone" for n in guessed)
        self.doubt = next(iter(doubts), None)

    def _starts(self, relations: Sequence[Term]) -> list[Term]:
        """State from where the letters run that end a sum. Any other index may be any whole number."""
        ends = [node.args[2] for relation in relations for node in relation.walk() if node.op in BINDERS]
        letters = (k for k in ranges.counters_of(relations) if any(k.name in end.symbols for end in ends))
        return [build(">=", k, number(ranges.first_value(self._meaning.names, relations, k))) for k in letters]

    def _items(self, title: str, content: str) -> tuple[list[Item], Token]:
        text = Text(title, content)
        tokens = (token for token in self._expander.expanded(text.tokens()) if token.text not in DELIMITERS)
        return [item for item in cleaned(list(tokens)) if item.text != "&"], Token("", text, 0)

    def names(self, text: str) -> list[str]:
        return [
            _flattened(self._meaning.read(name)).name or text
            for name in parse(*self._items("the name", text), single=False)
        ]
