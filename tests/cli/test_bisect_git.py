"""costsearch bisect --git, on real repositories."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from bisecting import (  # noqa: F401
    bisect_fixture,
    checked_out,
    git,
    lacks,
    line_of,
    make_history,
    needs_git,
    run_example,
    script,
    shell,
    start_until_ready,
)
from support import SAMPLES, posix_only

pytestmark = [pytest.mark.once, needs_git, posix_only]

MERGED = {
    "root": [],
    "a": ["root"],
    "side": ["root"],
    "inner": ["side"],
    "side2": ["side"],
    "Merge-inner": ["side2", "inner"],
    "Merge-side": ["a", "Merge-inner"],
    "tip": ["Merge-side"],
}
MODES = pytest.mark.parametrize("mode", ["", "-j 2"])


def state():
    """All that a search must leave as it was."""
    return checked_out(), os.listdir(os.environ["TMPDIR"])


def title(commit):
    return git("log -1", '--format=%h "%s"', commit)


@pytest.mark.parametrize(
    ("page", "heading"),
    [("docs/reference/bisect.md", "## Recipe: commits"), ("README.md", "Find the commit")],
)
def test_the_recipe_for_commits_goes_into_a_merge(page, heading):
    hashes = make_history(MERGED)
    script("build.sh", 'ls has > "$1"')
    script("check.sh", '! grep -qx inner "$1"')
    script("try.sh", "! [ -e has/inner ]")
    Path("builds").mkdir()
    Path("builds", hashes["a"]).write_text("a\n")
    done = run_example(page, heading)
    assert done.returncode == 0, done.stderr
    assert f"found: {title(hashes['inner'])} is the first to fail" in done.stdout
    assert re.findall('merged by: .* "(.*)"', done.stdout) == ["Merge-inner", "Merge-side"]
    probes = len(re.findall("trying", done.stderr))
    # The recipe caches the culprit's build. Its parent was only implied, so that is built to confirm it.
    reruns = 2400 + (60 if page != "README.md" else 2400)
    assert f"spent: {60 + 2400 * (probes - 1) + reruns} on {probes + 2} probes" in done.stdout
    assert git("branch --show-current") == "trunk"


@MODES
def test_every_commit_can_be_the_culprit(bisect, mode):
    hashes, before = make_history(MERGED), state()
    for name in list(MERGED)[1:]:
        assert (
            bisect(f"run --git good.. --json --no-confirm {mode}", *lacks(name)).answer["first_fail"]
            == hashes[name]
        )
    assert state() == before


def test_it_says_when_the_merge_itself_is_the_cause(bisect):
    make_history(MERGED)
    assert "the merge itself" in bisect("run --git good..bad", *lacks("Merge-side")).stdout
    assert "the merge itself" not in bisect("run --git good..bad --journal j", *lacks("side")).stdout
    assert "stands for its branch" in bisect("run --git good..bad --first-parent", *lacks("inner")).stdout


def test_by_hand_with_any_revision(bisect):
    hashes = make_history(MERGED, tags={"v1": "a"})
    shown = bisect("start --git good..bad --good v1 --journal j").stdout
    assert f"first fail: {title('bad')} (stated, not tested)" in shown
    assert bisect("next --journal j").stdout.strip() in hashes.values()
    bisect(f"tell --journal j {hashes['side2'][:7]} pass")
    shown = bisect("tell --journal j HEAD~^2^2 fail").stdout
    assert f"found: {title(hashes['inner'])}" in shown
    assert f"last pass: {title(hashes['side'])} (not tested, but implied" in shown


def test_a_broken_command_is_caught_and_a_fix_is_found(bisect):
    hashes = make_history(line_of(6))
    assert bisect("run --git good..bad -- false").returncode == 7
    assert (
        "not confirmed: the check of a stated end is turned off"
        in bisect("run --git good..bad --no-check-ends -- false").stdout
    )
    answer = bisect("run --git good..bad --find first-pass --json -- test -e has/c4").answer
    assert answer["first_pass"] == hashes["c4"]


def test_a_merge_base_that_fails(bisect):
    hashes = make_history({"base": [], "fix": ["base"], "a": ["base"], "b": ["a"]}, tags={"good": "fix"})
    done = bisect("run --git good..bad -- test -e has/fix")
    assert (done.returncode, done.stderr.count("trying")) == (7, 1)
    assert f"--git {hashes['base'][:7]}..{hashes['fix'][:7]} --find first-pass" in done.stdout


@pytest.mark.parametrize("moved_to", ["HEAD~3", "good"])
def test_a_branch_that_moves_changes_nothing(bisect, moved_to):
    hashes = make_history(line_of(6))
    Path("cache").mkdir()
    line = "--git good..trunk --cost 9 --cheap cache=1 --journal j"
    assert "has moved" not in bisect(f"start {line}").stderr
    git("reset -q --hard", moved_to)
    done = bisect(f"run {line} --json", *lacks("c5"))
    assert "trunk has moved" in done.stderr
    assert done.answer["first_fail"] == hashes["c5"]


@pytest.mark.parametrize(
    ("mode", "command"),
    [(mode, "./try.sh") for mode in ("", "--worktree", "--no-checkout", "-j 2")]
    + [("--worktree", command) for command in ("sh try.sh", "../try.sh", "sh ../try.sh", "venv/try.sh")],
)
def test_a_relative_command_works(bisect, mode, command):
    hashes = make_history(line_of(3), {"c0": {".gitignore": "venv"}})
    test = (
        f"! git merge-base --is-ancestor {hashes['c2']} $1" if mode == "--no-checkout" else "! [ -e has/c2 ]"
    )
    opening = {
        "./try.sh": 'cd "$(dirname "$0")"',
        "venv/try.sh": '[ -e "$(dirname "$0")/library" ] || exit 127',
    }
    script(command.split()[-1], f"{opening.get(command, '')}\n{test}")
    script("venv/library", "")
    before = state()
    assert bisect(f"run --git good..bad --json {mode} -- {command} {{}}").answer["first_fail"] == hashes["c2"]
    assert state() == before


@MODES
def test_a_tracked_program_is_the_same_at_every_commit(bisect, mode):
    test = '#!/bin/sh\ncd "$(dirname "$0")/.."; ! [ -e has/c3 ]'
    hashes = make_history(line_of(7), {"c3": {"ci/try": "#!/bin/sh\nexit 0"}, "c7": {"ci/try": test}})
    before = state()
    done = bisect(f"run --git good..bad --json {mode} -- ci/try")
    assert (done.answer["first_fail"], state()) == (hashes["c3"], before)
    assert done.stderr.count("every commit gets your ci/try") == 1
    done = bisect(f"run --git HEAD~4..bad --json {mode} -- env ci/try")
    assert done.answer["first_fail"] == hashes["c7"]


@MODES
def test_it_runs_in_a_subdirectory_that_older_commits_lack(bisect, monkeypatch, mode):
    hashes = make_history(line_of(7), {"c7": {"new/deep/file": ""}})
    monkeypatch.chdir("new/deep")
    done = bisect(f"run --git good..bad --json {mode} -- test ! -e ../../has/c3")
    assert (done.answer["first_fail"], os.listdir()) == (hashes["c3"], ["file"])


@MODES
def test_from_outside_the_tree_that_git_is_told_of_it_runs_at_the_top(bisect, monkeypatch, mode):
    hashes = make_history(line_of(4))
    monkeypatch.setenv("GIT_DIR", os.path.abspath(".git"))
    monkeypatch.setenv("GIT_WORK_TREE", os.getcwd())
    monkeypatch.chdir("..")
    assert bisect(f"run --git good..bad --json {mode}", *lacks("c3")).answer["first_fail"] == hashes["c3"]


def test_workers_have_their_own_trees_and_share_the_cache(bisect, monkeypatch):
    make_history(line_of(4), {"c0": {"builds/.gitignore": "*"}})
    Path("has/c0").write_text("work in progress")
    before = state()
    monkeypatch.setenv("GIT_DIR", os.path.abspath(".git"))  # as in a hook
    record = '[ -s has/c0 ] && [ $(git rev-parse HEAD) = $1 ] && echo "$COSTSEARCH_WORKER $PWD" > builds/$1'
    done = bisect("run --git good..bad -j 2 --cost 9 --cheap builds=1", *shell(f"{record}; exit 125"))
    places = [path.read_text() for path in Path("builds").glob("[0-9a-f]*")]
    assert (done.returncode, len(places), state()) == (5, 5, before)
    assert len(set(places)) == len({place.split()[1] for place in places}) == 2


def test_a_command_that_changes_tracked_files(bisect):
    hashes = make_history(line_of(7))
    dirties = shell("[ -s has/c0 ] && exit 127; echo changed > has/c0; ! [ -e has/c3 ]")
    assert bisect("run --git good..bad --worktree --json", *dirties).answer["first_fail"] == hashes["c3"]
    done = bisect("run --git good..bad --json", *dirties)
    assert (done.returncode, len(done.answer["probes"])) == (6, 0)
    assert "(has/c0)" in done.answer["stopped"]
    assert (git("branch --show-current"), Path("has/c0").read_text()) == ("trunk", "changed\n")


def test_a_branch_that_cannot_be_put_back_is_not_forgotten(bisect):
    make_history(line_of(7), {"c0": {"lock": "old"}, "c7": {"lock": "new"}})
    assert "cannot put back trunk" in bisect("run --git good..", *shell("echo mine > lock")).stderr
    assert (bisect("run --git good.. -- true").returncode, Path("lock").read_text()) == (2, "mine\n")
    git("checkout -q lock")
    assert "put back trunk" in bisect("start --git good.. --journal j").stderr


@pytest.mark.parametrize("ignored", ["", "settings"])
def test_no_file_is_overwritten(bisect, ignored):
    make_history(line_of(7), {"c0": {"settings": "old"}, "c7": {"settings": None, ".gitignore": ignored}})
    Path("settings").write_text("mine")
    before, done = state(), bisect("run --git good..bad -- true")
    assert (done.returncode, state(), Path("settings").read_text()) == (6, before, "mine")
    assert "settings" in done.stderr


@pytest.mark.parametrize("command", ["test ! -e has/c3", "./missing", "git clean -qfdx"])
def test_a_detached_head_is_put_back_however_it_ends(bisect, command):
    make_history(line_of(7))
    git("switch -q --detach HEAD~1")
    before = state()
    done = bisect(f"run --git good..bad --journal j -- {command}")
    Path("j").unlink(missing_ok=True)
    assert (done.returncode, state()) == ({"t": 0, ".": 6, "g": 2}[command[0]], before)


@pytest.mark.parametrize("mode", ["", "--worktree"])
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_all_is_put_back_after_a_signal(bisect, mode, ending):
    waits = '#!/bin/sh\n[ "$1" ] || { echo ready $$; exec sleep 100; }; ! [ -e has/c7 ]'
    hashes, before = make_history(line_of(7), {"c7": {"ci/try": waits}}), state()
    process, [probe] = start_until_ready(f"--git good..HEAD {mode} -- ci/try")
    with process:
        try:
            for revisions in ("good..HEAD", "good..bad"):
                second = bisect(f"run --git {revisions}", *lacks("c2"))
                assert (second.returncode, "another search" in second.stderr) == (
                    (0, False) if mode else (2, True)
                )
            assert bisect("run --git good..bad --worktree", *lacks("c2")).returncode == 0
        finally:
            process.send_signal(signal.Signals[ending])
            process.communicate(timeout=60)
    if ending == "SIGKILL":
        os.kill(probe, signal.SIGKILL)
        assert state() != before
        assert bisect("run --git good..HEAD --json -- ci/try now").answer["first_fail"] == hashes["c7"]
    assert state() == before
    assert not list(Path(".git/costsearch").glob("costsearch-*"))


@pytest.mark.parametrize(("place", "afterwards"), [("HEAD~4", "trunk"), ("HEAD~2", "")])
@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_record_is_acted_on_unless_head_has_moved(bisect, place, afterwards, version):
    make_history(line_of(7))
    git(f"switch -q --detach {place}")
    Path(".git/costsearch").mkdir()
    shutil.copy(SAMPLES / f"checkout-v{version}.jsonl", ".git/costsearch/checkout")
    assert bisect("start --git good..bad --journal j").returncode == 0
    assert git("branch --show-current") == afterwards


@pytest.mark.parametrize("how", ["packed", "a link", "a linked worktree", "a reftable", "a line break"])
def test_the_branch_comes_back_however_head_is_stored(bisect, monkeypatch, how):
    hashes = make_history(line_of(3))
    if how == "packed":
        git("pack-refs --all")
    elif how == "a link":
        Path(".git/HEAD").unlink()
        Path(".git/HEAD").symlink_to("refs/heads/trunk")
    elif how == "a linked worktree":
        git("worktree add -qf ../other trunk")
        monkeypatch.chdir("../other")
    elif how == "a line break":
        monkeypatch.chdir(Path.cwd().rename(Path.cwd().with_name("two\nlines")))
    elif subprocess.run(["git", "refs", "migrate", "--ref-format=reftable"], capture_output=True).returncode:
        pytest.skip("needs git 2.48")
    before = state()
    assert bisect("run --git good..bad --json", *lacks("c2")).answer["first_fail"] == hashes["c2"]
    assert state() == before


@pytest.mark.parametrize(("mode", "calls"), [("", 8), ("--worktree", 4)])
def test_a_probe_runs_git_a_few_times(bisect, monkeypatch, mode, calls):
    make_history(line_of(16), {"c0": {f"edited/{k}": "" for k in range(9)}})
    for path in Path("edited").iterdir():
        path.write_text("mine")
    run, tally = subprocess.run, Path("../tally").resolve()

    def counted(*arguments, **options):
        with tally.open("a") as file:
            file.write("g")
        return run(*arguments, **options)

    monkeypatch.setattr(subprocess, "run", counted)
    bisect(f"run --git good..bad {mode}", *shell(f"echo >> {tally}; ! [ -e has/c6 ]"))
    between_tests = tally.read_text().split("\n")[1:-1]
    assert max(map(len, between_tests)) == calls


def test_a_merge_in_progress_is_left_alone(bisect):
    make_history(MERGED, tags={"a": "a", "side": "side"})
    git("reset -q --hard a")
    git("-c user.name=Test -c user.email=test@example.invalid merge -q --no-commit -s ours side")
    done = bisect("run --git good..bad -- true")
    assert (done.returncode, "put back" in done.stderr) == (6, False)
    assert git("rev-parse MERGE_HEAD") == git("rev-parse side")


def test_a_bare_repository_needs_a_worktree(bisect, monkeypatch):
    make_history(line_of(3))
    git("clone -q --bare . ../bare")
    monkeypatch.chdir("../bare")
    assert "give --worktree" in bisect("run --git good..bad -- true").stderr
    assert bisect("run --git good..bad --worktree", *lacks("c2")).returncode == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--git good..bad", "uncommitted changes (has/c1)"),
        ("--git good", "OLD..NEW"),
        ("--git good...bad", "two dots"),
        ("--git good..nothing", "'nothing' is not a commit"),
        ("--git=--all..bad", "'--all' is not a commit"),
        ("--git bad..good", "the older revision comes first"),
        ("--git good..bad --reverse", "--find first-pass"),
        ("--git good..bad --cost size", "needs --range"),
        ("--git good..bad --worktree --no-checkout", "not allowed with"),
        ("--git good..bad --good nothing", "'nothing' is not a commit"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(bisect, line, message):
    make_history(line_of(3))
    Path("has/c1").write_text("changed")
    before, (status, output, errors) = state(), bisect(f"run {line} --journal j -- true")
    assert (status, output, len(errors.splitlines()), state()) == (2, "", 1, before)
    assert message in errors


def test_no_repository_and_no_git(bisect, monkeypatch):
    assert re.fullmatch(".*not a git repository.*\n", bisect("run --git a..b -- true").stderr)
    monkeypatch.setenv("PATH", os.getcwd())
    assert re.fullmatch(".*cannot run git.*\n", bisect("run --git a..b -- true").stderr)
