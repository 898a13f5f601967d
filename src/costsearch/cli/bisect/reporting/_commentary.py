"""What is said on standard error as a search goes: the plan, what is left, and the odds."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from costsearch._core import are_equal_costs, counted, length, number
from costsearch._core.stderr import remark
from costsearch._search import Event, Figures, Forecast, Outcome, Result, Search, Terms, evidence_of
from costsearch.cli._console import aligned, inform, note, quiet
from costsearch.cli._errors import describe_error
from costsearch.cli.bisect.reporting._wording import Wording, difference, duration, replies_of

_RERUNS = 2  # one of each bound
_SUSPICIOUS_SKIPS = 5
_COST_TITLES = {"expected_cost": "mean cost", "worst_cost": "worst cost"}


class Commentary(Wording):
    """Tells of each event of a search. A plan is for one probe at a time, so with more `jobs` none is shown.

    Attributes:
        last_lines: For each candidate, the end of what its last run printed.
    """

    def __init__(self, search: Search[Any], jobs: int = 1, *, confirms: bool = False) -> None:
        super().__init__(search)
        self.last_lines: dict[Any, Sequence[str]] = {}
        self._jobs_asked = jobs
        self._jobs = 1 if self._space.max_fails else jobs
        self._reruns = _RERUNS if confirms and not self._settings.noise else 0
        self._cut_off = search.running
        self._count = len(search.result.probes)
        self._plans_said: set[str] = set()
        self._has_compared_ends = False
        self._skips_in_a_row = 0

    def show(self, event: Event) -> None:
        """Tells of one event of a run."""
        if event.outcome:
            self._warn_of_skips(event.outcome)
        if quiet.is_set():
            return
        self._settings = evidence_of(self._search).settings  # the test may have turned out to be flaky
        if event.kind == "begin":
            self._show_cut_off()
            self.show_plan()
        elif event.kind in ("probe", "rerun"):
            self._show_probe(event)
        elif event.outcome:
            self.last_lines[event.candidate] = event.outcome.last_lines
            inform(f"{self.name(event.candidate)}: {_describe(event.outcome)}")
            self._show_belief()
        elif event.error:
            cause = f" ({describe_error(event.error)})" if self._jobs > 1 else ""
            inform(f"{self.name(event.candidate)}: no verdict{cause}")
        else:
            inform(f"{self.name(event.candidate)}: ended, with no verdict needed or no time left")

    def show_plan(self) -> None:
        result = self._search.result
        if quiet.is_set() or result.status != "searching":
            return
        forecast = self._search.forecast()
        if self._jobs < self._jobs_asked:
            inform("with --max-fails, probes run one at a time")
        if not forecast.untried:
            inform("only an end is left to check")
        elif self._jobs > 1:
            inform(f"{self._scope(result, forecast)}, {self._jobs} at a time")
        elif not self._has_prices:
            inform(self._scope(result, forecast))
        else:
            self._plans_said.add(self._search.plan)
            inform(f"{self._scope(result, forecast)}, objective: {self._settings.objective}; {self._plan()}")
            self._show_figures(forecast)
        if self._settings.metric and result.ends_ratio is None:
            inform(f"the ends are compared first; the reference is {self.title(self._search.reference)}")

    def show_checkout(self, commit: str) -> None:
        if quiet.is_set():
            return
        self._show_what_is_left()
        terms = Terms.of_search(self._search)
        place = "BISECT_HEAD is" if self._search.notes.get("no_checkout") else "checked out"
        advice = (
            f"test it, then run 'costsearch bisect {terms.word('pass')}', '{terms.word('fail')}' or 'skip'"
        )
        inform(f"{place} {self.title(commit)}; {advice}")

    def _show_cut_off(self) -> None:
        if self._count:
            inform(f"resuming after {counted(self._count, 'verdict')}")
        for candidate in self._cut_off:
            fate = ", and is tried again first" if candidate in self._search.running else ""
            inform(f"{self.name(candidate)} was in flight when the last run ended{fate}")

    def _show_probe(self, event: Event) -> None:
        self._count += 1
        if event.kind == "rerun":
            inform(f"probe {self._count}: confirming with {self.title(event.candidate)}")
            return
        self._show_change_of_plan()
        self._show_what_is_left()
        inform(f"probe {self._count}: trying {self.title(event.candidate)}")

    def _show_change_of_plan(self) -> None:
        follows_plan = self._jobs == 1 and self._has_prices
        if not follows_plan and not evidence_of(self._search).skipped:
            return  # which spares making a plan that would not be followed
        plan = self._search.plan
        if plan not in self._plans_said and (follows_plan or plan in ("steering", "grinding")):
            self._plans_said.add(plan)
            inform(self._plan())

    def _show_belief(self) -> None:
        if not self._settings.noise:
            return
        result = self._search.result
        if self._settings.metric and result.ends_ratio is None:
            return
        if self._settings.metric and not self._has_compared_ends and result.status != "all_pass":
            self._has_compared_ends = True
            inform(f"the ends differ: the late one reads about {difference(result.ends_ratio)}")
        if parts := list(self._odds(result)):
            inform("; ".join(parts))

    def _warn_of_skips(self, outcome: Outcome) -> None:
        self._skips_in_a_row = self._skips_in_a_row + 1 if outcome.reply == "skip" else 0
        if self._skips_in_a_row == _SUSPICIOUS_SKIPS and not replies_of(self._search.result):
            note(
                f"warning: every probe so far was a skip ({outcome.cause}); "
                "if the command is broken, stop now and try it by hand"
            )

    def _show_what_is_left(self) -> None:
        """With the probe that is about to start. Where verdicts are noisy, the odds say it."""
        if self._settings.noise or self._space.is_endless(self._search.result.suspects):
            return
        plan = self._search.forecast().plan if self._jobs == 1 and self._space.has_prices else None
        cost = plan.expected_cost if plan else None
        if plan and plan.max_probes and cost is not None:
            probes = plan.max_probes
            line = f"up to {counted(probes, 'probe')} left"
        else:
            probes = self._halvings_left()
            line = f"about {counted(probes, 'probe')} left"
        if cost is not None and self._has_prices:
            line += f", costing about {self._price(_rounded(cost))}"
        seconds = self._seconds_left(probes, cost)
        if seconds is not None and not (self._has_prices and self._is_in_seconds):
            line += f"; time left: about {duration(seconds)}"
        inform(line)

    def _seconds_left(self, probes: int, cost: float | None) -> float | None:
        """By the times measured, with the reruns. None until there is one."""
        times = [seconds for seconds in self._search.result.durations if seconds is not None]
        if not times:
            return None
        usual = fmean(times)
        if self._settings.is_measured and cost is not None:
            return cost + self._reruns * usual
        rounds = probes / math.log2(self._jobs + 1)  # several at once cut the range into more parts
        return (rounds + self._reruns) * usual

    def _halvings_left(self) -> int:
        suspects = self._search.result.suspects
        steps = length(suspects) - 1
        if suspects and isinstance(suspects, range):
            resolution = max(suspects.step, suspects[0] * self._space.problem.precision)
            steps = int(steps * suspects.step // resolution)
        return max(1, steps.bit_length())

    def _scope(self, result: Result[Any], forecast: Forecast) -> str:
        if self._space.is_listed or not result.suspects:
            return f"{counted(forecast.untried, 'candidate')} to search"
        sizes = self._space.labels if self._settings.noise else result.suspects
        end = "up" if self._space.is_endless(sizes) else f"to {self.name(sizes[-1])}"
        precision = self._space.problem.precision
        within = f", to within {precision * 100:g}%" if precision else ""
        return f"sizes from {self.name(sizes[0])} {end}{within}"

    def _show_figures(self, forecast: Forecast) -> None:
        ours = forecast.plan
        binary = forecast.binary_search
        if ours and self._space.max_fails:  # binary search cannot keep to the cap
            remark(self._table({"this plan": ours}))
        elif ours and binary:
            remark(self._table({"this plan": ours, "binary search": binary}))
            goal = f"{self._settings.objective}_cost"
            costs = getattr(ours, goal), getattr(binary, goal)
            if None not in costs and are_equal_costs(*costs):
                inform(f"binary search is just as good here, for the {_COST_TITLES[goal]}")
        elif self._search.plan in ("exact", "greedy", "binary"):
            inform("there are too many to compare the whole plan with binary search")
        if ours and self._reruns:
            inform(f"the {self._reruns} runs that confirm the answer are extra")

    def _price(self, price: float) -> str:
        return duration(price) if self._is_in_seconds else number(price)

    def _table(self, columns: dict[str, Figures]) -> str:
        rows = [["", *columns]]
        for name, title in _COST_TITLES.items():
            costs = [getattr(figures, name) for figures in columns.values()]
            if None not in costs:
                rows.append([title, *map(self._price, costs)])
        counts = [figures.max_probes for figures in columns.values()]
        if None not in counts:
            rows.append(["most probes", *map(str, counts)])
        return aligned(rows)


def _describe(outcome: Outcome) -> str:
    if outcome.reading is not None and outcome.other_reading is not None:
        return f"read {number(outcome.reading)} beside {number(outcome.other_reading)}"
    return f"{outcome.reply} ({outcome.cause}) in {duration(outcome.seconds)}"


def _rounded(cost: float) -> float:
    """To three figures, as befits a forecast."""
    return float(f"{cost:.3g}")
