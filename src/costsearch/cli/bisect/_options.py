"""The command line of costsearch bisect."""

import argparse
import logging
import re
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from costsearch._core import show
from costsearch._run import CANDIDATE_VARIABLE, ON_TIMEOUT, WORKER_VARIABLE
from costsearch._search import log
from costsearch._solvers import OBJECTIVES
from costsearch.cli import _values
from costsearch.cli._console import inform, note, quiet
from costsearch.cli._file_options import add_file_options, price_option
from costsearch.cli.bisect import _by_hand, _current, _run, _start
from costsearch.cli.bisect._ranges import read_range
from costsearch.cli.bisect._words import ActionParser, RunParser, StartParser

_Action = Callable[[argparse.Namespace], int]
_SOURCES = "[FILE | --range FIRST:[LAST][:STEP] | --git OLD..NEW]"
_HELP = """\
With no --journal and no candidates, an action is on the repository's current search,
which 'start' begins and 'reset' ends. 'git costsearch' is the same as 'costsearch bisect'."""
_RUN_HELP = f"""\
{{}} in COMMAND becomes the candidate, which is also in ${CANDIDATE_VARIABLE}. There is no shell.
COMMAND's exit status: 0 pass, 1-124 fail, 125 skip; any other, or a signal, stops the search.
This program's: 0 found, 2 bad input, 3 all pass, 4 all fail, 5 ambiguous, 6 stopped,
7 contradicted, 130 Ctrl-C.

examples:
  costsearch bisect run --git v1.0..main --setup 'make -j8' ./try.sh
  costsearch bisect run --git v1.0..main --setup 'make -j8' --metric time ./bench
  costsearch bisect run --range 1: --precision 1% ./train.sh --batch-size={{}}"""
# What `run --help` shows.
_USUAL = "help help_all git range setup jobs timeout flaky metric keep cheap budget journal json"


class _ShortHelp(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any) -> None:
        for action in parser._actions:
            if action.dest not in _USUAL.split():
                action.help = argparse.SUPPRESS
        parser.print_help()
        parser.exit()


