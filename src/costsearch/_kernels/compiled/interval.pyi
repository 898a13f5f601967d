from costsearch._kernels.python.interval import fill_by_queues, fill_by_scans, tree

__all__ = ["fill_by_queues", "fill_by_scans", "tree"]
