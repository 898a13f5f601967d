"""costsearch bisect run: makes a `Search` and a `Command`, runs the one with the other, and reports."""

import argparse
from contextlib import suppress
from functools import partial
from typing import Any

from costsearch._core.stderr import nobody_listens
from costsearch._git import Repository, is_in_use, new_run_journal, run_journals, set_bisect_head
from costsearch._run import CANDIDATE_VARIABLE, SIGNALLED, Command, is_last_command
from costsearch._search import Event, Interrupted, NoVerdict, Search, is_finished, space_of
from costsearch.cli._console import PIPE_CLOSED, note
from costsearch.cli._errors import describe_error
from costsearch.cli.bisect._current import check_out_next, find_journal
from costsearch.cli.bisect._spec import SearchSpec, names_candidates
from costsearch.cli.bisect.reporting import Commentary, Plot, Report, duration

_STOPPED = 6
_EXIT_STATUSES = {"found": 0, "all_pass": 3, "all_fail": 4, "ambiguous": 5, "contradicted": 7}


def run(args: argparse.Namespace) -> int:
    if not args.words:
        raise ValueError("give the command to run after the options, such as: -- ./try.sh {}")
    journal, is_by_hand = (args.journal, False) if names_candidates(args) else find_journal(args.journal)
    has_limit = args.fail_above is not None or args.fail_below is not None
    spec = SearchSpec(args, journal, has_readings=args.metric is not None and not has_limit)
    command = _read_command(args, spec.notes, is_by_hand)
    if journal is None and args.git:
        journal = _journal_for(spec.open(None), command, args.confirm)
    search = spec.open(journal)
    plot = Plot(args.plot, search) if args.plot else None
    _check_candidate_is_passed(args, search)
    commentary = Commentary(search, args.jobs, confirms=args.confirm)

    stop: BaseException | None = None
    try:
        watch = partial(_watch, search, spec, commentary)
        search.run(command, jobs=args.jobs, confirm=args.confirm, time_limit=spec.time_limit, watch=watch)
    except (NoVerdict, Interrupted) as error:
        stop = error
    if is_by_hand and not isinstance(stop, Interrupted):
        try:
            check_out_next(search)
        except ValueError as error:
            note(f"warning: {error}")

    report = Report(search, commentary.last_lines)
    reason = None
    if not is_finished(search, confirm=args.confirm):
        reason = _why_stopped(stop, spec.time_limit, report)
        unanswered = f" with no verdict on {report.names(search.running)}" if search.running else ""
        note(f"stopped{unanswered}: {reason}; {_how_to_resume(search, journal)}")
    report.show(as_json=args.json, stopped=reason)
    if plot:
        plot.write()
    return _stopped_status(stop) if reason else _EXIT_STATUSES[search.result.status]


def _read_command(args: argparse.Namespace, notes: dict[str, Any], is_by_hand: bool) -> Command:
    checkout: Any = "current" if is_by_hand else "auto"
    if args.worktree:
        checkout = "worktree"
    elif args.no_checkout or notes.get("no_checkout"):
        checkout = "none"
    return Command(
        args.words,
        setup=args.setup,
        timeout=args.timeout,
        on_timeout=args.on_timeout,
        fail_on=args.fail_on,
        fail_pattern=args.fail_pattern,
        metric=args.metric,
        fail_above=args.fail_above,
        fail_below=args.fail_below,
        checkout=checkout,
        submodules=not notes.get("no_submodules"),
        keep=args.keep,
        directory=".",
        quiet=args.quiet,
    )


def _journal_for(fresh: Search[Any], command: Command, confirm: bool) -> str | None:
    """Picks a journal for `run --git`: that of an unfinished run of the same search, or else a new one."""
    question = _question(fresh)
    for path in run_journals():
        with suppress(ValueError), path.open("rb") as file:
            if question[0].encode() not in file.readline() or is_in_use(path):
                continue  # which spares reading the history of another range
            earlier: Search[Any] = Search.open(path)
            is_same = _question(earlier) == question and is_last_command(command, earlier)
            if is_same and not is_finished(earlier, confirm=confirm):
                return str(path)
    new = new_run_journal()
    return str(new) if new else None


def _question(search: Search[Any]) -> list[Any]:
    """What a search of commits asks. Its new end comes first."""
    commits: Any = search.problem
    settings = [search.settings[name] for name in ("find", "good", "bad")]
    return [commits.new, commits.old, commits.first_parent, *settings]


def _check_candidate_is_passed(args: argparse.Namespace, search: Search[Any]) -> None:
    if any("{}" in word for word in [*args.words, args.setup or ""]):
        return
    uses_bisect_head = search.notes.get("no_checkout") and not args.worktree
    if uses_bisect_head and (args.jobs > 1 or search.reference is not None):
        raise ValueError(
            "BISECT_HEAD names one commit at a time, so with -j or --metric, give the command {}"
        )
    if not uses_bisect_head and (args.no_checkout or not space_of(search.problem).repo):
        note(f"no argument has {{}}, so the command must read the candidate from ${CANDIDATE_VARIABLE}")


def _watch(search: Search[Any], spec: SearchSpec, commentary: Commentary, event: Event) -> None:
    if event.kind == "begin":  # nothing is written until the run is sure to start
        spec.save(search)
    commentary.show(event)
    if event.kind in ("probe", "rerun") and search.notes.get("no_checkout"):
        set_bisect_head(Repository(), event.candidate)
    if event.kind != "begin" and nobody_listens.is_set():
        raise NoVerdict("standard error is closed")


def _why_stopped(stop: BaseException | None, time_limit: float | None, report: Report) -> str:
    if stop is not None:
        return describe_error(stop)
    if time_limit is not None:
        return f"no more probes fit in the --budget of {duration(time_limit)}"
    return report.budget_spent()


def _how_to_resume(search: Search[Any], journal: str | None) -> str:
    if journal is None:
        return "with --journal, a search can be resumed"
    if search.running and space_of(search.problem).max_fails:
        return "it may have been a fail, so 'tell' its verdict, and then run again"
    return "run again to resume"


def _stopped_status(stop: BaseException | None) -> int:
    if isinstance(stop, Interrupted):
        return SIGNALLED + stop.number
    return PIPE_CLOSED if nobody_listens.is_set() else _STOPPED
