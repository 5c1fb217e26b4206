"""Defines what a step on a finite sum is traced on: a handle that draws, its indices and coins, and tables."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NoReturn

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.core.forms import Vector
from ratecert.certificates.methods.draws import COINS, INDICES
from ratecert.certificates.methods.handles import Answer, Handle, Terms, by_attribute
from ratecert.certificates.methods.recurrence import TABLE
from ratecert.certificates.methods.symbols import Symbol, number


def names_a_table(variable: str) -> bool:
    return variable.startswith(TABLE) or variable.endswith(TABLE)


def _refusal(reason: str) -> Any:
    def refuse(*_: object) -> NoReturn:
        raise InputError(reason)

    return refuse


class Index:
    def __init__(self, name: str) -> None:
        self.name = name

    __bool__ = __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __index__ = __int__ = __hash__ = _refusal(
        "an index has no value to look at: it only selects a component, or a row of a table"
    )
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __mod__ = __bool__


def _index_name(index: object) -> str:
    if not isinstance(index, Index):
        raise InputError("a component or a row is selected by an index from f.sample(), and by nothing else")
    return index.name


class Table(Symbol):
    def __init__(self, vector: Vector, answer: Answer) -> None:
        super().__init__(vector)
        self._answer = answer

    def __getitem__(self, index: object) -> Any:
        return self._answer(f"row[{_index_name(index)}]", 0, (self,), None)

    def __setitem__(self, index: object, row: object) -> None:
        self.vector = self._answer(f"write[{_index_name(index)}]", 0, (self, row), None).vector

    def mean(self) -> Any:
        return self._answer("mean", 0, (self,), None)

    def copy(self) -> "Table":
        return Table(self.vector, self._answer)

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __neg__ = __iter__ = _refusal(
        "a table is no vector: a step may read table[i] and table.mean(), and write table[i]"
    )


class Variable(Symbol):
    __getitem__ = __setitem__ = mean = _refusal(
        "only a table has rows, and the name of a table begins or ends with `table`"
    )


class Coin:
    def __init__(self, name: str, probability: object, answer: Answer) -> None:
        self._name, self._probability, self._answer = name, number(probability), answer
        if isinstance(self._probability, Fraction) and self._probability <= 0:
            raise InputError(f"the probability of a coin must be above 0 and at most 1, not {self._probability}")

    def pick(self, heads: Any, tails: Any) -> Any:
        if not all(isinstance(each, Symbol) for each in (heads, tails)) or heads.vector.space != tails.vector.space:
            raise InputError("a coin picks one of two vectors of the same player, or one of two tables")
        result = self._answer(f"pick_{heads.vector.space}[{self._name}]", 0, (heads, tails), self._probability)
        return Table(result.vector, self._answer) if isinstance(heads, Table) else result

    __bool__ = __eq__ = __ne__ = __mul__ = __rmul__ = __rsub__ = _refusal(
        "a step cannot branch on a coin or reckon with it: write coin.pick(heads, tails)"
    )


class Mean(Handle):
    """An oracle of a mean takes an index as its last argument to ask that component alone."""

    def __init__(self, members: Terms, answer: Answer) -> None:
        super().__init__(members, [0], answer)
        self._indices, self._coins = list(INDICES), list(COINS)

    def sample(self) -> Index:
        if not self._indices:
            raise InputError(f"a step may draw up to {len(INDICES)} indices")
        return Index(self._indices.pop(0))

    def coin(self, probability: object) -> Coin:
        if not self._coins:
            raise InputError(f"a step may toss up to {len(COINS)} coins")
        return Coin(self._coins.pop(0), probability, self._answer)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        whole = super().__getattr__(plain := name.removeprefix("full_"))
        vars(self).pop(plain)
        oracle = by_attribute(self._members.signatures())[plain]
        count = len(oracle.arguments)

        def ask(*arguments: Any, **named: Any) -> Any:
            if name != plain or named or len(arguments) != count + oracle.takes_step + 1:
                return whole(*arguments, **named)
            step = arguments[count] if oracle.takes_step else None
            return self._answer(f"{oracle.name}[{_index_name(arguments[-1])}]", 0, arguments[:count], step)

        return ask


class Zero:
    """The zero function stands for a term that the method takes and the class lacks."""

    def prox(self, x: Any, _: Any) -> Any:
        return x.copy()


def stand_ins(members: Terms, terms: int, state: Sequence[Symbol], answer: Answer) -> list[Any]:
    if terms < (count := len(members.term_names)):
        raise InputError(f"{members.name} has {count} terms, and the method must take each of them, not {terms}")
    others = [Handle(members, [term], answer) if term < count else Zero() for term in range(1, terms)]
    variables = (Table(s.vector, answer) if s.vector.space == TABLE else Variable(s.vector) for s in state)
    return [Mean(members, answer), *others, *variables]
