from costsearch._kernels.python.frontier import solve

__all__ = ["solve"]
