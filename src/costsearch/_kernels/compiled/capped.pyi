from costsearch._kernels.python.capped import (
    expected_guess,
    fill_expected,
    fill_worst_by_queues,
    fill_worst_by_scans,
    worst_guess,
)

__all__ = ["expected_guess", "fill_expected", "fill_worst_by_queues", "fill_worst_by_scans", "worst_guess"]
