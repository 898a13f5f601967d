from costsearch._kernels.python.columns import largest, smallest

__all__ = ["largest", "smallest"]
