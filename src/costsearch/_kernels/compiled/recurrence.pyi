from costsearch._kernels.python.recurrence import fill_expected, fill_worst

__all__ = ["fill_expected", "fill_worst"]
