"""How many probes it takes to get round candidates that cannot be tested."""

import random
from statistics import fmean

import costsearch as cs
from simulated.tables import at_most, heading, row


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
