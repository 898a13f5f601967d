from costsearch._kernels.python.classic import fill_amounts, first_guess, tree, worst_cost

__all__ = ["fill_amounts", "first_guess", "tree", "worst_cost"]
