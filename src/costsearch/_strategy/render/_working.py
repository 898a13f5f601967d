"""One cell of a cost table, worked out guess by guess."""

import math
from collections.abc import Iterator

from costsearch._core.model import are_equal_costs
from costsearch._core.words import number, printable
from costsearch._strategy.cells import Cells, mean
from costsearch._strategy.render._screen import Screen, columns, right_aligned


def working_lines(cells: Cells, lo: int, hi: int, screen: Screen) -> Iterator[str]:
    """For the positions [lo, hi). Guesses that could break a cap are left out."""
    least = cells.cost(lo, hi)
    yield from screen.wrap(f"{_cell_text(cells, lo, hi, least)}, the least {cells.objective} cost")
    formula = _expected_formula if cells.is_weighted else _worst_formula
    costs = {guess: cost for guess, cost in enumerate(cells.options(lo, hi), lo) if cost < math.inf}
    best = {guess for guess, cost in costs.items() if are_equal_costs(cost, least)}
    best_mark = "  <- best (tie)" if len(best) > 1 else "  <- best"
    labels = {guess: printable(cells.problem.candidates[guess]) for guess in costs}
    width = max(map(columns, labels.values()))
    for guess, cost in costs.items():
        text = (
            f"guess {right_aligned(labels[guess], width)}: {formula(cells, lo, hi, guess)} = {number(cost)}"
        )
        if guess in best:
            text += best_mark
        yield from screen.wrap(text, rest="    ", is_stressed=guess in best)


def _worst_formula(cells: Cells, lo: int, hi: int, guess: int) -> str:
    lower_price, higher_price = _prices(cells, lo, hi, guess)
    lower = _cell_text(cells, lo, guess, cells.lower_cell(lo, guess))
    higher = _cell_text(cells, guess + 1, hi, cells.cost(guess + 1, hi))
    if lower_price == higher_price:
        return f"{number(lower_price)} + max({lower}, {higher})"
    return f"max({number(lower_price)} + {_bracketed(lower)}, {number(higher_price)} + {_bracketed(higher)})"


def _expected_formula(cells: Cells, lo: int, hi: int, guess: int) -> str:
    model = cells.model
    total = cells.weight(lo, hi)
    lower_weight = cells.weight(lo, guess)
    lower_chance = mean(lower_weight, total)
    higher_chance = mean(cells.weight(guess + 1, hi), total)
    pays_higher = higher_chance
    if not model.free_hit and not model.open_ended:
        pays_higher += mean(cells.weight(guess, guess + 1), total)

    lower_price, higher_price = _prices(cells, lo, hi, guess)
    if lower_price == higher_price:
        terms = [_times(lower_chance + pays_higher, number(lower_price))]
    else:
        terms = [_times(lower_chance, number(lower_price)), _times(pays_higher, number(higher_price))]
    if lo < guess:
        lower = _cell_text(cells, lo, guess, mean(cells.lower_cell(lo, guess), lower_weight))
        terms.append(_times(lower_chance, _bracketed(lower)))
    if guess + 1 < hi:
        higher = _cell_text(cells, guess + 1, hi, cells.cost(guess + 1, hi))
        terms.append(_times(higher_chance, _bracketed(higher)))
    return " + ".join(terms)


def _prices(cells: Cells, lo: int, hi: int, guess: int) -> tuple[float, float]:
    prices = cells.model.prices_at_stake(lo, hi, guess)
    if cells.model.has_one_price:  # it is shown once, outside the choice of a side
        return max(prices), max(prices)
    return prices


def _times(chance: float, term: str) -> str:
    factor = number(chance)
    return term if factor == "1" else f"{factor} * {term}"


def _cell_text(cells: Cells, lo: int, hi: int, cost: float) -> str:
    if lo == hi:
        return "0"
    candidates = cells.problem.candidates
    return f"F[{printable(candidates[lo])}..{printable(candidates[hi - 1])}] = {number(cost)}"


def _bracketed(term: str) -> str:
    return term if term == "0" else f"({term})"
