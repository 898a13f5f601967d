from costsearch._kernels.python.columns import (
    bit_span,
    is_sorted,
    largest,
    scaled,
    smallest,
    smallest_positive,
    turns_and_changes,
)

__all__ = ["bit_span", "is_sorted", "largest", "scaled", "smallest", "smallest_positive", "turns_and_changes"]
