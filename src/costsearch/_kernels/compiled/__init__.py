"""The Cython kernels. Each is documented in its twin under ``python``."""

from importlib import import_module

from costsearch._kernels.python import __all__ as _names

# import_module() names the cause when a binary is missing; `from . import` would blame a circular import.
for _name in _names:
    import_module(f"{__name__}.{_name}")
