"""How the kernels grow a tree, and break ties."""

from array import array
from collections.abc import Callable, Iterator

from costsearch._kernels._buffers import Guesses


def from_middle(lo: int, hi: int) -> Iterator[int]:
    """Every position once: the middle rounded down, then right, left, right..."""
    middle = (lo + hi - 1) // 2
    return (middle + (rank + 1) // 2 if rank & 1 else middle - rank // 2 for rank in range(hi - lo))


def grow(lo: int, hi: int, choose: Callable[[int, int], int]) -> Guesses:
    """The tree for lo..hi. `choose` sees the ranges of two or more, in preorder."""
    guesses, waiting = array("i"), [(lo, hi)]
    while waiting:
        lo, hi = waiting.pop()
        while lo < hi:
            guess = lo if hi - lo == 1 else choose(lo, hi)
            guesses.append(guess)
            waiting.append((guess + 1, hi))
            hi = guess
    return guesses
