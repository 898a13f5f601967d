"""A simulated project with a cache of builds, as the test of a search. Its times are made up, not spent."""

from concurrent.futures import Future
from contextlib import nullcontext

from costsearch._search.events import Outcome
from costsearch._search.workers import Test, Workers

BUILD_SECONDS = 39
TEST_SECONDS = 1


class Project(Test, Workers):
    """Each time varies by 30%. With `fills`, every build is added to the cache."""

    builds_kept = 1

    def __init__(self, rng, cache, culprit, fills):
        self.rng, self.cache, self.culprit, self.fills = rng, cache, culprit, fills
        self.built, self.seconds = None, 0

    def _open(self, evidence, jobs):
        return nullcontext(self)

    def start(self, task):
        commit = task.candidate
        entry = self.cache / str(commit)
        is_ready = commit == self.built or entry.exists()
        setup = 0 if is_ready else BUILD_SECONDS * self.rng.lognormvariate(0, 0.3)
        seconds = setup + TEST_SECONDS * self.rng.lognormvariate(0, 0.3)
        self.built = commit
        self.seconds += seconds
        if self.fills:
            entry.touch()
        future = Future()
        future.set_result(Outcome("pass" if commit < self.culprit else "fail", seconds, setup_seconds=setup))
        return future

    def give_up(self, future):
        raise AssertionError("one probe runs at a time")


def total_seconds(rng, cache, make_search, fills, count=1000, **options):
    """Of one search of `count` commits, a tenth of them cached."""
    for entry in cache.iterdir():
        entry.unlink()
    for commit in rng.sample(range(1, count + 1), count // 10):
        (cache / str(commit)).touch()
    project = Project(rng, cache, rng.randint(2, count), fills)
    assert make_search().run(project, **options).first_fail == project.culprit
    return project.seconds
