"""Prints the tables in docs/how-to/choose-an-objective.md. Nothing is timed."""

import numpy as np
from workloads import FAMILIES, prices

import costsearch as cs

N = 1024


def percent(cost, reference):
    return f"{100 * (cost / reference - 1):+.1f}%".replace("+0.0", "0.0").replace("-0.0", "0.0")


def row(*cells):
    print(f"| {' | '.join(cells)} |")


def savings():
    recent = 0.99 ** np.arange(N)[::-1]
    problems = {
        "equal costs": cs.Bisection(N),
        "cost = size": cs.Bisection(N, prices("ramp", N)),
        "cost = size, small sizes likelier (weight 1/size)": cs.Bisection(
            N, prices("ramp", N), weights=lambda size: 1 / size
        ),
        "5% cached at 1, the rest 40": cs.Bisection(N, prices("cached or not", N)),
        "random costs": cs.Bisection(N, prices("random", N)),
        "pass 1, fail 10": cs.Bisection(N, fail_cost=10),
        "equal costs, each commit 1% likelier than the last": cs.Bisection(N, weights=recent),
    }
    row("Search", "`worst`: worst cost", "`worst`: mean", "`expected`: worst cost", "`expected`: mean")
    print("|---|--:|--:|--:|--:|")
    for name, problem in problems.items():
        binary, plans = cs.midpoint(problem), [cs.solve(problem, goal) for goal in ("worst", "expected")]
        figures = ("worst_cost", "expected_cost")
        row(name, *(percent(getattr(plan, it), getattr(binary, it)) for plan in plans for it in figures))


def greedy_gaps():
    skewed = np.random.default_rng(1).lognormal(0, 1.5, N)
    row("Prices", "`Bisection`", "skewed weights", "fail 10 times dearer", "`Game`", "`Game`, skewed weights")
    print("|---|--:|--:|--:|--:|--:|")
    for family in FAMILIES:
        cost = prices(family, N)
        problems = [
            cs.Bisection(N, cost),
            cs.Bisection(N, cost, weights=skewed),
            cs.Bisection(N, cost, fail_cost=10 * cost),
            cs.Game(N, cost),
            cs.Game(N, cost, weights=skewed),
        ]
        row(
            family,
            *(percent(cs.greedy(p).expected_cost, cs.solve(p, "expected").expected_cost) for p in problems),
        )


if __name__ == "__main__":
    savings()
    print()
    greedy_gaps()
