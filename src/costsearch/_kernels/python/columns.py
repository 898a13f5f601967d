"""The ends of a buffer of 64-bit numbers, which is not empty. Every explicit price passes through here."""

from costsearch._kernels._buffers import Numbers


def smallest(numbers: Numbers) -> float:
    least: float = min(numbers)
    return least


def largest(numbers: Numbers) -> float:
    most: float = max(numbers)
    return most
