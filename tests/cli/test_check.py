"""costsearch check."""

import itertools
import os
import re
import shutil
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest
from support import ROOT, needs_processes, posix_only

import costsearch as cs
from costsearch._check.compare import _why_late
from costsearch._check.slips import ANSWERS_NEEDED, SLIPS
from costsearch.cli import _main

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

    def check(*words, source=None, encoding="utf-8", name="mine.py"):
        if source is not None:
            (tmp_path / name).write_bytes(textwrap.dedent(source).encode(encoding))
            words = [name, *words]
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


def test_the_tutorials_solution_is_right_once_mended(check):
    page = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    source = re.search(r"```python\n(.*?)```", page, re.S)[1]
    mended = source.replace("[(lo + hi) // 2]", re.search(r"Change the guesses to `(.*?)`", page)[1])
    status, out, _ = check(source=mended)
    assert status == 0
    assert f'"{out.strip()}"' in page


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


def test_code_that_is_copied_from_a_web_page(check):
    assert check("--up-to", "5", source=PASTED.replace("  ", "\N{NO-BREAK SPACE} "))[0] == 0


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
        ("min(totals, default=inf)", "min(0, *totals)", "starting a minimum at 0"),
        ("[g + ", "[", "never paying for a guess"),
        ("cost(1, n)", "cost(0, n - 1)", "stopping one short"),
        ("cost(1, n)", "cost(1, n - 1)", "stopping one short"),
        ("cost(1, n)", "cost(1, n + 1)", "going one too far"),
    ],
)
def test_a_slip_is_named(check, right, wrong, slip):
    status, out, _ = check(source=PASTED.replace(right, wrong))
    assert status == 1
    assert re.search(f"(fit a known slip:|\n-) {slip}", out)


def test_a_huge_number_counts_as_infinity(check):
    source = PASTED.replace("range(lo, hi + 1)", "range(lo + 1, hi)").replace("=inf", "=sys.maxsize")
    assert "never guessing either end" in check(source=source)[1]


def test_min_and_max_swapped(check):
    _, out, _ = check(source=PASTED.replace("g + max(", "g + min(").replace("min(totals", "max(totals"))
    assert "fit a known slip: swapping min and max" in out


def test_every_slip_that_fits_is_named(check):
    source = """\
        def getMoneyAmount(n):
            least = defaultdict(int)
            for lo, hi in combinations(range(1, n + 1), 2):
                least[lo, hi] = min(g + max(least[lo, g - 1], least[g + 1, hi]) for g in range(lo, hi + 1))
            return least[1, n]
    """
    _, out, _ = check(source=source)
    assert re.findall(r"^- (.*?)\.", out, re.M) == [
        "filling the table in the wrong order",
        "hoping for the cheaper reply",
    ]


@pytest.mark.parametrize(
    ("is_right", "order", "n"),
    [
        ("n == 1 or n - 1 in asked", "in order, but not when a fresh process asks for 10.", 10),
        ("n == max(asked)", "in order, but not when a fresh process asks for 10, then 7.", 7),
        ("n <= 100 or n - 1 in asked", "in order, but not when a fresh process asks for 66, then 133.", 133),
        ("len(asked) < 3", "It is right when a fresh process asks for 3 alone.", 3),
    ],
)
def test_an_answer_that_depends_on_earlier_calls(check, is_right, order, n):
    source = f"""\
        from costsearch import get_money_amount as ours
        asked = set()
        def getMoneyAmount(n):
            asked.add(n)
            return ours(n) if {is_right} else -1
    """
    status, out, _ = check(source=source)
    assert status == 1
    assert order in out
    assert f"n = {n}: your solution gives -1" in out
    assert "depends on earlier calls" in out


def test_a_timeout_out_of_order_is_not_taken_for_a_wrong_answer(check):
    source = """\
        asked = set()
        def getMoneyAmount(n):
            asked.add(n)
            while 1 not in asked: pass
            return n - 1
    """
    status, out, _ = check("--up-to", "3", "--timeout", "0.5", source=source)
    assert status == 1
    assert out.endswith("asks for 3.\nn = 3: your solution took more than 0.5 s (--timeout allows more)\n")


