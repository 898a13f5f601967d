"""Problems and strategies as JSON.

docs/reference/strategy-format.md describes the format. Each version only added to it, so none is migrated.
"""

import json
import json.scanner
import math
import sys
from array import array
from collections.abc import Sequence
from typing import Any, get_args

from costsearch._core.inputs import read_choice, show
from costsearch._core.model import Constant, Model
from costsearch._core.problem import Bisection, Game, model_of
from costsearch._core.types import ObjectiveName
from costsearch._solvers import Midpoint, Shallowest, classic, rising
from costsearch._solvers._base import Limits, Meter
from costsearch._solvers.chooser import MOST_LISTED, Chooser, Listed, Span, most_fails

_FORMAT = "costsearch-strategy"
_VERSION = 3
_OPTIONAL_KEYS = {"lower_cost", "max_fails"}  # each is written only if it is set


class Decoder(json.JSONDecoder):
    """Raises RecursionError for JSON that is nested too deeply, on every platform."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        if sys.platform == "emscripten":  # the scanner in C would overflow JavaScript's stack, which is fatal
            self.scan_once = json.scanner.py_make_scanner(self)


def dump_problem(problem: Game | Bisection) -> dict[str, Any]:
    """Plain data for `json`. Raises TypeError for a label that would not come back the same."""
    model = model_of(problem)
    if not isinstance(problem.candidates, range):
        for label in problem.candidates:
            _check_label(label)
    data = {
        "kind": "bisection" if model.open_ended else "game",
        "candidates": _dump_items(problem.candidates),
        "cost": _dump_items(model.passing),
        "weights": _dump_items(model.weights),
    }
    failing = None if model.has_one_price else _dump_items(model.failing)
    if model.open_ended:
        data |= {"fail_cost": failing, "none_weight": model.none_weight, "max_fails": model.max_fails}
    else:
        data |= {"pay_for_hit": not model.free_hit, "lower_cost": failing}
    return {key: value for key, value in data.items() if value is not None or key not in _OPTIONAL_KEYS}


def load_problem(data: Any) -> Game | Bisection:
    """Raises KeyError, TypeError or ValueError for anything that `dump_problem` did not write."""
    candidates = _load_items(data["candidates"])
    cost = _load_items(data["cost"])
    weights = _load_items(data["weights"])
    if read_choice("kind", data["kind"], ("game", "bisection")) == "game":
        lower_cost = _load_items(data.get("lower_cost"))
        return Game(candidates, cost, weights=weights, pay_for_hit=data["pay_for_hit"], lower_cost=lower_cost)
    return Bisection(
        candidates,
        cost,
        fail_cost=_load_items(data["fail_cost"]),
        weights=weights,
        none_weight=data["none_weight"],
        max_fails=data.get("max_fails"),
    )


def dump_strategy(problem: Game | Bisection, chooser: Chooser, objective: str | None) -> str:
    model = model_of(problem)
    data = {"format": _FORMAT, "version": _VERSION, "objective": objective, "problem": dump_problem(problem)}
    rule = chooser.rule(model)
    if rule and model.n > MOST_LISTED:
        data["rule"] = rule
    else:
        data["guesses"] = list(chooser.guesses(model, Span(0, model.n)))
    return json.dumps(data, separators=(",", ":"))


def load_strategy(text: str | bytes) -> tuple[Game | Bisection, Chooser, ObjectiveName | None]:
    if not isinstance(text, str | bytes | bytearray):
        raise TypeError(f"text must be the str that to_json() returned, not {show(text)}")
    try:
        data = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text, cls=Decoder)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"not a stored strategy: it is not JSON ({error})") from None
    if not isinstance(data, dict) or data.get("format") != _FORMAT:
        raise ValueError(f'not a stored strategy: it lacks "format": "{_FORMAT}"')
    if type(data.get("version")) is not int or not 1 <= data["version"] <= _VERSION:
        raise ValueError(
            f"the strategy has format version {show(data.get('version'))}, but this costsearch reads "
            f"versions 1 to {_VERSION}; if it is newer, upgrade costsearch"
        )
    try:
        problem = load_problem(data["problem"])
        objective = data["objective"]
        if objective is not None:
            read_choice("objective", objective, get_args(ObjectiveName))
        if "rule" in data:
            return problem, _solve_rule(data["rule"], model_of(problem)), objective
        return problem, _load_tree(data["guesses"], model_of(problem)), objective
    except KeyError as error:
        raise ValueError(f"the stored strategy is damaged: it lacks {error}") from None
    except (TypeError, ValueError) as error:
        raise ValueError(f"the stored strategy is damaged: {error}") from None


def _solve_rule(name: object, model: Model) -> Chooser:
    rule = read_choice("rule", name, ("classic", "midpoint", "rising", "shallowest", "capped"))
    if model.is_capped and rule != "capped":
        raise ValueError(f"the rule {rule!r} cannot keep to max_fails")
    if rule == "capped" and not model.is_capped:
        raise ValueError("the rule 'capped' needs flat prices and max_fails")
    if rule == "midpoint":
        return Midpoint()
    if rule == "classic":
        return classic.solve(model, Limits(), Meter(None))
    if rule == "rising":
        return rising.solve(model, Limits(), Meter(None))
    if not model.is_flat:
        raise ValueError(f"the rule {rule!r} needs flat prices")
    return Shallowest()


def _load_tree(guesses: Any, model: Model) -> Chooser:
    if not isinstance(guesses, list) or len(guesses) != model.n:
        raise ValueError(f"guesses must list each of the {model.n:,} positions")
    waiting = [(0, model.n)]
    for guess in guesses:
        lo, hi = waiting.pop()
        if type(guess) is not int or not lo <= guess < hi:
            raise ValueError(f"guess {show(guess)} is not one of the positions left, {lo}..{hi - 1}")
        waiting += [side for side in ((guess + 1, hi), (lo, guess)) if side[0] < side[1]]
    if model.max_fails is not None and most_fails(guesses) > model.max_fails:
        raise ValueError(f"a path of its tree has more than {model.max_fails:,} fails")
    return Listed(array("i", guesses))


def _check_label(label: Any) -> None:
    if isinstance(label, bool) or not isinstance(label, str | int | float):
        raise TypeError(f"a stored candidate must be a str, an int or a float, not {show(label)}")
    if isinstance(label, float) and math.isinf(label):
        raise ValueError(f"a stored candidate must be finite, not {label}")


def _dump_items(items: Sequence[Any]) -> Any:
    if isinstance(items, range):
        return {"range": [items.start, items.stop, items.step]}
    return items.value if isinstance(items, Constant) else list(items)


def _load_items(data: Any) -> Any:
    return range(*data["range"]) if isinstance(data, dict) else data
