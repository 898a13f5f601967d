"""The one parser of prices and readings."""

from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from costsearch._core.quantities import read_quantity, size_in, unit_at_start

pytestmark = pytest.mark.once

NUMBERS = {
    "0": 0,
    " 933 ": 933,
    "1,120": 1120,
    "1,234.56": 1234.56,
    "1.234,56": 1234.56,
    "1,5": 1.5,
    "0,125": 0.125,
    "1.120": 1.12,
    "1\u202f200": 1200,
    "12,34,567": 1234567,
    "1e-3": 0.001,
    "1.2e+06": 1200000,
    ".5": 0.5,
    f"{10**30 + 1}.0": 10**30 + 1,
}
DURATIONS = {
    "685ns": 685e-9,
    "312.5 ps": 312.5e-12,
    "26.2 \u00b5s": 26.2e-6,
    "26.2 \u03bcs": 26.2e-6,
    "930us": 930e-6,
    "0.0012ms": 1.2e-6,
    "1,120 ns": 1.12e-6,
    "1e-3 s": 0.001,
    "5m": 300,
    "1.01 min": 60.6,
    "1m30s": 90,
    "0m1,120s": 1.12,
    "2 Hours, 5 Minutes": 7500,
    "0:01.25": 1.25,
    "120:30": 7230,
    "1:02:03": 3723,
    "1 day, 0:00:05": 86405,
    "0 days 00:00:01.000000250": 1.00000025,
    "1-02:03:04": 93784,
    "1.02:03:04": 93784,
    "PT1M": 60,
    "P1DT0H0M0.5S": 86400.5,
}
SIZES = {
    "48 B": 48,
    "980kB": 980_000,
    "1.2MB": 1_200_000,
    "1.5 KiB": 1536,
    "1.1MiB": 1153433.6,
    "5M": 5 * 2**20,
    "4k": 4096,
    "2G": 2**31,
    "1T": 2**40,
}


@pytest.mark.parametrize(("unit", "values"), [(None, NUMBERS), ("seconds", DURATIONS), ("bytes", SIZES)])
def test_spellings(unit, values):
    for text, value in values.items():
        quantity = read_quantity(text)
        assert (text, *quantity, type(quantity.value)) == (text, value, unit, type(value))


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(
    st.integers(0, 10**15), st.integers(0, 9), st.sampled_from([("s", 0), ("ms", 3), ("us", 6), ("ns", 9)])
)
def test_a_unit_only_moves_the_decimal_point(digits, places, unit):
    name, shift = unit
    written = f"{Decimal(digits).scaleb(-places):,f} {name}"
    assert read_quantity(written).value == float(f"{digits}e-{places + shift}")


@pytest.mark.parametrize(
    ("cause", "texts"),
    [
        ("not a number", ["", "nan", "inf", "1.2.3s", "1:75", "P1M", "P", "1mo", "1h30", "5s 1m", "5 dogs"]),
        ("not a number", ["311251d", "1234567b", "1m 0:30", "1kB 5B", "9" * 5000, "111s" * 900 + "!"]),
        ("negative", ["-1", "-5s", "-0m30s", "-1kB"]),
        ("too large", ["9" * 400 + ".5"]),
    ],
)
def test_refusals_name_the_cause(cause, texts):
    for text in texts:
        with pytest.raises(ValueError, match=cause):
            read_quantity(text)


def test_a_size_is_exact_and_means_what_it_does_in_a_reading():
    sizes = {text: value for text, value in SIZES.items() if isinstance(value, int)}
    sizes |= {"256m": 2**28, "1.1MiB": Fraction(11 * 2**20, 10), "0.1": Fraction(1, 10), "-1e3": -1000}
    assert {text: size_in(text) for text in sizes} == sizes
    assert {size_in(text) for text in ["", "K", "5s", "0,5", "1kB 5B", "9" * 5000]} == {None}


def test_the_unit_that_follows_a_number():
    units = {" ms ± 3": "ms", " ns/op": "ns", "\u00b5s]": "\u00b5s", "\tMiB": "MiB", " B/op": "B", "s": "s"}
    assert {text: unit_at_start(text) for text in units} == units
    assert not any(map(unit_at_start, ["", " allocs/op", " samples", "user", "elapsed", " (ms)", "\nms"]))
