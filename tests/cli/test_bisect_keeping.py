"""What is kept aside, what is kept for every probe, and how submodules follow."""

import contextlib
import os
import re
import shutil
import stat
from pathlib import Path

import pytest
from bisecting import (  # noqa: F401
    Gitlink,
    Link,
    bisect_fixture,
    everything,
    git,
    lacks,
    line_of,
    make_history,
    needs_git,
    put,
    script,
    shell,
)
from support import SAMPLES, posix_only

from costsearch import Commits
from costsearch._git.checkouts.tree import Tree
from costsearch._run.workspaces import Needs, open_workspaces
from costsearch._search import space_of

pytestmark = [pytest.mark.once, needs_git, posix_only]

MODES = pytest.mark.parametrize("mode", ["", "--worktree"])
OUTPUTS = "cell 4\nOUTPUT of a long run\n"


def with_notebook():
    """Every commit changes the notebook, whose outputs git strips."""
    hashes = make_history(line_of(4), {f"c{k}": {"book": f"cell {k}\n"} for k in range(5)})
    put(".git/info/attributes", "book filter=strip")
    git("config filter.strip.clean", "sed /OUTPUT/d")
    put("book", OUTPUTS)
    git("add book")
    return hashes


def rescued(done, name):
    [directory] = re.findall(r"kept in (\S+)", done.stderr)
    return Path(directory, name).read_text()


@pytest.mark.parametrize(
    ("action", "text"), [("good", "OUTPUT\n"), ("reset", "OUTPUT\n"), ("reset", "more\n")]
)
def test_a_saved_file_that_is_changed_meanwhile_is_kept_as_well(bisect, action, text):
    with_notebook()
    before = everything()
    bisect("start --git good..bad")
    changed = Path("book").read_text() + text
    put("book", changed)
    git("add book" if "OUTPUT" in text else "status")
    assert rescued(bisect(action), "book") == changed
    bisect("reset")
    assert everything() == before


def test_files_come_back_after_the_user_has_moved_head(bisect):
    with_notebook()
    before = everything()
    for place in ("trunk", "good"):
        bisect("start --git good..bad")
        git("checkout -q", place)
        assert (bisect("reset").returncode, everything()) == (0, before)


def test_reset_goes_elsewhere_and_says_where_the_outputs_are(bisect):
    hashes = with_notebook()
    Path("book").chmod(0o600)
    git("branch other", hashes["c1"])
    bisect("start --git good..bad")
    assert "'nothing' is not a commit" in bisect("reset nothing").stderr
    assert rescued(bisect("reset other"), "book") == OUTPUTS
    assert (git("status --porcelain --branch"), Path("book").read_text()) == ("## other", "cell 1\n")
    assert stat.S_IMODE(os.stat("book").st_mode) == 0o600
    assert not Path(".git/costsearch/saved").exists()


def test_a_branch_that_moved_or_is_in_another_worktree_comes_back(bisect):
    with_notebook()
    bisect("start --git good..bad")
    git("worktree add -q ../other trunk")
    put("../other/new")
    git("-C ../other add new")
    git("-C ../other commit -qm new")
    assert bisect("reset").returncode == 0
    assert (git("status --porcelain --branch"), Path("book").read_text()) == ("## trunk", OUTPUTS)
    assert Path("new").exists()


def test_the_file_itself_comes_back_and_others_are_not_touched(bisect):
    with_notebook()
    os.link("book", "../second-name")
    script(".git/hooks/post-checkout", "cat book > ../at-last-hook")
    untouched = os.stat("has/c0")
    bisect("run --git good..bad", *lacks("c2"))
    assert os.path.samefile("book", "../second-name")
    assert os.stat("has/c0").st_ctime_ns == untouched.st_ctime_ns
    assert Path("../at-last-hook").read_text() == OUTPUTS


