"""Turns how a run of the test ends, and what it prints, into a verdict or a reading."""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from costsearch._core.errors import Argument, worded
from costsearch._core.quantities import Quantity
from costsearch._core.words import number
from costsearch._run.ending import SIGNALLED
from costsearch._run.process import Exit, describe_exit
from costsearch._run.readings import METRIC, NoReading, Printed, Watcher
from costsearch._search.events import Outcome
from costsearch._search.workers import NoVerdict

Meaning: TypeAlias = Literal["pass", "fail", "skip", "stop"]
ON_TIMEOUT: tuple[Meaning, ...] = get_args(Meaning)
SKIP_STATUS = 125


@dataclass(frozen=True)
class Judge:
    """A `Command`'s rules for a verdict. With `has_metric` and no `pattern`, the reading is the time."""

    fail_on: frozenset[int]
    timeout: float | None
    on_timeout: Meaning
    has_metric: bool
    pattern: re.Pattern[str] | None  # of the reading, or else of a fail
    fail_above: Quantity | None
    fail_below: Quantity | None
    seen: list[Printed]  # the readings so far; the first sets the unit

    @property
    def compares_readings(self) -> bool:
        return self.has_metric and self.fail_above is None and self.fail_below is None

    def outcome(self, ending: Exit, watcher: Watcher, are_ends_read: bool) -> Outcome:
        """Raises NoVerdict or ValueError if there is none.

        Once a metric has been read at both ends, the command is known to work. So a candidate that then
        crashes, or prints no reading, is itself broken, and is skipped.
        """
        may_skip = self.has_metric and are_ends_read
        if self.has_metric and ending.status == 0:
            try:
                return self._outcome_of_reading(watcher, ending.seconds)
            except NoReading:
                if not may_skip:
                    raise
            return Outcome("skip", ending.seconds, cause="it printed no reading")
        looks_for_fail = self.pattern is not None and not self.has_metric
        if looks_for_fail and watcher.match:
            return Outcome("fail", ending.seconds, cause="its output matched the fail pattern")

        meaning, cause = self._meaning(ending.status)
        if meaning == "fail" and looks_for_fail:
            return Outcome(
                "skip", ending.seconds, cause=f"{cause}, but its output did not match the fail pattern"
            )
        if meaning != "stop":
            return Outcome(meaning, ending.seconds, cause=cause)
        if may_skip and ending.status is not None:
            return Outcome("skip", ending.seconds, cause=cause)
        raise worded(NoVerdict, f"{cause} (", *self._way_on(ending.status), ")")

    def _meaning(self, status: int | None) -> tuple[Meaning, str]:
        if status is None:
            return self.on_timeout, f"the command timed out after {self.timeout:g} s"
        cause = f"the command {describe_exit(status)}"
        code = _code_of(status)
        if code in self.fail_on:
            return "fail", cause
        if code == 0:
            return "pass", cause
        if code == SKIP_STATUS:
            return "skip", cause
        is_fail = code < SKIP_STATUS and not self.has_metric
        return "fail" if is_fail else "stop", cause

    def _way_on(self, status: int | None) -> list[str | Argument]:
        if status is None and self.compares_readings:
            return [Argument("on_timeout", "skip"), " goes on"]
        if status is None:
            return [Argument("on_timeout", "fail"), " makes that a fail"]
        if self.compares_readings:
            return [f"status {SKIP_STATUS} skips a candidate"]
        return [Argument("fail_on"), f" {_code_of(status)} makes that a fail"]

    def _outcome_of_reading(self, watcher: Watcher, seconds: float) -> Outcome:
        reading = watcher.reading() if self.pattern else Printed(Quantity(seconds, "seconds"))
        self.seen.append(reading)
        unit = self.seen[0].unit_beside
        if self.compares_readings:
            return Outcome(None, seconds, self._in_earliest_unit(reading), unit=unit)
        cause = f"it read {number(reading.captured.value)} {reading.unit_beside}".rstrip()
        outcome = Outcome("pass", seconds, unit=unit, cause=cause)
        if self.fail_above and self._in_unit_of(self.fail_above, reading) > self.fail_above.value:
            return outcome._replace(reply="fail", cause=f"{cause}, above {number(self.fail_above.value)}")
        if self.fail_below and self._in_unit_of(self.fail_below, reading) < self.fail_below.value:
            return outcome._replace(reply="fail", cause=f"{cause}, below {number(self.fail_below.value)}")
        return outcome

    def _in_earliest_unit(self, reading: Printed) -> float:
        """So that readings compare although their unit changes, and are as printed while it does not."""
        earliest = self.seen[0]
        if not reading.captured.value:
            raise worded(
                ValueError,
                "it read 0, which has no ratio; give a limit, such as ",
                Argument("fail_above"),
                " 0",
            )
        if (reading.whole.unit == "seconds") != (earliest.whole.unit == "seconds"):
            raise worded(ValueError, "one reading is a duration, and another is not; mend ", METRIC)
        if reading.unit_beside == earliest.unit_beside:
            return reading.captured.value
        unit = Printed(Quantity(1, None), earliest.unit_beside).whole
        return reading.whole.value / unit.value

    def _in_unit_of(self, limit: Quantity, reading: Printed) -> float:
        """A bare limit on the wall time is in seconds. Any other bare number could be in any unit."""
        if self.pattern is None:
            return reading.captured.value
        earliest = self.seen[0]
        if limit.unit is None and reading.unit_beside != earliest.unit_beside:
            units = f"{earliest.unit_beside or 'none'} to {reading.unit_beside or 'none'}"
            raise ValueError(f"the unit of the reading has changed from {units}; give the limit a unit")
        quantity = reading.whole if limit.unit else reading.captured
        is_in_bytes = limit.unit == "bytes" and quantity.unit is None
        if quantity.unit != limit.unit and not is_in_bytes:
            advice = "give the limit as the command prints it, or take the unit into the group of "
            raise worded(ValueError, f"the limit and the reading do not have the same unit; {advice}", METRIC)
        return quantity.value


def _code_of(status: int) -> int:
    """As a shell reports it."""
    return SIGNALLED - status if status < 0 else status
