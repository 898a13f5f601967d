"""Progress, memory limits, Ctrl-C, threads and fork."""

import re
import signal
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import needs_processes, needs_threads, posix_only, prices, run_python

import costsearch as cs

# Each takes far longer than a test would wait, on either back end.
ENDLESS = {
    "scans": "cs.cost_table(cs.Bisection(9000, range(9000, 0, -1), fail_cost=lambda k: k - k % 2), {})",
    "frontier": "cs.solve(cs.Bisection(200_000, range(200_000)), method='frontier', threads=2, {})",
    "topdown": "cs.solve(cs.Bisection(9000, int, fail_cost=range(9000, 0, -1)), method='topdown', {})",
    "expected": "cs.solve(cs.Game(8000), 'expected', threads=2, {})",
    "amounts": "cs.money_amounts(10**7, {})",
}


def long_calls(backend):
    scale = 1 if backend == "compiled" else 20
    ramp = cs.Bisection(8000 // scale, range(8000 // scale))
    valley = cs.Bisection(ramp.candidates, lambda k: abs(k - 9) + 0.5)  # one method gives way to another
    return [
        lambda **more: cs.solve(valley, **more),
        lambda **more: cs.solve(cs.Bisection(ramp.candidates, lambda k: k * k), **more),
        lambda **more: cs.solve(ramp, method="frontier", **more),
        lambda **more: cs.cost_table(ramp, **more),
        lambda **more: cs.solve(cs.Game(3000 // scale), "expected", **more),
        lambda **more: cs.money_amounts(10**6 // scale**2, **more),
    ]


def test_progress_rises_from_0_to_1(backend):
    for call in long_calls(backend):
        seen = []
        call(progress=seen.append)
        assert (seen[0], seen[-1]) == (0, 1)
        assert len(seen) > 2
        assert seen == sorted(set(seen))


@pytest.mark.parametrize("call", ENDLESS.values(), ids=ENDLESS)
def test_an_exception_from_progress_stops_the_work(call):
    def impatient(fraction):
        if fraction:
            raise TimeoutError

    before = threading.active_count()
    with pytest.raises(TimeoutError):
        eval(call.format("progress=impatient"), {"cs": cs, "impatient": impatient})
    assert threading.active_count() == before


@pytest.mark.compiled
@needs_processes
def test_no_kernel_loads_numpy():
    script = """
import sys, costsearch as cs
for objective in ("worst", "expected"):
    for n, max_fails in ((4, None), (70, None), (70, 2), (70, 3)):
        cs.solve(cs.Bisection(n, lambda k: k % 7, max_fails=max_fails), objective).max_probes
print("numpy" in sys.modules)
"""
    assert run_python("-c", script).stdout == "False\n"


def test_the_progress_bar(capsys):
    cs.solve(cs.Game(10), progress=True)
    printed = capsys.readouterr()
    assert "100%" in printed.err
    assert not printed.out


@posix_only
@pytest.mark.parametrize(
    "call",
    [
        *ENDLESS.values(),
        "cs.cost_table(cs.Game(40_000))",
        "cs.solve(cs.Bisection(10**7, range(10**12, 10**12 + 10**7))).max_probes",
    ],
    ids=[*ENDLESS, "table", "rising"],
)
def test_ctrl_c_stops_a_kernel(call):
    # The signal comes from another thread, which can run only if the kernel lets go of the GIL. The
    # traceback shows that the kernel itself noticed, not the Python code after it.
    script = f"""
import os, signal, threading, time, costsearch as cs
signal.signal(signal.SIGINT, signal.default_int_handler)
def send(due):
    while time.process_time() < due:  # by the work done, so that a busy machine changes nothing
        time.sleep(0.002)
    os.kill(os.getpid(), signal.SIGINT)
def interrupt(call):
    def wrapper(*arguments):
        threading.Thread(target=send, args=[time.process_time() + 0.03]).start()
        return call(*arguments)
    return wrapper
twins = cs._kernels.twins
for module, names in [(twins.interval, "fill"), (twins.frontier, "solve"), (twins.topdown, "best"),
                      (twins.expected, "fill"), (twins.classic, "fill_amounts"), (twins.rising, "tree")]:
    for name in names.split():
        setattr(module, name, interrupt(getattr(module, name)))
{call.format("")}
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert done.returncode == -signal.SIGINT
    assert f"_kernels/{cs.backend()}/" in done.stderr


@pytest.mark.parametrize(
    "call",
    [
        lambda **more: cs.cost_table(cs.Game(2000), **more),
        lambda **more: cs.solve(cs.Game(2000), "expected", **more),
        lambda **more: cs.solve(cs.Game(2000), method="interval", **more),
        lambda **more: cs.solve(cs.Game(2000, lambda k: abs(k - 9)), **more),
        lambda **more: cs.solve(cs.Bisection(2000, fail_cost=2000), method="frontier", **more),
        lambda **more: cs.solve(cs.Bisection(1000, [2.0, *prices("geometric", 999)]), **more),
        lambda **more: cs.money_amounts(10**6, **more),
    ],
)
def test_max_memory(call):
    with pytest.raises(cs.TooLargeError, match=r"needs.*1,000,000 bytes.*raise max_memory, or"):
        call(max_memory=10**6)


def test_a_table_keeps_to_the_memory_that_it_asks_for():
    problem = cs.Bisection(300, [1000 + price for price in prices("random", 300)])
    cs.cost_table(cs.Game(3))  # so that imports are not counted
    with pytest.raises(cs.TooLargeError) as refusal:
        cs.cost_table(problem, max_memory=0)
    need = int(re.search(r"needs ([\d,]+)", str(refusal.value))[1].replace(",", ""))
    tracemalloc.start()
    try:
        cs.cost_table(problem, max_memory=need)
        assert tracemalloc.get_traced_memory()[1] <= need
    finally:
        tracemalloc.stop()


def test_auto_uses_whichever_method_fits(backend):
    n = 20_000 if backend == "compiled" else 3000
    problem = cs.Bisection(n, prices("random", n))
    assert cs.solve(problem, max_memory=1000 * n).worst_cost == cs.solve(problem).worst_cost


def test_the_expected_objective_fits_in_9_bytes_a_square(backend):
    n = 2000 if backend == "compiled" else 100
    assert cs.solve(cs.Game(n), "expected", threads=64, max_memory=9 * n * n + 10**5).first_guess


@needs_threads
def test_calls_from_several_threads(backend):
    n = 1100 if backend == "compiled" else 60
    problem = cs.Bisection(n, prices("random", n))

    def work(_):
        plans = [cs.solve(problem, "expected"), cs.solve(problem), cs.solve(problem, method="interval")]
        return [plan.to_json() for plan in plans], cs.get_money_amount(n**2)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(4))) == [work(None)] * 4


@posix_only
@pytest.mark.compiled
def test_threads_work_after_fork():
    script = """
import os, costsearch as cs
work = lambda: cs.solve(cs.Game(1100), "expected", threads=2).expected_cost
before = work()
if not os.fork():
    os._exit(work() != before)
print(os.wait()[1])
"""
    assert run_python("-c", script).stdout == "0\n"


@pytest.mark.compiled
def test_small_problems_start_no_threads(monkeypatch):
    started = []
    start = threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda self: started.append(start(self)))
    cs.solve(cs.Game(500), "expected", threads=8)
    cs.solve(cs.Bisection(4000, prices("random", 4000)), threads=8)
    assert not started
    cs.solve(cs.Game(1100), "expected", threads=2)
    assert len(started) == 1
    cs.solve(cs.Bisection(10_000, prices("random", 10_000)), threads=2)
    assert len(started) == 2