class _Relay(logging.Handler):
    """Prints what the library says."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            note(record.getMessage())
        else:
            inform(record.getMessage())


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "bisect",
        help="find the first candidate that fails, at the least cost",
        epilog=_HELP,
        respell=lambda words: _with_term_as_option(words, actions.choices),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    actions: Any = parser.add_subparsers(
        title="actions", metavar="ACTION", required=True, parser_class=_make_parser
    )
    _add_run(actions)
    _add_verdicts(actions)
    _add_other_actions(actions)

    usage = "[BAD [GOOD ...] | GOOD..BAD | FILE | --range FIRST:[LAST][:STEP]] [options] [-- PATH ...]"
    summary = "begin a search by hand, or change a journal's setup"
    start = _add_action(actions, "start", _start.start, summary, usage=usage, kind=StartParser)
    _add_start_options(start, actions.choices)
    parser.set_defaults(parse_start=start.parse_words)


def _with_term_as_option(words: list[str], actions: Collection[str]) -> list[str]:
    """A term of the user's, as `start --term-new=fixed` makes one, is an action too.

    Every verdict is one function's work, so the term may be passed to any of their parsers.
    """
    if words == ["help"]:
        return ["--help"]
    if words and not words[0].startswith("-") and words[0] not in actions and _by_hand.is_term(words[0]):
        return ["new", f"--as={words[0]}", *words[1:]]
    return words


def _make_parser(*, kind: type[ActionParser] = ActionParser, **options: Any) -> ActionParser:
    return kind(**options)


def _add_action(actions: Any, name: str, action: _Action, summary: str, **options: Any) -> Any:
    """An action that has a `usage` takes words after its options."""
    usage = options.pop("usage", None)
    parser = actions.add_parser(
        name,
        help=summary,
        description=summary,
        usage=usage and f"%(prog)s {usage}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        **options,
    )
    if name not in ("reset", "take-over"):
        parser.add_argument("--journal", metavar="PATH", help="the file that keeps the verdicts")
    if name not in ("next", "ask", "reset", "terms", "visualize"):
        parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("-q", "--quiet", action="store_true", help="only the answer, warnings and errors")
    parser.set_defaults(run=partial(_act, action), file=None)
    return parser


def _act(action: _Action, args: argparse.Namespace) -> int:
    if args.quiet:
        quiet.set()
    relay = _Relay()
    log.addHandler(relay)
    log.setLevel(logging.INFO)
    try:
        return action(args)
    finally:
        log.removeHandler(relay)
        log.setLevel(logging.NOTSET)


def _add_run(actions: Any) -> None:
    usage = f"{_SOURCES} [options] [--] COMMAND [ARGUMENT ...]"
    options = {"usage": usage, "epilog": _RUN_HELP, "kind": RunParser, "add_help": False}
    run = _add_action(actions, "run", _run.run, "search by running a command", **options)
    run.add_argument("-h", "--help", action=_ShortHelp, nargs=0, help="show the usual options")
    run.add_argument("--help-all", action="help", help="show them all")
    run.add_argument("words", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    _add_search_options(run)
    _add_command_options(run)
    _add_metric_options(run)
    run.set_defaults(term_old=None, term_new=None)


def _add_verdicts(actions: Any) -> None:
    summaries = {
        "good": "record a pass, by default of HEAD",
        "bad": "record a fail, by default of HEAD",
        "old": "record that it comes before the change",
        "new": "record that it has the change",
        "skip": "record that it cannot be tested, or never try A..B",
    }
    for word, summary in summaries.items():
        parser = _add_action(actions, word, _by_hand.mark, summary, usage="[options] [--] [CANDIDATE ...]")
        parser.add_argument("--as", dest="word", default=word, help=argparse.SUPPRESS)
    usage = "[options] [--] CANDIDATE {pass,fail,skip}"
    _add_action(actions, "tell", _by_hand.tell, "record a verdict on any candidate", usage=usage)


def _add_other_actions(actions: Any) -> None:
    add = partial(_add_action, actions)
    add("next", _by_hand.show_next, "print the candidate to try; exit with status 1 if there is none")
    ask = add("ask", _by_hand.ask, "print candidates to try at once, and mark them as in flight")
    ask.add_argument(
        "count", nargs="?", type=_values.read_small_count, default=1, metavar="COUNT", help="default: 1"
    )
    add("cancel", _by_hand.cancel, "give up a probe that is in flight", usage="[options] [--] CANDIDATE")
    add("undo", _by_hand.undo, "take back the last verdict")
    add("log", _by_hand.log, "list the verdicts so far, in the form that replay reads")
    replay = add("replay", _start.replay, "make the verdicts those of a log, ours or git's")
    replay.add_argument("log", metavar="FILE", help="the log (- for stdin)")
    take_over = add("take-over", _start.take_over, "go on with the 'git bisect' that is under way")
    _add_start_options(take_over, actions.choices)
    _add_plot_option(add("status", _by_hand.status, "show what is known").add_argument)
    add(
        "visualize",
        _by_hand.visualize,
        "show the suspects through git log",
        usage="[GIT LOG OPTION ...]",
        aliases=["view"],
    )
    terms = add("terms", _by_hand.show_terms, "show the words for the old and the new state").add_argument
    terms("--term-old", "--term-good", dest="side", action="store_const", const="old", help="only the old")
    terms("--term-new", "--term-bad", dest="side", action="store_const", const="new", help="only the new")
    add(
        "reset",
        _current.reset,
        "end the current search, and go back to your branch or to COMMIT",
        usage="[COMMIT]",
    )


def _add_start_options(parser: argparse.ArgumentParser, actions: Collection[str]) -> None:
    add = parser.add_argument_group("as in git bisect").add_argument
    add("--no-checkout", action="store_true", help="only point BISECT_HEAD at the commit to test")
    for side, verdict, meaning in (("old", "good", "before the change"), ("new", "bad", "that has it")):
        read = partial(_read_term, actions, (side, verdict))
        summary = f"your word for a commit {meaning}"
        add(f"--term-{side}", f"--term-{verdict}", type=read, metavar="WORD", help=summary)
    _add_search_options(parser)
    parser.set_defaults(setup=None)


def _read_term(actions: Collection[str], synonyms: Collection[str], word: str) -> str:
    if (word in actions and word not in synonyms) or not re.fullmatch(r"\w[\w.+-]*", word):
        raise argparse.ArgumentTypeError(f"expected a word with no other meaning here, not {show(word)}")
    return word


def _add_search_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the candidates").add_argument
    add("--reverse", action="store_true", help="the rows are listed the other way round")
    examples = "such as 1:100, 0.1:10:0.1, 1G:64G:256M or 1:"
    add("--range", type=read_range, metavar="FIRST:[LAST][:STEP]", help=f"numbers, {examples}")
    add("--precision", type=_values.read_share, metavar="SHARE", help="of a --range's answer, such as 1%%")
    add("--git", type=_values.read_revisions, metavar="OLD..NEW", help="commits of the current repository")
    add("--first-parent", action="store_true", help="stay out of merged branches")
    add("--keep", action="append", default=[], metavar="PATH", help="give every commit your version of it")
    add(
        "--submodules",
        action=argparse.BooleanOptionalAction,
        help="whether they follow each commit; default: yes",
    )

    add = parser.add_argument_group("what you know already").add_argument
    add_many = partial(add, action="append", default=[])
    add_many("--good", metavar="X", help="a candidate known to pass; may be repeated")
    add_many("--bad", metavar="Y", help="a candidate known to fail; may be repeated")
    add_many("--skip", metavar="FILE", help="a list of candidates never to probe")
    add_many("--path", metavar="P", help="the culprit probably changes this path; may be repeated")
    add("--start", metavar="X", help="the number of a --range to try first")

    add = parser.add_argument_group("the search").add_argument
    add("--find", choices=("first-fail", "first-pass"), help="default: first-fail")
    add(
        "--check-ends",
        action=argparse.BooleanOptionalAction,
        help="test an end before an answer rests on it; default: only with --git",
    )
    add("--objective", choices=OBJECTIVES, help="default: expected")
    add(
        "--budget",
        type=price_option,
        metavar="X",
        help="start no probe that could take the total past X; with no prices, a duration limits this run",
    )
    add("--max-fails", type=_values.read_cap, metavar="K", help="never cause more than K fails")

    add = parser.add_argument_group("a flaky test").add_argument
    add("--flaky", action="store_true", help="one verdict cannot be trusted")
    add(
        "--confidence",
        type=_values.read_share,
        metavar="P",
        help="how sure to be; default: 0.95; implies --flaky",
    )
    add("--repeat-cost", type=price_option, metavar="X", help="the cost of a rerun; implies --flaky")
    add_file_options(parser, labels_flag=False)


def _add_command_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the command")
    add = group.add_argument
    add(
        "--setup",
        metavar="COMMAND",
        help="builds a candidate, once for all of its runs; if it fails, the candidate is skipped",
    )
    add(
        "--fail-on",
        type=_values.read_statuses,
        action="extend",
        default=[],
        metavar="N[,N...]",
        help="more exit statuses that are a fail; signal S counts as 128+S",
    )
    add(
        "--fail-pattern",
        metavar="REGEX",
        help="a line of output that matches is a fail, and any other failure is a skip",
    )
    add(
        "--timeout",
        type=_values.read_seconds,
        metavar="SECONDS",
        help="then end the command and its children",
    )
    add("--on-timeout", choices=ON_TIMEOUT, help="what a timeout means; default: fail")
    add(
        "-j",
        "--jobs",
        type=_values.read_small_count,
        default=1,
        metavar="N",
        help=f"run N probes at once, with 0 to N-1 in ${WORKER_VARIABLE}",
    )
    add(
        "--no-confirm", dest="confirm", action="store_false", help="do not run the bounds of the answer again"
    )
    add = group.add_mutually_exclusive_group().add_argument
    add("--worktree", action="store_true", help="with --git: check out in a temporary worktree, as -j does")
    add("--no-checkout", action="store_true", help="with --git: only pass the hash")


def _add_metric_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("a number in place of a verdict").add_argument
    add(
        "--metric",
        metavar="time|REGEX",
        help="find where the command's wall time changes, or the first group of the last match in its output",
    )
    add("--fail-above", metavar="X", help="a reading above X is a fail")
    add("--fail-below", metavar="X", help="a reading below X is a fail")
    _add_plot_option(add)


def _add_plot_option(add: Callable[..., object]) -> None:
    add("--plot", metavar="FILE", help="draw the ratios of a --metric, as SVG or PNG")
