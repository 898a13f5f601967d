"""Strategies: a problem and a chooser, unfolded only as far as they are looked at."""

from functools import cached_property
from typing import Any, Generic, NamedTuple

from costsearch import _kernels
from costsearch._core.errors import MOST_EXPLICIT, TooLargeError
from costsearch._core.inputs import show
from costsearch._core.problem import Bisection, Game, model_of, position_of
from costsearch._core.types import ArrayLike, Candidate_co, ObjectiveName, StepReply
from costsearch._core.underflow import checked_mean
from costsearch._kernels import Guesses
from costsearch._solvers.chooser import MOST_LISTED, Chooser, Span


class Step(NamedTuple, Generic[Candidate_co]):
    """One guess on a `Strategy.path`.

    Attributes:
        guess: The candidate that was tried.
        reply: "lower", "higher" or "correct" in a `Game`, and "pass" or "fail" in a `Bisection`.
        paid: What it cost.

    Example:
        >>> import costsearch as cs
        >>> cs.solve(cs.Game(10)).path(9)
        [Step(guess=7, reply='higher', paid=7), Step(guess=9, reply='correct', paid=0)]
    """

    guess: Candidate_co
    reply: StepReply
    paid: float


class Node(Generic[Candidate_co]):
    """A guess, and what follows each reply. `Strategy.root` is the first, and the rest are made on demand.

    Example:
        >>> import costsearch as cs
        >>> cs.solve(cs.Game(10)).root
        <Node: guess 7 in 1..10>
    """

    __slots__ = ("_split", "_strategy")

    def __init__(self, strategy: "Strategy[Candidate_co]", span: Span) -> None:
        self._strategy = strategy
        self._split = strategy._chooser.split(model_of(strategy.problem), span)

    @property
    def guess(self) -> Candidate_co:
        """The candidate to try here.

        Example:
            >>> import costsearch as cs
            >>> cs.solve(cs.Game(10)).root.guess
            7
        """
        return self._strategy.problem.candidates[self._split.guess]

    @property
    def lower(self) -> "Node[Candidate_co] | None":
        """What follows "lower", or a fail in a `Bisection`. None if no candidate is left on that side.

        Example:
            >>> import costsearch as cs
            >>> cs.solve(cs.Game(10)).root.lower
            <Node: guess 3 in 1..6>
        """
        return self._child(self._split.lower)

    @property
    def higher(self) -> "Node[Candidate_co] | None":
        """What follows "higher", or a pass in a `Bisection`. None if no candidate is left on that side.

        Example:
            >>> import costsearch as cs
            >>> cs.solve(cs.Game(10)).root.higher
            <Node: guess 9 in 8..10>
        """
        return self._child(self._split.higher)

    def __repr__(self) -> str:
        candidates = self._strategy.problem.candidates
        first = candidates[self._split.lower.lo]
        last = candidates[self._split.higher.hi - 1]
        return f"<Node: guess {show(self.guess)} in {show(first)}..{show(last)}>"

    def _child(self, span: Span) -> "Node[Candidate_co] | None":
        return Node(self._strategy, span) if span.lo < span.hi else None


