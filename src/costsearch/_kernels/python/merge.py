"""The fewest probes on average, by Garsia and Wachs's algorithm. docs/methods/merge.md has the proof.

The outcomes stand in a row. Take the first two neighbours of which the left one weighs no more than the item
after the pair. Merge them, and move their sum left past every lighter item. When one item is left, an
outcome's depth is the number of merges that it took part in, and one search tree has those depths.

Weights are turned into integers, so that no sum is rounded.
"""

from array import array
from collections.abc import Callable
from math import frexp, inf

from costsearch._kernels._buffers import Guesses, Numbers, Report
from costsearch._kernels.python import walk

_LEAVES_BETWEEN_REPORTS = 1 << 12
# Items are numbered by leaf, from 1. This number is for no item: an empty tree, or either end of the row.
_NONE = 0


class _Row:
    """The items that are settled, as a linked list, and as a splay tree that finds a sum's place.

    Invariant: a settled item weighs less than the one two places before it.
    A sum takes over the number of the left item of its pair.
    """

    def __init__(self, leaf_weights: list[int]) -> None:
        # The last item is an endless weight, which makes all the others merge.
        self._weight: list[float] = [0, *leaf_weights, inf]
        count = len(self._weight)
        self._before = [_NONE, *range(count - 1)]
        self._after = [*range(1, count), _NONE]
        self._left = [_NONE] * count
        self._right = [_NONE] * count
        self._root = _NONE
        self.merges: list[tuple[int, int]] = []

    def settle(self, leaf: int) -> None:
        """Makes every merge that the next leaf calls for, and then those that each new sum calls for."""
        waiting = [leaf]  # the tree holds all the items before the last of these, and no others
        while waiting:
            item = waiting[-1]
            second = self._before[item]
            first = self._before[second]
            if first != _NONE and self._weight[first] <= self._weight[item]:
                self._merge(first, second)
                waiting.append(first)
            else:
                self._left[item] = self._root
                self._root = waiting.pop()

    def _merge(self, first: int, second: int) -> None:
        """Merges the tree's last two items. The lighter items wait as the right subtree of the sum."""
        weight = self._weight
        total = weight[first] + weight[second]
        self.merges.append((first, second))
        self._split(lambda item: item not in (first, second))

        # By the invariant, the heaviest item from any place on is the one there or the next.
        def stays(item: int) -> bool:
            following = self._after[item]
            return weight[item] >= total or (following != first and weight[following] >= total)

        last_heavy, lighter = self._split(stays)
        self._link(self._before[first], self._after[second])
        self._link(first, self._after[last_heavy])
        self._link(last_heavy, first)
        weight[first] = total
        self._right[first] = lighter

    def _link(self, item: int, following: int) -> None:
        self._after[item] = following
        self._before[following] = item

    def _split(self, stays: Callable[[int], bool]) -> tuple[int, int]:
        """Cuts the tree after the items that stay. Returns the last of them, and the tree of the rest.

        This is a top-down splay: two steps the same way rotate, which halves the depth of the path.
        """
        left, right = self._left, self._right
        last_kept = _NONE  # the two new trees hang from this spare item as they grow
        first_cut = _NONE
        item = self._root
        while item != _NONE:
            if stays(item):
                if right[item] != _NONE and stays(right[item]):
                    item = _rotate(item, right, left)
                right[last_kept] = item
                last_kept = item
                item = right[item]
            else:
                if left[item] != _NONE and not stays(left[item]):
                    item = _rotate(item, left, right)
                left[first_cut] = item
                first_cut = item
                item = left[item]
        right[last_kept] = _NONE
        left[first_cut] = _NONE
        self._root = right[_NONE]
        return last_kept, left[_NONE]


def _rotate(item: int, near: list[int], far: list[int]) -> int:
    """Lifts the item's child on the `near` side above it, and returns that child."""
    child = near[item]
    near[item] = far[child]
    far[child] = item
    return child


def bit_span(weights: Numbers) -> tuple[int, int]:
    """The exponents [lo, hi) that the binary digits of these floats take up. They are not all 0."""
    return min(map(_lowest_exponent, filter(None, weights))), frexp(max(weights))[1]


def _lowest_exponent(weight: float) -> int:
    numerator, denominator = weight.as_integer_ratio()
    lowest_bit = numerator & -numerator
    return lowest_bit.bit_length() - denominator.bit_length()


def _whole_numbers(weights: Numbers, lowest: int) -> list[int]:
    """Integers in exactly the same ratios."""
    ratios = (weight.as_integer_ratio() for weight in weights)
    if lowest >= 0:
        return [numerator >> lowest for numerator, _ in ratios]
    return [(numerator << -lowest) // denominator for numerator, denominator in ratios]


def _depths(leaf_weights: list[int], report: Report) -> list[int]:
    count = len(leaf_weights)
    row = _Row(leaf_weights)
    for leaf in range(1, count + 2):
        row.settle(leaf)
        if report and leaf % _LEAVES_BETWEEN_REPORTS == 0:
            report(len(row.merges) / count)
    depths = [0] * (count + 1)
    for first, second in reversed(row.merges):
        depths[first] += 1
        depths[second] = depths[first]
    return depths[1:]


def tree(weights: Numbers, span: tuple[int, int], report: Report) -> Guesses:
    """An optimal tree for a bisection whose outcomes have these weights, with this `bit_span`."""
    whole = _whole_numbers(weights, span[0])
    # A leaf is one outcome, or a whole stretch of outcomes of weight 0.
    starts = [outcome for outcome, weight in enumerate(whole) if outcome == 0 or weight or whole[outcome - 1]]
    depths = _depths([whole[start] for start in starts], report)

    # From the right, two neighbouring subtrees of one depth are the sides of a guess.
    backwards = array("i")
    finished: list[tuple[int, int]] = []  # the depth and first outcome of each subtree that has no parent yet
    end = len(whole)
    for start, depth in zip(reversed(starts), reversed(depths), strict=True):
        if end - start > 1:
            backwards.extend(reversed(walk.midpoint_tree(start, end - 1)))
        subtree_depth = depth
        while finished and finished[-1][0] == subtree_depth:
            _, higher_start = finished.pop()
            backwards.append(higher_start - 1)
            subtree_depth -= 1
        finished.append((subtree_depth, start))
        end = start
    backwards.reverse()
    return backwards
