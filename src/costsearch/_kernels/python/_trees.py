"""How the kernels grow a tree, and break ties."""

from array import array
from collections.abc import Callable, Iterator

from costsearch._kernels._buffers import Guesses


def middle(lo: int, hi: int) -> int:
    """The middle position of [lo, hi), or the lower of the two."""
    return (lo + hi - 1) // 2


def from_middle(lo: int, hi: int) -> Iterator[int]:
    """Every position of [lo, hi) once: the middle, then one to its right, one to its left, and so on."""
    centre = middle(lo, hi)
    yield centre
    for distance in range(1, hi - centre):
        yield centre + distance
        if centre - distance >= lo:
            yield centre - distance


def rank_from_middle(lo: int, hi: int, position: int) -> int:
    """Its place in the order of `from_middle`."""
    distance = position - middle(lo, hi)
    return 2 * distance - 1 if distance > 0 else -2 * distance


def grow(lo: int, hi: int, choose: Callable[[int, int], int]) -> Guesses:
    """The tree for [lo, hi). `choose` is given each range of two or more candidates, in preorder."""
    guesses = array("i")
    higher_sides = [(lo, hi)]  # each waits until the lower side beside it is finished
    while higher_sides:
        lo, hi = higher_sides.pop()
        while lo < hi:
            guess = lo if hi - lo == 1 else choose(lo, hi)
            guesses.append(guess)
            higher_sides.append((guess + 1, hi))
            hi = guess
    return guesses
