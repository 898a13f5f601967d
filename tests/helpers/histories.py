"""Generated git histories. A history is a list of each commit's parents, by index, oldest first."""

import os
import subprocess

# Neither the user's configuration nor a hook's repository may reach these.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}


def git(path, *arguments, stdin=None):
    done = subprocess.run(
        ["git", "-C", path, *arguments], input=stdin, capture_output=True, check=True, env=ENVIRONMENT
    )
    return done.stdout.decode().strip()


def branching(rng, size, merge_share=0.3, branch_length=3):
    """A trunk with branches that fork from its recent past. Some have branches, and some merge together."""
    parents = [[]]

    def grow(line, length, depth):
        for _ in range(length):
            sides = []
            if depth < 3 and rng.random() < merge_share / (1 + 2 * depth):
                for _ in range(1 + (rng.random() < 0.1)):
                    fork = rng.choice(line[-6:])
                    sides.append(grow([fork], 1 + int(rng.expovariate(1 / branch_length)), depth + 1))
            parents.append([line[-1], *sides])
            line.append(len(parents) - 1)
            if len(parents) >= size:
                break
        return line[-1]

    grow([0], size, 0)
    return parents


def write(path, parents, subjects=None, tags=None, touched=None):
    """Makes the repository, with the last commit on the branch `trunk`. Returns the hashes.

    `touched` maps a commit's index to a file that it changes.
    """
    path.mkdir(exist_ok=True)
    git(path, "init", "--quiet", "--initial-branch=trunk")
    script = []
    changes = []  # for each commit, those of `touched` that it has; a merge brings its branch's along
    for index, links in enumerate(parents):
        subject = subjects[index] if subjects else f"Change {index}"
        script += ["reset refs/heads/trunk", "commit refs/heads/trunk", f"mark :{index + 1}"]
        script += [f"committer Test <test@example.invalid> {10**9 + index} +0000"]
        script += [f"data {len(subject.encode())}", subject]
        script += [f"{'merge' if rank else 'from'} :{link + 1}" for rank, link in enumerate(links)]
        changes.append({index} & set(touched or ()))
        changes[index].update(*(changes[link] for link in links))
        for change in sorted(changes[index] - (changes[links[0]] if links else set())):
            script += [f"M 100644 inline {touched[change]}", f"data {len(str(change))}", str(change)]
    for name, index in (tags or {}).items():
        script += [f"reset refs/tags/{name}", f"from :{index + 1}"]
    git(path, "fast-import", "--quiet", "--export-marks=.git/marks", stdin="\n".join([*script, ""]).encode())
    marks = dict(line.split() for line in (path / ".git" / "marks").read_text().splitlines())
    return [marks[f":{index + 1}"] for index in range(len(parents))]


def descendants(parents, hashes, culprit):
    """The hashes of the commits that have the culprit's change."""
    found = {culprit}
    for index in range(culprit + 1, len(parents)):
        if found.intersection(parents[index]):
            found.add(index)
    return {hashes[index] for index in found}


def git_bisect(path, old, new, fails, paths=()):
    """Real `git bisect`: its answer, and the commits that it tested. It reads refs, never messages."""
    git(path, "bisect", "start", "--no-checkout", new, old, "--", *paths)
    tested = []
    while True:
        left = git(path, "rev-list", "refs/bisect/bad", "--not", "--glob=refs/bisect/good-*", "--", *paths)
        if len(left.split()) <= 1:
            return left, tested
        commit = git(path, "rev-parse", "BISECT_HEAD")
        assert commit not in tested
        tested.append(commit)
        git(path, "bisect", "bad" if commit in fails else "good", commit)
