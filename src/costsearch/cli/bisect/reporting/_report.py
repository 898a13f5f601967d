"""What a search knows, on standard output: as lines to read, or as JSON."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from costsearch._core import counted, number, printable, shortened
from costsearch._search import Search, binary_search_prices
from costsearch.cli._console import inform, quiet
from costsearch.cli.bisect.reporting._answer import Answer
from costsearch.cli.bisect.reporting._change import Change
from costsearch.cli.bisect.reporting._fields import Fields
from costsearch.cli.bisect.reporting._wording import Wording, duration

_LONGEST_LINE = 200


class Report(Wording):
    """The search as it stands now. After a run, `last_lines` has each candidate's last output."""

    def __init__(self, search: Search[Any], last_lines: Mapping[Any, Sequence[str]] | None = None) -> None:
        super().__init__(search)
        self._result = search.result
        self._answer = Change(search) if self._settings.metric else Answer(search)
        self._times = [seconds for seconds in self._result.durations if seconds is not None]
        self._has_run = last_lines is not None or bool(self._times)
        self._output: Sequence[str] = ()
        if last_lines and self._result.status == "found":
            self._output = last_lines.get(self._answer.late_bound, ())

    def show(self, *, as_json: bool, stopped: str | None = None, with_plan: bool = True) -> None:
        if self._times:
            inform(f"{counted(len(self._times), 'probe')} took {duration(sum(self._times))} in all")
        if as_json:
            print(json.dumps(Fields(self._search).report(stopped, self._output)))
            return

        lines = list(self._answer.lines(is_stopped=stopped is not None))
        if not stopped:
            lines += self._confirmation()
        if quiet.is_set():
            lines += self._next(with_plan=False)
        else:
            if not stopped:
                lines += [*self._answer.details(), *self._last_output()]
            lines += [*self._spending(), *self._in_flight(), *self._next(with_plan), *self._hindsight()]
        print("\n".join(map(printable, lines)))

    def _confirmation(self) -> Iterator[str]:
        """A search by hand has none, and a flaky one gives its confidence."""
        if self._has_run and self._result.why_unconfirmed:
            yield f"not confirmed: {self._result.why_unconfirmed}"
        elif self._result.confirmed and self._settings.metric:
            yield "confirmed: the step held in fresh pairs of runs, alone"
        elif self._result.confirmed and not self._settings.noise:
            yield "confirmed: each bound was run again, alone"

    def _last_output(self) -> Iterator[str]:
        if self._output and not self._settings.metric:
            yield f"the last lines that {self.name(self._answer.late_bound)} printed:"
            for line in self._output:
                yield f"  {shortened(line, _LONGEST_LINE)}"

    def _spending(self) -> Iterator[str]:
        if not self._has_prices:
            return
        paid = self._result.paid
        spent = self._result.spent
        probes = len(self._result.probes) + self._result.set_aside
        line = f"spent: {number(paid)} on {counted(probes, 'probe')}"
        if number(spent) != number(paid) and not self._result.set_aside:
            line += f" ({number(spent)} at the present prices)"
        yield line + self._readable(paid)

    def _in_flight(self) -> Iterator[str]:
        needless = self._search.needless
        for candidate in self._search.running:
            state = "no longer matters" if candidate in needless else "started, with no verdict"
            yield f"in flight: {self.name(candidate)} ({state})"

    def _next(self, with_plan: bool) -> Iterator[str]:
        following = self._search.next()
        if following is None:
            return
        yield f"next: {self.title(following)}"
        if with_plan and self._has_prices:
            yield self._plan()

    def _hindsight(self) -> Iterator[str]:
        prices = binary_search_prices(self._search) if self._has_prices else None
        if not prices:
            return
        total = sum(prices)
        probes = counted(len(prices), "probe")
        yield f"binary search would have paid: {number(total)} on {probes}{self._readable(total)}"