def test_no_slip_is_named_for_one_answer_that_happens_to_fit(check):
    status, out, _ = check(source=right_until(1, "return 1"))
    assert status == 1
    assert "slip" not in out


def test_a_few_answers_tell_apart_all_the_slips_that_differ():
    right = [cs.get_money_amount(n) for n in range(1, ANSWERS_NEEDED + 1)]
    answers = [[answer(n) for n in range(1, 31)] for answer, _ in SLIPS]
    assert right not in [some[:ANSWERS_NEEDED] for some in answers]
    for one, other in itertools.combinations(answers, 2):
        assert (one == other) == (one[:ANSWERS_NEEDED] == other[:ANSWERS_NEEDED])


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("[][0]", "raised IndexError on line 4: list index out of range"),
        ("get_money_amount(n)", "raised RecursionError on line "),
        ("exit(0)", "raised SystemExit on line 4"),
        ("raise ValueError('\\x1b[2J\\x1bc')", "raised ValueError on line 4: \\x1bc"),
        ("__import__('os')._exit(3)", "exited with status 3"),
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
    assert "a loop that never ends" in out


def test_a_recursion_with_no_memory_is_told_from_an_endless_loop(check):
    status, out, _ = check("--timeout", "0.5", source=PASTED.replace("@cache", ""))
    assert status == 1
    assert "grows exponentially" in out


@pytest.mark.parametrize(
    ("seconds", "said"),
    [
        (lambda n: 1e-7 * 3**n, "exponentially"),
        (lambda n: 0.3 + 1e-7 * 1.3**n, "exponentially"),  # a command, which is slow to start
        (lambda n: 1e-6 * n**3, "slow rather than stuck"),
        (lambda n: 1e-8 * n**4, "slow rather than stuck"),
        (lambda n: 1e-6 * n**3 if n < 50 else 99, "never ends"),
        (lambda n: 0.9 if n < 5 else 99, "never ends"),
        (lambda n: 99, "never ends"),
    ],
)
def test_a_timeout_is_explained_by_the_earlier_times(seconds, said):
    earlier = itertools.takewhile(lambda taken: taken < 10, map(seconds, itertools.count(1)))
    assert said in _why_late(list(earlier), 10)


def test_output_is_passed_on_as_plain_text_and_capped(check):
    status, _, err = check(source=right_until(3, "for _ in range(10**4): print('\\x1b[31m\\a' + 'x' * 999)"))
    assert status == 0
    assert err.splitlines() == ["\\x07" + "x" * 299] * 50 + ["(the output past 50 lines is left out)"]


def test_nothing_is_passed_on_from_after_the_wrong_answer(check):
    assert check(source="def getMoneyAmount(n):\n    print(n, end='')\n    return 0")[2].split() == ["1", "2"]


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
        ("", "name a file"),
        ("--", "name a file"),
        ("missing.py", "missing.py"),
        ("a.out", "after --"),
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
        program("print(f'\\x1b[1;32m{[0, 0, 1, 2][int(input())]}\\x1b[0m\\n\\x1b[0m')"),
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


def test_a_programs_errors_are_capped_too(check):
    status, _, err = check("--up-to", "1", *program("import sys; print(0); sys.stderr.write('x\\n' * 10**4)"))
    assert (status, len(err.splitlines())) == (0, 51)


@pytest.mark.parametrize("option", [["--up-to", "5"], ["--timeout=5"]])
def test_an_option_that_went_to_the_command_is_pointed_out(check, option):
    _, _, err = check(*program("print(1)", *option))
    assert f"{option[0].removesuffix('=5')} comes after --, so it goes to your command" in err


