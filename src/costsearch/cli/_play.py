"""costsearch play: the guessing game, with each guess set against the best one."""

import argparse
import io
import random
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from costsearch._core import are_equal_costs, length, number, show
from costsearch._costfile import Price, check_units
from costsearch._kernels import LARGEST_CLASSIC
from costsearch._strategy import Referee
from costsearch.cli._console import note
from costsearch.cli._file_options import cost_option, price_option
from costsearch.cli._files import value_of
from costsearch.cli._pictures import standard_screen
from costsearch.cli._problems import read_n

_HINT_WORDS = ("hint", "h", "?")
_QUIT_WORDS = ("quit", "q", "exit")


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("play", help="play the guessing game, and see what each guess gave away")
    parser.add_argument("n", metavar="N", help="the number is one of 1..N")
    opponent = parser.add_mutually_exclusive_group()
    opponent.add_argument("--secret", metavar="K", help="the hidden number; default: a random one")
    opponent.add_argument("--seed", type=int, metavar="S", help="makes the random number repeatable")
    opponent.add_argument("--adversary", action="store_true", help="always give the dearest answer")
    parser.add_argument("--guesses", metavar="G,G,...", help="replay these guesses, with no prompt")
    parser.add_argument(
        "--cost", type=cost_option, metavar="X", help="of a wrong guess; default: its own value"
    )
    parser.add_argument(
        "--lower-cost", type=price_option, metavar="X", help='of one that is answered "lower"'
    )
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    n = read_n(args.n)
    if n > LARGEST_CLASSIC and value_of(args.cost) is None:
        raise ValueError(f"the classic game is solved up to 10**17, not {show(n)}; use a smaller N")
    secret = None if args.adversary else random.Random(args.seed).randint(1, n)
    if args.secret is not None:
        secret = _read_number(args.secret, n, "--secret")
    script = None
    if args.guesses is not None:
        script = [_read_number(text, n, "each of --guesses") for text in args.guesses.split(",")]
    check_units(price for price in (args.cost, args.lower_cost) if isinstance(price, Price))
    game = Referee(n, secret, value_of(args.cost), value_of(args.lower_cost))
    _introduce(game)
    guesses = _typed_guesses(game) if script is None else iter(script)
    try:
        for guess in guesses:
            _answer(game, guess)
            if game.is_won:
                break
    finally:
        _sum_up(game)
    if script is not None and (unused := len(list(guesses))):
        note(f"the game was won with {unused} of --guesses unused")
    return 0


def _introduce(game: Referee) -> None:
    warning = " I will always give the dearest answer." if game.secret is None else ""
    _say(f"Find my number in 1..{game.numbers[-1]}.{warning}")
    cost = "its own value" if game.cost is None else number(game.cost)
    rules = f"A wrong guess costs {cost}."
    if game.lower_cost is not None:
        rules = f'A guess costs {cost} if the answer is "higher", and {number(game.lower_cost)} if "lower".'
    _say(f"{rules} Best play pays at most {number(game.guarantee)}.")


def _answer(game: Referee, guess: int) -> None:
    left = game.left
    if guess not in left:
        _say(f"{guess} is ruled out, so it is not counted. What is left is {_span(left)}.")
        return
    turn = game.answer(guess)
    if game.is_won:
        _say(f"{guess}: correct, and free.")
    else:
        _say(f"{guess}: {turn.reply}. Paid {number(turn.price)}, {number(game.paid)} in all.")
    if length(left) == 1:
        return
    best = game.best_play(left)
    if are_equal_costs(turn.risk, best.worst_cost):
        _say(f"Gave away 0: a best guess, which risked {number(turn.risk)}.", indent="  ")
    else:
        loss = number(turn.risk - best.worst_cost)
        rival = f"where {best.first_guess} risks only {number(best.worst_cost)}"
        _say(f"Gave away {loss}: it risked {number(turn.risk)}, {rival}.", indent="  ")


def _sum_up(game: Referee) -> None:
    if not game.is_won:
        _say(f"Stopped with {_span(game.left)} left, having paid {number(game.paid)}.")
        return
    margin = "exactly"
    if not are_equal_costs(game.paid, game.guarantee):
        excess = game.paid - game.guarantee
        margin = f"{number(excess)} over" if excess > 0 else f"{number(-excess)} under"
    _say(f"You paid {number(game.paid)}: {margin} the guarantee of {number(game.guarantee)}.")
    steps = game.best_play(game.numbers).path(game.left[0])
    route = ", ".join(str(step.guess) for step in steps)
    _say(f"Best play guesses {route} and pays {number(sum(step.paid for step in steps))}.")


def _typed_guesses(game: Referee) -> Iterator[int]:
    """Ends at 'quit' or at the end of input."""
    _say("Type a number, 'hint' or 'quit'.")
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")  # stray bytes are one more typo
    while (line := _ask(f"{_span(game.left)}> ")) is not None and line.lower() not in _QUIT_WORDS:
        if line.lower() in _HINT_WORDS:
            best = game.best_play(game.left)
            _say(f"Hint: guess {best.first_guess}, and you will pay at most {number(best.worst_cost)} more.")
        elif line:
            try:
                guess = _read_number(line, length(game.numbers), "A guess")
            except ValueError as error:
                _say(f"{error}. Try again, or type 'hint' or 'quit'.")
            else:
                yield guess


def _ask(prompt: str) -> str | None:
    if sys.stdin is None:
        return None
    is_live = sys.stdin.isatty()
    line = ""
    try:
        print(prompt if is_live else "", end="", flush=True)
        line = sys.stdin.readline()
    finally:
        if is_live and not line.endswith("\n"):  # Ctrl-C and Ctrl-D leave the cursor after the prompt
            print()
    return line.strip() if line else None


def _read_number(text: str, n: int, name: str) -> int:
    with suppress(ValueError):
        typed = read_n(text.strip())
        if typed <= n:
            return typed
    raise ValueError(f"{name} must be a whole number in 1..{n}, not {show(text)}")


def _span(numbers: range) -> str:
    return f"{numbers[0]}..{numbers[-1]}" if length(numbers) > 1 else str(numbers[0])


def _say(text: str, indent: str = "") -> None:
    print(*standard_screen().wrap(text, indent, indent), sep="\n")
