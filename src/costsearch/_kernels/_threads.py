"""Runs a compiled kernel on several threads."""

from collections.abc import Callable

from costsearch._kernels._buffers import Report


def share_work(work: Callable[[Report], object], threads: int, report: Report) -> None:
    """Calls `work` on each thread. This is one of them, and has the caller's `report`.

    The work must get done by however many threads can be started. An error in any is raised here, and ends
    the others at their next report.
    """
    errors: list[BaseException] = []

    def raise_any_error(_fraction: float) -> None:
        if errors:
            raise errors[0]

    def help_out() -> None:
        try:
            work(raise_any_error)
        except BaseException as error:
            errors.append(error)

    helpers = []
    try:
        for _ in range(1, threads):
            from threading import Thread  # here, since a small problem must start quickly

            helper = Thread(target=help_out, name="costsearch")
            try:
                helper.start()
            except RuntimeError:  # no more threads to be had
                break
            helpers.append(helper)
        work(report)
        for helper in helpers:
            helper.join()
    except BaseException as error:
        errors.insert(0, error)
        for helper in helpers:
            helper.join()
    raise_any_error(1)
