"""Defines the fixture `assert_obeys`. pytest loads this for every suite, so it imports no more until a test asks."""

import warnings
from collections.abc import Callable
from typing import Any

import pytest

import ratecert


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ratecert")
    group.addoption("--ratecert-seed", type=int, default=0, help="The seed of assert_obeys, where a test gives none.")


@pytest.fixture
def assert_obeys(request: pytest.FixtureRequest) -> Callable[..., "ratecert.Obedience"]:
    """Give `assert_obeys(optimiser, certificate)`, which fails if the bound breaks. See `ratecert.assert_obeys`."""

    def check(*arguments: Any, **options: Any) -> "ratecert.Obedience":
        __tracebackhide__ = True
        report = ratecert.assert_obeys(*arguments, **{"seed": request.config.getoption("--ratecert-seed"), **options})
        request.node.add_report_section("call", "ratecert", str(report))
        for warning in report.warnings:
            warnings.warn(warning, stacklevel=2)
        return report

    return check
