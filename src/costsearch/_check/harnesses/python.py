"""Runs a Python solution: python.py PATH COPY START STOP STEP. solution.py states the protocol."""

import numbers
import os
import reprlib
import sys
import threading
from collections.abc import Callable
from types import ModuleType

# LeetCode imports each of these modules for a solution, and every name in it.
_GIVEN_MODULES = (
    "string re datetime collections heapq bisect copy math random statistics itertools functools operator "
    "io sys json builtins typing"
)
_FUNCTION_NAMES = ("getMoneyAmount", "get_money_amount")
# A right solution can recurse a few times n deep, which is past Python's usual limit, and its usual stack.
_RECURSION_LIMIT = 20_000
_STACK_BYTES = 128 * 2**20


def _main(path: str, copy: str, *bounds: str) -> None:
    sys.setrecursionlimit(_RECURSION_LIMIT)
    threading.stack_size(_STACK_BYTES)
    worker = threading.Thread(target=_answer_each, args=(path, copy, range(*map(int, bounds))), daemon=True)
    checker = os.getppid()
    worker.start()
    while worker.is_alive() and os.getppid() == checker:  # an endless loop must not outlive a killed checker
        worker.join(timeout=1)


def _answer_each(path: str, copy: str, asked: range) -> None:
    with open(copy, encoding="utf-8") as file:
        function = _load(path, file.read())
    if isinstance(function, str):
        _reply(function)
        return
    _reply("ready")
    for n in asked:
        _reply(_answer(function, n, path))


def _reply(text: str) -> None:
    os.write(1, f"\n@costsearch {text}\n".encode(errors="replace"))  # a solution may replace sys.stdout


def _new_module(path: str) -> ModuleType:
    """It is not named "__main__", so a block of the file's own trials does not run."""
    module = ModuleType("solution")
    module.__file__ = path
    for name in _GIVEN_MODULES.split():
        exec(f"from {name} import *", vars(module))
    for name in _GIVEN_MODULES.split():  # second, since `bisect` and others name a module and a function
        exec(f"import {name}", vars(module))
    sys.modules[module.__name__] = module
    sys.argv = [path]
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    return module


def _load(path: str, source: str) -> Callable[[int], object] | str:
    """The function to call, or why there is none."""
    module = _new_module(path)
    try:
        exec(compile(source, path, "exec"), vars(module))
    except EOFError:
        return f"reads its input; check it as a program, with: -- python {path}"
    except BaseException as error:
        return f"did not load: it {_describe(error, path)}"
    for name in _FUNCTION_NAMES:
        if hasattr(getattr(module, "Solution", None), name):
            return lambda n: getattr(module.Solution(), name)(n)  # a new object for each n, as on LeetCode
        if hasattr(module, name):
            return lambda n: getattr(module, name)(n)
    return "has no Solution().getMoneyAmount, getMoneyAmount or get_money_amount"


def _answer(function: Callable[[int], object], n: int, path: str) -> str:
    try:
        answer = function(n)
        if isinstance(answer, numbers.Real) and not isinstance(answer, bool):
            return str(int(answer) if isinstance(answer, numbers.Integral) else float(answer))
    except BaseException as error:
        return _describe(error, path)
    return f"returned {reprlib.repr(answer)}, which is not a number"


def _describe(error: BaseException, path: str) -> str:
    """What was raised, and on which line of the learner's own file."""
    place = ""
    trace = error.__traceback__
    while trace:  # importing `traceback` would slow every start
        if trace.tb_frame.f_code.co_filename == path:
            place = f" on line {trace.tb_lineno}"
        trace = trace.tb_next
    message = f": {error}" if str(error) else ""
    return f"raised {type(error).__name__}{place}{message}"


_main(*sys.argv[1:])
