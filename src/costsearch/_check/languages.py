"""Joins a solution to the harness of its language, and compiles the two if they need it."""

import json
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from costsearch._check.process import Process, Show
from costsearch._check.solution import Submission
from costsearch._core import show
from costsearch._costfile import read_text

_HARNESSES = Path(__file__).with_name("harnesses")
_PYTHON = (sys.executable, "-P", "-u")  # no harness can be imported by mistake, and no output waits
_COMPILE_SECONDS = 300
_AS_A_PROGRAM = "to check a program that reads n, put the command that runs it after --"
# LeetCode includes the standard headers for a solution. Only GCC has one header for them all.
_CPP_HEADERS = (
    "algorithm array bitset cassert cfloat climits cmath cstdint cstdio cstdlib cstring deque fstream "
    "functional iostream limits list map memory numeric queue set sstream stack string tuple unordered_map "
    "unordered_set utility vector"
)
_JAVA_IMPORTS = "import java.util.*; import java.util.function.*; import java.util.stream.*; "
_QUICK_JAVAC = "-J-XX:TieredStopAtLevel=1"  # it ends too soon to gain from being optimised
# These tie a class to the name and the folder of its file.
_JAVA_PLACE = re.compile(r"^[ \t]*(package [\w.]+;|public (?=(final )?class ))", re.MULTILINE)


class _Joined(NamedTuple):
    source: str  # for the copy that runs, where each of the user's lines keeps its number
    compiler: list[str]
    harness: list[str]


@contextmanager
def prepared(target: str | Sequence[str], timeout: float, pass_on: Show) -> Iterator[Submission]:
    """The solution in a file, or that a command runs. `pass_on` is given what it prints."""
    if not isinstance(target, str):
        yield Submission(target[0], [*_PYTHON, str(_HARNESSES / "command.py"), *target], timeout, pass_on)
        return
    suffix = Path(target).suffix.lower()
    if suffix not in _LANGUAGES:
        raise ValueError(f"{show(target)} is not a .py, .cpp, .java or .js file; {_AS_A_PROGRAM}")
    with tempfile.TemporaryDirectory(prefix="costsearch-") as folder:
        copy = Path(folder, "Solution" + suffix)
        source, compiler, harness = _LANGUAGES[suffix](target, _read_source(target), copy)
        copy.write_text(source, encoding="utf-8")
        solution = Submission(target, harness, timeout, lambda line: pass_on(line.replace(str(copy), target)))
        if compiler:
            if not re.search(r"(class|struct)\s+Solution\b", source):
                raise ValueError(f"{show(target)} has no class Solution; {_AS_A_PROGRAM}")
            with Process(compiler, solution.pass_on) as process:
                if process.receive(_COMPILE_SECONDS) != 0:
                    raise ValueError(f"{show(target)} did not compile")
        yield solution


def _python(path: str, source: str, copy: Path) -> _Joined:
    return _Joined(source, [], [*_PYTHON, str(_HARNESSES / "python.py"), path, str(copy)])


def _cpp(path: str, source: str, copy: Path) -> _Joined:
    lines = [f"#include <{header}>" for header in _CPP_HEADERS.split()]
    lines += ["using namespace std;", "#define main own_main"]  # the file's own trials do not run
    lines += [f"#line 1 {json.dumps(path, ensure_ascii=False)}", source, _harness_text("harness.cpp")]
    program = str(copy.with_suffix(".exe"))
    options = ["-std=c++2b", "-O1", "-D_GLIBCXX_ASSERTIONS"]  # the last stops an index past a vector's end
    return _Joined("\n".join(lines), [_find("g++", "clang++"), *options, str(copy), "-o", program], [program])


def _java(path: str, source: str, copy: Path) -> _Joined:
    source = _JAVA_IMPORTS + _JAVA_PLACE.sub("", source)
    class_path = ["-cp", str(copy.parent)]  # or a learner's own Stack.java would hide the library's
    compiler = [_find("javac"), _QUICK_JAVAC, *class_path, "-encoding", "UTF-8", str(copy)]
    harness = [_find("java"), *class_path, "CostsearchHarness"]
    return _Joined(f"{source}\n{_harness_text('harness.java')}", compiler, harness)


def _javascript(path: str, source: str, copy: Path) -> _Joined:
    return _Joined(f"{source}\n;{_harness_text('harness.js')}", [], [_find("node"), str(copy)])


_LANGUAGES = {".py": _python, ".cpp": _cpp, ".cc": _cpp, ".cxx": _cpp, ".java": _java, ".js": _javascript}


def _harness_text(name: str) -> str:
    return (_HARNESSES / name).read_text(encoding="utf-8")


def _find(*programs: str) -> str:
    for program in programs:
        if found := shutil.which(program):
            return found
    raise ValueError(f"this file needs {' or '.join(programs)}; install it, or add its folder to PATH")


def _read_source(path: str) -> str:
    try:
        with open(path, "rb") as stream:
            source = read_text(stream, encoding=None).content
    except OSError as error:
        raise ValueError(f"{show(path)}: {error.strerror or error}") from None
    except ValueError:
        raise ValueError(f"{show(path)} cannot be read as text; save it as UTF-8") from None
    return source.replace("\N{NO-BREAK SPACE}", " ")  # code that is copied from a web page has these
