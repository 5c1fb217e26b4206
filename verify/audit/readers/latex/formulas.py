"""Reads a claim and its hypotheses in LaTeX, as `prove` and `tighten` take them."""

from collections.abc import Mapping, Sequence

from ratecert.certificates.core.terms import Term, WrittenStatement
from ratecert.verify.audit.readers.latex.conditions import relations_of, settled
from ratecert.verify.audit.readers.latex.documents import with_macros
from ratecert.verify.audit.readers.latex.indices import Indices
from ratecert.verify.audit.readers.latex.items import Item, cleaned
from ratecert.verify.audit.readers.latex.meaning import Meaning, Names
from ratecert.verify.audit.readers.latex.syntax import parse
from ratecert.verify.audit.readers.latex.tokens import Text, Token
from ratecert.verify.audit.readers.latex.usage import Usage
from ratecert.verify.formulas.deciding import SEARCHING, Decider

DELIMITERS = ("$$", r"\[", r"\]", r"\(", r"\)")


class Formulas:
    """The formulas are a claim and then its hypotheses. `declared` gives, for each kind, the texts that name it."""

    def __init__(self, texts: Sequence[str], declared: Mapping[str, Sequence[str]], macros: Sequence[Text]) -> None:
        self._expander, self._usage = with_macros(macros), Usage(guesses_random=False)
        for kind, lists in declared.items():
            for names in (name for text in lists for name in parse(*self._items(f"--{kind}", text), single=False)):
                self._usage.declare(names, kind)
        titles = ["the claim", *(f"hypothesis {place}" for place in range(1, len(texts)))]
        parts = [relations_of(*self._items(title, text)) for title, text in zip(titles, texts, strict=True)]
        settled(self._usage, [relation for part in parts for relation in part])
        self._meaning = Meaning(Names(self._usage))
        claims, *given = ([r.with_calls(self._usage).node(self._meaning) for r in part if r.right] for part in parts)
        self.statement = WrittenStatement(tuple(relation for part in given for relation in part), tuple(claims))

    def _items(self, title: str, content: str) -> tuple[list[Item], Token]:
        text = Text(title, content)
        tokens = (token for token in self._expander.expanded(text.tokens()) if token.text not in DELIMITERS)
        return [item for item in cleaned(list(tokens)) if item.text != "&"], Token("", text, 0)

    def names(self, text: str) -> list[str]:
        return [self._meaning.read(name).name or text for name in parse(*self._items("the name", text), single=False)]

    def with_laws(self) -> WrittenStatement:
        """Return the statement with those standard inequalities of its opaque terms whose conditions are proved."""
        decider, hypotheses = Decider(), self.statement.hypotheses

        def holds(condition: Term) -> bool:
            return decider.decide(WrittenStatement(hypotheses, (condition,)), SEARCHING).verdict == "proved"

        laws = Indices(self._meaning.names).laws(self.statement.relations)
        return WrittenStatement(
            (*hypotheses, *(law for needs, law in laws if all(map(holds, needs)))), self.statement.claims
        )
