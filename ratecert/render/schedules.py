"""Draws the steps of a horizon."""

from fractions import Fraction

from ratecert.certificates.core.errors import InputError
from ratecert.certificates.format.rationals import UP, decimal_text
from ratecert.certificates.settings.setting import Setting
from ratecert.render.plots import Chart, Line, draw


def draw_schedule(setting: Setting, horizon: int, bound: Fraction | None, file_format: str) -> bytes:
    constant = {name: float(x) for name, x in setting.steps.items()}
    steps = [constant | setting.changing_steps(k) for k in range(horizon)]
    if not steps[0]:
        raise InputError(f"{setting.method} has no steps to draw: its numbers are written into it")
    panels = {name: [Line(name, range(horizon), [step[name] for step in steps], marks="o-")] for name in steps[0]}
    proved = "no bound" if bound is None else f"bound {decimal_text(bound, UP, 6)}"
    return draw(
        Chart(f"{setting.method} on {setting.class_name}: {proved}", "step k", panels, scale="linear"), file_format
    )
