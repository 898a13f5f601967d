"""Switching back ends, families of prices, and checks that several test files share."""

import importlib
import os
import random
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import costsearch as cs
from costsearch import _kernels
from costsearch._core.problem import model_of
from costsearch._kernels import python as python_kernels

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "tests" / "samples"
IS_PYODIDE = sys.platform == "emscripten"
needs_threads = pytest.mark.skipif(IS_PYODIDE, reason="needs threads")
needs_processes = pytest.mark.skipif(IS_PYODIDE, reason="needs processes")
posix_only = pytest.mark.skipif(os.name != "posix" or IS_PYODIDE, reason="needs POSIX processes and signals")


@contextmanager
def using(backend):
    """Selects a back end in this process and in those that it starts."""
    with pytest.MonkeyPatch.context() as patch:
        for name in python_kernels.__all__:
            importlib.import_module(f"costsearch._kernels.{backend}.{name}")
        patch.setattr(_kernels, "twins", getattr(_kernels, backend))
        patch.setattr(_kernels, "_asked", backend)
        patch.setenv("COSTSEARCH_BACKEND", backend)
        yield


def on_both(work):
    results = []
    for backend in ("compiled", "python"):
        with using(backend):
            assert cs.backend() == backend
            results.append(work())
    return results


def run_python(*arguments, **options):
    return subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, timeout=300, **options
    )


FAMILIES = {
    "random": lambda rng, k, n: rng.randint(1, 10**6),
    "digits": lambda rng, k, n: rng.randint(1, 9),
    "cached": lambda rng, k, n: 1 if rng.random() < 0.05 else 40,
    "lognormal": lambda rng, k, n: rng.lognormvariate(0, 1.5),
    "nearly flat": lambda rng, k, n: rng.randint(900, 1100),
    "tiers": lambda rng, k, n: 1 + 3 * k // n,
    "flat": lambda rng, k, n: 7,
    "up": lambda rng, k, n: k + 1,
    "down": lambda rng, k, n: n - k,
    "noisy ramp": lambda rng, k, n: (k + 1) * rng.randint(900, 1100) * 10**5,
    "V": lambda rng, k, n: abs(2 * k - n),
    "spikes": lambda rng, k, n: 1000 if rng.random() < 0.1 else 1,
    "zeros": lambda rng, k, n: 0 if rng.random() < 0.7 else rng.randint(1, 5),
    "geometric": lambda rng, k, n: 1.3**k,
    "falling geometric": lambda rng, k, n: 0.8**k,
}


def prices(family, n, seed=0):
    rng = random.Random(f"{family} {n} {seed}")
    return [FAMILIES[family](rng, k, n) for k in range(n)]


MODELS = {
    "game": lambda cost, other, **more: cs.Game(len(cost), cost, **more),
    "paid hit": lambda cost, other, **more: cs.Game(len(cost), cost, pay_for_hit=True, **more),
    "bisection": lambda cost, other, **more: cs.Bisection(len(cost), cost, **more),
    "fail cost": lambda cost, other, **more: cs.Bisection(len(cost), cost, fail_cost=other, **more),
    "surcharge": lambda cost, other, **more: cs.Bisection(
        len(cost), cost, fail_cost=[price + other[0] for price in cost], **more
    ),
}


def secrets(problem):
    return [*problem.candidates, *[None] * isinstance(problem, cs.Bisection)]


def spent(steps):
    """Summed from the last guess back, as float results are."""
    total = 0
    for step in reversed(steps):
        total += step.paid
    return total


def nodes(plan):
    """(lo, hi, guess) for every node of a strategy on 1..n, with both ends included."""
    waiting = [(1, len(plan.problem.candidates), plan.root)]
    while waiting:
        lo, hi, node = waiting.pop()
        assert (node is None) == (lo > hi)
        if node is not None:
            yield lo, hi, node.guess
            waiting += [(node.guess + 1, hi, node.higher), (lo, node.guess - 1, node.lower)]


def costs_at_nodes(plan, table):
    """For every node: its range's least worst cost in the table, and what its guess costs by that table."""
    model = model_of(plan.problem)
    for lo, hi, guess in nodes(plan):
        passing, failing = model.passing[guess - 1], model.failing[guess - 1]
        if_lower = failing + table[lo, guess - 1] if lo < guess else failing * model.open_ended
        if_higher = passing + table[guess + 1, hi] if guess < hi else passing * (not model.free_hit)
        yield table[lo, hi], max(if_lower, if_higher)


def is_optimal_in_every_range(plan, table):
    return all(least == cost for least, cost in costs_at_nodes(plan, table))


def check_by_playing(plan):
    """Plays every secret of 1..n: the replies are true, they find it, and the figures match the games."""
    problem = plan.problem
    n, paths = len(problem.candidates), []
    for secret in secrets(problem):
        steps = plan.path(secret)
        lo, hi = 1, n + isinstance(problem, cs.Bisection)
        for step in steps:
            assert lo <= step.guess <= hi
            lo, hi = {
                "lower": (lo, step.guess - 1),
                "higher": (step.guess + 1, hi),
                "correct": (step.guess, step.guess),
                "fail": (lo, step.guess),
                "pass": (step.guess + 1, hi),
            }[step.reply]
        assert lo == hi == (secret or n + 1)
        paths.append(steps)
    assert max(map(spent, paths)) == plan.worst_cost
    free_hit = isinstance(problem, cs.Game) and not problem.pay_for_hit
    assert max(map(len, paths)) - free_hit == plan.max_probes
    return paths


def frontier_by_blocks(problem, block_bits, most_work=10**9, threads=1):
    """The frontier kernel's own result, with blocks small enough for a small problem to have many."""
    model = model_of(problem)
    pricing = model.pricing(model.typecode(model.ceiling))
    try:
        return _kernels.twins.frontier.solve(pricing, (most_work, 10**9), None, block_bits, threads)
    except _kernels.OutOfSteps:
        return None
