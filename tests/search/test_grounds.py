"""A search says "found" only on grounds, never hangs, and writes no more than it must."""

import random
import threading
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor

import pytest
from histories import write

import costsearch as cs
from costsearch import SKIP

pytestmark = pytest.mark.once


@pytest.mark.parametrize("flaky", [None, cs.Flaky()])
def test_an_answer_that_rests_on_a_skipped_merge_base_is_ambiguous(tmp_path, flaky):
    base, old, *rest = write(tmp_path, [[], [0], [0], [2], [3]])
    commits = cs.Commits(old, rest[-1], repo=tmp_path)

    def failing_from(first):
        return lambda commit: SKIP if commit == base else commit not in rest[first:]

    result = cs.Search(commits, flaky=flaky).run(failing_from(0))
    assert result.status == "ambiguous"
    assert base in result.suspects
    result = cs.Search(commits, flaky=flaky).run(failing_from(1))
    assert (result.status, result.first_fail) == ("found", rest[1])


def test_an_answer_that_rests_on_a_skipped_stated_end_is_ambiguous(tmp_path):
    old, first, new = write(tmp_path, [[], [0], [1]])
    result = cs.Search(cs.Commits(old, new, repo=tmp_path)).run(
        lambda commit: SKIP if commit == old else False
    )
    assert (result.status, result.first_fail, result.stated) == ("ambiguous", first, (old,))
    assert result.suspects == (old, first)


def test_a_run_ends_when_its_executor_cancels_what_is_queued():
    executor = ThreadPoolExecutor(1)
    are_queued = threading.Event()

    def test(candidate):
        are_queued.wait(0.2)
        executor.shutdown(wait=False, cancel_futures=True)
        return True

    search = cs.Search(cs.Bisection(99))
    with pytest.raises((CancelledError, RuntimeError)):
        search.run(test, jobs=3, executor=executor)
    assert search.result.last_pass == 25


class NeverRunning(Executor):
    """Like Dask's, its futures stay pending while they run, so that `cancel` succeeds on them."""

    def __init__(self):
        self.timers = []

    def submit(self, function, *arguments):
        future = Future()

        def finish():
            if not future.set_running_or_notify_cancel():
                return
            try:
                future.set_result(function(*arguments))
            except KeyError as error:
                future.set_exception(error)

        self.timers.append(threading.Timer(0.1 * len(self.timers), finish))
        self.timers[-1].start()
        return future


def test_one_exception_loses_no_other_verdict():
    search = cs.Search(cs.Bisection(99))
    with pytest.raises(KeyError):
        search.run({50: True, 75: False}.__getitem__, jobs=3, executor=NeverRunning())
    assert (search.result.last_pass, search.result.first_fail) == (50, 75)


@pytest.mark.parametrize("first", [40, 40.5, range(1, 5001), [7, 9] * 2500])
def test_repricing_writes_only_what_changed(tmp_path, first):
    rng = random.Random(0)
    journal = tmp_path / "j"
    search = cs.Search(cs.Bisection(5000, first), journal=journal)
    search.save()
    size = journal.stat().st_size
    prices = [first] * 5000 if isinstance(first, int | float) else list(first)
    for _ in range(5):
        prices[rng.randrange(5000)] = 1
        search.reprice(prices)
        search.tell(*search.ask(), True)
    prices[0] = 3
    search = cs.Search.open(journal, cost=prices)
    search.save()
    assert journal.stat().st_size - size < 1500
    reopened = cs.Search.open(journal)
    assert (reopened.problem, reopened.result.paid) == (cs.Bisection(5000, prices), search.result.paid)


def test_repricing_keeps_the_type_of_the_prices(tmp_path):
    search = cs.Search(cs.Bisection(2000, [2] * 2000), journal=tmp_path / "j")
    search.tell(1, True)
    for price in (2.0, 2):
        search.reprice([price] * 1999 + [price * 2])
        search.reprice([price] * 2000, fail_cost=[price] * 1999 + [price * 3])
        reopened = cs.Search.open(tmp_path / "j")
        assert reopened.problem == search.problem
        assert type(reopened.result.spent) is type(price)


def test_repricing_commits_writes_only_what_changed(tmp_path):
    hashes = write(tmp_path, [[]] + [[index] for index in range(1200)])
    prices = {commit: index + 2 for index, commit in enumerate(hashes)}
    journal = tmp_path / "j"
    search = cs.Search(cs.Commits(hashes[0], hashes[-1], repo=tmp_path, cost=prices), journal=journal)
    search.save()
    size = journal.stat().st_size
    search.reprice(prices | {hashes[600]: 0.5})
    assert journal.stat().st_size - size < 500
    assert cs.Search.open(journal).problem == search.problem
