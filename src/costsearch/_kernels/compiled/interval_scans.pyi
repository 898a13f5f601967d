from costsearch._kernels.python.interval_scans import fill

__all__ = ["fill"]
