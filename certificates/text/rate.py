"""Puts a rate, or a counterexample to one, into words."""

from fractions import Fraction

from ratecert.certificates.claims.counterexample import Counterexample
from ratecert.certificates.claims.rate import Rate
from ratecert.certificates.format.rationals import UP, decimal_text, exact_text, rate_text, sum_text
from ratecert.certificates.settings.setting import Setting
from ratecert.certificates.text.settings import member_text, rate_line, setting_text, start_lines, witness_role
from ratecert.certificates.witnesses.families import Witness


def witness_text(
    setting: Setting, metric_name: str, limit: Fraction, witness: Witness | None, rate: Fraction | None = None
) -> str:
    if witness is None:
        return "none was found."
    opening, metric = member_text(setting, witness), setting.words(metric_name)
    sense = ""
    if setting.function_class.is_finite_sum:
        metric, sense = f"the expected {metric}", " in mean square"
    if limit >= 1:
        growth = f", even when divided by {exact_text(limit)}^k" if limit > 1 else ""
        return f"{opening} the iterates do not converge to the solution{sense}: {metric} does not tend to 0{growth}."
    if limit == 0:
        return f"{opening} no limit on the rate is claimed."
    text = f"{opening} {metric} divided by ({rate_text(limit)})^k does not tend to 0, so no smaller rate holds."
    if rate is not None and rate != limit:
        text += f" The gap could grow by a factor of at most {decimal_text((1 - limit) / (1 - rate), UP)}."
    return text


def rate_wording(claim: Rate) -> str:
    setting, contraction = claim.setting, claim.contraction
    members = setting.function_class
    mean, floor = (
        " and E V_k" if setting.noise or members.is_finite_sum else "",
        " + floor" if contraction.floor else "",
    )
    lines = [
        setting_text(setting),
        f"Bound: on every member and from every start, {setting.words(claim.metric)} <= V_k{mean} "
        f"<= rate^k V_0{floor} after k steps.",
        rate_line(contraction.rate),
    ]
    if contraction.floor:
        shown = decimal_text(contraction.floor, UP, 6)
        lines.append(f"  floor = {shown}; each step gives E V' <= rate V + (1 - rate) floor")
    meaning = members.term_words(setting.recurrence, contraction.lookahead)
    lines.append(f"  V = {sum_text(contraction.lyapunov)}, where {meaning}")
    lines += start_lines(setting, contraction.start, claim.forecast)
    lines += [f"  That takes {claim.cost:,} component gradients on average."] if claim.cost else []
    witness = witness_text(setting, claim.metric, claim.limit, claim.witness, contraction.rate)
    if claim.optimal:
        witness += " The rate is optimal at these steps."
    return "\n".join([*lines, f"{witness_role(setting)}: {witness}"])


def counterexample_wording(claim: Counterexample) -> str:
    setting, witness = claim.setting, witness_text(claim.setting, claim.metric, claim.limit, claim.witness)
    return f"{setting_text(setting)}\n{witness_role(setting, 'Counterexample')}: {witness}"