class Strategy(Generic[Candidate_co]):
    """A decision tree for a problem, made by `solve`, `midpoint`, `greedy` or `from_json`.

    Its figures are true of this very tree, whatever it was optimised for.

    Example:
        >>> import costsearch as cs
        >>> plan = cs.solve(cs.Game(10))
        >>> plan.first_guess, plan.worst_cost, plan.expected_cost
        (7, 16, 10.7)
    """

    def __init__(
        self,
        problem: Game[Candidate_co] | Bisection[Candidate_co],
        chooser: Chooser,
        objective: ObjectiveName | None = None,
    ) -> None:
        self._problem = problem
        self._chooser = chooser
        self._objective = objective
        self._worst_cost: float | None = None

    @property
    def problem(self) -> Game[Candidate_co] | Bisection[Candidate_co]:
        """The `Game` or `Bisection` that this is a strategy for.

        Example:
            >>> import costsearch as cs
            >>> cs.solve(cs.Game(10)).problem
            <Game of 10 candidates, 1..10>
        """
        return self._problem

    @property
    def objective(self) -> ObjectiveName | None:
        """What the tree is optimal for: "worst", "expected", or None.

        Example:
            >>> import costsearch as cs
            >>> cs.solve(cs.Game(10)).objective, cs.midpoint(cs.Game(10)).objective
            ('worst', None)
        """
        return self._objective

    @property
    def root(self) -> Node[Candidate_co]:
        """The `Node` of the first guess.

        Example:
            >>> import costsearch as cs
            >>> cs.solve(cs.Game(10)).root.higher.guess
            9
        """
        return Node(self, self._whole)

    @property
    def first_guess(self) -> Candidate_co:
        """The candidate to try first.

        Example:
            >>> import costsearch as cs
            >>> cs.solve(cs.Game(10)).first_guess
            7
        """
        return self.root.guess

    @property
    def worst_cost(self) -> float:
        """The most that any secret costs: an exact `int` when the costs are integers.

        Raises:
            TooLargeError: It takes a walk over more than 10**7 candidates.
            ValueError: It overflows a float.

        Example:
            >>> import costsearch as cs
            >>> cs.midpoint(cs.Game(10)).worst_cost
            22
        """
        if self._worst_cost is None:
            self._worst_cost = self._chooser.worst_cost(model_of(self._problem), self._whole)
        return self._worst_cost

    @property
    def expected_cost(self) -> float:
        """The mean cost over all secrets, by their weights.

        Raises:
            TooLargeError: It takes a walk over more than 10**7 candidates.
            ValueError: It overflows a float.

        Example:
            >>> import costsearch as cs
            >>> cs.midpoint(cs.Bisection(7)).expected_cost
            3.0
        """
        return self._expected_cost

    @property
    def max_probes(self) -> int:
        """The most guesses that any secret pays for.

        Raises:
            TooLargeError: It takes a walk over more than 10**7 candidates.

        Example:
            >>> import costsearch as cs
            >>> cs.midpoint(cs.Bisection(1000)).max_probes
            10
        """
        return self._max_probes

    def path(self, secret: Candidate_co | ArrayLike | None) -> list[Step[Candidate_co]]:
        """Plays the strategy against one secret.

        Args:
            secret: A candidate. For a `Bisection` it is the first to fail, or None if all pass.

        Returns:
            A `Step` for each guess, in order.

        Raises:
            ValueError: `secret` is not a candidate.
            TooLargeError: The path has more than 10**7 guesses.

        Example:
            >>> import costsearch as cs
            >>> [step.guess for step in cs.solve(cs.Game(10)).path(4)]
            [7, 3, 5, 4]
        """
        model = model_of(self._problem)
        candidates = self._problem.candidates
        target = self._position_of_secret(secret)
        lower_reply: StepReply = "fail" if model.open_ended else "lower"
        higher_reply: StepReply = "pass" if model.open_ended else "higher"
        steps: list[Step[Candidate_co]] = []
        span = self._whole
        while span.lo < span.hi:
            if len(steps) == MOST_EXPLICIT:
                raise TooLargeError(f"this path has more than {MOST_EXPLICIT:,} guesses; follow root instead")
            guess, lower, higher = self._chooser.split(model, span)
            if target == guess and not model.open_ended:
                paid = model.zero if model.free_hit else model.passing[guess]
                steps.append(Step(candidates[guess], "correct", paid))
                break
            if target <= guess:
                steps.append(Step(candidates[guess], lower_reply, model.failing[guess]))
                span = lower
            else:
                steps.append(Step(candidates[guess], higher_reply, model.passing[guess]))
                span = higher
        return steps

    def to_json(self) -> str:
        """The strategy and its problem, in a form that later releases read too.

        Returns:
            Flat, versioned JSON for `from_json`.

        Raises:
            TypeError: A candidate is not a `str`, an `int` or a `float`.
            TooLargeError: It would list more than 10**7 guesses.

        Example:
            >>> import costsearch as cs
            >>> import json
            >>> json.loads(cs.solve(cs.Game(3)).to_json())["guesses"]
            [1, 0, 2]
        """
        from costsearch._strategy import stored

        return stored.dump_strategy(self._problem, self._chooser, self._objective)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Strategy[Any]":
        """Reads a stored strategy.

        Args:
            text: What `to_json` returned.

        Returns:
            The same tree, for an equal problem.

        Raises:
            ValueError: The text is something else, is damaged, or has a later format.

        Example:
            >>> import costsearch as cs
            >>> cs.Strategy.from_json(cs.solve(cs.Game(10)).to_json()).worst_cost
            16
        """
        from costsearch._strategy import stored

        return cls(*stored.load_strategy(text))

    def to_text(self, max_depth: int | None = None) -> str:
        """The tree as indented text, with running totals and the dearest path marked.

        Args:
            max_depth: The guesses shown on each path. Default: all of a small tree, and 4 of any other.

        Returns:
            The lines, in one string. Each cut gives its range and worst cost.

        Raises:
            TooLargeError: That depth shows too much.

        Example:
            >>> import costsearch as cs
            >>> print(cs.solve(cs.Game(3)).to_text())
            worst cost 2; * marks the dearest path
            paid
               0 * guess 2
               2 * ├─ lower: it is 1
               2   └─ higher: it is 3
        """
        from costsearch._strategy import render

        outline = render.Outline(self._problem, self._chooser, max_depth)
        return "\n".join(render.tree_lines(outline, render.Screen()))

    def to_dot(self, max_depth: int | None = None) -> str:
        """The tree of `to_text`, for Graphviz.

        Args:
            max_depth: As for `to_text`.

        Returns:
            A graph in the DOT language.

        Raises:
            TooLargeError: That depth shows too much.

        Example:
            >>> import costsearch as cs
            >>> cs.solve(cs.Game(10)).to_dot().startswith("digraph")
            True
        """
        from costsearch._strategy import render

        outline = render.Outline(self._problem, self._chooser, max_depth)
        return "\n".join(render.dot_lines(outline)) + "\n"

    def plot(self, ax: Any = None, max_depth: int | None = None) -> Any:
        """Draws the tree of `to_text` with matplotlib.

        Args:
            ax: The axes to draw on. Default: those of a new figure.
            max_depth: As for `to_text`.

        Returns:
            The axes.

        Raises:
            ImportError: matplotlib, the `plot` extra, is not installed.
            TooLargeError: That depth shows too much.

        Example:
            >>> import costsearch as cs
            >>> cs.solve(cs.Game(10)).plot().figure.savefig("tree.png")
        """
        from costsearch._strategy import render

        outline = render.Outline(self._problem, self._chooser, max_depth, render.MOST_DRAWN)
        return render.plot(render.TreeDrawing(outline), ax)

    def _repr_html_(self) -> str | None:
        from html import escape

        from costsearch._strategy import render

        try:
            return render.notebook_html("pre", escape(self.to_text()))
        except TooLargeError:
            return None  # the notebook shows the repr instead

    def __repr__(self) -> str:
        goal = f"least {self._objective} cost" if self._objective else "not optimised"
        known = "" if self._worst_cost is None else f", worst_cost={show(self._worst_cost)}"
        return (
            f"<Strategy for {repr(self._problem)[1:-1]}: {goal}, first_guess={show(self.first_guess)}{known}>"
        )

    def _position_of_secret(self, secret: Any) -> int:
        model = model_of(self._problem)
        if secret is None and model.open_ended:
            return model.n
        position = position_of(self._problem, secret)
        if position is None:
            allowed = "a candidate or None" if model.open_ended else "a candidate"
            raise ValueError(f"secret must be {allowed}, not {show(secret)}")
        return position

    @property
    def _whole(self) -> Span:
        return Span(0, model_of(self._problem).n)

    @cached_property
    def _guesses(self) -> Guesses:
        return self._chooser.guesses(model_of(self._problem), self._whole)

    @cached_property
    def _expected_cost(self) -> float:
        model = model_of(self._problem)
        mean = self._chooser.counted_mean(model)
        if mean is not None:
            return mean
        return checked_mean(model, _kernels.twins.walk.expected_cost(self._guesses, model.weighted_pricing))

    @cached_property
    def _max_probes(self) -> int:
        model = model_of(self._problem)
        height = self._chooser.counted_height(model) or _kernels.twins.walk.height(self._guesses)
        return height - model.free_size


def is_slow_to_walk(strategy: Strategy) -> bool:
    """Whether its prices are a long ramp. That is solved at once, and its tree is found only on demand."""
    model = model_of(strategy.problem)
    return isinstance(model.passing, range) and model.n > MOST_LISTED


def chooser_of(strategy: Strategy) -> Chooser:
    return strategy._chooser
