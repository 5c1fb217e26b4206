"""Derives what matrices do to the vectors of a goal, since a leaf sees each image as one more vector."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, product

from ratecert.certificates.axioms.laws import invertibility
from ratecert.certificates.core.canonical import UNIT, ZERO, canonical, expanded, product_of
from ratecert.certificates.core.errors import InputError, Rejected
from ratecert.certificates.core.sorts import INVERSE, MATRIX, SCALAR, TRANSPOSE, VECTOR
from ratecert.certificates.core.terms import Term, build, joined, minus, number
from ratecert.verify.arguments.knowing import Knowledge, Reach
from ratecert.verify.arguments.lines import Line
from ratecert.verify.arguments.powers import Use
from ratecert.verify.arguments.shapes import gap, parts, written_parts

MAX_WORDS, MAX_VECTORS, ROUNDS = 16, 5, 3
Word = tuple[Term, ...]


def has_matrices(formulas: Sequence[Term]) -> bool:
    return any(part.matrix for formula in formulas for part in written_parts(formula))


def _word(term: Term) -> Word:
    return term.args if term.op == "*" else (term,)


def _words(formulas: Sequence[Term]) -> list[Word]:
    """List the products of matrices with a vector."""
    return [part.args for part in parts(formulas, "*") if part.vector and part.args[0].matrix]


def _vectors(goal: Term, lines: Sequence[Line]) -> list[Term]:
    """List the vectors that matrices are applied to as the goal is written, and then each that it multiplies out to."""
    applied = [
        node.args[-1]
        for node in written_parts(goal)
        if node.op == "*" and node.vector and node.args[-1].vector and any(a.matrix for a in node.args)
    ]
    normed = [node.args[0] for node in written_parts(goal) if node.op == "norm" and node.args[0].vector]
    words = _words([goal, *(line.formula for line in lines)])
    tails = [joined("*", word[cut:]) for word in words for cut in range(len(word) - 1, 0, -1)]
    differences = [each for each in normed if each.op == "+" and not has_matrices([each])]
    return list({canonical(vector): vector for vector in (*applied, *differences, *tails)}.values())[:MAX_VECTORS]


def turned(known: Knowledge, line: Line) -> Line:
    """Return an order of matrices with its smaller side first."""
    op, (left, right) = line.formula.op, line.formula.args
    return known.derive.applied(known.derive.law(f"from{op}", right, left), line) if op[0] == ">" else line


def _by_its_parts(known: Knowledge, matrix: Term) -> Line | None:
    """Show that a matrix is invertible since it is definite, or is made of invertible ones."""
    uses: list[Use] = [("definite", matrix), ("negative", matrix)]
    if matrix.op in (INVERSE, TRANSPOSE):
        uses.append(("inverse-twice" if matrix.op == INVERSE else "inverse-transposed", matrix.args[0]))
    if matrix.op == "*":
        first, rest = matrix.args[0], joined("*", matrix.args[1:])
        uses.append(("inverse-product", first, rest) if first.matrix else ("inverse-scaled", rest, first))
    return known.by_law(*uses)


def _equations(known: Knowledge, formulas: Sequence[Term], facts: Sequence[Line]) -> list[Line]:
    """List the equations between matrices, with those of the inverses that exist, and their transposes."""
    derive, found = known.derive, [fact for fact in facts if fact.formula.op == "="]
    for inverse in parts(formulas, INVERSE):
        matrix = inverse.args[0]
        wanted = list(map(canonical, invertibility(matrix).args))
        line = next((fact for fact in found if list(map(canonical, fact.formula.args)) == wanted), None)
        if line and line.formula.args[0].op == "*" and line.formula == invertibility(line.formula.args[0].args[0]):
            found.append(derive.applied(derive.law("inverse-left", line.formula.args[0].args[0]), line))
        elif line := known.by_law(("definite", matrix)):
            found += [line, derive.applied(derive.law("inverse-left", matrix), line)]
    place = known.new_name(MATRIX, *formulas)
    return [*found, *(derive("congruence", build(TRANSPOSE, place), place, line) for line in found)]


def _rewrites(known: Knowledge, equations: Sequence[Line], formulas: Sequence[Term]) -> list[Line]:
    """Apply each equation wherever a product of its matrices stands in a word, until no new short word comes up."""
    found, place = dict[object, Line](), known.new_name(MATRIX, *formulas)
    longest = max(map(len, _words(formulas)), default=0)
    patterns = [
        (line, word)
        for line in equations
        for factors in expanded(gap(line.formula))
        if (word := tuple(factor for factor in factors if factor.matrix)) != (UNIT,)
    ]
    for _ in range(ROUNDS):
        for word, (line, pattern) in product(
            _words([*formulas, *(each.formula for each in found.values())])[:MAX_WORDS], patterns
        ):
            for cut in (cut for cut in range(len(word)) if word[cut : cut + len(pattern)] == pattern):
                made = known.derive(
                    "congruence", build("*", *word[:cut], place, *word[cut + len(pattern) :]), place, line
                )
                is_short = all(len(each) <= longest + 1 for each in _words([made.formula])) or len(word) <= longest
                difference = canonical(gap(made.formula))
                if is_short and canonical(build("-", difference)) not in found:
                    found.setdefault(difference, made)
    return list(found.values())


def _multiplied(known: Knowledge, lines: Sequence[Line], formulas: Sequence[Term]) -> Iterator[Line]:
    """Multiply each equation of vectors by the matrices that one of its terms has in front of it in a word."""
    place = known.new_name(VECTOR, *formulas)
    for line in (line for line in lines if line.formula.op == "=" and line.formula.vector):
        ends = {tuple(f for f in factors if f.sort.shape != SCALAR) for factors in expanded(gap(line.formula))}
        fronts = (word[:cut] for word in _words(formulas) for cut in range(1, len(word)) if word[cut:] in ends)
        for front in list(dict.fromkeys(fronts))[:MAX_VECTORS]:
            yield known.derive("congruence", build("*", *front, place), place, line)


def _adjoints(known: Knowledge, formulas: Sequence[Term]) -> list[Line]:
    """Move the matrices of each inner product to one side, the same for all that have the same two vectors."""
    found = list[Line]()
    squares = (norm.args * 2 for norm in parts(formulas, "norm") if norm.args[0].vector)
    for dot in parts([*formulas, *(build("dot", *pair) for pair in squares)], "dot"):
        left, right = sorted(map(_word, dot.args), key=lambda word: (word[-1].spelling, len(word)))
        if left[:-1]:
            found.append(known.derive.law("adjoint", joined("*", left[:-1]), left[-1], joined("*", right)))
        moved = (
            canonical(build("*", build(TRANSPOSE, joined("*", left[:-1])), *right)) if left[:-1] else joined("*", right)
        )
        if left[-1] == right[-1] and (word := _word(moved))[:-1]:
            found.append(known.derive.law("adjoint", joined("*", word[:-1]), word[-1], word[-1]))
            # Half of the matrices go back, since a square may be what shows the sign.
            if half := (len(word) - 1) // 2:
                found.append(known.derive.law("adjoint", joined("*", word[:half]), joined("*", word[half:]), word[-1]))
    return found


def _forms(known: Knowledge, orders: Sequence[Line], vectors: Sequence[Term]) -> Iterator[Line | None]:
    for line, vector in product(orders, vectors):
        values = (*line.formula.args, vector)
        if line.formula.op == "<":
            strict = known.derive.applied(known.derive.law("strict-form", *values), line)
            yield next(
                iter(known.resolved([strict])), known.derive.applied(known.derive.law("weak-form", *values), line)
            )
        else:
            yield known.derive.applied(known.derive.law("form", *values), line)


def _scale(matrix: Term) -> Term | None:
    """Return c if the matrix is c times the identity."""
    terms = expanded(matrix)
    if any(factor.matrix and factor != UNIT for factors in terms for factor in factors):
        return None
    return joined("+", [build("*", number(c), product_of(factors[:-1])) for factors, c in terms.items()] or [ZERO])


def _spectra(known: Knowledge, orders: Sequence[Line], vectors: Sequence[Term]) -> Iterator[Line | None]:
    lows = [(line.formula.args[1], s) for line in orders if (s := _scale(line.formula.args[0]))]
    highs = [(line.formula.args[0], t) for line in orders if (t := _scale(line.formula.args[1]))]
    for (matrix, low), (other, high) in product(lows, highs):
        if canonical(matrix) == canonical(other):
            yield from (known.by_law(("spectrum", matrix, low, high, vector)) for vector in vectors[:2])


def _norms(
    known: Knowledge, formulas: Sequence[Term], vectors: Sequence[Term], words: Sequence[Word]
) -> Iterator[Line]:
    law, normed = known.derive.law, [norm.args[0] for norm in parts(formulas, "norm") if norm.args[0].matrix]
    tails = {word[cut:] for word in words for cut in range(len(word))}
    for matrix in normed:
        yield law("norm-sign", matrix)
        if matrix == UNIT:
            yield law("norm-identity")
        for each in dict.fromkeys([matrix, canonical(build(TRANSPOSE, matrix))]):
            acting = [v for v in vectors if any(w in tails for w in _words([build("*", each, v)]))]
            yield from [law("norm-transpose", matrix)] if each != matrix and (acting or each in normed) else []
            yield from (law("norm-bound", each, vector) for vector in acting)
        scalars = [factor for factor in _word(matrix) if factor.sort.shape == SCALAR] if matrix.op == "*" else []
        if scalars:
            yield law("norm-scaled", joined("*", (f for f in matrix.args if f.matrix)), joined("*", scalars))
    for one, other in product(normed, repeat=2):
        if canonical(build("*", one, other)) in normed:
            yield law("norm-product", one, other)
    for (one, other), way in product(combinations(normed, 2), (1, -1)):
        if canonical(build("+", one, signed := build("*", number(way), other))) in normed or (
            canonical(minus(other, one)) in normed and way < 0
        ):
            yield from (law("norm-sum", one, signed), law("norm-scaled", other, number(way)))


def acting(known: Knowledge, goal: Term, lines: Sequence[Line], reach: Reach) -> list[Line]:
    """List what the matrices do to the goal's vectors. An equation is first tried by rewriting alone."""
    facts, found = [line for line in lines if line.formula.matrix], list[Line]()
    plain = [line for line in lines if not line.formula.matrix]
    with suppress(InputError, Rejected):
        orders, vectors = [turned(known, f) for f in facts if f.formula.op != "="], _vectors(goal, plain)
        formulas = [goal, *(line.formula for line in plain)]
        equations = _equations(known, formulas, facts)
        found += _multiplied(known, plain, [goal]) if reach > Reach.STEPS else ()
        formulas += (line.formula for line in found)
        found += [*_rewrites(known, equations, formulas), *_norms(known, formulas, vectors, _words(formulas))]
        if reach > Reach.STEPS or goal.op != "=":
            found += filter(None, _spectra(known, orders, vectors) if reach > Reach.STEPS else ())
            inverted = [build("*", inverse, v) for inverse in parts([goal], INVERSE) for v in vectors[:1]]
            found += filter(None, _forms(known, orders, [*inverted, *vectors] if reach > Reach.STEPS else vectors[:2]))
        for _ in range(2):
            found += _adjoints(known, [*formulas, *(line.formula for line in found)])
            found += _rewrites(known, equations, [*formulas, *(line.formula for line in found)])
    return list(dict.fromkeys(found))


