"""The time and memory that long histories and long ranges take."""

import random
import tempfile
import time
import tracemalloc
from pathlib import Path

import histories

import costsearch as cs
from simulated.tables import at_most, heading, row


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
