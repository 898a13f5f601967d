"""A Python function as a test: in the caller's thread, on threads of our own, or on any executor."""

import concurrent.futures
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from costsearch._core.inputs import show
from costsearch._search.events import Outcome
from costsearch._search.result import SKIP, read_reading, read_reply
from costsearch._search.workers import Task, Workers, read_pair


@contextmanager
def open_function(test: Any, fails_on: Any, jobs: int, executor: Any, has_metric: bool) -> Iterator[Workers]:
    if not callable(test):
        raise TypeError(f"test must be a function of the candidate, or a Command, not {show(test)}")
    failures = tuple(fails_on) if isinstance(fails_on, Iterable) else (fails_on,)
    if not all(isinstance(kind, type) and issubclass(kind, BaseException) for kind in failures):
        raise TypeError(f"fails_on must be an exception class, or several, not {show(fails_on)}")
    if failures and has_metric:
        raise ValueError("with a metric, an exception is no reading; leave out fails_on, and return SKIP")
    if executor is not None and not callable(getattr(executor, "submit", None)):
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {show(executor)}")

    probe = partial(_probe, test, failures)
    if executor is not None or jobs == 1:
        yield _FunctionWorkers(probe, executor)
        return
    threads = ThreadPoolExecutor(jobs, thread_name_prefix="costsearch")
    try:
        yield _FunctionWorkers(probe, threads)
    finally:
        threads.shutdown(wait=False)  # only Ctrl-C leaves a probe going, and it does not wait for that
    threads.shutdown()


class _FunctionWorkers(Workers):
    """With no executor, a task is done by the time that it has been started."""

    def __init__(self, probe: Callable[[Task], Outcome], executor: Executor | None) -> None:
        self._probe = probe
        self._executor = executor

    def start(self, task: Task) -> Future[Outcome]:
        if self._executor is not None:
            return self._executor.submit(self._probe, task)
        future: Future[Outcome] = Future()
        try:
            future.set_result(self._probe(task))
        except Exception as error:
            future.set_exception(error)
        return future

    def is_queued(self, future: Future[Outcome]) -> bool:
        # Others, such as Dask's, never say that a future is running, and its verdict would be lost.
        can_tell = isinstance(self._executor, ThreadPoolExecutor | concurrent.futures.ProcessPoolExecutor)
        return can_tell and not (future.running() or future.done())


def _probe(test: Callable[[Any], Any], failures: tuple[type[BaseException], ...], task: Task) -> Outcome:
    """It runs where the test runs, so time in a queue is not counted. `failures` are a fail."""

    def run(candidate: Any) -> Outcome:
        start = time.perf_counter()
        try:
            answer = test(candidate)
        except failures:
            answer = False
        seconds = time.perf_counter() - start
        name = f"the result of test({show(candidate)})"
        if task.beside is None or answer is SKIP:
            return Outcome(read_reply(name, answer), seconds)
        return Outcome(None, seconds, read_reading(name, answer))

    if task.beside is None:
        return run(task.candidate)
    return read_pair(task, partial(run, task.candidate), partial(run, task.beside))
