from costsearch._kernels.python.interval_queues import fill

__all__ = ["fill"]
