"""Short arguments as trees, and their LaTeX. They share no code with the product."""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from random import Random

SCALAR, VECTOR, MATRIX = "scalars", "vectors", "matrices"
RUNNING = ("k", "k", "k", "t", "j")
REVERSED = {"<=": ">=", "<": ">", "=": "=", ">=": "<=", ">": "<"}


@dataclass(frozen=True)
class Name:
    """A hypothesis bounds a name by those of lower `rank`. A random entry m is known at time m + `delay`."""

    text: str
    sort: str
    rank: int
    delay: int | None = None

    def __getitem__(self, at):
        return Term("name", (fixed(at),), self.sort, self)


@dataclass(frozen=True)
class Term:
    """The `data` of an index is its letter, or None, and its offset. That of a relation is its signs."""

    op: str
    args: tuple = ()
    sort: str = SCALAR
    data: object = None

    def __add__(self, other):
        if self.op == "index" and isinstance(other, int):
            return index(self.data[0], self.data[1] + other)
        return Term("+", (self, lifted(other)), self.sort)

    def __sub__(self, other):
        if self.op == "index" and isinstance(other, int):
            return self + -other
        return Term("-", (self, lifted(other)), self.sort)

    def __mul__(self, other):
        other = lifted(other)
        return Term("*", (self, other), self.sort if other.sort == SCALAR else other.sort)

    def __radd__(self, other):
        return lifted(other) + self

    def __rsub__(self, other):
        return lifted(other) - self

    def __rmul__(self, other):
        return self if other == 1 else lifted(other) * self

    def __truediv__(self, other):
        return Term("/", (self, lifted(other)))

    def __rtruediv__(self, other):
        return lifted(other) / self

    def __pow__(self, exponent):
        return Term("square", (self,)) if exponent == 2 else Term("power", (self, exponent))

    def __le__(self, other):
        return chain(self, "<=", other)

    def __lt__(self, other):
        return chain(self, "<", other)

    def __ge__(self, other):
        return chain(self, ">=", other)

    def __gt__(self, other):
        return chain(self, ">", other)

    @property
    def T(self):
        return Term("transpose", (self,), MATRIX)

    def parts(self):
        yield self
        for arg in self.args:
            yield from arg.parts()

    def links(self):
        return [chain(a, sign, b) for (a, b), sign in zip(pairwise(self.args), self.data, strict=True)]


IDENTITY, ZERO_MATRIX, LEAST = Term("identity", sort=MATRIX), Term("zero", sort=MATRIX), Term("least")


def lifted(value):
    return value if isinstance(value, Term) else Term("number", data=Fraction(value))


def index(letter, offset=0):
    return Term("index", data=(letter, offset))


def fixed(at):
    return at if isinstance(at, Term) else index(None, at)


def chain(*row):
    return Term("relation", tuple(map(lifted, row[::2])), data=row[1::2])


def equal(left, right):
    return chain(left, "=", right)


def total(k, low, high, body):
    body = lifted(body)
    return Term("sum", (fixed(low), fixed(high), body), body.sort, k.data[0])


def smallest(k, low, high, body):
    return Term("min", (fixed(low), fixed(high), body), data=k.data[0])


def mean(body, time=None):
    return Term("mean", (body,) if time is None else (body, time), body.sort)


def norm(u):
    return Term("norm", (u,))


def inner(u, v):
    return Term("inner", (u, v))


def inverse(A):
    return Term("inverse", (A,), MATRIX)


def f(x):
    return Term("f", (x,))


def gradient(x):
    return Term("gradient", (x,), VECTOR)


def free_letters(term):
    if term.op == "index":
        return {term.data[0]} - {None}
    found = set().union(*map(free_letters, term.args))
    return found - {term.data} if term.op in ("sum", "min") else found


def renamed(term, old, new):
    if term.op == "index" and term.data[0] == old:
        return index(new, term.data[1])
    return replace(term, args=tuple(renamed(arg, old, new) for arg in term.args))


