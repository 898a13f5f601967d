"""What a flaky search costs and how often it is right, beside git-bayesect."""

import math
import random
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from statistics import fmean

import costsearch as cs
from simulated.tables import at_most, heading, row


class Bayesect:
    """git-bayesect's model, which counts from the newest candidate, behind `next` and `tell`."""

    def __init__(self, n):
        from git_bayesect import Bisector

        self.n, self.model = n, Bisector([1] * n)

    def next(self):
        return None if self.model.distribution.max() >= 0.95 else self.n - 1 - self.model.select()

    def tell(self, candidate, passed):
        self.model.record(self.n - 1 - candidate, not passed)


def flaky_search(search, rng, culprit, first_price, before, after, most=10**6):  # noqa: PLR0913
    """What it paid, and the seconds for each probe."""
    probed, start = [], time.perf_counter()
    while len(probed) < most and (candidate := search.next()) is not None:
        search.tell(candidate, rng.random() >= (after if candidate >= culprit else before))
        probed.append(candidate)
    return len(probed) + (first_price - 1) * len(set(probed)), (time.perf_counter() - start) / len(probed)


def ours_flaky(n, first_price):
    return cs.Search(cs.Bisection(range(n), first_price), good=0, flaky=cs.Flaky(repeat_cost=1))


def flaky_means(case, count, n=138):
    """The cost and the share of right answers: ours, then git-bayesect's."""
    warnings.simplefilter("ignore", RuntimeWarning)  # git-bayesect takes the log of 0
    rng, figures = random.Random("{}; {}, {}".format(*case)), []
    for culprit in rng.choices(range(1, n), k=count):
        ours, theirs = ours_flaky(n, case[0]), Bayesect(n)
        paid = [flaky_search(search, rng, culprit, *case)[0] for search in (ours, theirs)]
        is_right = (ours.result.status, ours.result.first_fail) == ("found", culprit)
        figures.append((paid[0], is_right, paid[1], n - 1 - theirs.model.distribution.argmax() == culprit))
    return list(map(fmean, zip(*figures, strict=True)))


def flaky(count):
    targets = {
        (40, 0, 0.3): 0.35,
        (40, 0.02, 0.3): 0.35,
        (40, 0, 0.9): 1,
        (40, 0.1, 0.6): 0.45,
        (1, 0, 0.3): 1.1,
        (1, 0, 0.9): 1.1,
        (1, 0.1, 0.6): 1.1,
        # These rates lie between those of the grid. Only the share of right answers has a target.
        (40, 0.08, 0.38): math.inf,
        (1, 0.26, 0.83): math.inf,
        (1, 0.41, 0.96): math.inf,
    }
    heading("First probe; fail rates", "Mean cost", "Right", "git-bayesect", "Right", "Share of its cost")
    with ProcessPoolExecutor() as pool:  # nothing here is timed
        for case, means in zip(targets, pool.map(flaky_means, targets, repeat(count)), strict=True):
            title, (cost, right, their_cost, their_right) = "{}; {}, {}".format(*case), means
            at_most(0.07, 1 - right, f"{title}, share wrong")
            share = at_most(targets[case], cost / their_cost, title, ".0%")
            row(title, f"{cost:,.0f}", f"{right:.1%}", f"{their_cost:,.0f}", f"{their_right:.1%}", share)


def choosing(_):
    warnings.simplefilter("ignore", RuntimeWarning)
    heading("Choosing a flaky probe", "Time", "git-bayesect", "Ratio")
    for n in (138, 10_000):
        times = [
            fmean(
                min(
                    flaky_search(make(), random.Random(seed), n * seed // 7, 1, 0.1, 0.6, 150)[1]
                    for _ in range(3)
                )
                for seed in range(1, 7)
            )
            for make in (lambda n=n: ours_flaky(n, 1), lambda n=n: Bayesect(n))
        ]
        title = f"{n:,} candidates"
        row(
            title,
            *(f"{seconds * 1000:.2f} ms" for seconds in times),
            at_most(10, times[0] / times[1], title, ".1f"),
        )