def test_where_there_are_no_hard_links(bisect, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError("not here")

    with_notebook()
    Path("book").chmod(0o600)
    before = everything()
    monkeypatch.setattr(os, "link", refuse)
    assert (bisect("run --git good..bad", *lacks("c2")).returncode, everything()) == (0, before)


def test_a_mark_that_is_made_during_the_search_comes_back(bisect):
    make_history(line_of(8), {"c0": {"early": "old"}, "c2": {"early": "new"}})
    test = "[ -e ../marked ] || git update-index --assume-unchanged early; touch ../marked; ! [ -e has/c1 ]"
    assert bisect("run --git good..bad", *shell(test)).returncode == 0
    assert git("ls-files -v early") == "h early"


def test_a_sparse_checkout_stays_sparse(bisect):
    hashes = make_history(line_of(4), {f"c{k}": {"far/file": "+" * k} for k in range(5)})
    git("sparse-checkout set has")
    before = everything(), git("ls-files -v")
    done = bisect("run --git good..bad --json", *shell("[ -e far ] && exit 127; ! [ -e has/c2 ]"))
    assert (done.answer["first_fail"], (everything(), git("ls-files -v"))) == (hashes["c2"], before)


def test_a_checkout_that_git_refuses_is_undone(bisect, monkeypatch):
    def refuse(tree, target, names=()):
        if target.commit == hashes["c3"]:
            raise OSError("refused")
        switch_to(tree, target, names)

    hashes = make_history(line_of(4), {"c0": {"old": "old"}, "c3": {"old": None}})
    before = everything()
    switch_to = Tree.switch_to
    monkeypatch.setattr(Tree, "switch_to", refuse)
    assert (bisect("run --git good..bad", *lacks("c4")).returncode, everything()) == (6, before)


def test_files_that_could_not_all_be_saved_are_left_alone(bisect, monkeypatch):
    def refuse(source, destination):
        raise OSError("the disk is full")

    with_notebook()
    before = everything()
    monkeypatch.setattr("costsearch._git.checkouts.saved.link_or_copy", refuse)
    assert (bisect("run --git good..bad", *lacks("c4")).returncode, everything()) == (6, before)


def test_a_kept_directory_that_was_once_a_file(bisect):
    make_history(
        line_of(4), {"c0": {"t": "a file"}, "c2": {"t": None, "t/test": "old"}, "c4": {"t/test": "new"}}
    )
    put("t/test", "patched")
    before = everything()
    done = bisect(
        "run --git good..bad --keep t", *shell("grep -q patched t/test || exit 127; ! [ -e has/c1 ]")
    )
    assert (done.returncode, everything()) == (0, before)


def test_files_whose_record_was_deleted_are_rescued(bisect):
    with_notebook()
    bisect("start --git good..bad")
    for name in ("checkout", "current.jsonl"):
        Path(".git/costsearch", name).unlink()
    git("switch -q trunk")
    assert rescued(bisect("run --git good..bad", *lacks("c2")), "saved/files/book") == OUTPUTS


def test_the_stored_record_gives_its_files_back(bisect):
    with_notebook()
    before = everything()
    git("switch -q --detach HEAD~2")
    shutil.copytree(SAMPLES / "checkout-v3-saved", ".git/costsearch/saved")
    shutil.copy(SAMPLES / "checkout-v3.jsonl", ".git/costsearch/checkout")
    assert (bisect("reset").returncode, everything()) == (0, before)


def test_a_search_by_hand_of_the_last_release_ends_cleanly(bisect):
    hashes, library = with_library({"c0": {"old/file": "old"}, "c3": {"old/file": None}})
    git("-C lib switch -q -C mine")
    before = everything()
    git("switch -q --detach", hashes["c2"])
    git("-C lib switch -q --detach", library["c2"])
    put("old/.costsearch-1234-try")
    record = (
        f'{{"version": 2, "branch": "trunk", "commit": "{hashes["c4"]}", "visited": ["{hashes["c2"]}"], '
        f'"copy": "old/.costsearch-1234-try", "by_hand": true, '
        f'"submodules": {{"lib": ["mine", "{library["c4"]}"]}}}}'
    )
    put(".git/costsearch/checkout", record + "\n")
    assert (bisect("reset").returncode, everything()) == (0, before)
    assert git("-C lib branch --show-current") == "mine"


@MODES
@pytest.mark.parametrize("word", ["t/test.sh", "t/test.sh::case", "--file=t/test.sh"])
def test_a_named_file_is_given_to_the_commits_that_lack_it(bisect, mode, word):
    hashes = make_history(line_of(6), {"c4": {"t/test.sh": "exit 1"}, "c6": {"t/test.sh": "! [ -e has/c2 ]"}})
    before = everything()
    done = bisect(f"run --git good..bad --json {mode} -- sh -c", "sh t/test.sh", word)
    assert (done.answer["first_fail"], everything()) == (hashes["c2"], before)
    assert done.stderr.count("a commit that lacks t/test.sh gets yours") == 1


@pytest.mark.parametrize("mode", ["", "-j 2"])
def test_the_program_is_the_one_that_the_search_began_with(bisect, mode):
    files = {"c0": {"try": "#!/bin/sh\n! [ -e has/c5 ]"}, "c6": {"try": "#!/bin/sh\n! [ -e has/c2 ] #"}}
    hashes = make_history(line_of(6), files)
    before = everything()
    bisect("start --git good..bad")
    assert bisect(f"run --json {mode} -- ./try").answer["first_fail"] == hashes["c2"]
    assert (bisect("reset").returncode, everything()) == (0, before)


@MODES
def test_kept_files_outlast_commands_that_clean_up(bisect, mode):
    test = "#!/bin/sh\ngrep -q edited steady || exit 127; git reset -q --hard; ! [ -e has/c2 ]"
    hashes = make_history(line_of(4), {"c0": {"steady": ""}, "c4": {"try": test}})
    put("steady", "edited")
    before = everything()
    setup = "sh -c 'git clean -qfdx; git checkout -q .'"
    done = bisect(f"run --git good..bad --json {mode} --setup", setup, "--", "./try")
    assert (done.answer["first_fail"], everything()) == (hashes["c2"], before)


def test_an_edit_to_a_kept_file_by_hand_is_the_users_new_version(bisect):
    with_notebook()
    put("book", "patched")
    bisect("start --git good..bad --keep book")
    put("book", "patched again")
    assert rescued(bisect("bad"), "book") == "patched"
    assert Path("book").read_text() == "patched again"
    bisect("reset")
    assert (git("status --porcelain"), Path("book").read_text()) == ("M book", "patched again")


def test_an_edit_that_the_range_changes_needs_keep(bisect):
    hashes = with_notebook()
    put("book", "patched")
    done = bisect("run --git good..bad", *lacks("c2"))
    assert (done.returncode, "(book)" in done.stderr, "--keep" in done.stderr) == (2, True, True)
    done = bisect("run --git good..bad --worktree --json", *shell("! grep -q -e patched -e [234] book"))
    assert (done.answer["first_fail"], "book are not tested" in done.stderr) == (hashes["c2"], True)


@MODES
@pytest.mark.parametrize(
    ("path", "cause"), [("typo", "no such"), ("..", "inside"), (".git/config", "inside")]
)
def test_what_cannot_be_kept(bisect, mode, path, cause):
    make_history(line_of(2))
    before = everything()
    done = bisect(f"run --git good..bad {mode} --keep {path} -- true")
    assert (done.returncode, cause in done.stderr, everything()) == (2, True, before)


@MODES
def test_a_kept_file_is_never_written_through_a_link(bisect, mode):
    make_history(line_of(2), {"c0": {"t": Link("../outside")}, "c2": {"t": None, "t/test": "mine"}})
    put("../outside/test", "not this")
    before = everything()
    done = bisect(f"run --git good..bad {mode} --keep t/test", *lacks("c1"))
    assert (done.returncode, everything()) == (0 if mode else 6, before)


def test_a_worktree_gets_small_files_privately_and_directories_on_request(bisect):
    hashes = make_history(line_of(3), {"c0": {".gitignore": ".env\nmodules/\nbuild/"}})
    for name in ("config/.env", "notes/today", "modules/a/b", "build/old", "venv/settings", "../beside"):
        put(name)
    put("venv/.gitignore", "*")
    put("large", "x" * 2**21)
    os.symlink("../beside", "link")
    before = everything()
    test = (
        "cat config/.env notes/today modules/a/b link && echo spoilt > modules/a/b"
        " && ls -ld .. | grep -q rwx------ && ! [ -e build -o -e venv -o -e large ] || exit 127;"
        " ! [ -e has/c2 ]"
    )
    done = bisect("run --git good..bad --worktree --json --keep modules", *shell(test))
    assert (done.answer["first_fail"], everything()) == (hashes["c2"], before)
    assert done.stderr.count("not copied to the worktrees: build/, large, venv/;") == 1


def test_a_worktree_can_hold_only_the_kept_files_of_a_repository_elsewhere(monkeypatch, tmp_path):
    hashes = make_history(line_of(2), {"c0": {"t/bench": "", "t/code": "old"}, "c2": {"t/code": "newer"}})
    put("t/.env")
    put("t/built")
    monkeypatch.chdir(tmp_path)
    words = ["sh", "bench", "code"]
    needs = Needs(1, "worktrees", True, words, (), (), keep=[".env"], is_current=False)
    with open_workspaces(space_of(Commits("good", "bad", repo="work/t")), needs) as [workspace]:
        workspace.check_out(hashes["c1"])
        directory = Path(workspace.test_launch(words).directory)
        put(directory / "built", "by this commit")
        workspace.hold_only_kept_files()
        workspace.test_launch(words)
        assert sorted(os.listdir(directory)) == [".env", "bench"]
        workspace.check_out(hashes["c1"])
        assert (directory / "code").read_text() == "old"


def test_a_bare_skip_means_the_commit_that_could_not_be_checked_out(bisect):
    hashes = make_history(line_of(8), {f"c{k}": {"data": f"{k}" * k} for k in range(9)})
    put(".git/info/attributes", "data filter=big")
    for name, value in {"smudge": "grep -v 6", "clean": "tr -d '\\n'", "required": "true"}.items():
        git(f"config filter.big.{name}", value)
    bisect("start --git good..bad")
    assert f"cannot check out {hashes['c6'][:7]}" in bisect("good").stderr
    assert "could not be checked out" in bisect("bad").stderr
    probes = bisect("skip --json").answer["probes"]
    assert [probe["guess"] for probe in probes] == [hashes["c4"], hashes["c6"]]


def test_gits_warning_of_an_ambiguous_name_is_passed_on_once(bisect):
    make_history(line_of(3), {}, {"trunk": "c2"})
    assert bisect("run --git good..trunk", *lacks("c1")).stderr.count("'trunk' is ambiguous") == 1


def test_the_configuration_never_changes(bisect):
    make_history(line_of(2))
    git("config worktree.useRelativePaths true")  # which git knows from 2.48
    git("config i18n.logOutputEncoding UTF-16")
    before = Path(".git/config").read_bytes()
    assert '"c1" is the first' in bisect("run --git good..bad --worktree", *lacks("c1")).stdout
    assert Path(".git/config").read_bytes() == before


def make_library(name, files=None):
    Path("..", name).mkdir()
    with contextlib.chdir(Path("..", name)):
        return make_history(line_of(4), {"c0": {"name": name}} | (files or {}))


def submodule(commit, path="lib", url="../library"):
    modules = f'[submodule "lib"]\n\tpath = {path}\n\turl = {url}\n'
    return {"lib": None, "old/place": None, path: Gitlink(commit), ".gitmodules": modules}


def with_library(files=None):
    """c0 to c4 take the library's c0 to c4, unless `files` says otherwise."""
    library = make_library("library")
    files = {name: submodule(commit) | (files or {}).get(name, {}) for name, commit in library.items()}
    hashes = make_history(line_of(4), files)
    git("-c protocol.file.allow=always submodule --quiet update --init")
    return hashes, library


@pytest.fixture
def local_urls(monkeypatch, tmp_path):
    put(tmp_path / "gitconfig", '[protocol "file"]\nallow = always')
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))


