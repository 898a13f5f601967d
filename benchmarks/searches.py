"""Measures real searches, by simulation, and prints the tables in docs/reference/search-performance.md.

Needs git, and `pip install git-bayesect` for the flaky rows. It takes a quarter of an hour; name sections
to run only those. Figures that miss their target are listed on standard error, and the exit status is then 1.
"""

import argparse
import math
import random
import sys
import tempfile
import time
import tracemalloc
import warnings
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path
from statistics import fmean

import costsearch as cs

sys.path.append(str(Path(__file__).parents[1] / "tests" / "helpers"))
import histories

MISSES = []


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def heading(*titles):
    print()
    row(*titles)
    print("|---|" + "--:|" * (len(titles) - 1))


def at_most(limit, value, what, form=".2f"):
    if value > limit:
        MISSES.append(f"{what}: {value:.4g}, against at most {limit:.4g}")
    return format(value, form)


def quickest(call, repeats=5):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_bytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def skips(count):
    n = 1000

    def blocks(rng, number, size):
        return {start + k for start in rng.choices(range(n - size), k=number) for k in range(size)}

    def beside(broken):
        return range(min(broken) - 10, max(broken) + 12)

    cases = [
        ("One block of 400, the culprit within 10 of it", lambda rng: blocks(rng, 1, 400), True, 22),
        ("One block of 400, the culprit elsewhere", lambda rng: blocks(rng, 1, 400), False, 13.5),
        ("Five blocks of 80", lambda rng: blocks(rng, 5, 80), None, 14),
        ("10%, scattered", lambda rng: set(rng.sample(range(n), 100)), None, 11.6),
        ("50%, scattered", lambda rng: set(rng.sample(range(n), 500)), None, 21),
    ]
    heading("Untestable, of 1,000", "Mean probes")
    for title, draw, is_beside, target in cases:
        rng, probes = random.Random(title), []
        while len(probes) < count:
            broken, culprit = draw(rng), rng.randrange(1, n)
            if not {culprit - 1, culprit} & broken and is_beside in (None, culprit in beside(broken)):
                search = cs.Search(cs.Bisection(range(n)))
                result = search.run(lambda k, b=broken, c=culprit: cs.SKIP if k in b else k < c)
                assert result.first_fail == culprit
                probes.append(len(result.probes))
        row(title, at_most(target, fmean(probes), title, ".1f"))


