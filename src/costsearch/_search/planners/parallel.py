"""Choosing several probes at once, beside those that are running."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from costsearch._search.spaces.stage import Menu
from costsearch._solvers import Greedy, Span

_SWEEPS = 2


def choose_together(menu: Menu, running: Sequence[int], count: int) -> list[int]:
    """Up to `count` nodes of `menu` that are not running.

    The running probes cut the menu into cells. Each new probe goes to the cell where it tells most, and a
    cell's probes start evenly spaced. Then each moves, between its neighbours, to the best value for money.
    """
    cuts = sorted({(menu.nodes.count_below(node), menu.nodes.count_below(node + 1)) for node in running})
    edges = [0, *(place for cut in cuts for place in cut), menu.nodes.size]
    cells = [range(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True) if start < stop]
    before = list(accumulate(menu.weights, initial=0.0))
    shares = dict.fromkeys(cells, 0)

    def gain(cell: range) -> tuple[float, float]:
        more = math.log((shares[cell] + 2) / (shares[cell] + 1))
        return (before[cell.stop + 1] - before[cell.start]) * more, len(cell) * more

    for _ in range(min(count, sum(map(len, cells)))):
        shares[max((cell for cell in cells if shares[cell] < len(cell)), key=gain)] += 1

    model = menu.model()
    chosen = []
    for cell, share in shares.items():
        walls = [cell.start - 1, *_spaced(cell, share, before), cell.stop]
        for _ in range(_SWEEPS):
            for index in range(1, share + 1):
                walls[index] = Greedy().split(model, Span(walls[index - 1] + 1, walls[index + 1])).guess
        chosen += walls[1:-1]
    return [menu.nodes[place] for place in chosen]


def _spaced(cell: range, count: int, before: Sequence[float]) -> list[int]:
    """`count` different places of `cell`, which cut its outcomes into parts of nearly equal weight."""
    low = before[cell.start]
    weight = before[cell.stop + 1] - before[cell.start]
    places = [cell.start - 1]
    for part in range(1, count + 1):
        mark = low + weight * part / (count + 1)
        above = bisect_left(before, mark, cell.start + 1, cell.stop)
        nearest = above - 2 if mark - before[above - 1] < before[above] - mark else above - 1
        places.append(min(max(nearest, places[-1] + 1), cell.stop - 1 - (count - part)))
    return places[1:]
