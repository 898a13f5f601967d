"""Every form of input, and every kind of bad one."""

import ctypes
import itertools
import math
import pickle
from array import array
from collections import defaultdict
from decimal import Decimal
from fractions import Fraction

import pytest

import costsearch as cs

LABELS = ["a", "b", "c", "d"]
COSTS = [8, 24, 12, 6]


@pytest.mark.parametrize(
    "make",
    [
        lambda: COSTS,
        lambda: tuple(COSTS),
        lambda: iter(COSTS),
        lambda: array("B", COSTS),
        lambda: bytes(COSTS),
        lambda: memoryview(array("h", [8, 0, 24, 0, 12, 0, 6])).toreadonly()[::2],
        lambda: (ctypes.c_int * 4)(*COSTS),
        lambda: memoryview((ctypes.c_int * 4)(*COSTS)),
        lambda: dict(zip(LABELS[::-1], COSTS[::-1], strict=True)),
        lambda: dict(zip(LABELS, COSTS, strict=True)).values(),
        lambda: defaultdict(lambda: 6, a=8, b=24, c=12),
        lambda: lambda label: COSTS[LABELS.index(label)],
    ],
)
def test_forms_of_cost(make):
    problem = cs.Bisection(dict.fromkeys(LABELS).keys(), make(), fail_cost=make(), weights=make())
    assert problem == cs.Bisection(LABELS, COSTS, weights=COSTS)
    assert repr(cs.solve(problem).worst_cost) == "42"


@pytest.mark.parametrize("six", [6.0, Fraction(6), Decimal(6)])
def test_any_other_number_makes_floats(six):
    assert repr(cs.solve(cs.Bisection(4, [8, 24, 12, six])).worst_cost) == "42.0"
    assert repr(cs.solve(cs.Bisection(1, 7, fail_cost=six)).worst_cost) == "7.0"


def test_negative_zero_is_zero():
    assert repr(cs.solve(cs.Bisection(3, [-0.0, 1.0, -0.0]), method="frontier").worst_cost) == "1.0"


def test_candidates_are_never_sorted():
    plan = cs.solve(cs.Bisection(range(30, 0, -10), range(3, 0, -1)))
    assert plan.path(30) == [cs.Step(20, "fail", 2), cs.Step(30, "fail", 3)]


def test_a_candidate_costs_its_own_value():
    assert cs.solve(cs.Game([0.5, 2, 10])).worst_cost == 2.0
    assert cs.solve(cs.Game(range(10, 101, 10))).worst_cost == 160