def commits(count):
    heading("History", "Probes", "`git bisect`", "Builds, 10% cached", "`git bisect`", "Share")
    shapes = [
        ("300 commits, few merges", {"size": 300, "merge_share": 0.1}),
        ("300 commits, mostly merges", {"size": 300, "merge_share": 0.7}),
        ("1,000 commits", {"size": 1000}),
        ("1,000 commits, long branches", {"size": 1000, "merge_share": 0.1, "branch_length": 60}),
    ]
    for title, shape in shapes:
        rng, figures = random.Random(title), []
        parents = histories.branching(rng, **shape)
        with tempfile.TemporaryDirectory() as folder:
            hashes = histories.write(Path(folder), parents)
            plain = cs.Commits(hashes[0], "trunk", repo=folder)
            for culprit in rng.sample(range(1, len(parents)), count // 3):
                fails = histories.descendants(parents, hashes, culprit)
                cached = set(rng.sample(hashes, len(hashes) // 10))
                priced = cs.Commits(
                    hashes[0], "trunk", repo=folder, cost=lambda c, built=cached: 1 if c in built else 40
                )
                answer, tested = histories.git_bisect(Path(folder), hashes[0], "trunk", fails)
                results = [cs.Search(each).run(lambda c, f=fails: c not in f) for each in (plain, priced)]
                assert results[0].first_fail == results[1].first_fail == answer
                builds = sum(step.guess not in cached for step in results[1].probes)
                figures.append((len(results[0].probes), len(tested), builds, len(set(tested) - cached)))
        probes, gits, builds, git_builds = map(fmean, zip(*figures, strict=True))
        share = at_most(0.75, builds / git_builds, f"{title}, builds", ".0%")
        row(
            title,
            at_most(gits + 0.5, probes, title),
            f"{gits:.2f}",
            f"{builds:.2f}",
            f"{git_builds:.2f}",
            share,
        )


def scale(_):
    heading("Work", "Time", "Against", "Time ratio", "Memory ratio")
    peaks = {}
    for size in (10_000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            old = histories.write(Path(folder), histories.branching(random.Random(0), size))[0]

            def first_probe(folder=folder, old=old):
                cs.Search(cs.Commits(old, "trunk", repo=folder), "worst").next()

            def listing(folder=folder, old=old):
                histories.git(folder, "rev-list", "--parents", f"{old}..trunk")

            peaks[size] = peak_bytes(
                lambda folder=folder, old=old: cs.Search(cs.Commits(old, "trunk", repo=folder)).result
            )
            ours, theirs = quickest(first_probe, 3), quickest(listing, 3)
    title = "100,000 commits: the first probe, plan included"
    growth = at_most(12, peaks[100_000] / peaks[10_000], f"{title}, memory", ".1f")
    row(
        title,
        f"{ours:.2f} s",
        "`git rev-list --parents`; for memory, 10,000 commits",
        at_most(5, ours / theirs, title, ".1f"),
        growth,
    )
    for title, prices in (
        ("one price", {}),
        ("`cost=int`", {"cost": int}),
        ("`fail_cost=5`", {"fail_cost": 5}),
    ):

        def whole(last, prices=prices):
            return lambda: cs.Search(cs.Sizes(1, last, **prices)).run((last * 5 // 7).__ge__)

        title, ours = f"`Sizes(1, 10**18)`, {title}: a whole search", quickest(whole(10**18))
        ratios = ours / quickest(whole(1000)), peak_bytes(whole(10**18)) / peak_bytes(whole(1000))
        row(
            title,
            f"{ours * 1000:.1f} ms",
            "`Sizes(1, 1000)`",
            *(at_most(20, ratio, title, ".1f") for ratio in ratios),
        )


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
        (1, 0, 0.3): 1,
        (1, 0, 0.9): 1,
        (1, 0.1, 0.6): 1,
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


def rounds(workers, culprit):
    search, count = cs.Search(cs.Bisection(1000)), 0
    while asked := search.ask(workers):
        count += 1
        for candidate in asked:
            search.tell(candidate, candidate < culprit)
    return count


def wall_time(search, seconds, culprit, workers):
    """As the command runs it: a free worker gets a new probe at once, and a needless one is ended."""
    now, ends = 0, {}
    while True:
        for candidate in search.needless:
            search.cancel(candidate)
            del ends[candidate]
        ends |= {candidate: now + seconds[candidate] for candidate in search.ask(workers - len(ends))}
        if not ends:
            return now
        now = min(ends.values())
        for candidate in [candidate for candidate, end in ends.items() if end == now]:
            search.tell(candidate, candidate < culprit)
            del ends[candidate]


def workers(count):
    rng = random.Random(0)
    heading("1,000 candidates", "Figure")
    for jobs, target in ((4, 4.9), (8, 3.7)):
        title = f"One price, {jobs} workers: mean rounds"
        row(title, at_most(target, fmean(rounds(jobs, culprit) for culprit in range(1, 1002)), title))
    times = []
    for culprit in rng.choices(range(1, 1002), k=count):
        seconds = {k: 1 if rng.random() < 0.1 else 40 for k in range(1, 1001)}
        times.append(
            [wall_time(cs.Search(cs.Bisection(1000, cost)), seconds, culprit, 4) for cost in (seconds, 1)]
        )
    priced, even = map(fmean, zip(*times, strict=True))
    title = "10% cached at 1 against 40, 4 workers: wall time as a share of even splitting's"
    row(title, at_most(0.999, priced / even, title, ".0%"))


SECTIONS = {section.__name__: section for section in (skips, commits, scale, flaky, choosing, workers)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}")
    parser.add_argument("--searches", type=int, default=300, help="for each mean; default: 300")
    args = parser.parse_args()
    for name in args.sections or SECTIONS:
        SECTIONS[name](args.searches)
    sys.exit("\n".join(f"missed: {miss}" for miss in MISSES) or 0)