@dataclass(frozen=True)
class Hypothesis:
    """It holds for every `letter` from `start` on, if it has one. No mutation touches one that is `kept`."""

    claim: Term
    letter: str | None = None
    start: int = 0
    kept: bool = False
    word: str = "assume"


@dataclass(frozen=True)
class Display:
    chain: Term
    givens: tuple = ()
    since: Term | None = None

    def remarks(self):
        return [self.since] if self.since else []


@dataclass(frozen=True)
class Link:
    """It holds if all its `claims` do, for all values of the letters from `least` on."""

    claims: tuple
    hypotheses: tuple
    least: dict


@dataclass(frozen=True)
class Argument:
    hypotheses: tuple
    displays: tuple
    is_true: bool = True
    family: str = ""
    mutations: tuple = ()

    def claims(self):
        yield from (hypothesis.claim for hypothesis in self.hypotheses)
        for display in self.displays:
            yield from (display.chain, *display.remarks(), *(given.claim for given in display.givens))

    def parts(self):
        return [part for claim in self.claims() for part in claim.parts()]


# A term is bracketed where one that binds more tightly is needed. A sum reaches to the next plus or minus.
LOOSE, ADDED, REACHING, MULTIPLIED, RAISED, ATOM = range(6)


class Writer:
    """Writes an argument in one author's spellings."""

    def __init__(self, seed):
        self.random = Random(seed)
        choice = self.random.choice
        self.signs = {"<=": choice([r"\le", r"\leq"]), ">=": choice([r"\ge", r"\geq"])}
        self.brackets = choice(["({})", "({})", r"\left({}\right)", r"\big({}\big)"])
        self.norm = choice([r"\|{}\|", r"\lVert {} \rVert"])
        self.transposes = choice([True, False])

    def text(self, term, needed=LOOSE):
        text, binding = self.written(term)
        return text if binding >= needed else self.brackets.format(text)

    def script(self, term):
        text = self.text(term)
        return text if len(text) == 1 else f"{{{text}}}"

    def product(self, left, right):
        first, (second, binding) = self.text(left, MULTIPLIED), self.written(right)
        if binding < REACHING or binding == MULTIPLIED:
            second, binding = self.brackets.format(second), ATOM
        # Side by side, two numbers would be one, and a letter before a bracket might be a call.
        could_be_call = second.startswith(self.brackets[:-1].split("{")[0]) and left.op != "number"
        is_dotted = right.sort == SCALAR and (could_be_call or second[0].isdigit() or second.startswith(r"\frac"))
        return first + (r" \cdot " if is_dotted else " ") + second, min(binding, MULTIPLIED)

    def written(self, term):
        text, args, data = self.text, term.args, term.data
        match term.op:
            case "number" if data.denominator == 1:
                return str(data), ATOM if data >= 0 else LOOSE
            case "number":
                fraction = rf"\frac{{{abs(data.numerator)}}}{{{data.denominator}}}"
                return (fraction, RAISED) if data > 0 else (f"-{fraction}", LOOSE)
            case "index" if data[0] is None:
                return str(data[1]), ATOM
            case "index":
                return (f"{data[0]}{data[1]:+}", ADDED) if data[1] else (data[0], ATOM)
            case "name":
                return data.text + "".join(f"_{self.script(at)}" for at in args), RAISED if "^" in data.text else ATOM
            case "+" | "-":
                return f"{text(args[0], ADDED)} {term.op} {text(args[1], REACHING)}", ADDED
            case "*":
                return self.product(*args)
            case "/":
                return rf"\frac{{{text(args[0])}}}{{{text(args[1])}}}", RAISED
            case "square" | "transpose" | "inverse":
                mark = {"square": "2", "transpose": r"\top", "inverse": "{-1}"}[term.op]
                return f"{text(args[0], ATOM)}^{mark}", RAISED
            case "power":
                return f"{text(args[0], ATOM)}^{self.script(args[1])}", RAISED
            case "norm":
                return self.norm.format(text(args[0])), ATOM
            case "inner" if self.transposes:
                return rf"{text(args[0], ATOM)}^\top {text(args[1], MULTIPLIED)}", REACHING
            case "inner":
                return rf"\langle {text(args[0])}, {text(args[1])} \rangle", RAISED
            case "sum":
                return rf"\sum_{{{data}={text(args[0])}}}^{{{text(args[1])}}} {text(args[2], MULTIPLIED)}", REACHING
            case "min":
                return rf"\min_{{{text(args[0])} \le {data} \le {text(args[1])}}} {text(args[2], MULTIPLIED)}", LOOSE
            case "mean":
                time = "".join(f"_{self.script(at)}" for at in args[1:])
                return rf"\mathbb{{E}}{time}[{text(args[0])}]", RAISED
            case "f":
                return f"f({text(args[0])})", RAISED
            case "gradient":
                return rf"\nabla f({text(args[0])})", RAISED
            case "cite":
                subject = [] if data == "unbiased" else ["f"]
                return f"{data}({', '.join([*subject, *map(text, args)])})", ATOM
            case "relation":
                return f"{text(args[0])} {self.sign(data[0], args[0].sort)} {text(args[1])}", LOOSE
        return {"identity": "I", "zero": "0", "least": "f^*"}[term.op], RAISED

    def sign(self, sign, sort):
        return ({"<=": r"\preceq", ">=": r"\succeq"} if sort == MATRIX else self.signs).get(sign, sign)

    def comment(self, hypothesis, word):
        claim = hypothesis.claim
        if word in ("assume", "given") and claim.data != ("=",) and self.random.random() < 0.15:
            claim = chain(claim.args[1], REVERSED[claim.data[0]], claim.args[0])
        text = f"% ratecert: {word} {self.text(claim)}"
        if word == "assume" and hypothesis.letter:
            text += rf" \quad \forall {hypothesis.letter}" + (rf" \ge {hypothesis.start}" if hypothesis.start else "")
        return text

    def declarations(self, argument):
        parts = argument.parts()
        names = {part.data: bool(part.args) for part in parts if part.op == "name"}
        k = next((part.data[0] for part in parts if part.op == "index" and part.data[0] in RUNNING), "k")
        groups = {SCALAR: [], VECTOR: [], MATRIX: [], "random": []}
        for name, is_sequence in names.items():
            groups[name.sort].append(f"{name.text}_{k}" if is_sequence else name.text)
            # A random iterate needs no declaration, since its update says when it is known.
            if name.delay == 1 or (name.delay == 0 and name.sort == SCALAR):
                groups["random"].append(f"{name.text}_{k}" if name.delay else f"{name.text}_{{{k}+1}}")
        return [f"% ratecert: {word} {', '.join(group)}" for word, group in groups.items() if group]

    def rows(self, display):
        first, *later = display.chain.links()
        remark = "".join(rf" \quad \text{{since }} {self.text(since)}" for since in display.remarks())
        if not later:
            opening, closing = self.random.choice([(r"\[", r"\]"), (r"\begin{equation}", r"\end{equation}")])
            return opening, [f"  {self.text(first)}{remark}"], closing
        rows = [
            f"  &{self.sign(each.data[0], each.args[0].sort)} {self.text(each.args[1])}" for each in (first, *later)
        ]
        rows[0] = f"  {self.text(first.args[0])}{rows[0][1:]}"
        return r"\begin{align*}", [*(rf"{row} \\" for row in rows[:-1]), rows[-1]], r"\end{align*}"

    def document(self, argument):
        """Return the text, and the line of each link."""
        lines, places = self.declarations(argument), []
        lines += [self.comment(hypothesis, hypothesis.word) for hypothesis in argument.hypotheses]
        for number, display in enumerate(argument.displays, 1):
            opening, rows, closing = self.rows(display)
            lines += [self.comment(given, "given") for given in display.givens]
            lines += [f"% ratecert: show step{number}", opening]
            places += range(len(lines) + 1, len(lines) + 1 + len(rows))
            lines += [*rows, closing]
        return "\n".join(lines) + "\n", places
