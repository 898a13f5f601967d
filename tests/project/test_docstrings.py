"""Every public name and member has a docstring that teaches it, with an example that runs."""

import dataclasses
import doctest
import inspect
import re
import shutil

import pytest
from histories import write
from matplotlib import pyplot

import costsearch as cs

pytestmark = pytest.mark.once


def public_things():
    for name in sorted(cs.__all__):
        thing = getattr(cs, name)
        if callable(thing):  # a constant has its type's docstring
            yield name, thing
        for owner in thing.__mro__ if inspect.isclass(thing) else ():
            for member, found in vars(owner).items() if owner.__module__.startswith("costsearch") else ():
                has_code = inspect.isroutine(found) or isinstance(found, property)
                if has_code and (not member.startswith("_") or member == "__getitem__"):
                    yield f"{name}.{member}", getattr(thing, member)


THINGS = dict(public_things())
# Users get these from the package, so their constructors are not public.
NEVER_CALLED = {"Skip", "Strategy", "Node", "CostTable", "TooLargeError"}


@pytest.mark.parametrize("name", THINGS)
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if name.startswith("Commits"):
        if not shutil.which("git"):
            pytest.skip("needs git")
        subjects = ["Begin", "Fix a typo", "Add a cache", "Merge cache", "Release"]
        write(tmp_path, [[], [0], [1], [1, 2], [3]], subjects, tags={"v1": 0, "v2": 4})
    example = doctest.DocTestParser().get_doctest(THINGS[name].__doc__ or "", {}, name, None, 0)
    failed, tried = doctest.DocTestRunner(verbose=False).run(example)
    pyplot.close("all")
    assert tried > 1  # the first is the import
    assert not failed


@pytest.mark.parametrize(
    "name", [name for name in THINGS if callable(THINGS[name]) and name not in NEVER_CALLED]
)
def test_every_argument_is_described(name):
    thing = THINGS[name]
    words = re.findall(r"\w+", thing.__doc__.partition("Example:")[0])
    if dataclasses.is_dataclass(thing):
        arguments = {field.name for field in dataclasses.fields(thing)}
    else:
        arguments = set(inspect.signature(thing).parameters) - {"self", "args", "kwargs"}
    assert {argument for argument in arguments if not argument.startswith("_")} <= set(words)
