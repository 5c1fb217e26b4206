"""Writes out the proof of a bound nu/T for decaying steps: one identity in t = gamma/T, and then induction."""

from collections.abc import Sequence
from fractions import Fraction
from math import comb

from ratecert.certificates.claims.base import weighted_sum
from ratecert.certificates.claims.decay import NODES, Decay, one_step
from ratecert.certificates.core.combinations import PARAMETER
from ratecert.certificates.core.forms import ZERO, Form, weighted
from ratecert.certificates.core.rules import Rules
from ratecert.render.proofs import rate, tex
from ratecert.render.proofs.document import Block, Directive, Display, Heading, Name, Omission, defined, say
from ratecert.render.proofs.identities import IN_MEAN, Argument, chain
from ratecert.render.proofs.notation import Notation, notation_of
from ratecert.render.proofs.rate import NEXT, NOW
from ratecert.render.proofs.settings import class_blocks, listed, metric_span, state_rows


def _basis(degree: int, j: int) -> str:
    powers = (f"{base}^{{{n}}}" if n > 1 else base for base, n in (("t", j), ("(1 - t)", degree - j)) if n)
    return r" \cdot ".join(powers)


def _in_t(notation: Notation, values: Sequence[Form]) -> str:
    """Write a form as a quadratic in t, from its values at the nodes. Points are affine in the steps."""
    fixed, *moving = (
        weighted((Fraction(p.terms.get(power, 0)), form) for p, form in zip(NODES.values(), values, strict=True))
        for power in ((), (PARAMETER,), (PARAMETER, PARAMETER))
    )
    later = [rf"{t} \cdot ({notation.factored(f)})" for t, f in zip(("t", "t^2"), moving, strict=True) if f != ZERO]
    return " + ".join(later if fixed == ZERO else [notation.factored(fixed), *later]) or "0"


def _notation(argument: Argument, decay: Decay, forms: Sequence[Form]) -> Notation:
    """Introduce the symbols, with each point as an affine function of t."""
    gamma = decay.schedule.gamma
    runs = [rate.one_step(decay.schedule.at(T), decay.contraction(T)) for T in (gamma, 2 * gamma)]
    notation, half = (notation_of(member, states[0].values()) for member, states, _ in runs)
    at_half, moving = {**half.definitions, **half.points}, {}
    for name, point in {**notation.definitions, **notation.points}.items():
        slope = 2 * (point - at_half[name])
        if slope.coefficients:
            moving[name] = rf"{notation.vector(point - slope)} + t \cdot ({notation.vector(slope)})"
    state = runs[0][1][0]
    argument.blocks += [say("Any state can be written, with vectors $z$, as"), Display(state_rows(notation, state))]
    argument.introduce(notation, forms, state.values(), moving)
    return notation


def _decrease(argument: Argument, decay: Decay) -> None:
    gamma, degree, (statement, combination) = decay.schedule.gamma, len(decay.decrease) - 1, decay.every_step()
    remainders = Rules(statement).remainders(statement.goals[0], combination)
    steps = [one_step(decay.schedule, gamma / t) for t in NODES]
    names = list(dict.fromkeys(name for weights in decay.decrease for name, x in weights.items() if x))
    facts = {name: [step.facts[name] for step in steps] for name in names}
    before = [weighted_sum(decay.lyapunov, step.with_rate, "term") for step in steps]
    after = [-weighted_sum(decay.lyapunov, step.fixed, "term") for step in steps]
    argument.blocks += [Heading("V falls in one step"), say(r"Let $t = \gamma/T$, so that $0 < t \le 1$.")]
    argument.blocks += [Directive("scalars t"), Directive(r"assume 0 < t \le 1")]
    notation = _notation(argument, decay, [*before, *after, *remainders, *(f for fs in facts.values() for f in fs)])
    argument.blocks += [say(IN_MEAN), say("Before and after the step, $V$ is")]
    argument.blocks += defined([(NOW, _in_t(notation, before)), (NEXT, _in_t(notation, after))])
    argument.blocks.append(say("Every member obeys these relations. The weight of each inequality is nonnegative."))
    slacks = []
    for name, values in facts.items():
        coefficients = [weights.get(name, Fraction(0)) for weights in decay.decrease]
        weight = tex.total((comb(degree, j) * x, _basis(degree, j)) for j, x in enumerate(coefficients))
        constant = len(set(coefficients)) == 1
        weight = tex.number(coefficients[0]) if constant else weight
        slack = argument.cite(name, _in_t(notation, values), weight, equality=name in steps[0].equalities)
        slacks.append((coefficients[0], slack) if constant else (Fraction(1), rf"({weight}) \cdot {slack}"))
    found = {j: argument.squares(notation, form) for j, form in enumerate(remainders) if form != ZERO}
    squares = {j: named for j, named in found.items() if named}
    if len(squares) == len(found):
        argument.blocks += [say("What remains is made of these sums of squares:"), *defined(list(squares.values()))]
        rest = (
            " + ".join(rf"{comb(degree + 2, j)}\,{_basis(degree + 2, j)} \cdot {R}" for j, (R, _) in squares.items())
            or "0"
        )
    else:
        argument.blocks.append(Omission("the remainder $R$, which the checker has shown to be a sum of squares."))
        rest = "R"
    factor, added = tex.total([(1, ""), (-decay.speed / gamma, "t")]), (decay.speed - 1) * decay.nu / gamma**2
    argument.blocks += [
        say("Multiplying out both sides confirms the equality in"),
        *argument.shown("decrease"),
    ]
    argument.blocks += chain(
        NEXT, tex.total(slacks), tex.total([(1, rf"({factor}) \cdot {NOW}"), (added, "t^2")]), rest
    )


def decay_blocks(decay: Decay) -> list[Block]:
    schedule, argument = decay.schedule, Argument()
    setting, contraction = schedule.first, decay.contraction(schedule.gamma)
    steps = listed(schedule.steps_times_T, "/T")
    _decrease(argument, decay)
    rate.domination(argument, setting, contraction, decay.multipliers["domination"])
    rate.start(argument, setting, contraction, decay.multipliers["start"])
    gamma = tex.number(schedule.gamma)
    return [
        Heading("Statement"),
        say(
            "Method: ", Name(schedule.method), *steps, rf" in step $k$, where $T = k + \gamma$ and $\gamma = {gamma}$."
        ),
        *class_blocks(setting),
        say(
            "For the function $V$ below, on every member of the class and from every start, ",
            metric_span(setting, "gap"),
            " after $k$ steps is at most $V_k$, and",
        ),
        Display([(r"\mathbb{E}\,V_k", rf"\le \max(\gamma V_0, \nu)/T, \quad \nu = {tex.number(decay.nu)}.")]),
        *rate.start_blocks(setting, contraction, decay.forecast),
        *argument.blocks,
        Heading("Conclusion"),
        say(
            rf"With $c = {tex.number(decay.speed)}$, one step gives $\mathbb{{E}}\,{NEXT} \le (1 - c/T)\,\mathbb{{E}}\,"
            rf"{NOW} + (c - 1)\,\nu/T^2$. Let $N = \max(\gamma V_0, \nu)$, so that the bound holds at $k = 0$. "
            r"If it holds at $k$, then since $1 < c \le \gamma \le T$,"
        ),
        Display([(rf"\mathbb{{E}}\,{NEXT}", r"\le (1 - c/T)\,N/T + (c - 1)\,N/T^2 = N\,(T - 1)/T^2 \le N/(T + 1).")]),
    ]
