from costsearch._kernels.python.interval import tree

__all__ = ["tree"]