def search_library(bisect, mode, test):
    configurations = list(Path(".git").rglob("config"))
    before = everything(), [path.read_bytes() for path in configurations]
    done = bisect(f"run --git good..bad --json {mode}", *shell(test))
    assert (everything(), [path.read_bytes() for path in configurations]) == before
    assert not list(Path(".git/costsearch").glob("[rs]*/"))
    return done


@MODES
@pytest.mark.usefixtures("local_urls")
@pytest.mark.parametrize("change", ["path", "url", "both"])
def test_a_submodule_that_was_elsewhere(bisect, mode, change):
    library = make_library("library")
    old = library if change == "path" else make_library("former")
    path = "lib" if change == "url" else "old/place"
    url = "../library" if change == "path" else "../former"
    files = {f"c{k}": submodule(old[f"c{k}"], path, url) for k in range(4)} | {"c4": submodule(library["c4"])}
    hashes = make_history(line_of(4), files)
    git("submodule --quiet update --init")
    git("-C lib remote rename origin upstream")
    done = search_library(bisect, mode, "! [ -e lib/has/c2 -o -e old/place/has/c2 ]")
    assert done.answer["first_fail"] == hashes["c2"], done.stderr


@MODES
def test_a_url_in_a_commit_is_trusted_no_further_than_git_would(bisect, mode):
    former = make_library("former")
    with_library({"c2": submodule(former["c2"], url="../former")})
    done = search_library(bisect, mode, "! [ -e lib/has/c2 ]")
    assert (done.returncode, "not allowed" in done.stderr) == (6, True)


