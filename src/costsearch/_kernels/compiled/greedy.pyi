from costsearch._kernels.python.greedy import choose, tree

__all__ = ["choose", "tree"]
