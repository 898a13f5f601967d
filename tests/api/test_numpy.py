"""NumPy and pandas as input and output."""

import numpy as np
import pandas as pd
import pytest

import costsearch as cs

COSTS = [8, 24, 12, 6]


@pytest.mark.parametrize("dtype", ["u1", "i2", ">i4", "i8", "u8", "f2", "f4", ">f8", "g", "O"])
def test_any_numeric_array(dtype):
    strided = np.repeat(np.array(COSTS, dtype), 2)[::2]
    strided.flags.writeable = False
    for cost in (strided, strided.copy(), list(strided)):
        worst = cs.solve(cs.Bisection(np.int8(4), cost)).worst_cost
        assert (worst, type(worst)) == (42, float if strided.dtype.kind == "f" else int)


def test_the_array_is_copied():
    cost = np.array(COSTS)
    problem = cs.Bisection(4, cost)
    cost[:] = 1
    assert cs.solve(problem).worst_cost == 42


def test_unsigned_values_do_not_wrap():
    assert cs.solve(cs.Bisection(2, np.array([2**64 - 1, 2**63], "u8"))).worst_cost == 2**64 - 1 + 2**63


def test_scalars_and_labels():
    assert cs.get_money_amount(np.uint8(10)) == 16
    for labels in (np.arange(1, 11), list(np.arange(1, 11)), pd.Index(range(1, 11)), pd.Series(range(1, 11))):
        plan = cs.solve(cs.Game(labels))
        assert (repr(plan.first_guess), plan.path(np.int64(7))[0].reply) == ("7", "correct")
    table = cs.cost_table(cs.Game(10))
    assert [table[k, k - 1] for k in np.arange(1, 12)] == [0] * 11
    days = np.array(["2020-01-01", "2020-01-02"], "datetime64[ns]")
    assert cs.solve(cs.Bisection(days)).first_guess == days[0]


def test_a_series_must_line_up():
    labels = list("abcd")
    for series in (pd.Series(COSTS), pd.Series(COSTS, labels), pd.Series(COSTS, dtype="Int64")):
        assert cs.Bisection(labels, series) == cs.Bisection(labels, COSTS)
    with pytest.raises(ValueError, match=r"\.to_dict\(\).*\.to_numpy\(\)"):
        cs.Bisection(labels, pd.Series(COSTS, labels).sort_values())


@pytest.mark.parametrize(
    ("cost", "error", "message"),
    [
        (np.ones((2, 2)), ValueError, "one-dimensional"),
        (pd.DataFrame({"a": [1, 2], "b": [1, 2]}), ValueError, "one-dimensional"),
        (np.array([1, -1]), ValueError, "candidate 2"),
        (np.array([1, np.nan]), ValueError, "candidate 2"),
        (np.array([True, False]), TypeError, "candidate 1"),
        (np.ma.masked_array([1, 2], [0, 1]), TypeError, "candidate 2"),
        (pd.Series([1, None], dtype="Int64"), TypeError, "candidate 2"),
        (np.array([1, 2], "timedelta64[ns]"), TypeError, "candidate 1"),
    ],
)
def test_bad_arrays(cost, error, message):
    with pytest.raises(error, match=message):
        cs.Bisection(2, cost)


@pytest.mark.parametrize("objective", ["worst", "expected"])
@pytest.mark.parametrize("cost", [COSTS, [0.5, 1, 2, 3], [10**30, 1, 2, 3]])
def test_a_table_as_an_array(cost, objective):
    table = cs.cost_table(cs.Bisection(4, cost, weights=[0, 0, 1, 3]), objective)
    want = [[table[lo, hi] if lo <= hi else 0 for hi in range(1, 5)] for lo in range(1, 5)]
    assert np.asarray(table).tolist() == want