def of_matrices(known: Knowledge, goal: Term) -> Line | None:
    """Prove a relation between matrices from what they do to every vector."""
    derive, (left, right) = known.derive, goal.args
    if same := next(
        (line for fact in known.relations if fact.formula.matrix and (line := turned(known, fact)).formula == goal),
        None,
    ):
        return same
    if goal.op[0] == ">":
        other = known.prove(build(goal.op.replace(">", "<"), right, left))
        return other and derive.applied(derive.law(f"to{goal.op}", right, left), other)
    first = _word(left)[0]
    if first.matrix and goal == invertibility(first) and (found := _by_its_parts(known, first)):
        return found
    if goal.op == "=" and left.op == INVERSE and (found := known.by_law(("inverse-unique", left.args[0], right))):
        return found
    return known.by_law(({"=": "equal", "<=": "order", "<": "strict-order"}[goal.op], left, right))


def of_a_norm(known: Knowledge, goal: Term) -> Line | None:
    """Bound an operator norm by bounding the image of every vector."""
    small, large = goal.args if goal.op == "<=" else goal.args[::-1]
    if goal.op in ("<=", ">=") and small.op == "norm" and small.args[0].matrix and small not in parts([large]):
        line = known.by_law(("norm-least", small.args[0], large))
        return line and known.glued(goal, line)
    return None
