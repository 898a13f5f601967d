"""Runs unmarked tests on both back ends. A missing extension is a failure, except with --backend=python."""

import gc

import pytest
from hypothesis import HealthCheck, settings
from support import using

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--backend", choices=["compiled", "python"], help="test one back end, not both")


def pytest_configure(config):
    config.addinivalue_line("markers", "compiled: runs once, on the compiled back end (parity, or large n)")
    config.addinivalue_line("markers", "once: runs on one back end, since what it tests is no kernel")


def pytest_generate_tests(metafunc):
    asked = metafunc.config.getoption("backend")
    names = ["compiled"] if metafunc.definition.get_closest_marker("compiled") else ["compiled", "python"]
    names = [name for name in names if asked in (None, name)]
    once = metafunc.definition.get_closest_marker("once")
    metafunc.parametrize("backend", names[:1] if once else names, indirect=True)


def pytest_collection_finish():
    gc.freeze()  # or every full collection walks the thousands of tests


@pytest.fixture(autouse=True)
def backend(request):
    with using(request.param):
        yield request.param
