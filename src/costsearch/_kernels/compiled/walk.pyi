from costsearch._kernels.python.walk import expected_cost, height, midpoint_tree, worst_cost

__all__ = ["expected_cost", "height", "midpoint_tree", "worst_cost"]
