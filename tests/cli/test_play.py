"""costsearch play."""

import io
import re
import sys

import pytest

import costsearch as cs
from costsearch.cli import _main

pytestmark = pytest.mark.once


@pytest.fixture
def play(capsys, monkeypatch):
    monkeypatch.delenv("COLUMNS", raising=False)

    def play(line, typed=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed), "utf-8"))
        assert _main(["play", *line.split()]) == 0
        return capsys.readouterr().out

    return play


def commas(numbers):
    return ",".join(map(str, numbers))


def test_a_replay_is_set_beside_the_guarantee(play):
    assert play("10 --secret 8 --guesses 5,7,9,8").splitlines()[2:] == [
        "5: higher. Paid 5, 5 in all.",
        "  Gave away 5: it risked 21, where 7 risks only 16.",
        "7: higher. Paid 7, 12 in all.",
        "  Gave away 0: a best guess, which risked 16.",
        "9: lower. Paid 9, 21 in all.",
        "  Gave away 0: a best guess, which risked 9.",
        "8: correct, and free.",
        "You paid 21: 5 over the guarantee of 16.",
        "Best play guesses 7, 9, 8 and pays 16.",
    ]


def test_what_a_guess_gives_away_agrees_with_the_table(play):
    options = cs.cost_table(cs.Game(20)).options(1, 20)
    for guess, cost in enumerate(options, 1):
        assert f"Gave away {cost - min(options)}:" in play(f"20 --secret 3 --guesses {guess}")


def test_a_lucky_guess_is_free_but_still_judged(play):
    out = play("10 --secret 10 --guesses 10")
    assert "Gave away 8" in out
    assert "You paid 0: 16 under the guarantee of 16." in out


@pytest.mark.parametrize("n", [1, 2, 3, 10, 57])
def test_the_adversary_takes_the_guarantee_and_all_that_is_given_away(play, n):
    # Guesses that are ruled out do not count, so trying every number in any order ends the game.
    for order in (
        range(1, n + 1),
        range(n, 0, -1),
        sorted(range(1, n + 1), key=lambda guess: guess * 7 % 11),
    ):
        out = play(f"{n} --adversary --guesses {commas(order)}")
        given = sum(map(int, re.findall(r"Gave away (\d+)", out)))
        assert f"You paid {cs.get_money_amount(n) + given}:" in out


def test_following_hints_pays_exactly_the_guarantee(capsys, monkeypatch):
    class Follower(io.StringIO):
        def readline(self):
            hint = re.search(r"Hint: guess (\d+)", capsys.readouterr().out)
            return f"{hint[1]}\n" if hint else "hint\n"

    monkeypatch.delenv("COLUMNS", raising=False)
    monkeypatch.setattr(sys, "stdin", Follower())
    assert _main(["play", "1e9", "--adversary"]) == 0
    assert f"exactly the guarantee of {cs.get_money_amount(10**9)}." in capsys.readouterr().out


def test_a_seed_fixes_the_secret(play):
    def secret(seed):
        return re.search(r"(\d+): correct", play(f"9 --seed {seed} --guesses {commas(range(1, 10))}"))[1]

    secrets = [secret(seed) for seed in range(6)]
    assert secrets == [secret(seed) for seed in range(6)]
    assert len(set(secrets)) > 1


def test_typos_ask_again_and_cost_nothing(play):
    out = play("10 --secret 8", b"seven\n\n0\n11\n7.5\n\xff\x1b[2J\n 7 \n3\n7\n8\n")
    assert out.count("Try again") == 5
    assert out.count("ruled out") == 2
    assert "\x1b" not in out
    assert "You paid 7:" in out


@pytest.mark.parametrize(
    ("flags", "typed"), [("", b"5\n"), ("", b"5"), ("", b"5\nQuit\n8\n"), ("--guesses 5", b"8\n")]
)
def test_leaving_early_says_where_the_game_stood(play, flags, typed):
    assert play(f"10 --secret 8 {flags}", typed).endswith("Stopped with 6..10 left, having paid 5.\n")


def test_ctrl_c_leaves_cleanly(capsys, monkeypatch):
    class Interrupted(io.StringIO):
        def isatty(self):
            return True

        def readline(self):
            raise KeyboardInterrupt

    monkeypatch.setattr(sys, "stdin", Interrupted())
    assert _main(["play", "10"]) == 130
    assert "1..10> \nStopped with 1..10 left" in capsys.readouterr().out


def test_guesses_left_over_are_mentioned(capsys):
    assert _main(["play", "10", "--secret", "7", "--guesses", "7,8,9"]) == 0
    assert "2 of --guesses unused" in capsys.readouterr().err


def test_the_game_fits_a_narrow_ascii_terminal(play, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    out = play("1000 --adversary", b"hint\n500\noops\n")
    assert out.isascii()
    assert max(map(len, out.splitlines())) <= 30


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("0", "N must be"),
        ("1e30", "10**17"),
        ("10 --secret 11", "--secret must be"),
        ("10 --guesses 5,x", "--guesses must be"),
        ("10 --guesses 5,11", "--guesses must be"),
        ("10 --secret 1 --adversary", "not allowed with"),
    ],
)
def test_bad_arguments_get_one_line_before_the_game_starts(capsys, line, cause):
    assert _main(["play", *line.split()]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err
