"""costsearch play: the classic game, with each guess set against the best one."""

import argparse
import io
import random
import sys
from collections.abc import Iterator
from typing import Any

from costsearch._inputs import show
from costsearch._methods.classic import least_budget
from costsearch._model import length
from costsearch._problem import Game
from costsearch._solve import solve
from costsearch.cli._console import note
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
    parser.set_defaults(run=_run)


def _run(args: argparse.Namespace) -> int:
    n = read_n(args.n)
    secret = None if args.adversary else random.Random(args.seed).randint(1, n)
    if args.secret is not None:
        secret = _read_number(args.secret, n, "--secret")
    script = None
    if args.guesses is not None:
        script = [_read_number(text, n, "each of --guesses") for text in args.guesses.split(",")]
    game = _Round(n, secret)
    game.introduce()
    guesses = _typed_guesses(game) if script is None else iter(script)
    try:
        for guess in guesses:
            game.answer(guess)
            if game.is_won:
                break
    finally:
        game.sum_up()
    if script is not None and (unused := len(list(guesses))):
        note(f"the game was won with {unused} of --guesses unused")
    return 0


class _Round:
    """One game. With no secret, the answers are an adversary's."""

    def __init__(self, n: int, secret: int | None) -> None:
        self.n = n
        self.left = range(1, n + 1)
        self.is_won = False
        self._secret = secret
        self._paid = 0
        self._guarantee = _cost(self.left)

    def introduce(self) -> None:
        if self._secret is None:
            _say(f"Find my number in 1..{self.n}. I will always give the dearest answer.")
        else:
            _say(f"Find my number in 1..{self.n}.")
        _say(f"A wrong guess costs its own value. Best play pays at most {self._guarantee}.")

    def hint(self) -> None:
        best = solve(Game(self.left)).first_guess
        _say(f"Hint: guess {best}, and you will pay at most {_cost(self.left)} more.")

    def answer(self, guess: int) -> None:
        left = self.left
        if guess not in left:
            _say(f"{guess} is ruled out, so it is not counted. What is left is {_span(left)}.")
            return
        lower = range(left.start, guess)
        higher = range(guess + 1, left.stop)
        dearer = max(lower, higher, key=lambda side: (_cost(side), length(side)))
        self.is_won = guess == self._secret or not dearer
        if self.is_won:
            self.left = range(guess, guess + 1)
            _say(f"{guess}: correct, and free.")
        else:
            self.left = dearer if self._secret is None else lower if self._secret in lower else higher
            self._paid += guess
            _say(
                f"{guess}: {'lower' if self.left is lower else 'higher'}. Paid {guess}, {self._paid} in all."
            )
        if dearer:
            self._judge(left, risk=guess + _cost(dearer))

    def sum_up(self) -> None:
        if not self.is_won:
            _say(f"Stopped with {_span(self.left)} left, having paid {self._paid}.")
            return
        excess = self._paid - self._guarantee
        margin = f"{abs(excess)} {'over' if excess > 0 else 'under'}" if excess else "exactly"
        _say(f"You paid {self._paid}: {margin} the guarantee of {self._guarantee}.")
        steps = solve(Game(self.n)).path(self.left[0])
        route = ", ".join(str(step.guess) for step in steps)
        _say(f"Best play guesses {route} and pays {sum(step.paid for step in steps)}.")

    def _judge(self, left: range, risk: int) -> None:
        """By the worst that could have followed, so luck does not count."""
        least = _cost(left)
        if risk == least:
            _say(f"Gave away 0: a best guess, which risked {risk}.", indent="  ")
        else:
            best = solve(Game(left)).first_guess
            _say(f"Gave away {risk - least}: it risked {risk}, where {best} risks only {least}.", indent="  ")


def _typed_guesses(game: _Round) -> Iterator[int]:
    """Ends at 'quit' or at the end of input."""
    _say("Type a number, 'hint' or 'quit'.")
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")  # stray bytes are one more typo
    while (line := _ask(f"{_span(game.left)}> ")) is not None and line.lower() not in _QUIT_WORDS:
        if line.lower() in _HINT_WORDS:
            game.hint()
        elif line:
            try:
                guess = _read_number(line, game.n, "A guess")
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
    try:
        if (number := read_n(text.strip())) <= n:
            return number
    except ValueError:
        pass
    raise ValueError(f"{name} must be a whole number in 1..{n}, not {show(text)}")


def _cost(numbers: range) -> int:
    return least_budget(numbers[0], numbers[-1]) if numbers else 0


def _span(numbers: range) -> str:
    return f"{numbers[0]}..{numbers[-1]}" if length(numbers) > 1 else str(numbers[0])


def _say(text: str, indent: str = "") -> None:
    print(*standard_screen().wrap(text, indent, indent), sep="\n")
