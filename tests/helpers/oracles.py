"""Slow, plain solvers that share no code with the package. Ranges are 1-based and include both ends."""

from fractions import Fraction
from itertools import product


class Rules:
    """One of the models of `support.MODELS`, restated from the same raw lists."""

    def __init__(self, model, cost, other):
        self.n = len(cost)
        self.is_game = model in ("game", "paid hit")
        self.hit_pays = model == "paid hit"
        self.passing = [None, *cost]
        failing = {"fail cost": other, "surcharge": [price + other[0] for price in cost]}.get(model, cost)
        self.failing = [None, *failing]

    def every_tree(self, lo, hi):
        """For each decision tree, what each outcome from lo on pays."""
        if lo > hi:
            return [()] if self.is_game else [(0,)]
        return [
            (
                *(self.failing[k] + paid for paid in lower),
                *[self.passing[k] * self.hit_pays] * self.is_game,
                *(self.passing[k] + paid for paid in higher),
            )
            for k in range(lo, hi + 1)
            for lower, higher in product(self.every_tree(lo, k - 1), self.every_tree(k + 1, hi))
        ]

    def worst_after(self, table, lo, hi, k):
        if self.is_game and lo == hi:
            return self.passing[k] * self.hit_pays
        return max(self.failing[k] + table[lo][k - 1], self.passing[k] + table[k + 1][hi])

    def worst_table(self):
        """The cubic recurrence."""
        table = [[0] * (self.n + 2) for _ in range(self.n + 2)]
        for lo in range(self.n, 0, -1):
            for hi in range(lo, self.n + 1):
                table[lo][hi] = min(self.worst_after(table, lo, hi, k) for k in range(lo, hi + 1))
        return table

    def mean_table(self, weights):
        """Each range's least mean in exact fractions. `weights` has one for each outcome."""
        before = [0, 0]
        for weight in weights:
            before.append(before[-1] + Fraction(weight))
        extra = not self.is_game
        total = [[0] * (self.n + 2) for _ in range(self.n + 2)]
        mean = {}
        for lo in range(self.n, 0, -1):
            for hi in range(lo, self.n + 1):
                total[lo][hi] = min(
                    total[lo][k - 1]
                    + total[k + 1][hi]
                    + Fraction(self.failing[k]) * (before[k + (extra or self.hit_pays)] - before[lo])
                    + Fraction(self.passing[k]) * (before[hi + 1 + extra] - before[k + 1])
                    for k in range(lo, hi + 1)
                )
                weight = before[hi + 1 + extra] - before[lo]
                mean[lo, hi] = total[lo][hi] / weight if weight else 0
        return mean
