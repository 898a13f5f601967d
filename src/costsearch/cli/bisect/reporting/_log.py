"""costsearch bisect log: the verdicts so far, in git's form, which `replay` reads."""

import json
import shlex
import sys
from collections.abc import Iterator
from typing import Any

from costsearch._core import counted, number, printable
from costsearch._search import Commits, Search, Terms
from costsearch.cli._console import inform
from costsearch.cli.bisect.reporting._fields import Fields
from costsearch.cli.bisect.reporting._wording import Wording


def show_log(search: Search[Any], *, as_json: bool) -> None:
    if as_json:
        print(json.dumps({"probes": Fields(search).probes()}))
        return
    if not search.result.probes:
        inform("there are no verdicts yet")
    for line in _Log(search).lines():
        print(printable(line) if line.startswith("#") or sys.stdout.isatty() else line)


class _Log(Wording):
    def lines(self) -> Iterator[str]:
        result = self._search.result
        terms = Terms.of_search(self._search)
        if self._commits:
            yield f"git bisect start {shlex.join(self._start(self._commits))}"
        for index, step in enumerate(result.probes):
            word = terms.word(step.reply)
            if pair := result.readings and result.readings[index]:
                yield self._pair(step.guess, pair, result.beside[index])
            elif self._commits:
                yield f"# {word}: {self.title(step.guess)}"
                yield f"git bisect {word} {step.guess}"
            else:
                yield f"costsearch bisect {word} -- {shlex.quote(self.label(step.guess))}"
        if untestable := self._settings.untestable:
            yield f"# never tried: {counted(len(untestable), 'commit' if self._commits else 'candidate')}"
        if self._commits:
            yield from (f"git bisect skip {commit}" for commit in untestable)

    def _pair(self, candidate: Any, readings: tuple[float, float], other: Any) -> str:
        source = "" if other == self._search.reference else f" from {self.name(other)}"
        return f"# read {number(readings[0])} beside {number(readings[1])}{source}: {self.title(candidate)}"

    def _start(self, commits: Commits) -> Iterator[str]:
        notes = self._search.notes
        flags = {
            "--first-parent": commits.first_parent,
            "--no-checkout": notes.get("no_checkout"),
            "--find=first-pass": self._settings.find == "first_pass",
            "--flaky": self._settings.flaky,
        }
        yield from (flag for flag, is_given in flags.items() if is_given)
        for side, term in zip(("old", "new"), notes.get("terms", ()), strict=False):
            yield f"--term-{side}={term}"
        for role in ("good", "bad"):
            stated = getattr(self._settings, role) or ()
            yield from (f"--{role}={commit}" for commit in ([stated] if isinstance(stated, str) else stated))
        yield from (commits.new, *commits.old)
        if commits.paths:
            yield from ("--", *commits.paths)
