"""Builds the compiled kernels. CONTRIBUTING.md lists the environment variables that steer it."""

import os
import sys
import sysconfig
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

KERNELS = Path("src/costsearch/_kernels/compiled")
MODES = ("auto", "compiled", "pure", "checked")
MODE = os.environ.get("COSTSEARCH_BUILD") or ("compiled" if os.environ.get("CIBUILDWHEEL") == "1" else "auto")
if MODE not in MODES:
    raise SystemExit(f"COSTSEARCH_BUILD must be one of {', '.join(MODES)}, not {MODE!r}")

# Typed memoryviews need the 3.11 limited API, and free-threaded builds have no limited API.
ABI3 = sys.implementation.name == "cpython" and not sysconfig.get_config_var("Py_GIL_DISABLED")


class BuildKernels(build_ext):
    """Adds the flags last, since a user's CFLAGS replaces Python's own -O3."""

    def build_extensions(self) -> None:
        # Fused multiply-add would make float results differ from the Python twins'.
        if self.compiler.compiler_type == "msvc":
            compile_flags, link_flags = ["/O2", "/fp:precise"], []
        elif MODE == "checked":
            link_flags = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
            compile_flags = ["-O1", "-g", "-ffp-contract=off", "-fno-wrapv", *link_flags]
        else:
            compile_flags, link_flags = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno"], []
        for extension in self.extensions:
            extension.extra_compile_args = compile_flags
            extension.extra_link_args = link_flags
        super().build_extensions()


def kernels() -> list[Extension]:
    from Cython.Build import cythonize

    extensions = cythonize(
        [
            Extension(
                f"costsearch._kernels.compiled.{source.stem}",
                [source.as_posix()],
                include_dirs=[KERNELS.as_posix()],
                depends=[header.as_posix() for header in sorted(KERNELS.glob("*.h"))],
                define_macros=[("Py_LIMITED_API", "0x030B0000")] if ABI3 else [],
                py_limited_api=ABI3,
            )
            for source in sorted(KERNELS.glob("*.pyx"))
        ],
        build_dir=f"build/cython-{MODE}",
        include_path=["src"],
        compiler_directives={
            "language_level": 3,
            "boundscheck": MODE == "checked",
            "initializedcheck": MODE == "checked",
            "wraparound": False,
            "cdivision": True,
            "autotestdict": False,
            "auto_pickle": False,
            "freethreading_compatible": True,
        },
    )
    for extension in extensions:  # cythonize() drops this flag
        extension.optional = MODE == "auto"
    return extensions


# Each mode has its own folder, so that no wheel picks up another mode's binaries.
options: dict[str, dict[str, object]] = {"build": {"build_base": f"build/{MODE}"}}
if MODE == "pure":
    setup(options=options)
else:
    options["build_ext"] = {"parallel": os.cpu_count()}
    if ABI3:
        options["bdist_wheel"] = {"py_limited_api": "cp311"}
    setup(ext_modules=kernels(), cmdclass={"build_ext": BuildKernels}, options=options)
