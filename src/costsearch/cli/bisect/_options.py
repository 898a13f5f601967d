"""The command line of costsearch bisect."""

import argparse
import math
import re
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from typing import Any

from costsearch._inputs import show
from costsearch._methods import OBJECTIVES
from costsearch.cli._console import Parser, note
from costsearch.cli._files import add_file_options, price_option
from costsearch.cli.bisect import _by_hand, _run
from costsearch.cli.bisect._probe import CANDIDATE_VARIABLE, STOP, VERDICTS, WORKER_VARIABLE
from costsearch.cli.bisect._setup import Steps
from costsearch.cli.costfile import read_price

_MOST_AT_ONCE = 1000
_WHOLE = r"[+-]?\d{1,100}(?:(?:\.\d{1,100})?[eE]\+?\d\d?)?"
_RANGE = re.compile(f"({_WHOLE}):({_WHOLE})?(?::({_WHOLE}))?")
_SHARE = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d\d?)?) ?(%)?")
_SOURCES = "(FILE | --range FIRST:[LAST][:STEP] | --git OLD..NEW)"
_RUN_HELP = f"""\
{{}} in COMMAND becomes the candidate, which is also in ${CANDIDATE_VARIABLE}. There is no shell.
COMMAND's exit status: 0 pass, 1-124 fail, 125 skip; any other, or a signal, stops the search.
This program's: 0 found, 2 bad input, 3 all pass, 4 all fail, 5 ambiguous, 6 stopped,
7 contradicted, 130 Ctrl-C."""


