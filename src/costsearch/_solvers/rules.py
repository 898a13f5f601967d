"""The trees that JSON holds as the name of a rule. Each is solved again when it is read."""

from costsearch._core.inputs import read_choice
from costsearch._core.model import Model
from costsearch._solvers import classic, flat, rising
from costsearch._solvers._base import Limits, Meter
from costsearch._solvers.chooser import Chooser
from costsearch._solvers.heuristics import Midpoint


def chooser_of_rule(name: object, model: Model) -> Chooser:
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
    return flat.Shallowest()
