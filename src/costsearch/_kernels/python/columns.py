"""Scans of a buffer of 64-bit numbers, which is not empty. Every explicit price passes through here."""

from array import array
from itertools import islice, pairwise, repeat
from math import ldexp
from operator import ge, le

from costsearch._kernels._buffers import Numbers


def smallest(numbers: Numbers) -> float:
    least: float = min(numbers)
    return least


def largest(numbers: Numbers) -> float:
    most: float = max(numbers)
    return most


def is_sorted(numbers: Numbers, is_falling: bool) -> bool:
    return all(map(ge if is_falling else le, numbers, islice(numbers, 1, None)))


def smallest_positive(numbers: Numbers) -> float:
    """0 if there is none."""
    least: float = min(filter(None, numbers), default=numbers[0])
    return least


def scaled(numbers: Numbers, shift: int) -> "array[float]":
    """Each number as a float, times 2 to the power `shift`. The caller sees that none overflows."""
    return array("d", map(ldexp, numbers, repeat(shift)))


def turns_and_changes(numbers: Numbers, most_turns: int) -> tuple[list[int], int]:
    """Where these integers turn up or down, and how often they change. Stops past `most_turns`."""
    turns = []
    changes = 0
    was_rising = False
    for index, (earlier, later) in enumerate(pairwise(numbers)):
        if later == earlier:
            continue
        is_rising = later > earlier
        if changes and is_rising != was_rising:
            turns.append(index)
            if len(turns) > most_turns:
                break
        changes += 1
        was_rising = is_rising
    return turns, changes
