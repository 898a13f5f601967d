"""costsearch check."""

import itertools
import os
import signal
import subprocess
import sys
import textwrap
import time

import pytest
from support import needs_processes, posix_only

import costsearch as cs
from costsearch.cli import _main
from costsearch.cli.check._slips import ANSWERS_NEEDED, SLIPS

pytestmark = [pytest.mark.once, needs_processes]

# As it would be pasted: `cache`, `inf` and `List` are not imported.
PASTED = """\
class Solution:
    def getMoneyAmount(self, n: int) -> int:
        @cache
        def cost(lo: int, hi: int) -> int:
            if lo >= hi:
                return 0
            totals: List[int] = [g + max(cost(lo, g - 1), cost(g + 1, hi)) for g in range(lo, hi + 1)]
            return min(totals, default=inf)

        return cost(1, n)
"""


@pytest.fixture
def check(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def check(*words, source=None, encoding="utf-8"):
        if source is not None:
            (tmp_path / "mine.py").write_bytes(textwrap.dedent(source).encode(encoding))
            words = ["mine.py", *words]
        status = _main(["check", *words])
        out, err = capfd.readouterr()
        assert "Traceback" not in out + err
        return status, out.replace("\r\n", "\n"), err

    return check


def right_until(n, statement):
    """A solution that runs `statement` at n, on line 4."""
    return f"""\
        from costsearch import get_money_amount as ours
        def get_money_amount(n):
            if n == {n}:
                {statement}
            return ours(n)
    """


def test_a_pasted_solution_is_right(check):
    assert check("--up-to", "25", source=PASTED) == (0, "All right, for every n from 1 to 25.\n", "")


def test_it_goes_to_200_by_default_in_one_process(check):
    source = """\
        import costsearch, os
        print("loaded")
        def getMoneyAmount(n):
            return float(costsearch.get_money_amount(n))
        if __name__ == "__main__":
            os.abort()
    """
    status, out, err = check(source=source)
    assert (status, out, err.split()) == (0, "All right, for every n from 1 to 200.\n", ["loaded"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it(check, encoding):
    source = f"# déjà vu\n{PASTED}".replace("\n", "\r\n")
    assert check("--up-to", "5", source=source, encoding=encoding)[0] == 0


def test_the_given_names_are_those_of_the_site(check):
    source = """\
        def getMoneyAmount(n):
            assert pow(2, 3, 5) == 3 and bisect.bisect_left([1], 1) == bisect_left([1], 1) == 0
            assert math.inf > sys.maxsize == maxsize and Counter("aa")["a"] == 2 and not defaultdict(int)[0]
            assert functools.lru_cache is lru_cache and Optional[int]
            return 0
    """
    assert check("--up-to", "1", source=source)[:2] == (0, "All right, for every n from 1 to 1.\n")


def test_a_deep_recursion_that_ends_is_no_error(check):
    source = """\
        @cache
        def down(k):
            return min(down(j) for j in [k - 1]) if k else 0
        getMoneyAmount = lambda n: down(500)
    """
    assert check("--up-to", "1", source=source)[0] == 0


def test_the_first_wrong_answer_is_shown_beside_ours(check):
    status, out, _ = check(source=right_until(10, "return 17"))
    assert status == 1
    assert out.splitlines() == [
        "Right for every n below 10.",
        "n = 10: your solution gives 17, but the answer is 16.",
        "The best first guess is 7. To see why: costsearch table 10 --explain 1 10",
    ]


@pytest.mark.parametrize(
    ("right", "wrong", "slip"),
    [
        ("range(lo, hi + 1)", "[(lo + hi) // 2]", "playing binary search"),
        ("range(lo, hi + 1)", "[(lo + hi + 1) // 2]", "playing binary search"),
        ("return 0", "return lo if lo == hi else 0", "paying for the hit"),
        ("[g + ", "[1 + ", "counting the wrong guesses"),
        ("max(", "min(", "hoping for the cheaper reply"),
        ("max(cost(lo, g - 1), ", "(cost(lo, g - 1) + ", "paying for both replies"),
        ("range(lo, hi + 1)", "range(lo + 1, hi + 1)", "never guessing the lowest"),
        ("range(lo, hi + 1)", "range(lo + 1, hi)", "never guessing either end"),
        ("cost(1, n)", "cost(0, n - 1)", "stopping one short"),
        ("cost(1, n)", "cost(1, n - 1)", "stopping one short"),
        ("cost(1, n)", "cost(1, n + 1)", "going one too far"),
    ],
)
def test_a_slip_is_named(check, right, wrong, slip):
    status, out, _ = check(source=PASTED.replace(right, wrong))
    assert status == 1
    assert f"fit a known slip: {slip}" in out


def test_no_slip_is_named_for_one_answer_that_happens_to_fit(check):
    status, out, _ = check(source=right_until(1, "return 1"))
    assert status == 1
    assert "slip" not in out


def test_a_few_answers_tell_all_the_slips_apart():
    answerers = [cs.get_money_amount, *(slip.answer for slip in SLIPS)]
    answers = [[answer(n) for n in range(1, ANSWERS_NEEDED + 1)] for answer in answerers]
    assert all(one != other for one, other in itertools.combinations(answers, 2))


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("[][0]", "raised IndexError on line 4: list index out of range"),
        ("get_money_amount(n)", "raised RecursionError on line "),
        ("exit(0)", "raised SystemExit on line 4"),
        ("raise ValueError('\\x1b[2J')", "raised ValueError on line 4: \\x1b[2J"),
        ("__import__('os')._exit(3)", "ended Python, with status 3"),
        ("return", "returned None"),
        ("return '2'", "returned '2', which is not a number"),
        ("return True", "returned True, which is not a number"),
        ("return nan", "gives nan, but the answer is 2"),
    ],
)
def test_a_solution_that_gives_no_answer_is_reported_with_its_n(check, statement, said):
    status, out, _ = check(source=right_until(3, statement))
    assert status == 1
    assert f"n = 3: your solution {said}" in out


def test_an_endless_loop_is_stopped(check):
    source = "def getMoneyAmount(n):\n    while n == 2: pass\n    return 0"
    status, out, _ = check("--timeout", "1.5s", source=source)
    assert status == 1
    assert "n = 2: your solution took more than 1.5 s" in out


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def getMoneyAmount(n)\n    return 0", "SyntaxError: expected ':' (mine.py, line 1)"),
        ("import no_such_module", "ModuleNotFoundError on line 1"),
        ("class Solution:\n    def solve(self, n): ...", "has no Solution().getMoneyAmount"),
        ("print(int(input()))", "-- python mine.py"),
    ],
)
def test_a_file_that_does_not_load_is_bad_input(check, source, cause):
    status, out, err = check(source=source)
    assert (status, out) == (2, "")
    assert cause in err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "name a Python file"),
        ("--", "name a Python file"),
        ("missing.py", "missing.py"),
        ("mine.cpp", "after --"),
        ("mine.py other.py", "not also 'other.py'"),
        ("mine.py --up-to 0", "--up-to"),
        ("--timeout 0 mine.py", "--timeout"),
        ("-- ./no-such-program", "no-such-program"),
    ],
)
def test_bad_arguments(check, line, cause):
    status, out, err = check(*line.split())
    assert (status, out) == (2, "")
    assert cause in err


