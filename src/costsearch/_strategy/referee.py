"""One round of the guessing game, in which each guess is set against the best one."""

from functools import cache
from typing import NamedTuple

from costsearch._core.model import length
from costsearch._core.problem import Game
from costsearch._strategy.api import solve


class Turn(NamedTuple):
    reply: str
    price: float
    left: range
    risk: float  # the most that the guess could have cost in all, with best play after it


class Referee:
    """With no `cost`, a guess costs its own value. With no `secret`, every reply is the dearest one."""

    def __init__(self, n: int, secret: int | None, cost: float | None, lower_cost: float | None) -> None:
        self.numbers = range(1, n + 1)
        self.secret = secret
        self.cost = cost
        self.lower_cost = lower_cost
        self.best_play = cache(lambda numbers: solve(Game(numbers, cost, lower_cost=lower_cost)))
        self.guarantee = self.best_play(self.numbers).worst_cost
        self.left = self.numbers
        self.paid: float = 0
        self.is_won = False

    def answer(self, guess: int) -> Turn:
        """`guess` is one of those that are `left`."""
        sides = {"lower": range(self.left.start, guess), "higher": range(guess + 1, self.left.stop)}
        misses = [self._miss(guess, reply, side) for reply, side in sides.items() if side]
        risk = max((miss.risk for miss in misses), default=0)
        if self.secret is not None:
            misses = [miss for miss in misses if self.secret in miss.left]
        hit = Turn("correct", 0, range(guess, guess + 1), 0)
        turn = max(misses, key=lambda miss: (miss.risk, length(miss.left)), default=hit)
        self.left = turn.left
        self.paid += turn.price
        self.is_won = turn is hit
        return turn._replace(risk=risk)

    def _miss(self, guess: int, reply: str, left: range) -> Turn:
        price = guess if self.cost is None else self.cost
        if reply == "lower" and self.lower_cost is not None:
            price = self.lower_cost
        return Turn(reply, price, left, price + self.best_play(left).worst_cost)