def test_problems_are_immutable_copies_that_pickle():
    costs = list(COSTS)
    problem = cs.Game(LABELS, costs, weights=lambda label: 2, pay_for_hit=True)
    costs[0] = 1000
    copy = pickle.loads(pickle.dumps(problem))
    assert copy == problem == cs.Game(LABELS, COSTS, weights=2, pay_for_hit=True) != cs.Game(LABELS, COSTS)
    assert hash(copy) == hash(problem)
    for name in ("candidates", "anything"):
        with pytest.raises(AttributeError):
            setattr(problem, name, 1)
        with pytest.raises(AttributeError):
            delattr(problem, name)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: cs.get_money_amount(True), TypeError, "n must be an integer, not bool"),
        (lambda: cs.get_money_amount(10.0), TypeError, "n must be an integer, not float"),
        (lambda: cs.get_money_amount("10"), TypeError, "n must be an integer, not str"),
        (lambda: cs.get_money_amount(0), ValueError, "n must be at least 1"),
        (lambda: cs.get_money_amount(-(10**5000)), ValueError, "n must be at least 1"),
        (lambda: cs.get_money_amount(10**5000), cs.TooLargeError, r"10\*\*17"),
        (lambda: cs.money_amounts(-1), ValueError, "n must be at least 0"),
        (lambda: cs.money_amounts(10**10), cs.TooLargeError, "needs 80,000,000,008 bytes.*4.0 GiB"),
        (lambda: cs.Game(True), TypeError, "candidates must be an integer"),
        (lambda: cs.Game(10.0), TypeError, "candidates must be an integer"),
        (lambda: cs.Game(0), ValueError, "at least 1"),
        (lambda: cs.Game(10**19), cs.TooLargeError, "a range holds at most"),
        *((lambda g=given: cs.Game(g), TypeError, "ordered iterable") for given in ("10", {1}, {1: 2}, None)),
        *((lambda g=given: cs.Game(g), ValueError, "must not be empty") for given in ([], range(0))),
        (lambda: cs.Game([3, 1, 4]), ValueError, r"Game\(len\(costs\), cost=costs\)"),
        (lambda: cs.Game([3, 1, 4, 1]), ValueError, "distinct, but 1 is at positions 1 and 3"),
        (lambda: cs.Game(range(5, 0, -1)), ValueError, "4 follows 5"),
        (lambda: cs.Game(range(-1, 5)), ValueError, "rising, non-negative"),
        (lambda: cs.Game(LABELS), TypeError, "give each a cost"),
        (lambda: cs.Game(3, pay_for_hit="no"), TypeError, "pay_for_hit must be True or False"),
        (lambda: cs.Bisection(["a", None]), ValueError, "must not include None"),
        (lambda: cs.Bisection([1.0, math.nan]), ValueError, "must not include nan"),
        (lambda: cs.Bisection([[1], [2]]), TypeError, "hashable"),
        (lambda: cs.Bisection(2, [1, -1]), ValueError, "cost of candidate 2 must be finite and not negative"),
        (lambda: cs.Bisection(2, [1.0, math.nan]), ValueError, "cost of candidate 2 must be finite"),
        (lambda: cs.Bisection(2, fail_cost=math.inf), ValueError, "fail_cost must be finite"),
        (lambda: cs.Bisection(2, range(-1, 1)), ValueError, "cost of candidate 1"),
        (lambda: cs.Bisection(2, [1, "2"]), TypeError, "cost of candidate 2 must be a number, not str"),
        (lambda: cs.Bisection(2, [1, True]), TypeError, "not bool"),
        (lambda: cs.Bisection(2, 1j), TypeError, "not complex"),
        (lambda: cs.Bisection(2, "12"), TypeError, "cost must be a number, a sequence"),
        (lambda: cs.Bisection(2, {1, 2}), TypeError, "cost must be a number, a sequence"),
        (lambda: cs.Bisection(2, [1]), ValueError, "each of the 2 candidates, but has 1"),
        (lambda: cs.Bisection(2, range(10**30)), ValueError, "but has more"),
        (lambda: cs.Bisection(2, itertools.count()), ValueError, "but has more"),
        (lambda: cs.Bisection(LABELS, {"a": 1}), ValueError, "cost has no entry for candidate 'b'"),
        (lambda: cs.Bisection(2, [0.5, 10**400]), ValueError, "overflows a float"),
        (lambda: cs.Bisection(2, weights=[0, 0]), ValueError, "weights must not all be zero"),
        (lambda: cs.Bisection(2, none_weight=-1), ValueError, "none_weight must be finite"),
        (lambda: cs.Bisection(10**7 + 1, lambda k: 1 // 0), cs.TooLargeError, "at most 10,000,000"),
        (lambda: cs.Bisection(bytearray(10**7 + 1)), cs.TooLargeError, "at most 10,000,000"),
        (lambda: cs.solve(10), TypeError, r"such as Game\(10\)"),
        (lambda: cs.solve(cs.Game(3), "mean"), ValueError, "objective must be one of 'worst', 'expected'"),
        (lambda: cs.solve(cs.Game(3), method="fast"), ValueError, "method must be one of"),
        (lambda: cs.solve(cs.Bisection(3), method="classic"), ValueError, "solves only a Game"),
        (lambda: cs.solve(cs.Game(3), "expected", method="frontier"), ValueError, "only the 'worst'"),
        (lambda: cs.solve(cs.Game(3), threads=0), ValueError, "threads must be at least 1"),
        (lambda: cs.solve(cs.Game(3), max_memory="1G"), TypeError, "max_memory must be an integer"),
        (lambda: cs.solve(cs.Game(3), progress="bar"), TypeError, "progress must be"),
        (lambda: cs.solve(cs.Game(10**9), method="frontier"), cs.TooLargeError, "at most 10,000,000"),
        (lambda: cs.solve(cs.Game(10**17), "expected"), cs.TooLargeError, r"greedy\(\)"),
        (lambda: cs.solve(cs.Game(3, 10**400), "expected"), ValueError, "overflow"),
        (lambda: cs.solve(cs.Bisection(9, 1e308), "expected"), ValueError, "overflow"),
        (lambda: cs.cost_table(cs.Game(10**5)), cs.TooLargeError, "max_memory"),
        (lambda: cs.cost_table(cs.Game(10**17)), cs.TooLargeError, "at most 10,000,000"),
        (lambda: cs.greedy(cs.Game(10**9)), cs.TooLargeError, "at most 10,000,000"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()
