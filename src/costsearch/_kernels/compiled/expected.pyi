from costsearch._kernels.python.expected import fill, tree

__all__ = ["VECTOR_PATHS", "fill", "tree"]

VECTOR_PATHS: tuple[str, ...]
