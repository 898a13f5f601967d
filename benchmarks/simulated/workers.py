"""What several probes at once save."""

import random
from statistics import fmean

import costsearch as cs
from simulated.tables import at_most, heading, row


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
