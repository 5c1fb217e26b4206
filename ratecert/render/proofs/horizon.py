"""Writes out the proof of a bound after so many steps, which is one identity."""

from ratecert.certificates.claims.horizon import Bound
from ratecert.certificates.core.forms import ONE
from ratecert.certificates.methods.recurrence import at_rest
from ratecert.certificates.settings.starts import from_rest, unknown_starts
from ratecert.certificates.settings.unroll import citable, unknown_run
from ratecert.certificates.text.horizon import limit_text, measure_text
from ratecert.certificates.text.settings import initial_text
from ratecert.render.proofs import tex
from ratecert.render.proofs.document import Block, Display, Heading, Words, defined, say
from ratecert.render.proofs.identities import IN_MEAN, Argument, cited
from ratecert.render.proofs.notation import notation_of
from ratecert.render.proofs.settings import setting_blocks, state_rows, without_noise


def horizon_blocks(bound: Bound) -> list[Block]:
    setting, measure, argument = bound.setting, bound.measure, Argument()
    (member, run), fresh = unknown_run(setting, measure), setting.unknown()
    state, _ = from_rest(fresh, setting, measure.initial, unknown_starts(fresh, setting))
    notation = notation_of(member, state.values())
    metric, initial = notation.short(bound.bounded(run)), notation.short(run.initial)
    facts = cited(notation, citable(member), bound.multipliers)
    large = tex.total([(bound.bound, "I"), (bound.floor, "")])
    spaces, shares = setting.recurrence.spaces, at_rest(setting.schedule)
    at_start = r",\, ".join(
        f"{tex.variable(name)} = {tex.total([(x, f'{spaces[name]}_0')])}" for name, x in shares.items()
    )
    argument.blocks += [
        Heading("Statement"),
        *setting_blocks(setting),
        say(
            f"On every member of the class and from every start ${at_start}$, ",
            "the expected value of " if setting.noise else "",
            Words(measure_text(setting, measure)),
            f" is at most ${large}$, where $I$ is ",
            Words(initial_text(setting, measure.initial)),
            ".",
        ),
        Heading("Proof"),
        say("Any start at rest can be written, with vectors $z$, as"),
        Display(state_rows(notation, state)),
    ]
    argument.introduce(notation, [metric, initial, *facts[0].values()], state.values())
    best = "The least is at most this average of the metric over the iterates. With it, we have"
    if setting.noise:
        argument.blocks.append(say(IN_MEAN))
    argument.blocks += [say(best if measure.over == "best" else "The quantity to be bounded, and $I$, are")]
    argument.blocks += defined([("M", notation.expanded(metric)), ("I", notation.expanded(initial))])
    goal = bound.bound * initial + bound.floor * ONE - metric
    argument.show("bound", notation, ("M", large), goal, facts, bound.multipliers)
    if bound.witness:
        words = Words(limit_text(setting, measure, bound.limit, bound.witness))
        argument.blocks += [
            Heading("How sharp it is"),
            say(without_noise(setting), words, " Here E is $I$."),
        ]
    return argument.blocks
