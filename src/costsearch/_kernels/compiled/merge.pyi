from costsearch._kernels.python.merge import tree

__all__ = ["tree"]
