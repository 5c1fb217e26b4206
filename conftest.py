"""Holds `make test-all` to its promise that nothing but the GPU is skipped."""

import importlib.util

import pytest


def pytest_addoption(parser):
    parser.addoption(
        "--forbid-skips", action="store_true", help="Fail any test that is skipped, unless it needs a GPU."
    )


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and importlib.util.find_spec("cupy") is None:
        pytest.skip("needs CuPy and a GPU")


def judged(report, node):
    if report.skipped and node.config.getoption("--forbid-skips") and not node.get_closest_marker("gpu"):
        report.outcome, report.longrepr = "failed", f"This may not be skipped: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return judged((yield), item)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return judged((yield), collector)
