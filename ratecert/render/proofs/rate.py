"""Writes out the proof of a rate: V falls in one step, and V bounds the metric."""

from collections.abc import Iterable
from fractions import Fraction

from ratecert.certificates.axioms.classes.base import Unknown
from ratecert.certificates.axioms.classes.finite.unknown import UnknownMean
from ratecert.certificates.axioms.quantities import size_of
from ratecert.certificates.claims.base import weighted_sum
from ratecert.certificates.claims.contraction import Contraction
from ratecert.certificates.claims.forecasts import Forecast
from ratecert.certificates.claims.rate import Rate
from ratecert.certificates.core.forms import ONE, Form
from ratecert.certificates.format.rationals import Weights
from ratecert.certificates.methods.recurrence import TABLE, State
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.settings.starts import from_rest, unknown_starts
from ratecert.certificates.text.draws import table_starts
from ratecert.certificates.text.rate import witness_text
from ratecert.certificates.text.settings import initial_text
from ratecert.render.proofs import tex
from ratecert.render.proofs.document import Block, Display, Heading, Words, defined, say
from ratecert.render.proofs.draws import IN_PARTS, visible
from ratecert.render.proofs.identities import IN_MEAN, Argument, cited
from ratecert.render.proofs.notation import Notation, notation_of
from ratecert.render.proofs.settings import metric_span, setting_blocks, state_rows, without_noise

NOW, NEXT = "V_{k}", "V_{k+1}"
FEW = 2
Outcome = tuple[Fraction, State]


def _lyapunov(member: Unknown, setting: Setting, contraction: Contraction, state: State) -> Form:
    return weighted_sum(contraction.lyapunov, member.terms(setting.recurrence, state, contraction.lookahead), "term")


def one_step(setting: Setting, contraction: Contraction) -> tuple[Unknown, list[State], list[Form]]:
    """Return the states and V around a step. Calls come in the checker's order, so facts keep their names."""
    member = setting.unknown()
    state = member.any_state(setting.recurrence)
    before = _lyapunov(member, setting, contraction, state)
    following = member.advance(setting.recurrence, state)
    return member, [state, following], [before, _lyapunov(member, setting, contraction, following)]


def _outcomes(setting: Setting, contraction: Contraction) -> tuple[Unknown, State, list[Outcome], list[Form]]:
    """Return the state, each next one with its probability, and V and its expected next value."""
    member, step = setting.unknown(), setting.recurrence
    if not isinstance(member, UnknownMean):
        member, (state, following), forms = one_step(setting, contraction)
        return member, state, [(Fraction(1), following)], forms
    state = member.any_state(step)
    before = _lyapunov(member, setting, contraction, state)
    after = weighted_sum(contraction.lyapunov, member.terms_after(step, state, contraction.lookahead), "term")
    outcomes = [(chance, visible(step, following)) for chance, following in member.successors(step, state)]
    return member, visible(step, state), outcomes, [before, after]


def _decrease(argument: Argument, setting: Setting, contraction: Contraction, weights: Weights) -> None:
    member, state, outcomes, forms = _outcomes(setting, contraction)
    notation = notation_of(member, state.values())
    (before, after), facts = map(notation.short, forms), cited(notation, member.facts(), weights)
    by_rows = (
        " and with each table shown by the row that is drawn" if TABLE in setting.recurrence.spaces.values() else ""
    )
    argument.blocks += [Heading("The function V"), say(f"Any state can be written, with vectors $z${by_rows}, as")]
    argument.blocks.append(Display(state_rows(notation, state)))
    for chance, following in outcomes:
        when = f"with probability ${tex.number(chance)}$ " if outcomes[1:] else ""
        argument.blocks += [say(f"and {when}a step takes it to"), Display(state_rows(notation, following, "'"))]
    vectors = [vector for each in (state, *(following for _, following in outcomes)) for vector in each.values()]
    argument.introduce(notation, [before, after, *facts[0].values()], vectors)
    if setting.noise or setting.function_class.is_finite_sum:
        argument.blocks.append(say(IN_MEAN if setting.noise else IN_PARTS))
    argument.blocks.append(say("Before and after the step, $V$ is"))
    argument.blocks += defined([(NOW, notation.expanded(before)), (NEXT, notation.expanded(after))])
    argument.blocks.append(Heading("V falls in one step"))
    added = (1 - contraction.rate) * contraction.floor
    large = rf"{tex.rate(contraction.rate)}\,{NOW}" + (f" + {tex.number(added)}" if added else "")
    goal = contraction.rate * before + added * ONE - after
    argument.show("decrease", notation, (NEXT, large), goal, facts, weights)