def program(code, *arguments):
    return "--", sys.executable, "-S", "-c", code, *arguments


@pytest.mark.parametrize(
    "command",
    [
        program("print([0, 0, 1, 2][int(input())])"),
        program("print([0, 0, 1, 2][int(input('n: '))])"),
        program("import sys; print([0, 0, 1, 2][int(sys.argv[1])]); sys.stderr.write('7')", "{}"),
    ],
)
def test_a_program_reads_n_and_prints_the_answer(check, command):
    assert check("--up-to", "3", *command)[:2] == (0, "All right, for every n from 1 to 3.\n")


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("print(input())", "gives 1, but the answer is 0"),
        ("print(0); raise SystemExit(3)", "exited with status 3"),
        ("pass", "printed nothing"),
        ("print('no idea')", "printed 'no idea', which does not end with a number"),
        ("while True: pass", "took more than 1 s"),
    ],
)
def test_a_program_that_is_not_right(check, code, said):
    status, out, _ = check("--up-to", "2", "--timeout", "1", *program(code))
    assert status == 1
    assert f"n = 1: your solution {said}" in out


@posix_only
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM"])
@pytest.mark.parametrize("words", [["mine.py"], ["--", sys.executable, "mine.py"]])
def test_the_solution_ends_with_the_checker(tmp_path, words, ending):
    (tmp_path / "mine.py").write_text(
        "import os\nopen('pid', 'w').write(f'{os.getpid()}\\n')\nwhile True: pass"
    )
    pid_file = tmp_path / "pid"
    with subprocess.Popen(
        [sys.executable, "-m", "costsearch", "check", "--timeout", "5m", *words],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as checker:
        while not (pid_file.exists() and pid_file.read_text()):
            assert checker.poll() is None
            time.sleep(0.02)
        os.kill(checker.pid, getattr(signal, ending))
        # The solution shares this pipe, which so ends only when it has.
        _, err = checker.communicate(timeout=60)
    assert checker.returncode != 0
    assert b"Traceback" not in err