@MODES
@pytest.mark.usefixtures("local_urls")
def test_a_submodule_within_a_submodule(bisect, mode):
    inner = make_library("inner")
    library = make_library("library", {name: submodule(each, url="../inner") for name, each in inner.items()})
    files = {name: submodule(commit) for name, commit in library.items()}
    hashes = make_history(
        line_of(4), files | {"c0": {"lib": "a file"}, "c1": submodule(library["c1"], "old/place")}
    )
    git("submodule --quiet update --init --recursive")
    test = "[ -f lib -o -e lib/lib/name -o -e old/place/lib/name ] || exit 127; ! [ -e lib/lib/has/c2 ]"
    assert search_library(bisect, mode, test).answer["first_fail"] == hashes["c2"]


@MODES
def test_a_submodule_that_is_not_initialised_or_is_kept_does_not_follow(bisect, mode):
    hashes, _ = with_library()
    put("lib/name", "edited")
    test = "grep -q edited lib/name && [ -e lib/has/c4 ] || exit 127; ! [ -e has/c2 ]"
    assert search_library(bisect, f"{mode} --keep lib", test).answer["first_fail"] == hashes["c2"]
    test = "grep -q edited lib/name || exit 127; ! [ -e lib/has/c2 ]"
    assert search_library(bisect, f"{mode} --keep lib/name", test).answer["first_fail"] == hashes["c2"]
    git("submodule --quiet deinit -f lib")
    test = "[ -e lib/name ] && exit 127; ! [ -e has/c2 ]"
    assert search_library(bisect, mode, test).answer["first_fail"] == hashes["c2"]