class _ActionParser(Parser):
    """Splits at the first "--" itself, because argparse's treatment of it varies by release."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        cut = args.index("--") if "--" in args else len(args)
        parsed, unknown = super().parse_known_args(args[:cut], namespace)
        parsed.words = unknown + args[cut + 1 :]
        if parsed.run is _run.run and unknown:
            self.error(f"unrecognized arguments: {' '.join(unknown)}; put -- before the command")
        if parsed.run not in (_run.run, _by_hand.tell, _by_hand.cancel) and parsed.words:
            self.error(f"unrecognized arguments: {' '.join(parsed.words)}")
        return parsed, []


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("bisect", help="find the first candidate that fails, at the least cost")
    actions = parser.add_subparsers(
        title="actions", metavar="ACTION", required=True, parser_class=_ActionParser
    )

    def add_action(
        name: str, run: Callable[[argparse.Namespace], int], summary: str, **options: Any
    ) -> argparse.ArgumentParser:
        action: argparse.ArgumentParser = actions.add_parser(
            name,
            help=summary,
            description=summary,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            **options,
        )
        action.add_argument(
            "--journal", metavar="PATH", required=name != "run", help="the file that keeps the verdicts"
        )
        if name not in ("next", "ask"):
            action.add_argument("--json", action="store_true", help="print one JSON object")
        action.set_defaults(run=run)
        return action

    usage = f"%(prog)s {_SOURCES} [options] -- COMMAND [ARGUMENT ...]"
    run = add_action("run", _run.run, "search by running a command", usage=usage, epilog=_RUN_HELP)
    _add_probe_options(run)
    _add_search_options(run)
    usage = f"%(prog)s --journal PATH {_SOURCES} [options]"
    start = add_action("start", _by_hand.start, "begin a search by hand, or change its setup", usage=usage)
    _add_search_options(start)
    add_action("next", _by_hand.show_next, "print the candidate to try; exit with status 1 if there is none")
    ask = add_action("ask", _by_hand.ask, "print candidates to try at once, and mark them as in flight")
    ask.add_argument("count", nargs="?", type=_read_count, default=1, metavar="COUNT", help="default: 1")
    usage = "%(prog)s --journal PATH [--json] [--] CANDIDATE"
    add_action("tell", _by_hand.tell, "record a verdict on any candidate", usage=usage + " {pass,fail,skip}")
    add_action("cancel", _by_hand.cancel, "give up a probe that is in flight", usage=usage)
    add_action("undo", _by_hand.undo, "take back the last verdict")
    add_action("status", _by_hand.status, "show what is known")


def _add_search_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the candidates").add_argument
    add("file", nargs="?", metavar="FILE", help="a list or cost file, oldest or smallest first (- for stdin)")
    add("--reverse", action="store_true", help="the rows are listed the other way round")
    add(
        "--range",
        type=_read_range,
        metavar="FIRST:[LAST][:STEP]",
        help="integers, such as 1:100, 1:1e9 or 1:",
    )
    add("--precision", type=_read_share, metavar="SHARE", help="of a --range's answer, such as 1%% or 0.01")
    add("--git", type=_read_revisions, metavar="OLD..NEW", help="commits of the current repository")
    add("--first-parent", action="store_true", help="stay out of merged branches")
    add = parser.add_argument_group("the search").add_argument
    add("--find", choices=("first-fail", "first-pass"), default="first-fail", help="default: first-fail")
    add("--good", metavar="X", help="a candidate known to pass")
    add("--bad", metavar="Y", help="a candidate known to fail")
    add(
        "--check-ends",
        action=argparse.BooleanOptionalAction,
        help="test an end before an answer rests on it; default: only with --git",
    )
    add("--skip", action="append", default=[], metavar="FILE", help="a list of candidates never to probe")
    add("--objective", choices=OBJECTIVES, default="expected", help="default: expected")
    add("--budget", type=price_option, metavar="X", help="start no probe that could take the total past X")
    add = parser.add_argument_group("a flaky test (any of these turns it on)").add_argument
    add("--flaky", action="store_true", help="one verdict cannot be trusted")
    add("--confidence", type=_read_share, metavar="P", help="how sure to be; default: 0.95")
    add("--repeat-cost", type=price_option, metavar="X", help="the cost of probing a candidate again")
    add_file_options(parser, labels_flag=False)


def _add_probe_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the command")
    add = group.add_argument
    add(
        "--fail-on",
        type=_read_statuses,
        action="extend",
        default=[],
        metavar="N[,N...]",
        help="more exit statuses that are a fail; signal S counts as 128+S",
    )
    add("--timeout", type=_read_seconds, metavar="SECONDS", help="then end the command and its children")
    add("--on-timeout", choices=(*VERDICTS, STOP), help="what a timeout means; default: fail")
    add(
        "-j",
        "--jobs",
        type=_read_count,
        default=1,
        metavar="N",
        help=f"run N probes at once, with 0 to N-1 in ${WORKER_VARIABLE}",
    )
    add = group.add_mutually_exclusive_group().add_argument
    add("--worktree", action="store_true", help="with --git: check out in a temporary worktree, as -j does")
    add("--no-checkout", action="store_true", help="with --git: only pass the hash")


def _read_range(text: str) -> Steps:
    match = _RANGE.fullmatch(text)
    numbers = [None if part is None else Decimal(part) for part in match.groups()] if match else []
    if not numbers or any(number and number != int(number) for number in numbers):
        raise argparse.ArgumentTypeError(
            f"expected integers such as 1:100, 32:4096:32, 1:1e9 or 1: for no end, not {show(text)}"
        )
    first, last, step = (None if number is None else int(number) for number in numbers)
    assert first is not None
    step = 1 if step is None else step
    if last is None:
        if step < 1:
            raise argparse.ArgumentTypeError(f"a range with no end goes up, so its step cannot be {step}")
        return Steps(first, None, step)
    if not step or (last - first) * step < 0:
        raise argparse.ArgumentTypeError(f"steps of {step} do not lead from {first} to {last}")
    if missed := (last - first) % step:
        note(f"--range ends at {last - missed}, because steps of {step} miss {last}")
    return Steps(first, last - missed, step)


def _read_revisions(text: str) -> tuple[str, str]:
    old, dots, new = text.partition("..")
    if not dots or new.startswith(".") or not (old or new):
        raise argparse.ArgumentTypeError(
            f"expected OLD..NEW, with two dots, such as v1.2..HEAD, not {show(text)}"
        )
    return old or "HEAD", new or "HEAD"


def _read_share(text: str) -> float:
    if not (match := _SHARE.fullmatch(text)):
        raise argparse.ArgumentTypeError(f"expected a share such as 5% or 0.05, not {show(text)}")
    return float(Decimal(match[1]) / (100 if match[2] else 1))


def _read_count(text: str) -> int:
    if not (re.fullmatch(r"[0-9]{1,9}", text) and 1 <= int(text) <= _MOST_AT_ONCE):
        raise argparse.ArgumentTypeError(f"expected a number from 1 to {_MOST_AT_ONCE}, not {show(text)}")
    return int(text)


def _read_statuses(text: str) -> list[int]:
    if not re.fullmatch(r"[1-9]\d{0,9}(,[1-9]\d{0,9})*", text):
        raise argparse.ArgumentTypeError(f"expected statuses above 0, such as 137,139, not {show(text)}")
    return list(map(int, text.split(",")))


def _read_seconds(text: str) -> float:
    seconds = math.nan
    try:
        seconds = float(text)
    except ValueError:
        with suppress(ValueError):
            price = read_price(text)
            seconds = price.value if price.is_duration else math.nan
    if not 0 < seconds < math.inf:
        raise argparse.ArgumentTypeError(f"expected seconds above 0, such as 90 or 1m30s, not {show(text)}")
    return seconds