# Each leans on names that LeetCode provides, and has a trial of its own. The recurrence is on line 7.
CPP = """\
#include <cstdio>
class Solution { public: int getMoneyAmount(int n) {
    vector<vector<int>> least(n + 2, vector<int>(n + 2));  // déjà vu
    for (int lo = n; lo >= 1; lo--) for (int hi = lo + 1; hi <= n; hi++) {
        least[lo][hi] = INT_MAX;
        for (int g = lo; g <= hi; g++)
            least[lo][hi] = min(least[lo][hi], g + max(least[lo][g - 1], least[g + 1][hi]));
    }
    if (n == 2) printf("two");
    return least[1][n];
}};
int main() { abort(); }
"""
JAVA = """\
package puzzles.mine;
public class Solution { public int getMoneyAmount(int n) {
    int[][] least = new int[n + 2][n + 2];  // déjà vu
    for (int lo = n; lo >= 1; lo--) for (int hi = lo + 1; hi <= n; hi++) {
        least[lo][hi] = Integer.MAX_VALUE;
        for (int g = lo; g <= hi; g++)
            least[lo][hi] = Math.min(least[lo][hi], g + Math.max(least[lo][g - 1], least[g + 1][hi]));
    }
    if (n == 2) System.out.print(Arrays.asList("two").get(0));
    return least[1][n];
}}
public class Trial { public static void main(String[] words) { System.exit(1); } }
"""
JAVASCRIPT = """\
/** @param {number} n */
var getMoneyAmount = function (n) {
    const least = Array.from({length: n + 2}, () => Array(n + 2).fill(0));  // déjà vu
    for (let lo = n; lo >= 1; lo--) for (let hi = lo + 1; hi <= n; hi++) {
        least[lo][hi] = Infinity;
        for (let g = lo; g <= hi; g++)
            least[lo][hi] = Math.min(least[lo][hi], g + Math.max(least[lo][g - 1], least[g + 1][hi]));
    }
    if (n == 2) console.log("two");
    return least[1][n];
}
module.exports = getMoneyAmount // no line break follows"""
LANGUAGES = {"cpp": (CPP, "g++"), "java": (JAVA, "javac"), "js": (JAVASCRIPT, "node")}


@pytest.fixture
def check_in(check):
    def check_in(language, right="", wrong=""):
        source, tool = LANGUAGES[language]
        if not shutil.which(tool):
            pytest.skip(f"needs {tool}")
        others = ["stack", "Arrays.java"]  # named as parts of the standard libraries are
        for name in others:
            Path(name).write_text("another exercise")
        result = check(source=source.replace(right, wrong), name=f"375 my try.{language}")
        assert set(os.listdir()) == {f"375 my try.{language}", *others}
        return result

    return check_in


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_pasted_solution_in_another_language_is_right(check_in, language):
    status, out, err = check_in(language)
    assert (status, out, err.split()) == (0, "All right, for every n from 1 to 200.\n", ["two"])


@pytest.mark.parametrize(
    ("language", "right", "wrong", "said"),
    [
        ("cpp", "least(n + 2", "least(n + 1", "n = 2: your solution (was killed by signal|exited)"),
        ("java", "[n + 2][", "[n + 1][", "n = 2: .* threw ArrayIndexOutOfBoundsException on line 7"),
        ("js", "length: n + 2", "length: n + 1", "n = 2: your solution threw TypeError on line 7"),
        ("js", "return least[1][n]", "", "n = 1: your solution returned undefined"),
        ("js", "Infinity", "0", "starting a minimum at 0"),
    ],
)
def test_a_fault_in_another_language(check_in, language, right, wrong, said):
    status, out, _ = check_in(language, right, wrong)
    assert status == 1
    assert re.search(said, out)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_syntax_error_is_shown_at_its_line_of_the_users_file(check_in, language):
    status, out, err = check_in(language, "g + 1][hi]", "g + ][hi]")
    assert (status, out) == (2, "")
    assert f"375 my try.{language}:7" in err


@pytest.mark.parametrize("language", ["cpp", "java"])
def test_a_whole_program_is_sent_to_the_other_form(check_in, language):
    status, _, err = check_in(language, "class Solution", "class Mine")
    assert status == 2
    assert "has no class Solution; to check a program" in err


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_missing_compiler_is_named(check, monkeypatch, tmp_path, language):
    source, tool = LANGUAGES[language]
    monkeypatch.setenv("PATH", str(tmp_path))
    status, _, err = check(source=source, name=f"mine.{language}")
    assert status == 2
    assert f"needs {tool}" in err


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
