from costsearch._kernels.python.sparse import solve

__all__ = ["solve"]
