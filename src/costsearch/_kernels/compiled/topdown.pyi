from costsearch._kernels.python.topdown import Solver

__all__ = ["Solver"]
