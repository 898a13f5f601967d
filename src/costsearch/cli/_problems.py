"""The arguments that describe a problem and how to solve it, shared by solve, tree and table."""

import argparse
import re
from decimal import Decimal

from costsearch._core import Bisection, Game, show
from costsearch._solvers import METHOD_NAMES, OBJECTIVES
from costsearch._strategy import Strategy, solve
from costsearch.cli._console import long_work
from costsearch.cli._file_options import add_file_options, price_option
from costsearch.cli._values import read_cap, read_size

_NUMBER = re.compile(r"[+-]?(\d{1,3}(,\d{3})+|\d+(_\d+)*)(\.\d+)?([eE][+-]?\d{1,3})?")


def read_n(text: str) -> int:
    """A count as people type it: 1000000, 1e6, 1_000_000 or 1,000,000."""
    number = Decimal(text.replace(",", "")) if _NUMBER.fullmatch(text) else None
    if number is None or number < 1 or number != int(number):
        raise ValueError(f"N must be a whole number, at least 1, not {show(text)}")
    return int(number)


def add_problem_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="N|FILE", help="the candidates 1..N, or a cost file (- for stdin)")
    parser.add_argument("--bisect", action="store_true", help="pass/fail probes, at 1 each unless priced")
    parser.add_argument("--pay-for-hit", action="store_true", help="the correct guess is paid for too")
    parser.add_argument(
        "--lower-cost",
        type=price_option,
        metavar="X",
        help='the whole cost of a guess that is answered "lower"',
    )
    parser.add_argument(
        "--max-fails", type=read_cap, metavar="K", help="with --bisect: at most K on any path"
    )
    parser.add_argument("--objective", choices=OBJECTIVES, default="worst", help="default: worst")
    parser.add_argument("--threads", type=int, metavar="T", help="default: every usable core")
    parser.add_argument("--max-memory", type=read_size, metavar="SIZE", help="such as 500M; default: 4G")
    add_file_options(parser, labels_flag=True)


def add_solve_options(parser: argparse.ArgumentParser) -> None:
    add_problem_options(parser)
    parser.add_argument("--method", choices=METHOD_NAMES, default="auto", help="default: auto")


def solved(args: argparse.Namespace) -> Strategy:
    problem = problem_from(args)
    limits = {"threads": args.threads, "max_memory": args.max_memory}
    with long_work() as progress:
        return solve(problem, args.objective, method=args.method, progress=progress, **limits)


def problem_from(args: argparse.Namespace) -> Game | Bisection:
    _check_options_fit(args)
    numbers = range(1, read_n(args.source) + 1) if _NUMBER.fullmatch(args.source) else None
    if not numbers or args.cost or args.fail_cost or args.lower_cost or args.cheap:
        return _priced_problem(numbers, args)
    if args.bisect:
        return Bisection(numbers, max_fails=args.max_fails)
    return Game(numbers, pay_for_hit=args.pay_for_hit)


def _priced_problem(numbers: range | None, args: argparse.Namespace) -> Game | Bisection:
    from costsearch.cli._files import load_file, load_range  # slow to import, and a bare N needs neither

    cost = 1 if args.bisect else None
    if numbers:
        sheet = load_range(numbers, args, default_cost=cost)
    else:
        sheet = load_file(args.source, args, bare_numbers_are_costs=not args.labels, default_cost=cost)
    if args.bisect:
        costs = sheet.candidates if sheet.cost is None else sheet.cost
        return Bisection(
            sheet.candidates,
            costs,
            fail_cost=sheet.fail_cost,
            weights=sheet.weights,
            max_fails=args.max_fails,
        )
    if sheet.cost is None and not isinstance(sheet.candidates, range):
        raise ValueError(f"{show(args.source)} has no costs; add a cost column, --cost or --bisect")
    return Game(
        sheet.candidates,
        sheet.cost,
        weights=sheet.weights,
        pay_for_hit=args.pay_for_hit,
        lower_cost=sheet.fail_cost,
    )


def _check_options_fit(args: argparse.Namespace) -> None:
    if args.bisect and args.pay_for_hit:
        raise ValueError("--pay-for-hit is for the guessing game; with --bisect every probe pays")
    if args.bisect and args.lower_cost is not None:
        raise ValueError("--lower-cost is for the guessing game; with --bisect, give --fail-cost")
    if not args.bisect and args.fail_cost is not None:
        raise ValueError("a fail cost belongs to a pass/fail search; add --bisect, or give --lower-cost")
    if not args.bisect and args.max_fails is not None:
        raise ValueError("--max-fails belongs to a pass/fail search; add --bisect")