def _own_notation(argument: Argument, member: Unknown, state: State, weights: Weights) -> Notation:
    """Give a long argument symbols of its own, or an audit would try the step's inequalities on it too."""
    notation = notation_of(member, state.values())
    if len(weights) > FEW or argument.clashes(notation):
        notation = notation_of(member, state.values(), "bar")
        argument.blocks += [say("Write the state as"), Display(state_rows(notation, state))]
    return notation


def domination(argument: Argument, setting: Setting, contraction: Contraction, weights: Weights) -> None:
    member, name = setting.function_class.unknown(), setting.metric_name
    state = member.any_state(setting.recurrence)
    forms = _lyapunov(member, setting, contraction, state), setting.quantity(name).at(member, state)
    state = visible(setting.recurrence, state)
    argument.blocks.append(Heading("V bounds the metric"))
    notation = _own_notation(argument, member, state, weights)
    (V, metric), facts = map(notation.short, forms), cited(notation, member.facts(), weights)
    argument.introduce(notation, [V, metric, *facts[0].values()], state.values())
    argument.blocks.append(say("At the same state, ", metric_span(setting, name), " and $V$ are"))
    argument.blocks += defined([("M", notation.expanded(metric)), ("V", notation.expanded(V))])
    argument.show("domination", notation, ("M", "V"), V - metric, facts, weights)


def start(argument: Argument, setting: Setting, contraction: Contraction, weights: Weights) -> None:
    if contraction.start is None:
        return
    member = setting.function_class.unknown()
    state, initial = from_rest(member, setting, setting.metric_name, unknown_starts(member, setting))
    form, state = _lyapunov(member, setting, contraction, state), visible(setting.recurrence, state)
    notation = notation_of(member, state.values(), "hat")
    V, initial, facts = notation.short(form), notation.short(initial), cited(notation, member.facts(), weights)
    argument.blocks += [Heading("V at the start"), say("At rest the state is"), Display(state_rows(notation, state))]
    argument.introduce(notation, [V, initial, *facts[0].values()], state.values())
    argument.blocks += [say("Then"), *defined([("V_0", notation.expanded(V)), ("I_0", notation.expanded(initial))])]
    sides = "V_0", tex.total([(contraction.start, "I_0")])
    argument.show("start", notation, sides, contraction.start * initial - V, facts, weights)


def start_blocks(setting: Setting, contraction: Contraction, forecast: Forecast | None) -> Iterable[Block]:
    metric = setting.metric_name
    if contraction.start is not None:
        bound = tex.total([(contraction.start, "I_0")])
        tables = table_starts(setting.recurrence)
        yield say(
            "From rest",
            *([Words(tables)] if tables else []),
            rf", $V_0 \le {bound}$, where $I_0$ is ",
            Words(initial_text(setting, metric)),
            ".",
        )
    if forecast:
        size, accuracy = tex.number(size_of(metric, setting.parameters)), tex.number(forecast.accuracy)
        opening = rf"So if $I_0 \le {size}$, then after {forecast.iterations:,} steps the expected value of "
        yield say(opening, metric_span(setting, metric), f" is at most ${accuracy}$.")


def rate_blocks(claim: Rate) -> list[Block]:
    contraction, argument = claim.contraction, Argument()
    setting = claim.setting
    mean = r"\mathbb{E}\," if setting.noise or setting.function_class.is_finite_sum else ""
    floor = f" + {tex.number(contraction.floor)}" if contraction.floor else ""
    power = rf"\rho^k V_0{floor}, \quad \rho = {tex.rate(contraction.rate).strip('()')}"
    _decrease(argument, setting, contraction, claim.multipliers["decrease"])
    domination(argument, setting, contraction, claim.multipliers["domination"])
    start(argument, setting, contraction, claim.multipliers.get("start", {}))
    induction = (
        rf"With $c = {tex.number(contraction.floor)}$, one step gives ${mean}{NEXT} - c \le \rho\,({mean}{NOW} - c)$."
        if floor
        else rf"One step gives ${mean}{NEXT} \le \rho\,{mean}{NOW}$."
    )
    blocks = [
        Heading("Statement"),
        *setting_blocks(setting),
        say(
            "For the function $V$ below, on every member of the class and from every start, ",
            metric_span(setting, claim.metric),
            " after $k$ steps is at most $V_k$, and",
        ),
        Display([(f"{mean}V_k", rf"\le {power}.")]),
        *start_blocks(setting, contraction, claim.forecast),
        *argument.blocks,
        Heading("Conclusion"),
        say(rf"{induction} Since $\rho \ge 0$, the bound follows by induction on $k$."),
    ]
    if claim.witness and claim.limit:
        words = Words(witness_text(setting, claim.metric, claim.limit, claim.witness, contraction.rate))
        blocks += [Heading("How sharp it is"), say(without_noise(setting), words)]
    return blocks
