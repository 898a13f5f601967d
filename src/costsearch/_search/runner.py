"""Keeps probes going: in the caller's thread, on threads of its own, or on any executor."""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from typing import Any, Protocol

from costsearch._inputs import show
from costsearch._search.result import read_reply

Test = Callable[[Any], Any]
Failures = tuple[type[BaseException], ...]
_WAKE_SECONDS = 0.5  # on Windows, Ctrl-C does not break into a wait


class Driven(Protocol):
    """The members of `Search` that anyone may drive it by."""

    @property
    def needless(self) -> tuple[Any, ...]: ...

    def ask(self, count: int = 1) -> tuple[Any, ...]: ...

    def tell(self, candidate: Any, verdict: Any, *, duration: float | None = None) -> None: ...

    def cancel(self, candidate: Any) -> None: ...


def run_probes(search: Driven, test: Test, failures: Failures, jobs: int, executor: Executor | None) -> None:
    if executor is not None:
        _run_on(executor, search, test, failures, jobs)
    elif jobs > 1:
        threads = ThreadPoolExecutor(jobs, thread_name_prefix="costsearch")
        try:
            _run_on(threads, search, test, failures, jobs)
        except Exception:
            threads.shutdown()
            raise
        except BaseException:  # Ctrl-C does not wait for the probes that have started
            threads.shutdown(wait=False)
            raise
        threads.shutdown()
    else:
        while asked := search.ask():
            _tell(search, asked[0], *timed(test, failures, asked[0]))


def timed(test: Test, failures: Failures, candidate: Any) -> tuple[Any, float]:
    """Runs where the test runs, so that time in a queue is not counted."""
    start = time.perf_counter()
    try:
        verdict = test(candidate)
    except failures:
        verdict = False
    return verdict, time.perf_counter() - start


def _run_on(executor: Executor, search: Driven, test: Test, failures: Failures, jobs: int) -> None:  # noqa: C901
    """After an error it starts nothing more, and keeps the verdicts of the probes that had started."""
    futures: dict[Future[tuple[Any, float]], Any] = {}
    errors: list[Exception] = []

    def collect(future: Future[tuple[Any, float]]) -> None:
        candidate = futures.pop(future)
        try:
            _tell(search, candidate, *future.result())
        except Exception as error:
            errors.append(error)

    try:
        while True:
            needless = search.needless
            for future, candidate in list(futures.items()):
                if (errors or candidate in needless) and future.cancel():
                    del futures[future]
                    search.cancel(candidate)
            try:
                for candidate in (
                    search.ask(jobs - len(futures)) if not errors and len(futures) < jobs else ()
                ):
                    futures[executor.submit(timed, test, failures, candidate)] = candidate
            except Exception as error:
                errors.append(error)
            if not futures:
                break
            while not (done := wait(futures, _WAKE_SECONDS, FIRST_COMPLETED).done):
                pass
            for future in [future for future in futures if future in done]:
                collect(future)
    finally:
        for future in list(futures):
            if not future.cancel() and future.done() and future.exception() is None:
                collect(future)
    if errors:
        raise errors[0]


def _tell(search: Driven, candidate: Any, verdict: Any, seconds: float) -> None:
    read_reply(f"the result of test({show(candidate)})", verdict)
    search.tell(candidate, verdict, duration=seconds)