def test_files_that_come_back_are_newer_than_the_last_probes_build(bisect):
    plain = {"lib": None, ".gitmodules": None, "lib/name": "plain", "source": "old"}
    library = make_library("library")
    make_history(
        line_of(2), {"c0": plain, "c2": submodule(library["c4"]) | {"lib/name": None, "source": "newer"}}
    )
    git("-c protocol.file.allow=always submodule --quiet update --init")
    bisect("start --git good..bad")
    put("built")
    bisect("reset")
    assert Path("lib/name").read_text() == "library"
    assert min(os.stat(name).st_mtime_ns for name in ("source", "lib/name")) >= os.stat("built").st_mtime_ns


@pytest.mark.parametrize("then", ["status", "stash -qu"])
def test_work_in_a_submodule_that_the_search_cloned_is_rescued(bisect, then):
    library = make_library("library")
    files = {"c0": submodule(library["c0"], "old/place"), "c4": submodule(library["c4"])}
    make_history(line_of(4), files)
    git("-c protocol.file.allow=always submodule --quiet update --init")
    before = everything()
    bisect("start --git good..bad")
    put("old/place/notes")
    git(f"-C old/place {then}")
    done = bisect("reset")
    assert everything() == before
    if then != "status":
        [clone] = Path(".git/costsearch").glob("rescued-*/old/place")
        git(f"-C {clone} stash pop")
    assert rescued(done, "old/place/notes") == "mine"
