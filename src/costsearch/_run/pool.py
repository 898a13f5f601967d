"""A command's workers, as the probe loop sees them."""

import sys
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial

from costsearch._core.errors import Argument, pieces_of, worded
from costsearch._core.log import log
from costsearch._core.words import printable
from costsearch._run.ending import POLL_SECONDS
from costsearch._run.output import Output
from costsearch._run.site import Recipe, Site
from costsearch._run.words import CANDIDATE_VARIABLE
from costsearch._run.workspaces import Workspace
from costsearch._search.events import Outcome
from costsearch._search.evidence import Evidence
from costsearch._search.workers import Interrupted, NoVerdict, Task, Workers, read_pair

_SHORT_HASH = 7


class Pool(Workers):
    """Runs up to `jobs` tasks at once, each on a thread and at a `Site` of its own.

    Workspaces past the first `jobs` are for reading a metric's reference. `signals` fills as they arrive.
    """

    def __init__(
        self,
        recipe: Recipe,
        workspaces: Sequence[Workspace],
        jobs: int,
        evidence: Evidence,
        signals: Sequence[int],
    ) -> None:
        self.builds_kept = jobs if recipe.setup else None
        self._recipe = recipe
        self._jobs = jobs
        self._sites = [Site(recipe, workspace, self._output_of) for workspace in workspaces]
        self._other_sites = dict(zip(self._sites[:jobs], self._sites[-jobs:], strict=True))
        self._text = evidence.settings.scale.text
        self._prefix_length = _SHORT_HASH if evidence.space.repo else None
        self._reference = evidence.label(evidence.reference)
        self._signals = signals
        self._threads = ThreadPoolExecutor(jobs, thread_name_prefix="costsearch")
        self._busy: dict[Future[Outcome], Site] = {}
        self._have_shared = False  # whether the present builds were made side by side
        self._has_warned_of_dash = False

    def start(self, task: Task) -> Future[Outcome]:
        self._busy = {future: site for future, site in self._busy.items() if not future.done()}
        if task.is_alone and self._have_shared:
            for site in self._sites:
                site.clear()
        self._have_shared = not task.is_alone
        label = self._text(task.candidate)
        self._warn_of_dash(label)

        free = [site for site in self._sites[: self._jobs] if site not in self._busy.values()]
        site = next((site for site in free if site.built == label), free[0])
        site.halt.clear()
        self._other_sites[site].halt.clear()
        future = self._threads.submit(self._probe, task, label, site)
        self._busy[future] = site
        return future

    def give_up(self, future: Future[Outcome]) -> None:
        if site := self._busy.get(future):
            site.halt.set()
            self._other_sites[site].halt.set()

    def check_signals(self) -> None:
        if self._signals:
            raise Interrupted(self._signals[0])

    def check_no_change(self) -> None:
        has_worktrees = len(self._sites) > self._jobs
        if not has_worktrees or self._recipe.test.has_placeholder:
            return
        self._sites[-1].halt.clear()
        future = self._threads.submit(self._sites[-1].reads_without_sources, self._text(self._reference))
        while not wait([future], POLL_SECONDS).done:
            self.check_signals()
        self.check_signals()
        if future.result():
            raise worded(
                NoVerdict,
                "the ends read alike, but the command gives a reading even without the commit's files. "
                "So it does not test the worktree that it runs in, as with an editable install, or a ",
                Argument("setup"),
                " that installs to one place. Make it build and run what is in its own directory",
            )

    def close(self) -> None:
        for site in self._sites:
            site.halt.set()
        self._threads.shutdown()
        for site in self._sites:
            site.clear()

    def _probe(self, task: Task, label: str, site: Site) -> Outcome:
        """Runs on a worker's thread. Raises NoVerdict if there is none."""
        try:
            if task.beside is None:
                return site.test(label, task.are_ends_read)
            # Both are built before either is read, so that no build comes between the two readings.
            other_site = self._other_sites[site]
            if other_site is not site:
                if skip := other_site.prepare(self._text(task.beside)):
                    return skip._replace(is_other_skipped=True)
                if skip := site.prepare(label):
                    return skip
            read_own = partial(site.test, label, task.are_ends_read)
            return read_pair(task, read_own, partial(self._read_other, task, other_site))
        except (OSError, ValueError) as error:
            raise worded(NoVerdict, *pieces_of(error)) from error

    def _read_other(self, task: Task, site: Site) -> Outcome:
        label = self._text(task.beside)
        try:
            return site.test(label, task.are_ends_read)
        except (NoVerdict, OSError, ValueError) as error:
            need = f"this probe needs a reading of {label} too, but there "
            raise worded(NoVerdict, need, *pieces_of(error)) from error

    def _output_of(self, label: str) -> Output:
        prefix = f"[{printable(label[: self._prefix_length])}] " if self._jobs > 1 else ""
        encoding = getattr(sys.stderr, "encoding", None) or "utf-8"
        return Output(not self._recipe.is_quiet, prefix.encode(encoding, "backslashreplace"))

    def _warn_of_dash(self, label: str) -> None:
        if not self._has_warned_of_dash and self._recipe.test.reads_as_option(label):
            self._has_warned_of_dash = True
            log.warning(
                f"warning: {label} starts with a dash, so the command may take it for an option; "
                f"if that is not meant, put -- before {{}}, or read ${CANDIDATE_VARIABLE}"
            )
